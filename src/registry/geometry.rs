//! The shared model vertex and index buffers, and the batches that draw ranges of them.

use rustc_hash::FxHashMap;

use super::BlockId;
use crate::atlas::Opacity;
use crate::error::{Result, ensure};
use crate::layout::{
    FACE_INDEX_BASE, FACE_INDEX_CORNER, FACE_INDEX_SLOT, MAX_COPIES_LOG4, MESH_INDEX_COPIES_LOG4, MESH_INDEX_SLOT,
    MESH_INDEX_VERTEX, ModelFace, ModelVertex,
};

/// Keeps every index below 2^24, the most that all devices allow.
const MAX_MESH_VERTICES: usize = (1 << 24) / MESH_INDEX_SLOT.limit() as usize;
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

pub struct Geometry {
    /// [`ModelFace`]s and [`ModelVertex`]es.
    pub vertices: Vec<[u32; 8]>,
    pub indices: Vec<u32>,
    /// Ascending by block.
    pub batches: Vec<Batch>,
    /// The batches by pass, and the passes that there are. [`Self::finish`] fills them.
    pub draw_order: Vec<u32>,
    pub passes: Vec<Pass>,
    /// Where the copies of each index list start. Lists are relative to a vertex offset, so batches share them.
    patterns: FxHashMap<(Shape, Vec<u32>), u32>,
}

impl Default for Geometry {
    fn default() -> Self {
        let points = (0..1 << (2 * MAX_COPIES_LOG4)).map(|slot| FACE_INDEX_SLOT.put(slot)).collect();
        Self {
            vertices: Vec::new(),
            indices: points,
            batches: Vec::new(),
            draw_order: Vec::new(),
            passes: Vec::new(),
            patterns: FxHashMap::default(),
        }
    }
}

impl Geometry {
    /// Returns the new batch's number.
    pub(super) fn add_faces(&mut self, block: BlockId, pass: Pass, faces: &[ModelFace]) -> Result<u32> {
        let vertex_offset = FACE_INDEX_BASE.put(self.add_vertices(bytemuck::cast_slice(faces))?);
        Ok(self.add_batch(block, pass, vertex_offset, MAX_COPIES_LOG4, vec![0, 1, 2, 2, 1, 3]))
    }

    /// Returns the new batch's number.
    pub(super) fn add_mesh(
        &mut self,
        block: BlockId,
        pass: Pass,
        vertices: &[ModelVertex],
        indices: Vec<u32>,
    ) -> Result<u32> {
        ensure!(vertices.len() <= MAX_MESH_VERTICES, Limit, "a block has more than {MAX_MESH_VERTICES} vertices");
        let base = self.add_vertices(bytemuck::cast_slice(vertices))?;
        let enough = |&log4: &u32| indices.len() << (2 * log4) >= INDICES_PER_INSTANCE;
        let copies_log4 = (0..MAX_COPIES_LOG4).find(enough).unwrap_or(MAX_COPIES_LOG4);
        let vertex_offset = MESH_INDEX_VERTEX.put(base) | MESH_INDEX_COPIES_LOG4.put(copies_log4);
        Ok(self.add_batch(block, pass, vertex_offset, copies_log4, indices))
    }

    pub(super) fn finish(mut self) -> Self {
        self.draw_order = (0..self.batches.len() as u32).collect();
        self.draw_order.sort_by_key(|&batch| self.batches[batch as usize].pass);
        self.passes = self.draw_order.iter().map(|&batch| self.batches[batch as usize].pass).collect();
        self.passes.dedup();
        self
    }

    fn add_vertices(&mut self, vertices: &[[u32; 8]]) -> Result<u32> {
        let (first, limit) = (self.vertices.len(), FACE_INDEX_BASE.limit() as usize);
        ensure!(first + vertices.len() <= limit, Limit, "the blocks' models have more than {limit} faces and vertices");
        self.vertices.extend_from_slice(vertices);
        Ok(first as u32)
    }

    fn add_batch(&mut self, block: BlockId, pass: Pass, vertex_offset: u32, copies_log4: u32, copy: Vec<u32>) -> u32 {
        let indices_per_copy = copy.len() as u32;
        let first_index = *self.patterns.entry((pass.shape, copy)).or_insert_with_key(|(shape, copy)| {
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
