//! Bakes the words that `light.glsl` reads: an instance's biome tint, if it has one, and then its light.
//!
//! The light at a corner is the square roots of red, green and blue block light and of sky light, all with ambient
//! occlusion. A word holds two channels of two corners, one above the other along the face's second tangent. Each row
//! of cells has a word for each column of corners, with red and sky. If the block light is not grey, as many words with
//! green and blue follow. Along a tangent on which nothing changes there is one word, so even light takes one in all.

use std::hash::BuildHasher;

use glam::IVec3;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Placed, Surroundings, caps};
use crate::geom::Face;
use crate::layout::*;
use crate::light::{OCCLUDES, SOLID, Volume};

/// What is left, in 256ths of the light's square root, at a corner with this many occluding cells around it.
const OCCLUSION: [u32; 5] = [256, 214, 180, 152, 136];

/// How much of that darkening each level of detail keeps. It spans a block's width, which is less and less of a cell,
/// but rough ground has more and more of it in each. The values are fitted to pictures at full detail.
const OCCLUSION_BY_LEVEL: [f32; 4] = [1.0, 0.65, 0.33, 0.27];
/// A coarse face with no more corners than this spans a few pixels, and gets even light. Most then share their word.
const MOST_EVEN_CORNERS: usize = 10;

/// How the light in cells becomes that on surfaces.
#[derive(Clone, Copy)]
pub struct Shading {
    /// The least light that a surface gets, as a square root.
    least: u8,
    /// As [`OCCLUSION`].
    occlusion: [u32; 5],
    is_coarse: bool,
}

impl Shading {
    pub fn new(least: u8, level: u32) -> Self {
        let share = OCCLUSION_BY_LEVEL[(level as usize).min(OCCLUSION_BY_LEVEL.len() - 1)];
        Self {
            least,
            occlusion: OCCLUSION.map(|left| 256 - ((256 - left) as f32 * share) as u32),
            is_coarse: level > 0,
        }
    }
}

