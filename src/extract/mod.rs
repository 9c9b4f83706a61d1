//! A pure function from a chunk and its neighbours to instances: hidden faces left out, like faces merged.

mod boxes;
mod caps;
mod fluid;
mod light;
mod masks;
mod merge;
mod segment;
mod surroundings;

pub use boxes::unpack_box;
pub use segment::{Cluster, Contents, Summary};
pub use surroundings::{Sunlight, Surroundings};

use std::cell::Cell;

use glam::IVec3;

use crate::geom::{CHUNK_SIDE, Face, Node};
use crate::layout::*;
use crate::light::{Seams, Volume};
use crate::registry::{BlockId, Look, Looks, Part, Registry};
use crate::sizing::Load;
use crate::world::{Chunk, Rows};
use fluid::FluidFace;
use light::{Lit, Shading};
use masks::Masks;
use merge::{Sheets, merge};
use segment::Splitter;

/// A chunk's instances. Most chunks have one segment, and another if any of their surfaces is translucent.
#[derive(Debug, Default)]
pub struct Extracted {
    pub segments: Vec<(Summary, Contents)>,
    pub seams: Option<Seams>,
}

impl Extracted {
    pub fn load(&self) -> Load {
        self.segments.iter().fold(Load::default(), |sum, (_, contents)| sum.plus(contents.load()))
    }
}

pub fn extract(registry: &Registry, around: &Surroundings) -> Extracted {
    thread_local! {
        static SCRATCH: Cell<Option<Box<Scratch>>> = const { Cell::new(None) };
    }
    let (looks, caps) = (registry.looks_at(around.level), around.caps.unwrap_or(0));
    let (mut extracted, is_buried) = (Extracted::default(), around.is_buried(looks));
    if is_buried && caps == 0 {
        return extracted;
    }
    // It is taken out, so that a panic cannot leave half a chunk in it.
    let mut scratch = SCRATCH.take().unwrap_or_default();
    around.centre.unpack(around.centre.palette(), &mut scratch.blocks.0);
    if !is_buried {
        scratch.find_faces(looks, around);
        scratch.split(looks, around, &mut extracted);
    }
    if caps != 0 {
        scratch.add_caps(looks, around, caps, &mut extracted);
    }
    SCRATCH.set(Some(scratch));
    extracted
}

/// An instance with its biome tint, or zero. Faces merge only where both agree.
#[derive(Clone, Copy, Default, PartialEq)]
struct Placed {
    instance: Instance,
    tint: u32,
}

impl Placed {
    #[inline]
    fn new(looks: &Looks, around: &Surroundings, cell: IVec3, instance: Instance) -> Self {
        let kind = SHAPE_TINT.get(instance.shape).checked_sub(1).filter(|_| around.centre.has_biomes());
        Self { instance, tint: kind.map_or(0, |kind| around.tint(looks, cell, kind as usize)) }
    }

    /// One that does not merge, and so gets its cell here.
    #[inline]
    fn loose(looks: &Looks, around: &Surroundings, cell: IVec3, instance: Instance) -> Self {
        Self::new(looks, around, cell, Instance { shape: instance.shape | pack_cell(cell), ..instance })
    }
}

/// Fluid faces merge apart from the blocks' own, in a layer for each facing and one for undersides.
const UNDERSIDES: usize = 6;

/// The centre chunk's blocks, unpacked.
struct Unpacked([BlockId; Chunk::VOLUME]);

impl Default for Unpacked {
    fn default() -> Self {
        Self([BlockId::AIR; Chunk::VOLUME])
    }
}

#[derive(Default)]
struct Scratch {
    blocks: Unpacked,
    sheets: Sheets,
    fluid_sheets: [Vec<(IVec3, Placed)>; UNDERSIDES + 1],
    /// The parts that do not merge, by run.
    loose: [Vec<Placed>; RUNS as usize],
    placed: Vec<Placed>,
    translucent: Vec<Placed>,
    volume: Volume,
    splitter: Splitter,
}

