//! The blocks of any node: from the world's source where nothing under the node was edited or saved, and else by halving.

use std::ops::RangeInclusive;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use glam::IVec3;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::geom::{Bounds, MAX_LEVEL, Node};
use crate::light::Heights;
use crate::registry::Registry;
use crate::world::{Chunk, Column, Source, World, halve};

/// At least so many of the source's columns are kept, since each is read for nine nodes.
pub const RECENT_COLUMNS: usize = 768;
/// So many more are kept of each coarse level, of those with saved chunks under them. Such a column is halved from all
/// those chunks, whose own columns would push it out.
const RECENT_SAVED_COLUMNS: usize = 32;
/// Of a source that is taller than this, in chunks, only the heights that the world streams are read.
const TALL: i64 = 256;
/// Those heights change in steps of this many chunks, since every node is then read again.
const HEIGHT_STEP: i32 = 8;

/// A node's blocks.
#[derive(Default)]
pub struct Blocks {
    pub column: Column,
    heights: OnceLock<Arc<Heights>>,
}

impl Blocks {
    pub fn heights(&self, registry: &Registry, level: u32) -> Arc<Heights> {
        self.heights
            .get_or_init(|| Arc::new(Heights::new(registry.looks_at(level), self.column.chunks().rev())))
            .clone()
    }
}

/// A node under which the world has chunks that neither its source nor its store has. It never changes: an edit replaces those on the way to its
/// chunk.
#[derive(Default)]
struct Edited {
    /// At level 0.
    chunks: Vec<(i32, Arc<Chunk>)>,
    children: [Option<Arc<Edited>>; 4],
    blocks: OnceLock<Arc<Blocks>>,
}

/// What workers share.
struct Reader {
    registry: Registry,
    source: Option<Arc<Source>>,
    heights: RangeInclusive<i32>,
    recent: Recent<RECENT_COLUMNS>,
    /// By level, from 1 on.
    recent_saved: [Recent<RECENT_SAVED_COLUMNS>; MAX_LEVEL as usize],
}

/// A node, and the last save under it.
type Version = (Node, u64);

/// The newer and the older half of the columns that were used last.
#[derive(Default)]
struct Recent<const HALF: usize>(Mutex<[FxHashMap<Version, Arc<Blocks>>; 2]>);

/// A node as it was when it was ordered, for a worker to read.
pub struct Order {
    pub node: Node,
    edited: Option<Arc<Edited>>,
    reader: Arc<Reader>,
}

pub struct Supply {
    reader: Arc<Reader>,
    edited: FxHashMap<Node, Arc<Edited>>,
    /// The world's last save whose chunks have been dropped from those. Zero if it had no store.
    last_save: u64,
}

impl Supply {
    pub fn new(world: &World) -> Self {
        let mut supply = Self { reader: Reader::of(world), edited: FxHashMap::default(), last_save: last_save(world) };
        supply.take_edits(world, world.chunks().map(|(at, _)| at));
        supply
    }

    /// Whether the source would now be read at other heights, or has got a store.
    pub fn is_outdated(&self, world: &World) -> bool {
        self.reader.heights != heights_to_read(world) || self.last_save == 0 && last_save(world) > 0
    }

    /// Lets go of the chunks that can now be read from the world's store.
    pub fn drop_saved(&mut self, world: &World) {
        if self.last_save > 0 && self.last_save != last_save(world) {
            self.last_save = last_save(world);
            let held = self.edited.iter().flat_map(|(node, edited)| edited.chunks.iter().map(|&(y, _)| node.chunk(y)));
            let saved: Vec<_> = held.filter(|&at| world.edited_chunk(at).is_none()).collect();
            self.replace(saved.into_iter().map(|at| (at, None)));
        }
    }

    /// Takes the world's chunks at some positions, unless they are the source's.
    pub fn take_edits(&mut self, world: &World, chunks: impl Iterator<Item = IVec3>) {
        let own = chunks.map(|at| (at, world.edited_chunk(at).cloned()));
        // One that is saved already still changes the nodes above it.
        self.replace(own.filter(|(at, chunk)| chunk.is_some() || world.is_saved(*at)));
    }

