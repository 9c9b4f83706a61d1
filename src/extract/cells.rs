//! Bakes the light cells that `light.glsl` reads, and the tints that go with them.

use std::hash::BuildHasher;

use glam::IVec3;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Placed;
use crate::geom::Face;
use crate::layout::*;
use crate::light::{OCCLUDES, SOLID, Volume};

/// The light at four corners: along the first tangent, then along the second.
pub type LightCell = [u32; 4];

/// What is left, in 256ths of the light's square root, at a corner with this many occluding cells around it.
const OCCLUSION: [u32; 5] = [256, 214, 180, 152, 136];

#[derive(Default)]
pub struct Baker {
    pub cells: Vec<LightCell>,
    /// Where the cells with each hash start, since most patterns recur.
    known: FxHashMap<u64, usize>,
}

impl Baker {
    pub fn clear(&mut self) {
        self.cells.clear();
        self.known.clear();
    }

    /// Returns the instance's pointer. `light` comes with the least that a surface gets, as a square root.
    pub fn add(&mut self, placed: &Placed, light: Option<(&Volume, u8)>) -> u32 {
        let start = self.cells.len();
        self.cells.extend((placed.tint != 0).then_some([placed.tint; 4]));
        let first = self.cells.len();
        let mut uniform = true;
        if let Some((volume, least)) = light {
            self.light(placed.instance.shape, volume, least);
            uniform = self.cells[first..].iter().all(|cell| *cell == self.cells[first]);
            self.cells.truncate(if uniform { first + 1 } else { usize::MAX });
        }
        let baked = &self.cells[start..];
        let earlier = *self.known.entry(FxBuildHasher.hash_one(baked)).or_insert(start);
        let recurs = earlier < start && self.cells[earlier..start].starts_with(baked);
        if recurs {
            self.cells.truncate(start);
        }
        let cell = if recurs { earlier } else { start } + first - start;
        POINTER_CELL.put(cell as u32)
            | POINTER_UNIFORM.put(uniform.into())
            | POINTER_TINTED.put((placed.tint != 0).into())
    }

    fn light(&mut self, shape: u32, volume: &Volume, least: u8) {
        let get = |field: Field| field.get(shape) as i32;
        if get(SHAPE_GLOWS) == 1 {
            return self.cells.push([u32::MAX; 4]);
        }
        // A mesh is lit as if it lay on its cell's floor.
        let (face, width, height) = match Face::ALL.get(get(SHAPE_RUN) as usize) {
            Some(&face) => (face, get(SHAPE_WIDTH) + 1, get(SHAPE_HEIGHT) + 1),
            None => (Face::Up, 1, 1),
        };
        let [across, up] = face.tangents().map(|axis| Volume::STRIDES[axis]);
        let first = Volume::place(IVec3::new(get(SHAPE_X), get(SHAPE_Y), get(SHAPE_Z)));
        let outwards = if get(SHAPE_RUN) as u32 == MESH_RUN { 0 } else { face.normal().dot(Volume::STRIDES) };
        let (occluded, is_set_back) = (get(SHAPE_UNOCCLUDED) == 0, get(SHAPE_SLACK) != 0);
        let corner = |u: i32, v: i32| {
            let inside = first + across * u.min(width - 1) + up * v.min(height - 1);
            // A face looks into the next cell, unless it is set back from one that is solid.
            let own =
                if is_set_back && volume.kind(inside + outwards) & SOLID != 0 { inside } else { inside + outwards };
            let steps = [if u == width { across } else { -across }, if v == height { up } else { -up }];
            corner_light(volume, own, steps, least, occluded)
        };
        // Each corner is worked out once, and serves the row of cells on either side of it.
        let mut below = [0; 17];
        for v in 0..height + 1 {
            let mut left = [0; 2];
            for u in 0..width + 1 {
                let light = corner(u, v);
                let right = [std::mem::replace(&mut below[u as usize], light), light];
                if u > 0 && v > 0 {
                    self.cells.push([left[0], right[0], left[1], right[1]]);
                }
                left = right;
            }
        }
    }
}

/// The mean light of the open cells around a corner: its own, the two that are a step away, and the one beyond both.
#[inline(always)]
fn corner_light(volume: &Volume, own: i32, [across, up]: [i32; 2], least: u8, occluded: bool) -> u32 {
    let (a, b) = (volume.kind(own + across), volume.kind(own + up));
    // Light does not squeeze between two blocks that touch at an edge.
    let diagonal = volume.kind(own + across + up) | a & b;
    let (mut sum, mut open, mut occluders) = (0, 0, 0);
    for (step, kind) in [(0, volume.kind(own) & !SOLID), (across, a), (up, b), (across + up, diagonal)] {
        let is_open = u32::from(kind & SOLID == 0);
        sum += widen(volume.light(own + step) * is_open);
        open += is_open as usize;
        occluders += usize::from(kind & OCCLUDES != 0);
    }
    let scale = |lanes: u64, factor: u64| (lanes * factor) >> 8 & LANES;
    let mean = scale(sum, [0, 256, 128, 85, 64][open]);
    // Subtracting from a lane with its ninth bit set leaves that bit clear where block light is below the least.
    let least = widen(u32::from_le_bytes([least, least, least, 0]));
    let is_dim = (!((mean | ONES << 8) - least) >> 8 & ONES) * 0xff;
    let lit = scale(mean & !is_dim | least & is_dim, OCCLUSION[if occluded { occluders } else { 0 }].into());
    (lit | lit >> 24) as u32
}

/// The low bit, and the low byte, of each of four 16-bit lanes.
const ONES: u64 = 0x0001_0001_0001_0001;
const LANES: u64 = ONES * 0xff;

/// A lane for each byte, with room to sum or scale it. `lanes | lanes >> 24` undoes it.
fn widen(bytes: u32) -> u64 {
    u64::from(bytes & 0x00ff_00ff) | u64::from(bytes & 0xff00_ff00) << 24
}
