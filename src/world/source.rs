//! Where a streamed world's chunks come from.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use glam::{IVec2, IVec3, Vec3Swizzles};
use rustc_hash::FxHashSet;

use super::save::Archive;
use super::{Chunk, Column, check_ids};
use crate::error::{BoxError, Error, Result, catch_panic};
use crate::geom::{Bounds, MAX_LEVEL, Node};
use crate::registry::Registry;

const MAX_KEPT_ERRORS: usize = 1024;

/// A generator or a reader that a streamed [`World`](super::World) takes its chunks from.
///
/// A closure `Fn(IVec3) -> Result<Chunk, BoxError>` is one.
pub trait ChunkSource: Send + Sync + 'static {
    /// The chunk at a chunk position. It is called from several threads at once, and again for a chunk that
    /// comes back into range, when it must give the same blocks.
    ///
    /// # Errors
    /// Any. The chunk counts as air, and the error comes through [`World::take_errors`](super::World::take_errors).
    fn load(&self, chunk: IVec3) -> Result<Chunk, BoxError>;

    /// The chunk positions outside which all is air. [`Self::load`] is never asked for those.
    fn bounds(&self) -> Bounds {
        Bounds::ALL
    }

    /// The x and z of every column of chunks that may hold a block, if the source can list them, as a save can. No
    /// other column is asked for, so the space between them costs nothing. It is called once.
    fn columns(&self) -> Option<Vec<IVec2>> {
        None
    }

    /// The coarsest level of detail that [`Self::load_coarse`] gives, up to [`MAX_LEVEL`](crate::MAX_LEVEL). Coarser
    /// ones are made by halving that one.
    fn levels(&self) -> u32 {
        0
    }

    /// A column at a level of detail from 1 to [`Self::levels`], made without its blocks being loaded.
    ///
    /// Its cells are `2^level` blocks wide and one block high. Column (x, z) stands for the columns of chunks from
    /// `2^level (x, z)` on. A good cell is the block in its middle, with no caves and no small plants.
    ///
    /// # Errors
    /// As for [`Self::load`].
    fn load_coarse(&self, level: u32, column: IVec2) -> Result<Column, BoxError> {
        Err(format!("the source has no level {level} for the column {column}").into())
    }
}

impl<F: Fn(IVec3) -> Result<Chunk, BoxError> + Send + Sync + 'static> ChunkSource for F {
    fn load(&self, chunk: IVec3) -> Result<Chunk, BoxError> {
        self(chunk)
    }
}

/// A user's source with the saved chunks over it, as the world's loader and renderers share it. Nothing that it gives is trusted.
pub struct Source {
    given: Box<dyn ChunkSource>,
    registry: Registry,
    pub archive: OnceLock<Arc<Archive>>,
    /// The chunks outside which all is air, saved ones aside.
    pub extent: Bounds,
    /// The coarsest level that it gives.
    pub levels: u32,
    /// If it lists its columns: those, and every node that holds one.
    nodes: Option<FxHashSet<Node>>,
    errors: Mutex<Vec<Error>>,
}

impl Source {
    pub fn new(given: impl ChunkSource, registry: &Registry) -> Self {
        let extent = given.bounds().intersection(Bounds::ALL.chunks());
        let nodes = given.columns().map(|columns| {
            let mut nodes = FxHashSet::default();
            for place in columns {
                Node { level: 0, place }.and_ancestors().all(|node| nodes.insert(node));
            }
            nodes
        });
        let levels = given.levels().min(MAX_LEVEL);
        let (archive, errors) = Default::default();
        Self { given: Box::new(given), registry: registry.clone(), archive, extent, levels, nodes, errors }
    }

    /// Whether there is an end to the work of drawing it far: it has levels of its own, or only so many columns.
    pub fn reaches_far(&self) -> bool {
        self.levels > 0 || self.nodes.is_some()
    }

    /// Whether a node may hold a block, saved ones aside.
    pub fn has_node(&self, node: Node) -> bool {
        !node.chunks().intersection(self.extent).is_empty()
            && self.nodes.as_ref().is_none_or(|nodes| nodes.contains(&node))
    }

