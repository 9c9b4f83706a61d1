//! A pure function from a chunk and its neighbours to instances: hidden faces left out, like faces merged.

mod cells;
mod fluid;
mod masks;
mod merge;
mod surroundings;

pub use cells::LightCell;
pub use surroundings::{Sunlight, Surroundings};

use std::cell::RefCell;

use glam::{IVec3, UVec3};
use rustc_hash::FxHashMap;

use crate::geom::{CHUNK_SIDE, Face};
use crate::layout::*;
use crate::light::{Seams, Volume};
use crate::registry::{BlockId, Class, Look, Looks, Part};
use crate::sizing::Load;
use crate::world::{Chunk, Rows, set_bits};
use fluid::FluidFace;
use masks::Masks;
use merge::Sheets;

/// A chunk's instances, in a run for each facing and one for meshes.
#[derive(Debug, Default)]
pub struct Extracted {
    pub instances: Box<[Instance]>,
    /// With smooth light or biomes: a pointer into `cells` for each instance.
    pub pointers: Box<[u32]>,
    pub cells: Box<[LightCell]>,
    pub seams: Option<Seams>,
    /// Complete but for `first`.
    pub entry: ChunkEntry,
    /// Each batch that occurs, and how often.
    pub batches: Box<[(u32, u32)]>,
}

impl Extracted {
    pub fn load(&self) -> Load {
        Load {
            instances: self.instances.len() as u64,
            chunks: u64::from(!self.instances.is_empty()),
            cells: self.cells.len() as u64,
        }
    }
}

pub fn extract(looks: &Looks, around: &Surroundings) -> Extracted {
    thread_local! {
        static SCRATCH: RefCell<Box<Scratch>> = RefCell::default();
    }
    if around.is_buried(looks) {
        return Extracted::default();
    }
    SCRATCH.with_borrow_mut(|scratch| scratch.extract(looks, around))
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
}

/// Fluid faces merge apart from the blocks' own, in a layer for each facing and one for undersides.
const UNDERSIDES: usize = 6;

#[derive(Default)]
struct Scratch {
    sheets: Sheets,
    fluid_sheets: [Vec<(IVec3, Placed)>; UNDERSIDES + 1],
    /// The parts that do not merge, by run.
    loose: [Vec<Placed>; RUNS as usize],
    placed: Vec<Placed>,
    batches: FxHashMap<u32, u32>,
    volume: Volume,
    baker: cells::Baker,
}

impl Scratch {
    fn extract(&mut self, looks: &Looks, around: &Surroundings) -> Extracted {
        let masks = Masks::new(looks, around);
        let shown_sheets = self.visit_models(looks, around, &masks);
        let mut entry = ChunkEntry::default();
        let mut whole = [IVec3::MAX, IVec3::MIN];
        self.placed.clear();
        let facings = Face::ALL.into_iter().zip(&shown_sheets).map(Some);
        for (run, facing) in facings.chain([None]).enumerate() {
            let start = self.placed.len();
            if let Some((face, shown)) = facing {
                self.gather_sheets(looks, around, face, masks.exposed_cubes(face), shown);
                self.sheets.merge_into(face, &mut self.placed);
                for layer in [run].into_iter().chain((face == Face::Down).then_some(UNDERSIDES)) {
                    self.fluid_sheets[layer].drain(..).for_each(|(cell, placed)| self.sheets.add(face, cell, placed));
                    self.sheets.merge_into(face, &mut self.placed);
                }
            }
            self.placed.append(&mut self.loose[run]);
            entry.ends[run] = self.placed.len() as u32;
            if let Some(bounds) = self.placed[start..].iter().map(|placed| bounds(&placed.instance)).reduce(union) {
                entry.boxes[run] = pack_box(bounds);
                whole = union(whole, bounds);
            }
        }
        if self.placed.is_empty() {
            return Extracted::default();
        }
        entry.place = around.at.extend(pack_box(whole) as i32).to_array();
        let batch = |placed: &Placed| PART_BATCH.get(placed.instance.part);
        for alike in self.placed.chunk_by(|a, b| batch(a) == batch(b)) {
            *self.batches.entry(batch(&alike[0])).or_default() += alike.len() as u32;
        }
        let instances = self.placed.iter().map(|placed| placed.instance).collect();
        Extracted { instances, entry, batches: self.batches.drain().collect(), ..self.bake(looks, around) }
    }

    /// The pointers, cells and seams.
    fn bake(&mut self, looks: &Looks, around: &Surroundings) -> Extracted {
        if around.sunlight.is_none() && looks.biomes.is_empty() {
            return Extracted::default();
        }
        let light = around.sunlight.as_ref().map(|sunlight| {
            self.volume.compute(looks, around.at, &around.chunks, &sunlight.heights);
            (&self.volume, sunlight.least)
        });
        self.baker.clear();
        let pointers = self.placed.iter().map(|placed| self.baker.add(placed, light)).collect();
        // A page has room for pointers exactly if it has cells.
        let cells =
            if self.baker.cells.is_empty() { [LightCell::default()].into() } else { self.baker.cells[..].into() };
        Extracted { pointers, cells, seams: light.map(|(volume, _)| volume.seams()), ..Extracted::default() }
    }

