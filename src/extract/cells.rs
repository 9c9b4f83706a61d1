//! Bakes the light cells that `light.glsl` reads, and the tints that go with them.

use std::hash::BuildHasher;

use glam::IVec3;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Placed;
use crate::geom::Face;
use crate::layout::*;
use crate::light::{OCCLUDES, SOLID, Volume, brightest};

/// The light at four corners: along the first tangent, then along the second.
pub type LightCell = [u32; 4];

/// What is left, in 256ths of the light's square root, at a corner with this many occluding cells around it.
const OCCLUSION: [u32; 5] = [256, 214, 180, 152, 136];

/// Two of a word's bytes, each with room to sum or scale.
const LANES: u32 = 0x00ff_00ff;

#[derive(Default)]
pub struct Baker {
    pub cells: Vec<LightCell>,
    /// Where the cells with each hash start, since most patterns recur.
    known: FxHashMap<u64, usize>,
}

impl Baker {
    pub fn clear(&mut self) {
        self.cells.clear();
        self.known.clear();
    }

    /// Returns the instance's pointer. `light` comes with the least that a surface gets, as a square root.
    pub fn add(&mut self, placed: &Placed, light: Option<(&Volume, u8)>) -> u32 {
        let start = self.cells.len();
        self.cells.extend((placed.tint != 0).then_some([placed.tint; 4]));
        let first = self.cells.len();
        let mut uniform = true;
        if let Some((volume, least)) = light {
            self.light(placed.instance.shape, volume, least);
            uniform = self.cells[first..].iter().all(|cell| *cell == self.cells[first]);
            self.cells.truncate(if uniform { first + 1 } else { usize::MAX });
        }
        let baked = &self.cells[start..];
        let earlier = *self.known.entry(FxBuildHasher.hash_one(baked)).or_insert(start);
        let recurs = earlier < start && self.cells[earlier..start].starts_with(baked);
        if recurs {
            self.cells.truncate(start);
        }
        let cell = if recurs { earlier } else { start } + first - start;
        POINTER_CELL.put(cell as u32)
            | POINTER_UNIFORM.put(uniform.into())
            | POINTER_TINTED.put((placed.tint != 0).into())
    }

    fn light(&mut self, shape: u32, volume: &Volume, least: u8) {
        let get = |field: Field| field.get(shape) as i32;
        if get(SHAPE_GLOWS) == 1 {
            return self.cells.push([u32::MAX; 4]);
        }
        // A mesh is lit as if it lay on its cell's floor.
        let (face, width, height) = match Face::ALL.get(get(SHAPE_RUN) as usize) {
            Some(&face) => (face, get(SHAPE_WIDTH) + 1, get(SHAPE_HEIGHT) + 1),
            None => (Face::Up, 1, 1),
        };
        let [across, up] = face.tangents().map(|axis| Volume::STRIDES[axis]);
        let first = Volume::place(IVec3::new(get(SHAPE_X), get(SHAPE_Y), get(SHAPE_Z)));
        let outwards = if get(SHAPE_RUN) as u32 == MESH_RUN { 0 } else { face.normal().dot(Volume::STRIDES) };
        let occluded = get(SHAPE_UNOCCLUDED) == 0;
        let corner = |u: i32, v: i32| {
            // The instance's cell that touches the corner. A face looks into the next, unless it is set back from
            // one that is solid.
            let inside = first + across * u.min(width - 1) + up * v.min(height - 1);
            let own = if volume.kind(inside + outwards) & SOLID == 0 { inside + outwards } else { inside };
            let steps = [if u == width { across } else { -across }, if v == height { up } else { -up }];
            corner_light(volume, own, steps, least, occluded)
        };
        if (width, height) == (1, 1) {
            return self.cells.push([corner(0, 0), corner(1, 0), corner(0, 1), corner(1, 1)]);
        }
        let mut rows = [[0; 17]; 2];
        for v in 0..=height {
            rows[0] = rows[1];
            (0..=width).for_each(|u| rows[1][u as usize] = corner(u, v));
            if v > 0 {
                self.cells
                    .extend((0..width as usize).map(|u| [rows[0][u], rows[0][u + 1], rows[1][u], rows[1][u + 1]]));
            }
        }
    }
}

/// The mean light of the open cells around a corner: its own, the two that are a step away, and the one beyond both.
#[inline(always)]
fn corner_light(volume: &Volume, own: i32, [across, up]: [i32; 2], least: u8, occluded: bool) -> u32 {
    let (a, b) = (volume.kind(own + across), volume.kind(own + up));
    // Light does not squeeze between two blocks that touch at an edge.
    let diagonal = volume.kind(own + across + up) | a & b;
    let (mut sums, mut open, mut occluders) = ([0; 2], 0, 0);
    for (step, kind) in [(0, volume.kind(own) & !SOLID), (across, a), (up, b), (across + up, diagonal)] {
        let is_open = u32::from(kind & SOLID == 0);
        let light = volume.light(own + step) * is_open;
        sums = [sums[0] + (light & LANES), sums[1] + (light >> 8 & LANES)];
        open += is_open as usize;
        occluders += usize::from(kind & OCCLUDES != 0);
    }
    let scale = |halves: [u32; 2], factor: u32| (halves[0] * factor) >> 8 & LANES | (halves[1] * factor) & !LANES;
    let mean = brightest(scale(sums, [0, 256, 128, 85, 64][open]), [least; 3]);
    if occluded { scale([mean & LANES, mean >> 8 & LANES], OCCLUSION[occluders]) } else { mean }
}
