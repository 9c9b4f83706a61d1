//! What animals look like: tinted boxes of a few coats. Lengths are in sixteenths of a block, and they face along -z.

use ashvox::glam::{DVec3, Quat, Vec3};
use ashvox::image::{Rgba, RgbaImage};
use ashvox::{Block, BlockId, Body, Registry};

use crate::hotbar::PROPS;
use crate::terrain::Dice;

const UNIT: f32 = 1.0 / 16.0;
const DARK: [u8; 3] = [34, 28, 28];
const WHITE: [u8; 3] = [250, 247, 238];

/// Cubes in shades of white, for tinting.
#[derive(Clone, Copy)]
pub struct Coats([BlockId; 3]);

#[derive(Clone, Copy)]
enum Coat {
    Smooth,
    Fleece,
    Patched,
}

impl Coats {
    pub fn register(registry: &Registry) -> ashvox::Result<Self> {
        let mut dice = Dice(1);
        let mut speckled = |depth, shade: fn(i32, i32) -> i32| {
            RgbaImage::from_fn(12, 12, |x, y| {
                let grey = (shade(x as i32, y as i32) - dice.between(0, depth)) as u8;
                Rgba([grey, grey, grey, 255])
            })
        };
        let patches = |x: i32, y: i32| {
            let is_near = |&(a, b, size): &(i32, i32, i32)| (x - a).pow(2) + (y - b).pow(2) < size;
            if [(2, 2, 10), (9, 8, 11), (10, 0, 4), (2, 11, 5)].iter().any(is_near) { 70 } else { 255 }
        };
        let images = [speckled(12, |_, _| 255), speckled(38, |_, _| 255), speckled(14, patches)];
        registry.extend(|blocks| {
            let mut coats = [BlockId::AIR; 3];
            for (number, image) in images.into_iter().enumerate() {
                let cube = Block::cube(blocks.add_texture(image)?);
                coats[number] = blocks.add_block(&format!("{PROPS}:coat_{number}"), cube)?;
            }
            Ok(Self(coats))
        })
    }
}

/// A box, by its middle and its size. One that is off the centre line has a twin on the other side.
struct Part([f32; 3], [f32; 3], Coat, Option<[u8; 3]>);

pub struct Species {
    /// Of the box that collides, in blocks.
    pub width: f64,
    pub height: f64,
    /// In blocks a second.
    pub speed: f64,
    /// Each animal has one, for the parts without a colour.
    pub colours: &'static [[u8; 3]],
    trunk: &'static [Part],
    neck: [f32; 3],
    /// From the neck.
    head: &'static [Part],
    /// The right hind one. The others mirror it.
    hip: [f32; 3],
    /// From the hip.
    leg: &'static [Part],
}