impl Scratch {
    fn find_faces(&mut self, looks: &Looks, around: &Surroundings) {
        let masks = Masks::new(looks, around);
        let shown_sheets = self.visit_models(looks, around, &masks);
        // A block that stands off-centre has no sheets.
        let has_one_look = |block: &BlockId| looks.blocks[block.index()].variants.len() == 1;
        let is_plain = !around.centre.has_biomes() && around.centre.palette().iter().all(has_one_look);
        self.placed.clear();
        let facings = Face::ALL.into_iter().zip(&shown_sheets).map(Some);
        for (run, facing) in facings.chain([None]).enumerate() {
            if let Some((face, models)) = facing {
                let mut shown = self.shown_cubes(looks, around, face, &masks);
                shown.iter_mut().zip(models).for_each(|(cubes, models)| *cubes |= models);
                self.merge_sheets(looks, around, face, &shown, is_plain);
                self.merge_fluids(face);
            }
            self.placed.append(&mut self.loose[run]);
        }
        self.translucent.clear();
        if masks.has_others() {
            self.translucent
                .extend(self.placed.extract_if(.., |placed| SHAPE_TRANSLUCENT.get(placed.instance.shape) == 1));
        }
    }

    /// Lights the instances, and makes segments of them.
    fn split(&mut self, looks: &Looks, around: &Surroundings, into: &mut Extracted) {
        if self.placed.is_empty() && self.translucent.is_empty() {
            return;
        }
        let mut lit = (!looks.biomes.is_empty()).then_some(Lit::TintOnly);
        if let Some(sunlight) = &around.sunlight {
            self.volume.compute(looks, around.at, 1 << around.level, &around.chunks, &sunlight.heights);
            lit = Some(Lit::Smoothly(&self.volume, Shading::new(sunlight.least, around.level)));
            into.seams = (around.level == 0).then(|| self.volume.seams());
        }
        into.segments.reserve_exact(1);
        for mut left in [&self.placed[..], &self.translucent] {
            while !left.is_empty() {
                into.segments.push(self.splitter.take(around, false, &mut left, lit));
            }
        }
    }

    fn add_caps(&mut self, looks: &Looks, around: &Surroundings, sides: u8, into: &mut Extracted) {
        self.placed.clear();
        for side in Node::SIDES.into_iter().filter(|side| sides >> side.index() & 1 == 1) {
            caps::find(looks, around, &self.blocks.0, side, &mut self.sheets, &mut self.placed);
        }
        let lit = around.sunlight.as_ref().map(|sunlight| Lit::AsCaps(around, sunlight.least));
        let lit = lit.or((!looks.biomes.is_empty()).then_some(Lit::TintOnly));
        let mut left = &self.placed[..];
        while !left.is_empty() {
            into.segments.push(self.splitter.take(around, true, &mut left, lit));
        }
    }

    /// Files the fluids and the loose parts of the blocks that are not plain cubes. Returns where their sheets show.
    fn visit_models(&mut self, looks: &Looks, around: &Surroundings, masks: &Masks) -> [Rows; 6] {
        let mut shown_sheets = [[0; 256]; 6];
        if !masks.has_others() {
            return shown_sheets;
        }
        let blocks = &self.blocks.0;
        // Spares the inside of a body of water all look-ups.
        let mut hidden_among_its_like = BlockId::AIR;
        for index in set_cells(masks.others) {
            let (cell, block) = (Chunk::cell(index), blocks[index]);
            let neighbours = Face::ALL.map(|face| match cell + face.normal() {
                next if (0..CHUNK_SIDE).contains(&next[face.axis()]) => blocks[Chunk::index(next)],
                next => around.block(next),
            });
            let among_its_like = neighbours == [block; 6];
            if among_its_like && block == hidden_among_its_like {
                continue;
            }
            let look = looks.look(block, || around.position(cell));
            let mut any_shown = false;
            let mut shows = |part: &Part| {
                let hidden = part.cull.is_some_and(|face| {
                    let neighbour = looks.look(neighbours[face.index()], || around.position(cell + face.normal()));
                    hides(neighbour, face, look, part)
                });
                any_shown |= !hidden;
                !hidden
            };
            for (sheet, shown) in look.sheets.iter().zip(&mut shown_sheets) {
                shown[index / 16] |= u16::from(sheet.as_ref().is_some_and(&mut shows)) << cell.x;
            }
            let place = |instance| Placed::new(looks, around, cell, instance);
            let mut loosen = |instance: Instance| {
                self.loose[SHAPE_RUN.get(instance.shape) as usize].push(Placed::loose(looks, around, cell, instance));
            };
            looks.parts[look.parts.clone()].iter().filter(|part| shows(part)).for_each(|part| loosen(part.instance));
            if let Some(level) = looks.blocks[block.index()].fluid {
                fluid::faces(looks, around, cell, look, level, |face| match face {
                    FluidFace::Sheet(face, instance) => self.fluid_sheets[face.index()].push((cell, place(instance))),
                    FluidFace::Underside(instance) => self.fluid_sheets[UNDERSIDES].push((cell, place(instance))),
                    FluidFace::Sloping(instance) => loosen(instance),
                });
            }
            if among_its_like && !any_shown && looks.blocks[block.index()].has_one_look() {
                hidden_among_its_like = block;
            }
        }
        shown_sheets
    }

