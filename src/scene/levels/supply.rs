//! The blocks of any node: from the world's source where nothing under the node was edited, and else by halving.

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

/// A node under which the world has chunks of its own. It never changes: an edit replaces those on the way to its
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
    /// The newer and the older half.
    recent: Mutex<[FxHashMap<Node, Arc<Blocks>>; 2]>,
}

/// A node as it was when it was ordered, for a worker to read.
pub struct Order {
    pub node: Node,
    edited: Option<Arc<Edited>>,
    reader: Arc<Reader>,
}

pub struct Supply {
    reader: Arc<Reader>,
    edited: FxHashMap<Node, Arc<Edited>>,
}

impl Supply {
    pub fn new(world: &World) -> Self {
        let mut supply = Self { reader: Reader::of(world), edited: FxHashMap::default() };
        supply.take_edits(world, world.chunks().map(|(at, _)| at));
        supply
    }

    /// Whether the source would now be read at other heights.
    pub fn is_outdated(&self, world: &World) -> bool {
        self.reader.heights != heights_to_read(world)
    }

    /// Takes the world's chunks at some positions, unless they are the source's.
    pub fn take_edits(&mut self, world: &World, chunks: impl Iterator<Item = IVec3>) {
        let mut columns = FxHashMap::<Node, Vec<_>>::default();
        for (at, chunk) in chunks.filter_map(|at| Some((at, world.edited_chunk(at)?))) {
            columns.entry(Node::holding(at, 0)).or_default().push((at.y, chunk.clone()));
        }
        let mut changed: FxHashSet<_> = columns.keys().copied().collect();
        for (node, mut chunks) in columns {
            chunks.extend(self.edited.get(&node).iter().flat_map(|old| old.chunks.iter().cloned()));
            chunks.sort_by_key(|&(y, _)| y);
            chunks.dedup_by_key(|&mut (y, _)| y);
            self.edited.insert(node, Arc::new(Edited { chunks, ..Edited::default() }));
        }
        for _ in 0..MAX_LEVEL {
            changed = changed.iter().filter_map(|node| node.and_ancestors().nth(1)).collect();
            for &node in &changed {
                let children = node.children().map(|child| self.edited.get(&child).cloned());
                self.edited.insert(node, Arc::new(Edited { children, ..Edited::default() }));
            }
        }
    }

    /// Whether a node may hold a block.
    pub fn has(&self, node: Node) -> bool {
        self.reader.source.as_ref().is_some_and(|source| source.has_node(node)) || self.edited.contains_key(&node)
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
        let known =
            self.edited.as_ref().map_or_else(|| self.reader.recall(self.node), |edited| edited.blocks.get().cloned());
        known.unwrap_or_else(|| {
            let blocks = Arc::new(Blocks { column: self.make(), ..Blocks::default() });
            match &self.edited {
                Some(edited) => edited.blocks.get_or_init(|| blocks).clone(),
                None => self.reader.remember(self.node, blocks),
            }
        })
    }

    fn make(&self) -> Column {
        let (node, reader) = (self.node, &*self.reader);
        let source = reader.source.as_ref().filter(|source| source.has_node(node));
        match (source, &self.edited) {
            (None, None) => Column::default(),
            (_, edited) if node.level == 0 => {
                let loaded = source
                    .iter()
                    .flat_map(|source| reader.heights.clone().map(|y| (y, source.load_or_report(node.chunk(y)))));
                let loaded = loaded.filter(|(_, chunk)| !chunk.is_air());
                let own = edited.iter().flat_map(|edited| edited.chunks.iter().cloned());
                Column::of_shared(loaded.map(|(y, chunk)| (y, Arc::new(chunk))).chain(own))
            }
            (Some(source), None) if node.level <= source.levels => {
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
        Arc::new(Self { registry, source, heights: heights_to_read(world), recent: Mutex::default() })
    }

    fn recall(&self, node: Node) -> Option<Arc<Blocks>> {
        let mut recent = self.recent.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(blocks) = recent[1].remove(&node) {
            recent[0].insert(node, blocks);
        }
        recent[0].get(&node).cloned()
    }

    fn remember(&self, node: Node, blocks: Arc<Blocks>) -> Arc<Blocks> {
        let mut recent = self.recent.lock().unwrap_or_else(PoisonError::into_inner);
        let oldest = (recent[0].len() >= RECENT_COLUMNS).then(|| {
            recent.swap(0, 1);
            std::mem::take(&mut recent[0])
        });
        recent[0].insert(node, blocks.clone());
        // Freeing them takes long, and others want the lock.
        drop((recent, oldest));
        blocks
    }
}

fn heights_to_read(world: &World) -> RangeInclusive<i32> {
    let extent = world.source().map_or(Bounds::EMPTY, |source| source.extent);
    if extent.size().y <= TALL {
        return extent.min.y..=extent.max.y;
    }
    let Bounds { min, max } = world.shown_hull().grown(1);
    (min.y & !(HEIGHT_STEP - 1)).max(extent.min.y)..=(max.y | (HEIGHT_STEP - 1)).min(extent.max.y)
}
