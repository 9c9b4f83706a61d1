//! Blocks in memory before they have a registry: what every reader but the save's produces.

use std::collections::BTreeMap;
use std::fmt;

use glam::{DVec3, I64Vec3, IVec3};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::allowance::Allowance;
use super::biomes::{Biomes, Climate, Grid};
use super::error::{Outcome, require};
use super::furnishings::{Found, LeftOut, takes_data};
use super::material::Material;
use super::options::Options;
use super::pattern::Pattern;
use super::state::Palette;
use super::tag::Tag;
use super::{legacy, limits, nbt};
use crate::geom::{Bounds, CHUNK_SIDE, Camera, chunk_of};
use crate::registry::{BlockId, BlockState, Registry};
use crate::world::{Chunk, World};

const SIDE: usize = CHUNK_SIDE as usize;
/// Single blocks are sorted into their chunks so many at a time.
const SCATTERED_AT_ONCE: usize = 1 << 20;
/// Setting more blocks of a chunk than this takes longer than packing it afresh.
const SET_SINGLY: usize = 64;

/// The blocks of a schematic or a .vox file, by name and in place.
pub struct Structure {
    pub(super) palette: Palette,
    /// Of the states that bring their own.
    materials: FxHashMap<BlockId, Material>,
    pub(super) chunks: FxHashMap<IVec3, Chunk>,
    climates: FxHashMap<IVec3, Grid>,
    left_out: LeftOut,
    /// False if blocks are only to be counted.
    pub(super) is_furnished: bool,
    pub(super) cameras: BTreeMap<u8, Camera>,
    hidden: Vec<Pattern>,
    origin: IVec3,
    kept: Bounds,
    pub(super) allowance: Allowance,
}

impl Structure {
    pub(super) fn new(options: &Options) -> Self {
        let (palette, materials, chunks, climates, left_out) = Default::default();
        let allowance = Allowance::new(limits::STRUCTURE_MEMORY, "in memory, it takes");
        Self {
            palette,
            materials,
            chunks,
            climates,
            left_out,
            is_furnished: true,
            cameras: BTreeMap::new(),
            hidden: options.hidden.clone(),
            origin: options.origin,
            kept: options.kept(),
            allowance,
        }
    }

    /// Adds a block that brings its own look, and keeps its name as it is.
    pub(super) fn add_material(&mut self, name: &str, material: Material) -> Outcome<BlockId> {
        let id = self.palette.add(name)?;
        self.materials.insert(id, material);
        Ok(id)
    }

    /// The block states that some cell holds, air aside, each with its material if the file gives one.
    pub fn states(&self) -> Vec<(&str, Option<Material>)> {
        let mut used = vec![false; self.palette.id_count()];
        self.chunks.values().flat_map(Chunk::palette).for_each(|block| used[block.index()] = true);
        let entries = self.palette.entries().filter(|(id, name)| used[id.index()] && !self.hides(name));
        entries.map(|(id, name)| (name, self.materials.get(&id).copied())).collect()
    }

    fn hides(&self, state: &str) -> bool {
        self.hidden.iter().any(|pattern| pattern.matches(state))
    }

    /// How many there are of each kind of thing that is not drawn, such as `minecraft:cow`.
    pub fn left_out(&self) -> BTreeMap<String, u64> {
        self.left_out.clone().with_overflow(&self.palette)
    }

    /// Whether the file gives biomes, as a .schem may.
    pub fn has_biomes(&self) -> bool {
        !self.climates.is_empty()
    }

    /// A world of these blocks. A state that the registry lacks becomes air.
    pub fn into_world(self, registry: &Registry, biomes: &Biomes) -> World {
        self.into_world_by(registry, biomes, |state| registry.id(state))
    }

    pub(super) fn into_world_by(
        self,
        registry: &Registry,
        biomes: &Biomes,
        id: impl Fn(&str) -> Option<BlockId>,
    ) -> World {
        let named =
            self.palette.entries().map(|(_, state)| id(state).filter(|_| !self.hides(state)).unwrap_or_default());
        let ids = Vec::from_iter([BlockId::AIR].into_iter().chain(named));
        let renumber = |(at, chunk): (IVec3, Chunk)| match chunk.palette() {
            blocks if blocks.iter().all(|&block| ids[block.index()] == block) => (at, chunk),
            &[only] => (at, Chunk::filled(ids[only.index()])),
            _ => (at, Chunk::from_blocks(&chunk.blocks().map(|block| ids[block.index()]))),
        };
        let mut world = World::new(registry);
        for (at, chunk) in self.chunks.into_par_iter().map(renumber).collect::<Vec<_>>() {
            let chunk = biomes.apply(chunk, self.climates.get(&at));
            world.set_chunk(at, chunk).expect("the chunk holds block positions and the registry's ids");
        }
        world
    }