    /// `None` leaves a chunk to the source.
    fn replace(&mut self, chunks: impl Iterator<Item = (IVec3, Option<Arc<Chunk>>)>) {
        let mut columns = FxHashMap::<Node, Vec<_>>::default();
        chunks.for_each(|(at, chunk)| columns.entry(Node::holding(at, 0)).or_default().push((at.y, chunk)));
        let mut changed: FxHashSet<_> = columns.keys().copied().collect();
        for (node, mut chunks) in columns {
            let old = self.edited.get(&node).into_iter().flat_map(|old| &old.chunks);
            chunks.extend(old.map(|(y, chunk)| (*y, Some(chunk.clone()))));
            chunks.sort_by_key(|&(y, _)| y);
            chunks.dedup_by_key(|&mut (y, _)| y);
            let chunks = chunks.into_iter().filter_map(|(y, chunk)| Some((y, chunk?))).collect();
            self.put(node, Edited { chunks, ..Edited::default() });
        }
        for _ in 0..MAX_LEVEL {
            changed = changed.iter().filter_map(|node| node.and_ancestors().nth(1)).collect();
            for &node in &changed {
                let children = node.children().map(|child| self.edited.get(&child).cloned());
                self.put(node, Edited { children, ..Edited::default() });
            }
        }
    }

    fn put(&mut self, node: Node, edited: Edited) {
        if edited.chunks.is_empty() && edited.children.iter().all(Option::is_none) {
            self.edited.remove(&node);
        } else {
            self.edited.insert(node, Arc::new(edited));
        }
    }

    /// Whether a node may hold a block.
    pub fn has(&self, node: Node) -> bool {
        self.reader.source.as_ref().is_some_and(|source| source.has_node(node) || source.save_under(node) > 0)
            || self.edited.contains_key(&node)
    }

    /// Whether a node of a level costs no more than one of its children.
    pub fn gives_directly(&self, level: u32) -> bool {
        self.reader.source.as_ref().is_some_and(|source| level <= source.levels)
    }

    pub fn order(&self, node: Node) -> Order {
        Order { node, edited: self.edited.get(&node).cloned(), reader: self.reader.clone() }
    }
}

impl Order {
    /// Two threads may read one node at once. Waiting for the other could deadlock a source that uses rayon itself.
    pub fn read(&self) -> Arc<Blocks> {
        let save = self.reader.source.as_ref().map_or(0, |source| source.save_under(self.node));
        let known = self
            .edited
            .as_ref()
            .map_or_else(|| self.reader.recall((self.node, save)), |edited| edited.blocks.get().cloned());
        known.unwrap_or_else(|| {
            let blocks = Arc::new(Blocks { column: self.make(save > 0), ..Blocks::default() });
            match &self.edited {
                Some(edited) => edited.blocks.get_or_init(|| blocks).clone(),
                None => self.reader.remember((self.node, save), blocks),
            }
        })
    }

    fn make(&self, has_saves: bool) -> Column {
        let (node, reader) = (self.node, &*self.reader);
        let source = reader.source.as_ref().filter(|source| source.has_node(node));
        match (source, &self.edited) {
            (None, None) if !has_saves => Column::default(),
            (_, edited) if node.level == 0 => {
                let own = edited.iter().flat_map(|edited| edited.chunks.iter().cloned());
                Column::of_shared(reader.load(node).into_iter().chain(own))
            }
            (Some(source), None) if node.level <= source.levels && !has_saves => {
                source.load_coarse(node).map_err(|error| source.report(error)).unwrap_or_default()
            }
            (_, edited) => {
                let child = |(index, node): (usize, Node)| {
                    let edited = edited.as_ref().and_then(|edited| edited.children[index].clone());
                    Self { node, edited, reader: self.reader.clone() }.read()
                };
                let children: Vec<_> = node.children().into_par_iter().enumerate().map(child).collect();
                halve(node, std::array::from_fn(|index| &children[index].column), reader.registry.latest().bulks())
            }
        }
    }
}

impl Reader {
    fn of(world: &World) -> Arc<Self> {
        let (registry, source) = (world.registry().clone(), world.source().cloned());
        let (recent, recent_saved) = Default::default();
        Arc::new(Self { registry, source, heights: heights_to_read(world), recent, recent_saved })
    }

    fn recall(&self, version: Version) -> Option<Arc<Blocks>> {
        self.recent_saved(version).and_then(|saved| saved.recall(version)).or_else(|| self.recent.recall(version))
    }