    /// The plain cubes that show a face.
    fn shown_cubes(&self, looks: &Looks, around: &Surroundings, face: Face, masks: &Masks) -> Rows {
        let mut shown = masks.exposed_cubes(face);
        let Some(beside_a_model) = masks.cubes_beside_others(face) else { return shown };
        for index in set_cells(&beside_a_model) {
            let (cell, next) = (Chunk::cell(index), Chunk::cell(index) + face.normal());
            let look = looks.look(self.blocks.0[index], || around.position(cell));
            let neighbour = looks.look(around.block(next), || around.position(next));
            if look.sheets[face.index()].is_some_and(|sheet| hides(neighbour, face, look, &sheet)) {
                shown[index / 16] &= !(1 << cell.x);
            }
        }
        shown
    }

    /// In a plain chunk, a face is decided by its block alone.
    fn merge_sheets(&mut self, looks: &Looks, around: &Surroundings, face: Face, shown: &Rows, is_plain: bool) {
        let sheet = |block, cell| {
            let sheet = &looks.look(block, || around.position(cell)).sheets[face.index()];
            sheet.as_ref().map_or(Instance::default(), |sheet| sheet.instance)
        };
        if is_plain {
            let place = |block| Placed { instance: sheet(block, IVec3::ZERO), tint: 0 };
            return merge(face, shown, &self.blocks.0, place, &mut self.placed);
        }
        for index in set_cells(shown) {
            let cell = Chunk::cell(index);
            self.sheets.add(cell, Placed::new(looks, around, cell, sheet(self.blocks.0[index], cell)));
        }
        self.sheets.merge_into(face, &mut self.placed);
    }

    fn merge_fluids(&mut self, face: Face) {
        for layer in [face.index()].into_iter().chain((face == Face::Down).then_some(UNDERSIDES)) {
            if !self.fluid_sheets[layer].is_empty() {
                self.fluid_sheets[layer].drain(..).for_each(|(cell, placed)| self.sheets.add(cell, placed));
                self.sheets.merge_into(face, &mut self.placed);
            }
        }
    }
}

/// Four rows as one word, the first in the lowest bits.
#[inline]
fn join_rows(rows: &[u16; 4]) -> u64 {
    rows.iter().rev().fold(0, |bits, &row| bits << 16 | u64::from(row))
}

/// The index of each cell whose bit is set.
fn set_cells(rows: &Rows) -> impl Iterator<Item = usize> {
    let (quarters, mut next, mut bits) = (rows.as_chunks::<4>().0, 0, 0u64);
    std::iter::from_fn(move || {
        while bits == 0 {
            bits = join_rows(quarters.get(next)?);
            next += 1;
        }
        let index = 64 * (next - 1) + bits.trailing_zeros() as usize;
        bits &= bits - 1;
        Some(index)
    })
}

/// Whether the neighbour on one side of a block hides a part of it.
fn hides(neighbour: &Look, side: Face, look: &Look, part: &Part) -> bool {
    let covers = if part.joins && neighbour.family == look.family { &neighbour.filled } else { &neighbour.opaque };
    covers[side.opposite().index()].hides(part.cover)
}

fn pack_cell(cell: IVec3) -> u32 {
    SHAPE_X.put(cell.x as u32) | SHAPE_Y.put(cell.y as u32) | SHAPE_Z.put(cell.z as u32)
}

#[cfg(test)]
mod tests;