    /// The world's box for a size at an offset from the file's least corner.
    pub(super) fn place(&self, offset: I64Vec3, size: I64Vec3) -> Outcome<Bounds> {
        if size.min_element() <= 0 {
            return Ok(Bounds::EMPTY);
        }
        let least = offset.saturating_add(self.origin.into());
        let corner = |at| IVec3::try_from(at).map_err(|_| "it reaches past the range of block positions");
        Ok(Bounds { min: corner(least)?, max: corner(least.saturating_add(size - 1))? })
    }

    /// Lays a box of blocks over what is there, on all cores. Air erases nothing.
    ///
    /// `read` fills in consecutive cells from an index, where x varies fastest, then z, then y.
    pub(super) fn paint(
        &mut self,
        whole: Bounds,
        read: impl Fn(usize, &mut [BlockId]) -> Outcome<()> + Sync,
    ) -> Outcome<()> {
        require!(whole.size().max_element() <= limits::SIDE.into(), "it is over {} blocks long", limits::SIDE);
        let kept = whole.intersection(self.kept);
        let range = kept.chunks();
        check_chunks(range.volume().saturating_add(self.chunks.len() as u64))?;
        let [width, _, length] = whole.size().to_array().map(|side| side as usize);

        // A task is a row of chunks along x, since each of its layers is one run of the file.
        let row = |cells: &mut Vec<BlockId>, first: IVec3| {
            let Bounds { min, max } = Bounds::of_chunk(first).intersection(kept);
            let (corner, rows) = (min.with_x(whole.min.x), (max.z - min.z + 1) as usize);
            let start = (corner - whole.min).as_usizevec3();
            cells.resize(width * rows * (max.y - min.y + 1) as usize, BlockId::AIR);
            for (y, layer) in (start.y..).zip(cells.chunks_mut(width * rows)) {
                read((y * length + start.z) * width, layer)?;
            }
            let cut = |at: IVec3| {
                let piece = Bounds::of_chunk(at).intersection(kept);
                let (mut blocks, size) = ([BlockId::AIR; Chunk::VOLUME], piece.size().as_usizevec3());
                let (from, to) = ((piece.min.x - corner.x) as usize, Chunk::index(piece.min));
                for (layer, into) in cells.chunks(width * rows).zip(blocks[to..].chunks_mut(SIDE * SIDE)) {
                    for (row, into) in layer.chunks(width).zip(into.chunks_mut(SIDE)) {
                        // A copy of a fixed length is one instruction.
                        match size.x {
                            SIDE => into[..SIDE].copy_from_slice(&row[from..][..SIDE]),
                            run => into[..run].copy_from_slice(&row[from..][..run]),
                        }
                    }
                }
                if let Some(below) = self.chunks.get(&at) {
                    let holes = blocks.iter_mut().zip(below.blocks()).filter(|(block, _)| **block == BlockId::AIR);
                    holes.for_each(|(block, below)| *block = below);
                }
                (at, Chunk::from_blocks(&blocks))
            };
            let chunks = (first.x..=range.max.x).map(|x| cut(first.with_x(x)));
            let chunks: Vec<_> = chunks.filter(|(_, chunk)| !chunk.is_air()).collect();
            self.allowance.spend(chunks.iter().map(|(_, chunk)| footprint(chunk)).sum())?;
            Ok(chunks)
        };
        let firsts: Vec<_> = range.cells().filter(|chunk| chunk.x == range.min.x).collect();
        let rows: Vec<Vec<_>> = firsts.into_par_iter().map_init(Vec::new, row).collect::<Outcome<_>>()?;
        self.chunks.extend(rows.into_iter().flatten());
        Ok(())
    }

    /// Lays single blocks over what is there, in order. Air erases nothing.
    pub(super) fn scatter(&mut self, blocks: impl Iterator<Item = (IVec3, BlockId)>) -> Outcome<()> {
        let (kept, mut batch, mut count) = (self.kept, FxHashMap::<_, Vec<_>>::default(), 0);
        for (position, block) in blocks.filter(|&(position, block)| block != BlockId::AIR && kept.contains(position)) {
            batch.entry(chunk_of(position)).or_default().push((Chunk::index(position) as u16, block));
            count += 1;
            if count % SCATTERED_AT_ONCE == 0 {
                self.lay(std::mem::take(&mut batch))?;
            }
        }
        self.lay(batch)?;
        // Packing afresh forgets the blocks that were wholly overwritten.
        self.chunks.par_iter_mut().for_each(|(_, chunk)| *chunk = Chunk::from_blocks(&chunk.blocks()));
        Ok(())
    }