    /// Files the fluids and the loose parts of the blocks that are not plain cubes. Returns where their sheets show.
    fn visit_models(&mut self, looks: &Looks, around: &Surroundings, masks: &Masks) -> [Rows; 6] {
        let mut shown_sheets = [[0; 256]; 6];
        if masks.others == [0; 256] {
            return shown_sheets;
        }
        let blocks = around.centre.blocks();
        // Spares the inside of a body of water all look-ups.
        let mut hidden_among_its_like = BlockId::AIR;
        for (row, index) in (0..256).flat_map(|row| set_bits(masks.others[row]).map(move |x| (row, 16 * row + x))) {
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
                shown[row] |= u16::from(sheet.as_ref().is_some_and(&mut shows)) << cell.x;
            }
            let place = |instance| Placed::new(looks, around, cell, instance);
            let mut loosen = |instance: Instance| {
                self.loose[SHAPE_RUN.get(instance.shape) as usize]
                    .push(place(Instance { shape: instance.shape | pack_cell(cell), ..instance }));
            };
            looks.parts[look.parts.clone()].iter().filter(|part| shows(part)).for_each(|part| loosen(part.instance));
            if let Some(level) = looks.blocks[block.index()].fluid {
                fluid::faces(looks, around, cell, look, level, |face| match face {
                    FluidFace::Sheet(face, instance) => self.fluid_sheets[face.index()].push((cell, place(instance))),
                    FluidFace::Underside(instance) => self.fluid_sheets[UNDERSIDES].push((cell, place(instance))),
                    FluidFace::Sloping(instance) => loosen(instance),
                });
            }
            if among_its_like && !any_shown && looks.blocks[block.index()].variants.len() == 1 {
                hidden_among_its_like = block;
            }
        }
        shown_sheets
    }

    fn gather_sheets(&mut self, looks: &Looks, around: &Surroundings, face: Face, cubes: [Rows; 2], models: &Rows) {
        let [exposed, beside_a_model] = cubes;
        for row in 0..256 {
            for x in set_bits(exposed[row] | models[row]) {
                let cell = Chunk::cell(16 * row + x);
                let look = looks.look(around.centre.get(cell), || around.position(cell));
                let Some(sheet) = &look.sheets[face.index()] else { continue };
                if beside_a_model[row] >> x & 1 == 1 {
                    let next = cell + face.normal();
                    if hides(looks.look(around.block(next), || around.position(next)), face, look, sheet) {
                        continue;
                    }
                }
                self.sheets.add(face, cell, Placed::new(looks, around, cell, sheet.instance));
            }
        }
    }
}

/// Whether the neighbour on one side of a block hides a part of it.
fn hides(neighbour: &Look, side: Face, look: &Look, part: &Part) -> bool {
    let covers = if part.joins && neighbour.family == look.family { &neighbour.filled } else { &neighbour.opaque };
    covers[side.opposite().index()].hides(part.cover)
}

fn pack_cell(cell: IVec3) -> u32 {
    SHAPE_X.put(cell.x as u32) | SHAPE_Y.put(cell.y as u32) | SHAPE_Z.put(cell.z as u32)
}

/// The least and greatest corner of an instance, as `project_instance` in `cull_instances.comp` finds them.
#[inline]
fn bounds(instance: &Instance) -> [IVec3; 2] {
    let get = |field: Field| field.get(instance.shape) as i32;
    let (run, slack) = (get(SHAPE_RUN) as usize, get(SHAPE_SLACK));
    let (width, height) = (get(SHAPE_WIDTH) + 1, get(SHAPE_HEIGHT) + 1);
    let min = IVec3::new(get(SHAPE_X), get(SHAPE_Y), get(SHAPE_Z));
    let max = min
        + [IVec3::new(1, height, width), IVec3::new(width, 1, height), IVec3::new(width, height, 1), IVec3::ONE]
            [run / 2];
    match Face::ALL.get(run) {
        Some(face) if slack == 0 => [min + face.normal().max(IVec3::ZERO), max + face.normal().min(IVec3::ZERO)],
        _ => [min - (slack - 1), max + (slack - 1)],
    }
}

fn union(a: [IVec3; 2], b: [IVec3; 2]) -> [IVec3; 2] {
    [a[0].min(b[0]), a[1].max(b[1])]
}

fn pack_box(corners: [IVec3; 2]) -> u32 {
    const { assert!(CHUNK_SIDE + 2 * MAX_REACH < CORNER_X.limit() as i32) };
    let pack = |UVec3 { x, y, z }| CORNER_X.put(x) | CORNER_Y.put(y) | CORNER_Z.put(z);
    let [least, greatest] = corners.map(|corner| pack((corner + MAX_REACH).as_uvec3()));
    BOX_LEAST.put(least) | BOX_GREATEST.put(greatest)
}

/// The one class of all that a chunk holds, if it has one.
fn uniform_class(looks: &Looks, chunk: &Chunk) -> Option<Class> {
    let first = looks.class(chunk.palette()[0]);
    chunk.palette().iter().all(|&block| looks.class(block) == first).then_some(first)
}

#[cfg(test)]
mod tests;
