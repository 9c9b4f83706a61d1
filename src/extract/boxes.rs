//! The boxes that culling tests before it looks at instances.

use glam::{IVec3, UVec3, Vec3};

use super::Placed;
use crate::geom::{CHUNK_SIDE, Face};
use crate::layout::*;

/// A box around a run's instances, as `project_instance` in `culling/instances.comp` finds them.
pub fn bounds(run: usize, instances: &[Placed]) -> [IVec3; 2] {
    // Adds each size to its axis, with a byte for each axis.
    let [across, up] = Face::ALL.get(run).map_or([0; 2], |face| face.tangents().map(|axis| 1 << (8 * axis)));
    let (mut least, mut greatest, mut padding) = ([u8::MAX; 4], [0; 4], 0);
    for shape in instances.iter().map(|placed| placed.instance.shape) {
        let first = SHAPE_X.get(shape) | SHAPE_Y.get(shape) << 8 | SHAPE_Z.get(shape) << 16;
        let last = first + SHAPE_WIDTH.get(shape) * across + SHAPE_HEIGHT.get(shape) * up;
        for axis in 0..3 {
            least[axis] = least[axis].min(first.to_le_bytes()[axis]);
            greatest[axis] = greatest[axis].max(last.to_le_bytes()[axis]);
        }
        padding = padding.max(SHAPE_PADDING.get(shape) as i32);
    }
    let [min, last] = [least, greatest].map(|[x, y, z, _]| IVec3::new(x.into(), y.into(), z.into()));
    match Face::ALL.get(run) {
        Some(face) if padding == 0 => [min + face.normal().max(IVec3::ZERO), last + 1 + face.normal().min(IVec3::ZERO)],
        _ => [min - (padding - 1), last + padding],
    }
}

pub fn pack_box(corners: [IVec3; 2]) -> u32 {
    const { assert!(CHUNK_SIDE + 2 * MAX_REACH < CORNER_X.limit() as i32) };
    let pack = |UVec3 { x, y, z }| CORNER_X.put(x) | CORNER_Y.put(y) | CORNER_Z.put(z);
    let [least, greatest] = corners.map(|corner| pack((corner + MAX_REACH).as_uvec3()));
    BOX_LEAST.put(least) | BOX_GREATEST.put(greatest)
}

/// A packed box's corners, in a chunk with this corner and cells of this size.
pub fn unpack_box(packed: u32, chunk_corner: Vec3, cell_size: Vec3) -> [Vec3; 2] {
    let unpack = |corner| UVec3::from([CORNER_X, CORNER_Y, CORNER_Z].map(|field| field.get(corner))).as_vec3();
    let [least, greatest] = [BOX_LEAST, BOX_GREATEST].map(|half| unpack(half.get(packed)) - MAX_REACH as f32);
    [least - BOX_MARGIN, greatest + BOX_MARGIN].map(|corner| chunk_corner + corner * cell_size)
}
