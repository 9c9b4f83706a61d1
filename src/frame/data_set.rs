//! What each pixel of a picture shows, as numbers.

use std::fmt;
use std::sync::Arc;

use glam::{DMat3, DMat4, DVec3, DVec4, IVec3, UVec2, Vec3, Vec3Swizzles};
use rustc_hash::FxHashMap;

use super::{Detail, Frame};
use crate::geom::{CHUNK_SIDE, Camera, chunk_at, chunk_of};
use crate::layout::{DATA_CELL_XY, DATA_CELL_Z_NORMAL_Z, DATA_DEPTH, DATA_NORMAL_XY, unpair};
use crate::registry::BlockId;
use crate::world::{Chunk, Source};

/// The low 16 bits of the cell, from the camera's chunk, and the normal. `None` where the ray meets nothing.
fn unpack(pixel: &[u32; 4]) -> Option<(IVec3, IVec3)> {
    let z = unpair(pixel[DATA_CELL_Z_NORMAL_Z as usize]);
    Some((unpair(pixel[DATA_CELL_XY as usize]).extend(z.x), unpair(pixel[DATA_NORMAL_XY as usize]).extend(z.y)))
        .filter(|&(_, normal)| normal != IVec3::ZERO)
}

/// The nearest block surface on the ray through the centre of each pixel.
///
/// A translucent surface counts wherever it is not wholly clear, and a cutout wherever the picture shows it. Sprites
/// and fog do not count. Each plane runs row by row from the top left, and is worked out when it is asked for, so
/// that can be left to another thread.
#[derive(Clone)]
pub struct DataSet {
    camera: Camera,
    size: UVec2,
    /// Whether a cell can be too far for its low bits, so that the depth has to give the rest.
    is_far: bool,
    pub(crate) pixels: Vec<[u32; 4]>,
    /// As they were when it was drawn. A fluid's faces merge across block types, so the device cannot name those.
    chunks: FxHashMap<IVec3, Arc<Chunk>>,
    /// For those that were drawn without the world holding them.
    source: Option<Arc<Source>>,
}

impl DataSet {
    /// One that still lacks its pixels.
    pub(crate) fn of(frame: &Frame, size: UVec2) -> Self {
        let range = frame.chunks_in_range();
        let is_far = range.farthest(chunk_at(frame.camera.eye)) >= i16::MAX as u32 / CHUNK_SIDE as u32;
        let held = frame.world.into_iter().flat_map(|world| {
            let in_range = world.chunks().filter(|(at, chunk)| range.contains(*at) && !chunk.is_air());
            in_range.filter_map(|(at, _)| Some((at, world.shared_chunk(at)?.clone())))
        });
        let source =
            frame.world.and_then(|world| world.source().cloned()).filter(|_| frame.settings.detail != Detail::Full);
        Self { camera: frame.camera, size, is_far, pixels: Vec::new(), chunks: held.collect(), source }
    }

    /// The width and height of each plane.
    pub fn size(&self) -> UVec2 {
        self.size
    }

    /// The camera that it was drawn with.
    pub fn camera(&self) -> Camera {
        self.camera
    }

    /// The distance from the eye along the direction of view, in blocks. Infinite where nothing is hit.
    pub fn depths(&self) -> Vec<f32> {
        self.pixels
            .iter()
            .map(|pixel| unpack(pixel).map_or(f32::INFINITY, |_| f32::from_bits(pixel[DATA_DEPTH as usize])))
            .collect()
    }

    /// The unit normal of the side that is seen, in the world's axes. Zero where nothing is hit.
    pub fn normals(&self) -> Vec<Vec3> {
        self.pixels.iter().map(|pixel| unpack(pixel).unwrap_or_default().1.as_vec3() / f32::from(i16::MAX)).collect()
    }

    /// The position of the block that the surface belongs to. Zero where nothing is hit.
    pub fn positions(&self) -> Vec<IVec3> {
        self.hits().map(Option::unwrap_or_default).collect()
    }

    /// The type of that block. Air where nothing is hit.
    ///
    /// With levels of detail, chunks that the world did not hold are loaded from its source again.
    pub fn blocks(&self) -> Vec<BlockId> {
        let (mut blocks, mut unheld, mut last) =
            (vec![BlockId::AIR; self.pixels.len()], Vec::new(), (IVec3::MAX, None));
        for (index, position) in self.hits().enumerate().filter_map(|(index, hit)| Some((index, hit?))) {
            if last.0 != chunk_of(position) {
                last = (chunk_of(position), self.chunks.get(&chunk_of(position)));
            }
            match last.1 {
                Some(chunk) => blocks[index] = chunk.get(position),
                None => unheld.push((last.0.xzy().to_array(), position, index)),
            }
        }
        let Some(source) = &self.source else { return blocks };
        // By column, as sources work.
        unheld.sort_unstable_by_key(|&(chunk, ..)| chunk);
        for hits in unheld.chunk_by(|a, b| a.0 == b.0) {
            let chunk = source.load_or_report(chunk_of(hits[0].1));
            hits.iter().for_each(|&(_, position, index)| blocks[index] = chunk.get(position));
        }
        blocks
    }

    fn hits(&self) -> impl Iterator<Item = Option<IVec3>> {
        let origin = chunk_at(self.camera.eye) * CHUNK_SIDE;
        let size = self.size.as_dvec2();
        (0..).zip(&self.pixels).map(move |(index, pixel)| {
            let (cell, depth) = (origin.wrapping_add(unpack(pixel)?.0), f32::from_bits(pixel[DATA_DEPTH as usize]));
            if !self.is_far {
                return Some(cell);
            }
            let point = UVec2::new(index % self.size.x, index / self.size.x).as_dvec2() + 0.5;
            let (start, direction) = self.camera.ray(2.0 * point / size - 1.0, size.x / size.y);
            let about = (start + direction * f64::from(depth)).as_ivec3();
            Some(about.wrapping_add(cell.wrapping_sub(about).as_i16vec3().as_ivec3()))
        })
    }

    /// From the world to the camera's axes, which are x to the right, y down and z ahead, as in OpenCV.
    pub fn camera_from_world(&self) -> DMat4 {
        let [x, y, z] = self.camera.axes().map(|axis| axis.extend(-axis.dot(self.camera.eye)));
        DMat4::from_cols(x, y, z, DVec4::W).transpose()
    }

    /// The intrinsic matrix. It takes (x / z, y / z, 1) in the camera's axes, or (x, y, 1) for an orthographic
    /// camera, to a point of the picture, whose top left pixel has its centre at (0.5, 0.5).
    pub fn intrinsics(&self) -> DMat3 {
        let centre = self.size.as_dvec2() / 2.0;
        let focal = centre.y / self.camera.half_extent(1.0).y;
        DMat3::from_cols(DVec3::X * focal, DVec3::Y * focal, centre.extend(1.0))
    }
}

impl fmt::Debug for DataSet {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter
            .debug_struct("DataSet")
            .field("camera", &self.camera)
            .field("size", &self.size)
            .finish_non_exhaustive()
    }
}
