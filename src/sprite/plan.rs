//! Turns a layer into draws, with no device.

use std::ops::Range;

use glam::{DVec4, UVec2};

use super::batches::{Batches, Submission};
use super::item::Blend;
use super::layer::Layer;
use super::material::MaterialId;
use super::spill::Spill;
use crate::atlas::{AtlasId, Atlases};
use crate::error::Result;
use crate::geom::Camera;
use crate::layout::pair;
use crate::layout::sprites::{SpriteDraw, SpriteTile};

/// What a renderer did for the sprites of its latest frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct SpriteStatistics {
    /// The sprites of all layers.
    pub sprites: usize,
    /// The draw calls of all layers.
    pub draws: usize,
    /// The texels that were copied to atlases, in bytes.
    pub uploaded_bytes: u64,
    /// The texels of the atlases that it keeps on the device, in bytes.
    pub atlas_bytes: u64,
}

/// What must be the same for all the sprites of a draw.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Run {
    pub material: MaterialId,
    /// Which chunk of [`Plan::atlases`] is bound.
    pub binding: u32,
}

/// The plan of one layer. Its lists are kept, so that like frames allocate nothing.
#[derive(Default)]
pub struct Plan {
    /// Those that the layer reads, ascending. They are bound [`Self::bound`] at a time.
    pub atlases: Vec<AtlasId>,
    /// A power of two, so that few pipelines are needed.
    pub bound: usize,
    /// For each look.
    pub tiles: Vec<SpriteTile>,
    runs: Vec<Run>,
    /// Each with its part of the order.
    pub draws: Vec<(Run, Range<u32>)>,
    pub constants: SpriteDraw,
}

impl Plan {
    /// `most_bound` is a power of two.
    pub fn make(
        &mut self,
        atlases: &Atlases,
        spill: &Spill,
        layer: &Layer,
        batches: Batches,
        most_bound: usize,
    ) -> Result<()> {
        // The looks of a group must keep to one atlas for it to be one draw.
        let shown = |image| if layer.submission == Submission::Exact { spill.stand_in(image) } else { image };
        self.atlases.clear();
        self.atlases.extend(batches.looks().map(|(_, look)| shown(look.image).atlas()));
        self.atlases.sort_unstable();
        self.atlases.dedup();
        self.bound = match layer.submission {
            Submission::Exact => self.atlases.len().next_power_of_two().min(most_bound),
            Submission::Grouped => 1,
        };

        let looks = batches.0.looks.list.len();
        self.tiles.resize(looks, SpriteTile::default());
        self.runs.resize(looks, Run::default());
        for (number, look) in batches.looks() {
            let image = shown(look.image);
            let rank = self.atlases.partition_point(|&atlas| atlas < image.atlas());
            let place = spill.page(atlases, image.atlas())?.corner(image).map(|corner| [corner, image.size()]);
            let [corner, size] = place.unwrap_or_default().map(|texels| pair(texels.as_ivec2()));
            let (atlas, additive) = ((rank % self.bound) as u32, (look.blend == Blend::Additive).into());
            self.tiles[number] = SpriteTile { corner, size, atlas, additive };
            self.runs[number] = Run { material: look.material, binding: (rank / self.bound) as u32 };
        }
        self.find_draws(layer, batches);
        Ok(())
    }

    fn find_draws(&mut self, layer: &Layer, batches: Batches) {
        let (batcher, runs) = (batches.0, &self.runs);
        let run_of = |look: u16| runs[usize::from(look)];
        self.draws.clear();
        if layer.submission == Submission::Grouped {
            let groups = batcher.looks.groups.iter().enumerate();
            return self.draws.extend(groups.map(|(group, &look)| (run_of(look), batcher.looks.range(group))));
        }
        let mut in_use = batcher.looks.sorted.iter().copied().map(run_of);
        match in_use.next() {
            // As is usual, nothing parts the sprites, and they need not be visited.
            Some(first) if in_use.all(|run| run == first) => self.draws.push((first, 0..batcher.len() as u32)),
            _ => {
                for (place, &slot) in (0..).zip(&batcher.order) {
                    let run = run_of(batcher.look_of[slot as usize]);
                    match self.draws.last_mut() {
                        Some((last, range)) if *last == run => range.end += 1,
                        _ => self.draws.push((run, place..place + 1)),
                    }
                }
            }
        }
    }

    /// Sets the constants that all the layer's draws share.
    pub fn aim(&mut self, layer: &Layer, batches: Batches, camera: &Camera, depth: f64, size: UVec2) {
        let ((matrix, axes), [order_start, looks_start]) = (layer.space.to_clip(camera, depth, size), batches.starts());
        let [right, down] = axes.map(|axis: DVec4| axis.as_vec4().to_array());
        let (parameters, clip_from_position) = (layer.parameters, matrix.as_mat4().to_cols_array());
        self.constants =
            SpriteDraw { parameters, clip_from_position, right, down, first: 0, end: 0, order_start, looks_start };
    }
}