    fn remember(&self, version: Version, blocks: Arc<Blocks>) -> Arc<Blocks> {
        if let Some(saved) = self.recent_saved(version) {
            saved.remember(version, &blocks);
        }
        self.recent.remember(version, &blocks);
        blocks
    }

    fn recent_saved(&self, (node, save): Version) -> Option<&Recent<RECENT_SAVED_COLUMNS>> {
        (save > 0 && node.level > 0).then(|| &self.recent_saved[node.level as usize - 1])
    }

    /// What the source and the store have in a column of the world.
    fn load(&self, node: Node) -> Vec<(i32, Arc<Chunk>)> {
        let Some(source) = &self.source else { return Vec::new() };
        let given = source.has_node(node).then_some(&self.heights);
        let saved = source.saved_within(node.chunks()).into_iter().map(|at| at.y);
        let heights =
            given.cloned().into_iter().flatten().chain(saved.filter(|y| !given.is_some_and(|given| given.contains(y))));
        let loaded = heights.map(|y| (y, source.load_or_report(node.chunk(y)))).filter(|(_, chunk)| !chunk.is_air());
        loaded.map(|(y, chunk)| (y, Arc::new(chunk))).collect()
    }
}

impl<const HALF: usize> Recent<HALF> {
    fn recall(&self, version: Version) -> Option<Arc<Blocks>> {
        let mut recent = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(blocks) = recent[1].remove(&version) {
            recent[0].insert(version, blocks);
        }
        recent[0].get(&version).cloned()
    }

    fn remember(&self, version: Version, blocks: &Arc<Blocks>) {
        let mut recent = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let oldest = (recent[0].len() >= HALF).then(|| {
            recent.swap(0, 1);
            std::mem::take(&mut recent[0])
        });
        recent[0].insert(version, blocks.clone());
        // Freeing them takes long, and others want the lock.
        drop((recent, oldest));
    }
}

fn last_save(world: &World) -> u64 {
    world.source().map_or(0, |source| source.last_save())
}

fn heights_to_read(world: &World) -> RangeInclusive<i32> {
    let extent = world.source().map_or(Bounds::EMPTY, |source| source.extent);
    if extent.size().y <= TALL {
        return extent.min.y..=extent.max.y;
    }
    let Bounds { min, max } = world.shown_hull().grown(1);
    (min.y & !(HEIGHT_STEP - 1)).max(extent.min.y)..=(max.y | (HEIGHT_STEP - 1)).min(extent.max.y)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::error::BoxError;
    use crate::registry::{Block, RegistryBuilder};
    use crate::world::ChunkStore;

    struct Shredder;

    impl ChunkStore for Shredder {
        fn positions(&self) -> Result<Vec<IVec3>, BoxError> {
            Ok(Vec::new())
        }

        fn read(&self, _: IVec3) -> Result<Vec<u8>, BoxError> {
            unreachable!("no node is read")
        }

        fn write(&self, chunks: &mut dyn Iterator<Item = (IVec3, Vec<u8>)>, _: &[u8]) -> Result<(), BoxError> {
            chunks.for_each(drop);
            Ok(())
        }
    }

    #[test]
    fn saved_chunks_are_let_go_and_later_edits_are_kept() {
        let mut builder = RegistryBuilder::new();
        let block = builder.add_block("any", Block::invisible()).unwrap();
        let mut world = World::streamed(&builder.finish().unwrap(), |_| Ok(Chunk::default()));
        world.set_store(Shredder).unwrap();
        world.stream_around(glam::DVec3::ZERO, 0).unwrap();
        world.fill(Bounds::new([100, 0, 0], [999, 0, 0]), block).unwrap();
        let (mut supply, early, late) = (Supply::new(&world), IVec3::X * 20, IVec3::X * 30);
        let [early, kept] = [early, late].map(|at| Arc::downgrade(world.edited_chunk(at).unwrap()));
        world.save(&[]).unwrap();
        assert!(early.strong_count() == 1 && kept.strong_count() == 1);

        world.set_chunk(late, Chunk::filled(block)).unwrap();
        supply.drop_saved(&world);
        assert_eq!((early.strong_count(), supply.edited.len()), (0, Node::holding(late, 0).and_ancestors().count()));
        world.save(&[]).unwrap();
        supply.drop_saved(&world);
        assert!(supply.edited.is_empty());
    }
}
