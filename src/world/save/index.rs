//! Which chunks a store holds, so that no frame has to ask it.

use glam::IVec3;
use rustc_hash::FxHashMap;

use crate::geom::{Bounds, Node};

/// Saves are numbered from 1, which is all that the store held at first. Zero stands for never.
pub struct Index {
    /// For each saved chunk, the last save that wrote it.
    chunks: FxHashMap<IVec3, u64>,
    /// For each node with a saved chunk under it: the last save that wrote one, and the lowest and highest one's y.
    nodes: FxHashMap<Node, (u64, [i32; 2])>,
    pub hull: Bounds,
    pub last_save: u64,
}

impl Index {
    pub fn new(chunks: impl IntoIterator<Item = IVec3>) -> Self {
        let mut index =
            Self { chunks: FxHashMap::default(), nodes: FxHashMap::default(), hull: Bounds::EMPTY, last_save: 0 };
        index.add_save(chunks);
        index
    }

    pub fn add_save(&mut self, chunks: impl IntoIterator<Item = IVec3>) {
        self.last_save += 1;
        for at in chunks {
            self.chunks.insert(at, self.last_save);
            self.hull = self.hull.union(Bounds::new(at, at));
            for node in Node::holding(at, 0).and_ancestors() {
                let (save, [low, high]) = self.nodes.entry(node).or_insert((0, [at.y; 2]));
                (*save, *low, *high) = (self.last_save, at.y.min(*low), at.y.max(*high));
            }
        }
    }

    pub fn save_of(&self, chunk: IVec3) -> u64 {
        self.chunks.get(&chunk).copied().unwrap_or(0)
    }

    pub fn save_under(&self, node: Node) -> u64 {
        self.nodes.get(&node).map_or(0, |&(save, _)| save)
    }

    /// The saved chunks in a box.
    pub fn within(&self, chunks: Bounds) -> Vec<IVec3> {
        let chunks = chunks.intersection(self.hull);
        let stack = |place| {
            let (node, Bounds { min, max }) = (Node { level: 0, place }, chunks);
            let &(_, [low, high]) = self.nodes.get(&node)?;
            Some(Bounds { min: node.chunk(low.max(min.y)), max: node.chunk(high.min(max.y)) })
        };
        // Whichever is less work: to try the box's cells, or all the saved chunks.
        let (size, count) = (chunks.size(), self.chunks.len() as u64);
        let stacks = || chunks.columns().filter_map(stack);
        if (size.x * size.z) as u64 <= count && stacks().map(Bounds::volume).sum::<u64>() <= count {
            stacks().flat_map(Bounds::cells).filter(|at| self.chunks.contains_key(at)).collect()
        } else {
            self.chunks.keys().copied().filter(|&at| chunks.contains(at)).collect()
        }
    }
}
