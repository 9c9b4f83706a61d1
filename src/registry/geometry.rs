//! The shared model vertex and index buffers, and the batches that draw ranges of them.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{BlockId, Table};
use crate::atlas::Opacity;
use crate::error::{Result, ensure};
use crate::layout::{
    FACE_INDEX_BASE, FACE_INDEX_CORNER, FACE_INDEX_SLOT, MAX_COPIES_LOG4, MESH_INDEX_COPIES_LOG4, MESH_INDEX_SLOT,
    MESH_INDEX_VERTEX, ModelFace, ModelVertex,
};

/// Keeps every index below 2^24, the most that all devices allow.
pub const MAX_MESH_VERTICES: usize = (1 << 24) / MESH_INDEX_SLOT.limit() as usize;
/// A hardware instance with fewer indices leaves a GPU's lanes idle, and costs a software driver a set-up each.
const INDICES_PER_INSTANCE: usize = 384;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Shape {
    /// Each record is one of the batch's rectangles.
    Faces,
    /// Each record is all of the batch's triangles.
    Mesh,
}

/// What decides the pipeline. Passes are drawn in their order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Pass {
    pub opacity: Opacity,
    pub shape: Shape,
    /// Whether its surfaces can share a plane with another block's, and so need a rule for ties in depth.
    pub overhangs: bool,
}

impl Pass {
    pub fn can_be_points(self) -> bool {
        self.shape == Shape::Faces && !self.overhangs
    }

    /// Whether it has points where they are used for solid surfaces, and for translucent ones.
    pub fn has_points(self, uses_points: [bool; 2]) -> bool {
        self.can_be_points() && uses_points[usize::from(self.opacity == Opacity::Translucent)]
    }
}

/// Geometry of one block type that one ranged instanced draw covers. A cube is a single batch.
#[derive(Clone, Copy, Debug)]
pub struct Batch {
    pub block: BlockId,
    pub pass: Pass,
    pub first_index: u32,
    pub indices_per_copy: u32,
    pub vertex_offset: u32,
    /// A hardware instance covers four to the power of this many records.
    pub copies_log4: u32,
}

/// Where the copies of each index list start. Lists are relative to a vertex offset, so batches share them.
pub type Patterns = FxHashMap<(Shape, Vec<u32>), u32>;

#[derive(Clone)]
pub struct Geometry {
    /// [`ModelFace`]s and [`ModelVertex`]es.
    pub vertices: Table<[u32; 8]>,
    pub indices: Table<u32>,
    /// Those of one block follow one another, and so do those of one fluid.
    pub batches: Table<Batch>,
    pub(super) batches_by_block: Table<Range<usize>>,
    /// The batches by pass, and the passes that there are. [`Self::order`] fills them.
    pub draw_order: Vec<u32>,
    pub passes: Vec<Pass>,
}

impl Default for Geometry {
    fn default() -> Self {
        let (vertices, batches, batches_by_block, draw_order, passes) = Default::default();
        let mut indices = Table::default();
        indices.extend((0..1 << (2 * MAX_COPIES_LOG4)).map(|slot| FACE_INDEX_SLOT.put(slot)));
        Self { vertices, indices, batches, batches_by_block, draw_order, passes }
    }
}

impl Geometry {
    /// Of the vertices and indices.
    pub fn bytes(&self) -> u64 {
        (self.vertices.len() * size_of::<[u32; 8]>() + self.indices.len() * size_of::<u32>()) as u64
    }

    /// Returns the new batch's number.
    pub(super) fn add_faces(
        &mut self,
        patterns: &mut Patterns,
        block: BlockId,
        pass: Pass,
        faces: &[ModelFace],
    ) -> Result<u32> {
        let vertex_offset = FACE_INDEX_BASE.put(self.add_vertices(bytemuck::cast_slice(faces))?);
        Ok(self.add_batch(patterns, block, pass, vertex_offset, MAX_COPIES_LOG4, vec![0, 1, 2, 2, 1, 3]))
    }

    /// Returns the new batch's number.
    pub(super) fn add_mesh(
        &mut self,
        patterns: &mut Patterns,
        block: BlockId,
        pass: Pass,
        vertices: &[ModelVertex],
        indices: Vec<u32>,
    ) -> Result<u32> {
        let base = self.add_vertices(bytemuck::cast_slice(vertices))?;
        let enough = |&log4: &u32| indices.len() << (2 * log4) >= INDICES_PER_INSTANCE;
        let copies_log4 = (0..MAX_COPIES_LOG4).find(enough).unwrap_or(MAX_COPIES_LOG4);
        let vertex_offset = MESH_INDEX_VERTEX.put(base) | MESH_INDEX_COPIES_LOG4.put(copies_log4);
        Ok(self.add_batch(patterns, block, pass, vertex_offset, copies_log4, indices))
    }

    /// Puts each new batch at the end of its pass.
    pub(super) fn order(&mut self) {
        let pass = |batch: &u32| self.batches[*batch as usize].pass;
        let mut new = Vec::from_iter(self.draw_order.len() as u32..self.batches.len() as u32);
        new.sort_by_key(pass);
        for alike in new.chunk_by(|a, b| pass(a) == pass(b)) {
            let own = pass(&alike[0]);
            let end = self.draw_order.partition_point(|batch| pass(batch) <= own);
            self.draw_order.splice(end..end, alike.iter().copied());
            if let Err(place) = self.passes.binary_search(&own) {
                self.passes.insert(place, own);
            }
        }
    }

    fn add_vertices(&mut self, vertices: &[[u32; 8]]) -> Result<u32> {
        let (first, limit) = (self.vertices.len(), FACE_INDEX_BASE.limit() as usize);
        ensure!(first + vertices.len() <= limit, Limit, "the blocks' models have more than {limit} faces and vertices");
        self.vertices.extend(vertices.iter().copied());
        Ok(first as u32)
    }

    fn add_batch(
        &mut self,
        patterns: &mut Patterns,
        block: BlockId,
        pass: Pass,
        vertex_offset: u32,
        copies_log4: u32,
        copy: Vec<u32>,
    ) -> u32 {
        let indices_per_copy = copy.len() as u32;
        let first_index = *patterns.entry((pass.shape, copy)).or_insert_with_key(|(shape, copy)| {
            let (slot, vertex) = match shape {
                Shape::Faces => (FACE_INDEX_SLOT, FACE_INDEX_CORNER),
                Shape::Mesh => (MESH_INDEX_SLOT, MESH_INDEX_VERTEX),
            };
            let first = self.indices.len() as u32;
            for number in 0..1 << (2 * copies_log4) {
                self.indices.extend(copy.iter().map(|&index| slot.put(number) | vertex.put(index)));
            }
            first
        });
        self.batches.push(Batch { block, pass, first_index, indices_per_copy, vertex_offset, copies_log4 });
        self.batches.len() as u32 - 1
    }
}
