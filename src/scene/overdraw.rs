//! Bounds how many translucent fragments each row of a picture can have, from the boxes of the segments in view. It
//! knows nothing of what hides them, and so is usually several times too high.

use std::ops::Range;

use glam::{UVec2, Vec3};

use super::frustum::Frustum;
use crate::extract::{Summary, unpack_box};
use crate::geom::Face;
use crate::layout::{RUNS, Segment};

#[derive(Default)]
pub struct Overdraw {
    /// The fragments of each row.
    rows: Vec<f64>,
    /// Of all rows. Zero if nothing translucent is in view.
    pub total: f64,
    /// What it needs of each segment in view, with its runs.
    gathered: Vec<(Segment, [u8; RUNS as usize], u32)>,
}

impl Overdraw {
    pub fn measure<'a>(
        &mut self,
        in_view: impl Iterator<Item = (&'a Summary, u32)>,
        of_bodies: impl Iterator<Item = (&'a Summary, [Vec3; 2])>,
        frustum: &Frustum,
        size: UVec2,
        samples: u32,
    ) {
        // At first, each row has its difference from the row above.
        self.rows.clear();
        self.rows.resize(size.y as usize + 1, 0.0);
        let pixels_per_block = frustum.clip_from_eye.row(1).truncate().length() * size.y as f32 / 2.0;
        self.total = 0.0;
        let mut add = |bounds, layers: f32| {
            let ([least, greatest], farthest) = frustum.footprint(bounds);
            let (first, end) = ((least * size.as_vec2()).floor(), (greatest * size.as_vec2()).ceil());
            // With several samples, each triangle that touches a pixel has a fragment there.
            let with_edges = (1.0 + 3.0 * farthest / pixels_per_block).min(samples as f32);
            let in_a_row = f64::from((end.x - first.x) * layers * with_edges).ceil();
            self.rows[first.y as usize] += in_a_row;
            self.rows[end.y as usize] -= in_a_row;
            self.total += in_a_row * f64::from(end.y - first.y);
        };
        for (segment, bounds) in of_bodies {
            // A ray meets only one of two opposite facings.
            let layers =
                segment.layers.chunks(2).map(|opposite| f32::from(opposite[0].max(opposite[opposite.len() - 1])));
            add(bounds, layers.sum());
        }
        // Segments lie all over memory. In a loop this short, the cache misses overlap.
        self.gathered.clear();
        self.gathered.extend(in_view.map(|(segment, runs)| (segment.header, segment.layers, runs)));
        for (segment, layers, runs) in
            self.gathered.iter().filter(|(segment, ..)| !frustum.range.intersection(segment.chunks()).is_empty())
        {
            let corner = frustum.corner_of(segment.chunks().min);
            for (run, &layers) in layers.iter().enumerate().filter(|&(run, _)| runs >> run & 1 == 1) {
                let bounds = unpack_box(segment.boxes[run], corner, segment.cell_size().as_vec3());
                if Face::ALL.get(run).is_none_or(|&face| frustum.can_face_eye(face, bounds)) && frustum.touches(bounds)
                {
                    add(bounds, layers.into());
                }
            }
        }
        self.rows.pop();
        (1..self.rows.len()).for_each(|row| self.rows[row] += self.rows[row - 1]);
    }

    /// Bands of rows that each have at most so many fragments and rows, or else a single row.
    pub fn bands(&self, most_fragments: f64, most_rows: u32) -> impl Iterator<Item = Range<u32>> {
        let mut start = 0;
        std::iter::from_fn(move || {
            let rest = self.rows.get(start as usize..).filter(|rest| !rest.is_empty())?;
            let sums = rest.iter().take(most_rows as usize).scan(0.0, |sum, row| {
                *sum += row;
                Some(*sum)
            });
            let end = start + sums.take_while(|&sum| sum <= most_fragments).count().max(1) as u32;
            Some(std::mem::replace(&mut start, end)..end)
        })
    }
}
