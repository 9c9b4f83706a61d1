//! Collects the chunks whose light a frame needs. It is asked for every body and billboard, so it takes only a few
//! nanoseconds to find that it has a chunk already.

use glam::{IVec3, IVec4, Vec3A, Vec4};

use crate::geom::{Bounds, CHUNK_SIDE};

const SIDE: f32 = CHUNK_SIDE as f32;
/// Covers the difference between the host's rounding and a shader's, in blocks.
const MARGIN: f32 = 1.0 / 16.0;
/// A sphere with a smaller radius touches at most two chunks along each axis.
pub const SMALL_RADIUS: f32 = SIDE / 2.0 - 1.0;
/// Of a larger sphere, only the chunks this near to the eye's side are lit.
const MOST_CHUNKS_AROUND: u32 = 8;
/// Adding it to a float leaves the nearest integer in the low bits, which is several times as fast as a cast.
const ROUNDING: f32 = (3 << 22) as f32;

pub struct Wanted {
    /// Some may be here more than once.
    pub chunks: Vec<IVec3>,
    /// The camera's chunk, and the eye within it.
    pub origin: IVec3,
    eye: Vec4,
    /// What was last added at each place of a small grid that wraps round, with the number of its view.
    recent: Box<[u64; 1 << 15]>,
    view: u16,
}

impl Default for Wanted {
    fn default() -> Self {
        Self { chunks: Vec::new(), origin: IVec3::ZERO, eye: Vec4::ZERO, recent: bytemuck::zeroed_box(), view: 0 }
    }
}

impl Wanted {
    /// Later positions are from this eye, which is given from the corner of this chunk.
    pub fn look_from(&mut self, origin: IVec3, eye: Vec3A) {
        if self.view == u16::MAX {
            self.recent.fill(0);
        }
        (self.origin, self.eye, self.view) = (origin, eye.extend(0.0), self.view % u16::MAX + 1);
    }

    /// Adds the chunks around a sphere.
    #[inline(always)]
    pub fn add(&mut self, middle: Vec3A, radius: f32) {
        if radius >= SMALL_RADIUS {
            return self.add_large(middle, radius);
        }
        let (middle, half) = ((middle.extend(0.0) + self.eye) / SIDE - 0.5, (radius + MARGIN) / SIDE);
        let [first, last] = [middle - half, middle + half].map(|chunk| bytemuck::cast::<_, IVec4>(chunk + ROUNDING));
        self.add_between(first.wrapping_add(last).truncate());
    }

    #[inline(never)]
    fn add_large(&mut self, middle: Vec3A, radius: f32) {
        let chunk = |reach: f32| ((middle + Vec3A::from_vec4(self.eye) + reach) / SIDE).floor().as_ivec3();
        let (min, max) = (chunk(-radius - MARGIN), chunk(radius + MARGIN));
        let near = Bounds { min, max }.intersection(Bounds::around(IVec3::ZERO.clamp(min, max), MOST_CHUNKS_AROUND));
        for y in near.min.y..=near.max.y {
            for z in near.min.z..=near.max.z {
                (near.min.x..=near.max.x)
                    .for_each(|x| self.add_between(IVec3::new(x, y, z).wrapping_mul(IVec3::splat(2))));
            }
        }
    }

    /// Adds a box of one or two chunks along each axis, given by the low bits of the sum of its first and its last.
    #[inline(always)]
    fn add_between(&mut self, sum: IVec3) {
        let [x, y, z] = sum.to_array().map(|coordinate| u64::from(coordinate as u16));
        let (place, tag) = (x & 63 | (z & 63) << 6 | (y & 7) << 12, x | y << 16 | z << 32 | u64::from(self.view) << 48);
        if self.recent[place as usize] != tag {
            self.recent[place as usize] = tag;
            self.push_between(sum.as_i16vec3().as_ivec3());
        }
    }

    #[inline(never)]
    fn push_between(&mut self, sum: IVec3) {
        let (first, more) = (self.origin.wrapping_add(sum >> 1), sum & 1);
        let corners = (0..8).map(|corner| IVec3::new(corner, corner >> 1, corner >> 2) & 1);
        self.chunks.extend(corners.filter(|&step| step & more == step).map(|step| first.wrapping_add(step)));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_chunk_that_a_sphere_touches_is_wanted_in_every_view() {
        let (mut wanted, mut random) = (Wanted::default(), fastrand::Rng::with_seed(1));
        for view in 0..70_000 {
            let (origin, eye) = (IVec3::splat(view % 2 * 2_000_000), Vec3A::splat(15.9));
            wanted.look_from(origin, eye);
            let reach = [40.0, 131_000.0][view as usize % 7 / 6];
            let middle = Vec3A::from_array(std::array::from_fn(|_| reach * (2.0 * random.f32() - 1.0)));
            let radius = [0.0, 1.7, 6.9, 14.0][view as usize % 4];
            wanted.add(middle, radius);
            let [min, max] = [-radius, radius].map(|by| ((middle + eye + by).as_dvec3() / 16.0).floor().as_ivec3());
            let touched = Bounds { min, max };
            assert!(touched.cells().all(|chunk| wanted.chunks.contains(&(origin + chunk))), "{middle}, {radius}");
            assert!(wanted.chunks.drain(..).all(|chunk| touched.grown(1).contains(chunk - origin)));
        }
    }
}