/// What is baked for instances that have light pointers.
#[derive(Clone, Copy)]
pub enum Lit<'a> {
    TintOnly,
    Smoothly(&'a Volume, Shading),
    /// Caps face solid cells, which have no light to go by. With the least light, as a square root.
    AsCaps(&'a Surroundings, u8),
}

#[derive(Default)]
pub struct Baker {
    pub words: Vec<u32>,
    /// Where the words with each hash start, since most patterns recur.
    known: FxHashMap<u64, usize>,
    /// Of the instance in hand, row by row.
    corners: Vec<u32>,
}

impl Baker {
    pub fn clear(&mut self) {
        self.words.clear();
        self.known.clear();
    }

    /// Returns the instance's pointer, or `None` if there are more words than a pointer can count.
    pub fn add(&mut self, placed: &Placed, lit: Lit) -> Option<u16> {
        let start = self.words.len();
        u16::try_from(POINTER_WORD.put(start as u32)).ok()?;
        self.words.extend((placed.tint != 0).then_some(placed.tint));
        let mut flags = POINTER_TINTED.put((placed.tint != 0).into());
        self.corners.clear();
        let shape = placed.instance.shape;
        flags |= match lit {
            Lit::TintOnly => 0,
            _ if SHAPE_GLOWS.get(shape) == 1 => self.pack_even(u32::MAX),
            Lit::AsCaps(around, least) => {
                self.pack_even(u32::from_le_bytes([least, least, least, caps::sky_light(around, shape)]))
            }
            Lit::Smoothly(volume, shading) => {
                let columns = self.light_corners(shape, volume, &shading);
                if shading.is_coarse && self.corners.len() <= MOST_EVEN_CORNERS {
                    let mean = mean(&self.corners);
                    self.corners.clear();
                    self.pack_even(mean)
                } else {
                    self.pack_corners(columns)
                }
            }
        };
        let baked = &self.words[start..];
        let earlier = *self.known.entry(FxBuildHasher.hash_one(baked)).or_insert(start);
        let recurs = earlier < start && self.words[earlier..start].starts_with(baked);
        if recurs {
            self.words.truncate(start);
        }
        Some((flags | POINTER_WORD.put(if recurs { earlier } else { start } as u32)) as u16)
    }

    fn pack_even(&mut self, light: u32) -> u32 {
        self.corners.extend([light; 4]);
        self.pack_corners(2)
    }

    /// Adds the words for the corners, and returns the pointer's flags.
    fn pack_corners(&mut self, columns: usize) -> u32 {
        let corners = &self.corners[..];
        let varies_across = corners.chunks_exact(columns).any(|row| row.iter().any(|&corner| corner != row[0]));
        let varies_up = corners.iter().zip(&corners[columns..]).any(|(below, above)| below != above);
        let is_coloured = corners.iter().any(|corner| (corner ^ corner >> 8) & 0xffff != 0);
        let rows = if varies_up { corners.len() / columns - 1 } else { 1 };
        for &[first, second] in &[[0, 3], [1, 2]][..1 + usize::from(is_coloured)] {
            for start in (0..rows).map(|row| row * columns) {
                self.words.extend((start..start + if varies_across { columns } else { 1 }).map(|index| {
                    let [below, above] = [index, index + columns].map(|index| corners[index].to_le_bytes());
                    u32::from_le_bytes([below[first], above[first], below[second], above[second]])
                }));
            }
        }
        POINTER_VARIES_ACROSS.put(varies_across.into())
            | POINTER_VARIES_UP.put(varies_up.into())
            | POINTER_COLOURED.put(is_coloured.into())
    }

    /// Works out the corners, and returns how many each row has.
    fn light_corners(&mut self, shape: u32, volume: &Volume, shading: &Shading) -> usize {
        let get = |field: Field| field.get(shape) as i32;
        // A mesh is lit as if it lay on its cell's floor.
        let (face, width, height) = match Face::ALL.get(get(SHAPE_RUN) as usize) {
            Some(&face) => (face, get(SHAPE_WIDTH) + 1, get(SHAPE_HEIGHT) + 1),
            None => (Face::Up, 1, 1),
        };
        let [across, up] = face.tangents().map(|axis| Volume::STRIDES[axis]);
        let first = Volume::place(IVec3::new(get(SHAPE_X), get(SHAPE_Y), get(SHAPE_Z)));
        let outwards = if get(SHAPE_RUN) as u32 == MESH_RUN { 0 } else { face.normal().dot(Volume::STRIDES) };
        let (occluded, is_set_back) = (get(SHAPE_UNOCCLUDED) == 0, get(SHAPE_PADDING) != 0);
        let occlusion = if occluded { &shading.occlusion } else { &[256; 5] };
        let corner = |u: i32, v: i32| {
            let inside = first + across * u.min(width - 1) + up * v.min(height - 1);
            // A face looks into the next cell, unless it is set back from one that is solid.
            let own =
                if is_set_back && volume.kind(inside + outwards) & SOLID != 0 { inside } else { inside + outwards };
            let steps = [if u == width { across } else { -across }, if v == height { up } else { -up }];
            corner_light(volume, own, steps, shading.least, occlusion)
        };
        for v in 0..height + 1 {
            self.corners.extend((0..width + 1).map(|u| corner(u, v)));
        }
        width as usize + 1
    }
}

/// The mean light of the open cells around a corner: its own, the two that are a step away, and the one beyond both.
#[inline(always)]
fn corner_light(volume: &Volume, own: i32, [across, up]: [i32; 2], least: u8, occlusion: &[u32; 5]) -> u32 {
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
    let lit = scale(mean & !is_dim | least & is_dim, occlusion[occluders].into());
    (lit | lit >> 24) as u32
}

/// Of a few corners, in steps of four so that many are alike.
fn mean(corners: &[u32]) -> u32 {
    let sums = corners.iter().map(|&corner| widen(corner)).sum::<u64>();
    let lanes =
        [0, 16, 32, 48].map(|shift| u64::from((((sums >> shift) as u16 / corners.len() as u16 + 2) & !3).min(255)));
    let lanes = lanes.iter().rev().fold(0, |lanes, lane| lanes << 16 | lane);
    (lanes | lanes >> 24) as u32
}

/// The low bit, and the low byte, of each of four 16-bit lanes.
const ONES: u64 = 0x0001_0001_0001_0001;
const LANES: u64 = ONES * 0xff;

/// A lane for each byte, with room to sum or scale it. `lanes | lanes >> 24` undoes it.
fn widen(bytes: u32) -> u64 {
    u64::from(bytes & 0x00ff_00ff) | u64::from(bytes & 0xff00_ff00) << 24
}