    pub fn has(&self, chunk: IVec3) -> bool {
        self.gives(chunk) || self.save_of(chunk) > 0
    }

    /// The number of the world's last save. Here and below, zero stands for none.
    pub fn last_save(&self) -> u64 {
        self.archive.get().map_or(0, |archive| archive.index().last_save)
    }

    /// The last save that wrote a chunk.
    pub fn save_of(&self, chunk: IVec3) -> u64 {
        self.archive.get().map_or(0, |archive| archive.index().save_of(chunk))
    }

    /// The last save that wrote a chunk under a node.
    pub fn save_under(&self, node: Node) -> u64 {
        self.archive.get().map_or(0, |archive| archive.index().save_under(node))
    }

    pub fn saved_within(&self, chunks: Bounds) -> Vec<IVec3> {
        self.archive.get().map(|archive| archive.index().within(chunks)).unwrap_or_default()
    }

    fn gives(&self, chunk: IVec3) -> bool {
        self.extent.contains(chunk) && self.has_node(Node::holding(chunk, 0))
    }

    /// Boxes that hold the chunks of a box that it may have. They do not overlap.
    pub fn within(&self, chunks: Bounds) -> Vec<Bounds> {
        let wholly_given = if self.nodes.is_none() { self.extent } else { Bounds::EMPTY };
        let saved = chunks.without(wholly_given).flat_map(|piece| self.saved_within(piece));
        let mut boxes = self.given_within(chunks);
        boxes.extend(saved.filter(|&at| !self.gives(at)).map(|at| Bounds::new(at, at)));
        boxes
    }

    fn given_within(&self, chunks: Bounds) -> Vec<Bounds> {
        let chunks = chunks.intersection(self.extent);
        let Some(nodes) = &self.nodes else { return vec![chunks] };
        let part = |node: Node| Some(node.chunks().intersection(chunks)).filter(|part| !part.is_empty());
        if chunks.size().xz().element_product() < nodes.len() as i64 {
            let columns = chunks.columns().map(|place| Node { level: 0, place });
            columns.filter(|node| nodes.contains(node)).filter_map(part).collect()
        } else {
            nodes.iter().copied().filter(|node| node.level == 0).filter_map(part).collect()
        }
    }

    pub fn load(&self, chunk: IVec3) -> Result<Chunk> {
        self.call(chunk, || {
            if let Some(archive) = self.archive.get().filter(|_| self.save_of(chunk) > 0) {
                return archive.read(chunk, &self.registry);
            }
            let loaded = self.given.load(chunk)?;
            check_ids(&self.registry, loaded.palette())?;
            Ok(loaded)
        })
    }

    /// Air if it fails.
    pub fn load_or_report(&self, chunk: IVec3) -> Chunk {
        self.load(chunk).map_err(|error| self.report(error)).unwrap_or_default()
    }

    /// For a level from 1 to [`Self::levels`].
    pub fn load_coarse(&self, node: Node) -> Result<Column> {
        self.call(node.chunks().min.with_y(0), || {
            let column = self.given.load_coarse(node.level, node.place)?;
            let kept = column.shared().iter().filter(|(y, _)| (self.extent.min.y..=self.extent.max.y).contains(y));
            column.chunks().try_for_each(|(_, chunk)| check_ids(&self.registry, chunk.palette()))?;
            Ok(Column::of_shared(kept.cloned()))
        })
    }

    /// Keeps an error for [`World::take_errors`](super::World::take_errors).
    pub fn report(&self, error: Error) {
        let mut errors = self.errors.lock().unwrap_or_else(PoisonError::into_inner);
        if errors.len() < MAX_KEPT_ERRORS {
            errors.push(error);
        }
    }

    pub fn take_errors(&self) -> Vec<Error> {
        std::mem::take(&mut self.errors.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// Turns errors and panics into [`Error::Source`].
    fn call<T>(&self, chunk: IVec3, load: impl FnOnce() -> Result<T, BoxError>) -> Result<T> {
        let outcome = catch_panic(load).unwrap_or_else(|text| Err(format!("the source panicked: {text}").into()));
        outcome.map_err(|cause| Error::Source { chunk, cause })
    }
}
