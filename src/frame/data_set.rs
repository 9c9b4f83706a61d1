//! What each pixel of a picture shows, as numbers.

use std::fmt;
use std::sync::Arc;

use glam::{DMat3, DMat4, DVec3, DVec4, IVec3, UVec2, Vec3, Vec3Swizzles};
use rustc_hash::FxHashMap;

use super::{Detail, Frame};
use crate::body::{Body, Shape};
use crate::geom::{Bounds, CHUNK_SIDE, Camera, chunk_at, chunk_of};
use crate::layout::{DATA_CELL_XY, DATA_CELL_Z_NORMAL_Z, DATA_DEPTH, DATA_NORMAL_XY, unpair};
use crate::registry::BlockId;
use crate::world::{Chunk, Source, World};

/// What the device wrote for a pixel whose ray meets something.
struct Pixel {
    /// The low 16 bits from the camera's chunk, or the low 8 in a body's shape.
    cell: IVec3,
    normal: IVec3,
    depth: f32,
    /// As in [`DataSet::bodies`].
    body: u32,
}

impl Pixel {
    fn unpack(words: &[u32; 4]) -> Option<Self> {
        let (z, depth) = (unpair(words[DATA_CELL_Z_NORMAL_Z as usize]), f32::from_bits(words[DATA_DEPTH as usize]));
        let (cell, normal) =
            (unpair(words[DATA_CELL_XY as usize]).extend(z.x), unpair(words[DATA_NORMAL_XY as usize]).extend(z.y));
        let number = (cell >> 8i32 & 0xff).dot(IVec3::new(1, 1 << 8, 1 << 16)) as u32;
        let body = if depth.is_sign_negative() { number } else { 0 };
        (normal != IVec3::ZERO).then_some(Self { cell, normal, depth: depth.abs(), body })
    }
}

/// The chunks of a world as they were when it was drawn. A fluid's faces merge across block types, so the device cannot
/// name those.
type Snapshot = FxHashMap<IVec3, Arc<Chunk>>;

fn snapshot(world: &World, range: Bounds) -> Snapshot {
    let in_range = world.chunks().filter(|(at, _)| range.contains(*at));
    in_range.filter_map(|(at, _)| Some((at, world.shared_chunk(at)?.clone()))).collect()
}

/// A body as it was when it was drawn.
#[derive(Clone)]
struct Placed {
    /// Its shape is air if it was a world.
    body: Body<'static>,
    chunks: Option<Arc<Snapshot>>,
}

impl Placed {
    fn block(&self, position: IVec3) -> BlockId {
        match (self.body.shape, &self.chunks) {
            (Shape::Block(block), None) => block,
            (_, chunks) => {
                let chunk = chunks.as_ref().and_then(|chunks| chunks.get(&chunk_of(position)));
                chunk.map_or(BlockId::AIR, |chunk| chunk.get(position))
            }
        }
    }
}

/// The nearest surface, of a block or a body, on the ray through the centre of each pixel.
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
    chunks: Snapshot,
    /// For the chunks that were drawn without the world holding them.
    source: Option<Arc<Source>>,
    bodies: Vec<Placed>,
}

impl DataSet {
    /// One that still lacks its pixels.
    pub(crate) fn of(frame: &Frame, size: UVec2) -> Self {
        let range = frame.chunks_in_range();
        let is_far = range.farthest(chunk_at(frame.camera.eye)) >= i16::MAX as u32 / CHUNK_SIDE as u32;
        let chunks = frame.world.map(|world| snapshot(world, range)).unwrap_or_default();
        let source =
            frame.world.and_then(|world| world.source().cloned()).filter(|_| frame.settings.detail != Detail::Full);
        let mut shapes = FxHashMap::default();
        let bodies = frame.bodies.unwrap_or_default().iter().map(|body| {
            let (block, chunks) = match body.shape {
                Shape::Block(block) => (block, None),
                Shape::World(world) => {
                    let shared = shapes.entry(std::ptr::from_ref(world));
                    (BlockId::AIR, Some(Arc::clone(shared.or_insert_with(|| Arc::new(snapshot(world, Bounds::ALL))))))
                }
            };
            Placed { body: Body::new(block, body.position).turned(body.rotation).stretched(body.scale), chunks }
        });
        Self { camera: frame.camera, size, is_far, pixels: Vec::new(), chunks, source, bodies: bodies.collect() }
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
        self.plane(f32::INFINITY, |pixel| pixel.depth)
    }

    /// The unit normal of the side that is seen, in the world's axes. Zero where nothing is hit.
    pub fn normals(&self) -> Vec<Vec3> {
        self.plane(Vec3::ZERO, |pixel| pixel.normal.as_vec3() / f32::from(i16::MAX))
    }

    /// One more than the body's index among the [frame's](Frame::with_bodies). Zero for the world's own blocks, and
    /// where nothing is hit.
    pub fn bodies(&self) -> Vec<u32> {
        self.plane(0, |pixel| pixel.body)
    }

    /// The position of the block that the surface belongs to: for a body, in its shape. Zero where nothing is hit.
    pub fn positions(&self) -> Vec<IVec3> {
        self.hits().map(|hit| hit.map_or(IVec3::ZERO, |(position, _)| position)).collect()
    }

    /// The type of that block. Air where nothing is hit.
    ///
    /// With levels of detail, chunks that the world did not hold are loaded from its source again.
    pub fn blocks(&self) -> Vec<BlockId> {
        let (mut blocks, mut unheld, mut last) =
            (vec![BlockId::AIR; self.pixels.len()], Vec::new(), (IVec3::MAX, None));
        for (index, (position, body)) in self.hits().enumerate().filter_map(|(index, hit)| Some((index, hit?))) {
            if let Some(body) = body {
                blocks[index] = body.block(position);
                continue;
            }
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

    fn plane<T: Copy>(&self, missed: T, value: impl Fn(Pixel) -> T) -> Vec<T> {
        self.pixels.iter().map(|words| Pixel::unpack(words).map_or(missed, &value)).collect()
    }

    /// Each pixel's cell, and the body that has it.
    fn hits(&self) -> impl Iterator<Item = Option<(IVec3, Option<&Placed>)>> {
        let origin = chunk_at(self.camera.eye) * CHUNK_SIDE;
        (0..).zip(&self.pixels).map(move |(index, words)| {
            let Pixel { cell, depth, body, .. } = Pixel::unpack(words)?;
            if let Some(placed) = body.checked_sub(1).map(|index| &self.bodies[index as usize]) {
                let about = placed.body.to_shape(self.point(index, depth)).as_ivec3();
                let position = about.wrapping_add(cell.wrapping_sub(about).as_i8vec3().as_ivec3());
                return Some((if placed.chunks.is_some() { position } else { IVec3::ZERO }, Some(placed)));
            }
            let cell = origin.wrapping_add(cell);
            if !self.is_far {
                return Some((cell, None));
            }
            let about = self.point(index, depth).as_ivec3();
            Some((about.wrapping_add(cell.wrapping_sub(about).as_i16vec3().as_ivec3()), None))
        })
    }

    /// In the world, at a depth on a pixel's ray.
    fn point(&self, index: u32, depth: f32) -> DVec3 {
        let (point, size) =
            (UVec2::new(index % self.size.x, index / self.size.x).as_dvec2() + 0.5, self.size.as_dvec2());
        let (start, direction) = self.camera.ray(2.0 * point / size - 1.0, size.x / size.y);
        start + direction * f64::from(depth)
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