pub static SPECIES: [Species; 3] = {
    use Coat::*;
    const SOOT: Option<[u8; 3]> = Some([92, 78, 72]);
    const PINK: Option<[u8; 3]> = Some([226, 140, 140]);
    let sheep = Species {
        width: 0.8,
        height: 1.1,
        speed: 1.1,
        colours: &[WHITE, WHITE, WHITE, [226, 208, 176], [128, 112, 104]],
        trunk: &[
            Part([0.0, 12.0, 0.0], [11.0, 10.0, 16.0], Fleece, None),
            Part([0.0, 14.0, 9.0], [3.0, 4.0, 2.0], Fleece, None),
        ],
        neck: [0.0, 13.0, -7.0],
        head: &[
            Part([0.0, 2.0, -4.0], [5.0, 6.0, 7.0], Smooth, SOOT),
            Part([0.0, 5.0, -3.0], [6.0, 2.5, 6.0], Fleece, None),
            Part([3.8, 3.0, -2.5], [3.0, 1.2, 2.0], Smooth, SOOT),
            Part([1.9, 2.8, -7.0], [1.5, 1.2, 1.3], Smooth, Some(WHITE)),
            Part([1.5, 2.8, -7.4], [0.8, 1.0, 0.8], Smooth, Some(DARK)),
            Part([0.0, 0.5, -7.5], [1.6, 1.0, 0.4], Smooth, PINK),
        ],
        hip: [3.0, 8.0, 5.0],
        leg: &[
            Part([0.0, -4.0, 0.0], [2.5, 8.0, 2.5], Smooth, SOOT),
            Part([0.0, -1.0, 0.0], [3.6, 4.0, 3.6], Fleece, None),
        ],
    };
    let pig = Species {
        width: 0.7,
        height: 0.8,
        speed: 1.4,
        colours: &[[244, 176, 168], [244, 176, 168], [206, 138, 96]],
        trunk: &[
            Part([0.0, 8.5, 0.0], [10.0, 8.0, 15.0], Smooth, None),
            Part([0.0, 11.0, 8.2], [1.0, 2.5, 1.5], Smooth, PINK),
        ],
        neck: [0.0, 9.0, -6.5],
        head: &[
            Part([0.0, 0.5, -3.0], [8.0, 7.0, 6.0], Smooth, None),
            Part([0.0, -0.8, -6.7], [4.0, 2.8, 1.6], Smooth, PINK),
            Part([0.9, -0.8, -7.5], [0.7, 1.0, 0.3], Smooth, SOOT),
            Part([3.2, 4.5, -3.5], [2.2, 2.4, 1.0], Smooth, PINK),
            Part([2.6, 1.8, -6.0], [1.1, 1.2, 0.4], Smooth, Some(DARK)),
        ],
        hip: [3.0, 5.0, 5.0],
        leg: &[
            Part([0.0, -1.5, 0.0], [3.0, 5.0, 3.0], Smooth, None),
            Part([0.0, -4.5, 0.0], [3.0, 1.0, 3.0], Smooth, SOOT),
        ],
    };
    let cow = Species {
        width: 0.95,
        height: 1.4,
        speed: 0.9,
        colours: &[WHITE, WHITE, [196, 134, 84]],
        trunk: &[
            Part([0.0, 15.5, 0.0], [12.0, 11.0, 21.0], Patched, None),
            Part([0.0, 9.2, 4.0], [4.0, 2.0, 4.0], Smooth, PINK),
            Part([0.0, 15.0, 11.0], [1.0, 9.0, 1.0], Smooth, SOOT),
        ],
        neck: [0.0, 17.0, -9.5],
        head: &[
            Part([0.0, 1.5, -4.0], [7.0, 8.0, 7.0], Smooth, None),
            Part([0.0, -0.9, -8.2], [6.0, 3.4, 2.0], Smooth, PINK),
            Part([1.4, -0.4, -9.2], [0.9, 0.9, 0.3], Smooth, SOOT),
            Part([4.6, 3.5, -2.5], [2.6, 1.8, 1.0], Smooth, SOOT),
            Part([2.6, 6.5, -3.5], [1.0, 2.6, 1.0], Smooth, Some([226, 208, 160])),
            Part([2.4, 2.8, -7.5], [1.2, 1.3, 0.4], Smooth, Some(DARK)),
        ],
        hip: [3.8, 11.0, 7.5],
        leg: &[
            Part([0.0, -4.5, 0.0], [3.4, 10.0, 3.4], Smooth, None),
            Part([0.0, -10.25, 0.0], [3.4, 1.5, 3.4], Smooth, SOOT),
        ],
    };
    [sheep, pig, cow]
};

/// How an animal stands. Angles are in radians.
pub struct Stance {
    pub feet: DVec3,
    pub yaw: f32,
    pub scale: f32,
    pub colour: [u8; 3],
    /// Of the right hind leg and the left foreleg. The other two swing against them.
    pub swing: f32,
    /// Of the head, downwards.
    pub nod: f32,
}

impl Species {
    pub fn draw(&self, coats: Coats, stance: &Stance, bodies: &mut Vec<Body>) {
        let (heading, unit) = (Quat::from_rotation_y(stance.yaw), stance.scale * UNIT);
        let mut limb = |parts: &[Part], joint: Vec3, pitch: f32| {
            let rotation = heading * Quat::from_rotation_x(pitch);
            for &Part([x, y, z], size, coat, colour) in parts {
                for x in [x, -x].into_iter().take(if x == 0.0 { 1 } else { 2 }) {
                    let middle = (heading * joint + rotation * Vec3::new(x, y, z)) * unit;
                    let body = Body::new(coats.0[coat as usize], stance.feet + middle.as_dvec3());
                    let body = body.turned(rotation).stretched(Vec3::from(size) * unit).centred_on([0.5; 3]);
                    bodies.push(body.tinted(colour.unwrap_or(stance.colour)));
                }
            }
        };
        limb(self.trunk, Vec3::ZERO, 0.0);
        limb(self.head, self.neck.into(), -stance.nod);
        for [x, z] in [[1.0, 1.0], [1.0, -1.0], [-1.0, 1.0], [-1.0, -1.0]] {
            limb(self.leg, Vec3::from(self.hip) * Vec3::new(x, 1.0, z), stance.swing * x * z);
        }
    }
}
