//! Pieces of the demo's landscape, as worlds and as files of each format.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::Result;
use ashvox::glam::{IVec3, Vec3Swizzles};
use ashvox::{BlockId, BlockState, Bounds, CHUNK_SIDE, ChunkSource, World, import};
use fastnbt::{Value, nbt};

use crate::game::landscape;
use crate::row::Size;
use crate::support::{Scratch, gzip, nbt_bytes, pack_bits};

/// Minecraft 1.21.1.
const DATA_VERSION: i32 = 3955;

/// A file or folder, which goes when this is dropped.
pub struct Input {
    pub path: PathBuf,
    /// In the unit of its kind: blocks, triangles or block states.
    pub amount: u64,
    /// For output too.
    pub scratch: Scratch,
}

impl Input {
    /// A closure that calls this owns all of the input, and so keeps its files.
    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn of_bytes(name: &str, amount: u64, bytes: impl AsRef<[u8]>) -> Self {
        let scratch = Scratch::new();
        Self { path: scratch.write(name, bytes), amount, scratch }
    }
}

/// A square of chunk columns of the landscape, from the origin.
pub fn land(columns: i32) -> Result<World> {
    let (registry, terrain) = landscape()?;
    let (mut world, square) =
        (World::new(&registry), Bounds::new([0, i32::MIN, 0], [columns - 1, i32::MAX, columns - 1]));
    let mut chunks: Vec<_> = terrain.bounds().intersection(square).cells().collect();
    chunks.sort_by_key(|at| at.xzy().to_array());
    for at in chunks {
        world.set_chunk(at, terrain.load(at).map_err(anyhow::Error::from_boxed)?)?;
    }
    Ok(world)
}

/// 36 or 361 chunk columns.
pub fn usual_land(size: Size) -> Result<World> {
    land(size.pick(6, 19))
}

pub fn blocks_in(world: &World) -> u64 {
    world.counts().iter().sum()
}

pub fn schem_of(world: &World) -> Result<Input> {
    let scratch = Scratch::new();
    let path = scratch.path("world.schem");
    import::write_schem(world, world.bounds(), &path)?;
    Ok(Input { path, amount: blocks_in(world), scratch })
}

pub fn schem(size: Size) -> Result<Input> {
    schem_of(&usual_land(size)?)
}

fn entry(world: &World, block: BlockId) -> Value {
    let state = BlockState::parse(world.registry().name(block).unwrap_or_default());
    let (name, properties) = (state.id, BTreeMap::from_iter(state.properties()));
    nbt!({"Name": if block == BlockId::AIR { "minecraft:air" } else { name }, "Properties": properties})
}

fn whole_palette(world: &World) -> Vec<Value> {
    world.registry().blocks().map(|(block, _)| entry(world, block)).collect()
}

fn index_bits(entries: usize) -> usize {
    entries.next_power_of_two().ilog2() as usize
}

pub fn litematic(size: Size) -> Result<Input> {
    let world = usual_land(size)?;
    let (bounds, palette) = (world.bounds(), whole_palette(&world));
    let indices: Vec<_> = bounds.cells().map(|cell| world.block(cell).index()).collect();
    let (states, IVec3 { x, y, z }) = (pack_bits(&indices, index_bits(palette.len()), false), bounds.size().as_ivec3());
    let file = nbt!({"Regions": {"land": {
        "Position": {"x": 0, "y": 0, "z": 0}, "Size": {"x": x, "y": y, "z": z},
        "BlockStatePalette": palette, "BlockStates": states,
    }}});
    Ok(Input::of_bytes("world.litematic", blocks_in(&world), gzip(&nbt_bytes(&file))))
}

/// Blocks by their offsets from a least corner.
type Blocks = Vec<(IVec3, BlockId)>;

/// A square of the landscape, its blocks and its size.
fn scattered(side: i32) -> Result<(World, Blocks, IVec3)> {
    let world = land((side - 1) / CHUNK_SIDE + 1)?;
    let bounds = world.bounds().intersection(Bounds::new([0, i32::MIN, 0], [side - 1, i32::MAX, side - 1]));
    let blocks = bounds.cells().map(|cell| (cell - bounds.min, world.block(cell)));
    let blocks = blocks.filter(|&(_, block)| block != BlockId::AIR).collect();
    Ok((world, blocks, bounds.size().as_ivec3()))
}

/// The game's structure blocks save at most 48 blocks a side.
pub fn structure(size: Size) -> Result<Input> {
    let (world, blocks, size) = scattered(size.pick(15, 48))?;
    let placed = |&(at, block): &(IVec3, BlockId)| nbt!({"pos": at.to_array().to_vec(), "state": i32::from(block.0)});
    let placed: Vec<_> = blocks.iter().map(placed).collect();
    let file = nbt!({"size": size.to_array().to_vec(), "palette": whole_palette(&world), "blocks": placed});
    Ok(Input::of_bytes("world.nbt", blocks.len() as u64, gzip(&nbt_bytes(&file))))
}

pub fn vox(size: Size) -> Result<Input> {
    let (_, blocks, size) = scattered(size.pick(80, 253))?;
    let voxel = |&(at, block): &(IVec3, BlockId)| {
        let [x, y, z] = at.xzy().as_u8vec3().to_array();
        dot_vox::Voxel { x, y, z, i: block.0 as u8 }
    };
    let [x, y, z] = size.xzy().as_uvec3().to_array();
    let models = vec![dot_vox::Model { size: dot_vox::Size { x, y, z }, voxels: blocks.iter().map(voxel).collect() }];
    let ((materials, layers, index_map, scenes), mut bytes) = (Default::default(), Vec::new());
    let palette = dot_vox::DEFAULT_PALETTE.clone();
    dot_vox::DotVoxData { version: 150, index_map, models, palette, materials, scenes, layers }
        .write_vox(&mut bytes)?;
    Ok(Input::of_bytes("world.vox", blocks.len() as u64, bytes))
}

/// A region folder.
pub fn save(size: Size) -> Result<Input> {
    let (world, scratch) = (usual_land(size)?, Scratch::new());
    let mut columns = BTreeMap::<_, BTreeMap<_, _>>::new();
    for (at, chunk) in world.chunks() {
        let (blocks, mut used) = (chunk.blocks(), chunk.blocks().to_vec());
        used.sort_unstable();
        used.dedup();
        let palette: Vec<_> = used.iter().map(|&block| entry(&world, block)).collect();
        let indices = blocks.map(|block| used.partition_point(|&other| other < block));
        let states = match used.len() {
            1 => nbt!({"palette": palette}),
            entries => nbt!({"palette": palette, "data": pack_bits(&indices, index_bits(entries).max(4), true)}),
        };
        let section = nbt!({"Y": at.y as i8, "block_states": states, "biomes": {"palette": ["minecraft:plains"]}});
        columns.entry((at.x, at.z)).or_default().insert(at.y, section);
    }
    let file = File::options().read(true).write(true).open(scratch.write("region/r.0.0.mca", ""))?;
    let mut region = fastanvil::Region::create(file)?;
    for ((x, z), sections) in columns {
        let sections: Vec<_> = sections.into_values().collect();
        let column = nbt!({"DataVersion": DATA_VERSION, "xPos": x, "zPos": z, "Status": "minecraft:full",
                           "sections": sections});
        region.write_chunk(x as usize, z as usize, &nbt_bytes(&column))?;
    }
    Ok(Input { path: scratch.path("region"), amount: blocks_in(&world), scratch })
}
