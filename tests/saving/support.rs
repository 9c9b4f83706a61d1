//! Registries of bare names, and a flat land.

use std::sync::LazyLock;

use ashvox::glam::{IVec2, IVec3};
use ashvox::{Block, BlockId, Bounds, BoxError, Chunk, ChunkSource, ChunkStore, Registry, RegistryBuilder, World};

pub const AIR: BlockId = BlockId::AIR;
pub const STONE: BlockId = BlockId(1);
pub const WOOD: BlockId = BlockId(2);
pub const GOLD: BlockId = BlockId(3);

pub static REGISTRY: LazyLock<Registry> = LazyLock::new(|| registry_of(["stone", "wood", "gold"]));

pub fn registry_of(names: impl IntoIterator<Item: AsRef<str>>) -> Registry {
    let mut builder = RegistryBuilder::new();
    names.into_iter().for_each(|name| _ = builder.add_block(name.as_ref(), Block::invisible()).unwrap());
    builder.finish().unwrap()
}

/// One layer of chunks of stone below y = 0. It is endless, or only a few listed columns.
#[derive(Clone, Copy)]
pub struct Plain {
    pub is_listed: bool,
}

impl Plain {
    pub const ENDLESS: Self = Self { is_listed: false };

    pub fn block(self, cell: IVec3) -> BlockId {
        let at = ashvox::chunk_of(cell);
        let is_listed = |columns: Vec<IVec2>| columns.contains(&IVec2::new(at.x, at.z));
        if at.y == -1 && self.columns().is_none_or(is_listed) { STONE } else { AIR }
    }

    pub fn world(self, store: impl ChunkStore) -> World {
        let mut world = World::streamed(&REGISTRY, self);
        world.set_store(store).unwrap();
        world
    }
}

impl ChunkSource for Plain {
    fn load(&self, at: IVec3) -> Result<Chunk, BoxError> {
        assert_eq!(self.block(at * 16), STONE, "the source is asked for {at}, which it does not have");
        Ok(Chunk::filled(STONE))
    }

    fn bounds(&self) -> Bounds {
        Bounds::new([i32::MIN, -1, i32::MIN], [i32::MAX, -1, i32::MAX])
    }

    fn columns(&self) -> Option<Vec<IVec2>> {
        self.is_listed.then(|| vec![IVec2::ZERO, IVec2::X, IVec2::new(-3, 1)])
    }
}

/// A world that is not streamed, with all that a store holds.
pub fn loaded(registry: &Registry, store: impl ChunkStore) -> World {
    let mut world = World::new(registry);
    world.set_store(store).unwrap();
    world
}

/// Loads the chunks within one of a cell's.
pub fn visit(world: &mut World, cell: impl Into<IVec3>) {
    world.stream_around(cell.into().as_dvec3(), 0).unwrap();
    world.wait_until_ready();
}

pub fn wait_for_save(world: &mut World) -> ashvox::Result<()> {
    assert!(world.is_saving());
    loop {
        match world.poll_save() {
            Some(outcome) => return outcome,
            None => std::thread::yield_now(),
        }
    }
}