    /// Sets cells, which are given by chunk and index, on all cores.
    fn lay(&mut self, batch: FxHashMap<IVec3, Vec<(u16, BlockId)>>) -> Outcome<()> {
        let work: Vec<_> = batch.into_iter().map(|(at, cells)| (at, self.chunks.remove(&at), cells)).collect();
        check_chunks((self.chunks.len() + work.len()) as u64)?;
        let change = |(at, chunk, cells): (_, Option<Chunk>, Vec<(u16, _)>)| {
            let (before, mut chunk) = (chunk.as_ref().map_or(0, footprint), chunk.unwrap_or_default());
            if cells.len() <= SET_SINGLY {
                cells.into_iter().for_each(|(index, block)| chunk.set(Chunk::cell(index.into()), block));
            } else {
                let mut blocks = chunk.blocks();
                cells.into_iter().for_each(|(index, block)| blocks[usize::from(index)] = block);
                chunk = Chunk::from_blocks(&blocks);
            }
            self.allowance.spend(footprint(&chunk).saturating_sub(before)).map(|()| (at, chunk))
        };
        let changed = work.into_par_iter().map(change).collect::<Result<Vec<_>, _>>()?;
        self.chunks.extend(changed);
        Ok(())
    }

    /// Furnishes the blocks, once all are there. Each block entity comes with its position, and each entity with its
    /// position and its id. Positions are from the file's least corner.
    pub(super) fn furnish<'a>(
        &mut self,
        block_entities: impl Iterator<Item = (DVec3, Tag<'a>)>,
        entities: impl Iterator<Item = (DVec3, Tag<'a>, Tag<'a>)>,
    ) -> Outcome<()> {
        let (mut found, origin) = (Found::new(self.palette.version, self.kept), self.origin.as_dvec3());
        // A machine has thousands of hoppers and comparators, which are not worth a walk.
        let matters = legacy::is_old(self.palette.version)
            || self.palette.entries().any(|(_, state)| takes_data(BlockState::parse(state).name));
        let block_entities = matters.then_some(block_entities).into_iter().flatten();
        let block_entities = Vec::from_iter(block_entities.map(|(at, data)| ((origin + at).as_ivec3(), data)));
        self.modernise(&block_entities)?;
        for (cell, data) in block_entities {
            self.state_at(cell)
                .into_iter()
                .for_each(|state| found.add_block_entity(cell, BlockState::parse(state).id, data));
        }
        for (position, id, data) in entities {
            found.add_entity(origin + position, id, data, &|cell| self.state_at(cell).is_none());
        }
        let mut batch = FxHashMap::<_, Vec<_>>::default();
        for (cell, furnishings) in found.finish(&mut self.left_out).take(if self.is_furnished { usize::MAX } else { 0 })
        {
            let name = furnishings.name(self.state_at(cell).unwrap_or("minecraft:air"));
            self.allowance.spend(2 * name.len())?;
            batch.entry(chunk_of(cell)).or_default().push((Chunk::index(cell) as u16, self.palette.add(&name)?));
        }
        let changed = Vec::from_iter(batch.keys().copied());
        self.lay(batch)?;
        for at in changed {
            self.chunks.entry(at).and_modify(|chunk| *chunk = Chunk::from_blocks(&chunk.blocks()));
        }
        Ok(())
    }

    /// `None` for air.
    fn state_at(&self, cell: IVec3) -> Option<&str> {
        self.palette.name(self.chunks.get(&chunk_of(cell))?.get(cell))
    }

    /// Gives the chunks so far their biomes, from that of each cell of a box, by its offset in the box.
    pub(super) fn set_climates(&mut self, whole: Bounds, climate: impl Fn(IVec3) -> Climate + Sync) {
        let grid = |at: IVec3| -> Grid {
            let first = Bounds::of_chunk(at).min + Chunk::BIOME_SIDE / 2;
            std::array::from_fn(|index| {
                let cube = IVec3::new(index as i32, index as i32 / 16, index as i32 / 4) % 4;
                climate((first + cube * Chunk::BIOME_SIDE).clamp(whole.min, whole.max) - whole.min)
            })
        };
        self.climates = self.chunks.par_iter().map(|(&at, _)| (at, grid(at))).collect();
    }
}

pub fn check_chunks(chunks: u64) -> Outcome<()> {
    require!(chunks <= limits::STRUCTURE_CHUNKS, "it spans more than {} chunks", limits::STRUCTURE_CHUNKS);
    Ok(())
}

/// About how much memory a chunk takes, with its places in the maps that it passes through.
fn footprint(chunk: &Chunk) -> usize {
    let kinds = chunk.palette().len();
    let bits = if kinds > 1 { nbt::index_bits(kinds).next_power_of_two() as usize } else { 0 };
    bits * Chunk::VOLUME / 8 + 2 * size_of_val(chunk.palette()) + 4 * size_of::<Chunk>()
}

impl fmt::Debug for Structure {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Structure").field("chunks", &self.chunks.len()).finish_non_exhaustive()
    }
}
