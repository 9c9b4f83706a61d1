//! What each pattern shows at a texel. Light comes from the top left.

use glam::Vec2;

use super::noise::{Stone, blobs, white};
use super::{Paint, Sprite, Texel};
use crate::builtin::colour::{WHITE, blend};
use crate::geom::Face;

/// A way to fill a texture with a base colour and an accent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pattern {
    Flat,
    Smooth,
    Grain,
    Soil,
    Grass,
    /// Soil under a fringe of grass.
    Turf,
    /// Soil under a cap of snow.
    Drift,
    /// Cobbles under a board of the accent.
    Capped,
    Rock,
    Speckled,
    Ore,
    Strata,
    Cobble,
    Gravel,
    /// Cobbles with the accent glowing between them.
    Molten,
    Bricks,
    Ashlar,
    Tiles,
    Panel,
    /// A panel with a mouth of the accent.
    Hearth,
    Glazed,
    Lamp,
    Weave,
    Planks,
    /// Planks in a frame.
    Crate,
    /// A crate with four holes.
    Lattice,
    Books,
    Bark,
    Birch,
    Fibre,
    Ribs,
    Rings,
    Leaves,
    Needles,
    Creeper,
    Pad,
    Glass,
    Stained,
    Ice,
    Water,
    Bars,
    Ladder,
    Rail,
    /// A rail from the bottom edge to the right one.
    Bend,
    Web,
    Drawn(Sprite),
}

impl Paint {
    pub(super) fn texel(self, x: i32, y: i32) -> Texel {
        use Pattern::*;
        let (base, accent) = (|step| Texel::new(self.base, step), |step| Texel::new(self.accent, step));
        let speck = white(x, y, 0);
        let centred = Vec2::new(x as f32, y as f32) - 7.5;
        // How many texels lie between this one and the nearest edge.
        let inset = x.min(y).min(15 - x).min(15 - y);
        let bevel = if x + y < 15 { 1.0 } else { -1.0 };
        let glint = matches!((x + y, x), (7, 2..=5) | (10, 4..=6) | (23, 10..=12));
        match self.pattern {
            Flat => base(0.0),
            Smooth => base(0.55 * blobs(x, y, [4, 4], 1) + 0.3 * speck),
            Grain => base(0.55 * blobs(x + y, y, [2, 2], 2) + 0.6 * speck),
            Soil => soil(self, x, y),
            Grass => base(1.5 * blobs(x, y + x * 3, [1, 2], 3) + 0.8 * blobs(x, y, [2, 2], 4) + 0.5 * speck),
            Turf | Drift => {
                // From afar a hill shows mostly sides, and with a thin fringe it would look brown.
                let depth = (10.8 + 1.8 * blobs(x, 0, [2, 1], 5) + white(x, 0, 6)) as i32;
                match y - depth {
                    ..-1 => self.on(Face::Up).texel(x, y),
                    -1 => accent(-2.0 + speck),
                    0 => base(-5.0),
                    _ => soil(self, x, y),
                }
            }
            Capped if y < 4 => accent(planks(x, y)),
            Capped => Paint::new(Cobble, self.base).texel(x, y),
            Rock => base(rock(x, y)),
            Speckled if blobs(x, y, [2, 2], 7) + 0.5 * speck > 0.45 => accent(speck),
            Speckled => base(0.7 * rock(x, y)),
            Ore => match (is_ore(x, y), is_ore(x, y - 1), is_ore(x - 1, y)) {
                (true, false, false) => accent(4.0),
                (true, true, true) => accent(-2.0),
                (true, ..) => accent(speck),
                (false, true, _) => base(-4.0),
                _ => base(rock(x, y)),
            },
            Strata => {
                let layer = y + (1.1 * blobs(x, y, [8, 4], 8)).round() as i32;
                base([1.0, 0.6, 0.0, -2.0, 0.8, 0.0, -0.6, -1.6][layer as usize % 8] + 0.6 * speck)
            }
            Cobble | Molten => match Stone::at(x, y, 4, 14) {
                stone if stone.margin > 0.65 => base(0.8 + 1.6 * stone.tone + 1.1 * stone.relief() + 0.5 * speck),
                _ if self.pattern == Molten => accent(2.0 * speck),
                _ => base(-4.6 + speck),
            },
            Gravel => {
                let stone = Stone::at(x, y, 6, 20);
                let step = if stone.margin < 0.3 { -3.0 } else { 1.8 * stone.tone + 1.2 * stone.relief() };
                if (stone.tone * 9.0).sin() > 0.5 { accent(step) } else { base(step) }
            }
            Bricks => masonry(self, x + y / 4 * 4, y, [8, 4]),
            Ashlar => masonry(self, x + y / 8 * 8 + 3, y, [16, 8]),
            Tiles => masonry(self, x, y, [8, 8]),
            Hearth if (4..12).contains(&x) && (8..13).contains(&y) => accent((y - 12) as f32 * 2.0 + speck),
            Panel | Hearth if inset == 0 => base(2.5 * bevel - 1.0),
            Panel | Hearth => base(0.4 * rock(x, y) + f32::from(glint)),
            Glazed if centred.abs().element_sum() as i32 % 6 < 2 => Texel::new(blend(self.base, WHITE, 1, 2), 0.0),
            Glazed => base(if inset % 4 == 0 { -3.0 } else { 0.0 }),
            Lamp if inset < 2 => accent(2.0 * bevel * (1 - 2 * inset) as f32 + speck),
            Lamp if centred.abs().element_sum() == 8.0 => accent(3.0),
            Lamp => base(4.5 - centred.length()),
            Weave => base(if (x / 2 + y) % 2 == 0 { 0.4 } else { -0.6 } + 0.6 * blobs(x, y, [2, 2], 30)),
            Planks => base(planks(x, y)),
            Lattice if matches!(x, 3..=6 | 9..=12) && matches!(y, 3..=6 | 9..=12) => Texel::CLEAR,
            Crate | Lattice => match inset {
                0 => base(-4.0 + bevel),
                1 => base(1.0 + 0.6 * speck),
                2 => base(-2.5 - 1.5 * bevel),
                _ => base(0.7 * planks(y, x)),
            },
            Books => books(self, x, y),
            Bark => {
                let furrow = |x| blobs(x, y + x * 5, [1, 8], 31) + if x % 3 == 0 { -0.6 } else { 0.3 };
                base(2.6 * furrow(x) + 0.7 * speck)
            }
            Birch if blobs(x + y * 7, y, [4, 1], 36) > 0.66 => Texel::new(0x4d463f, 3.0 * speck),
            Birch => base(1.3 * blobs(x, y, [4, 2], 33) - 0.4),
            Fibre => base(1.5 * blobs(x, y + x * 5, [1, 8], 34)),
            Ribs if x % 4 == 2 && (y + x / 4 * 3) % 5 == 0 => accent(3.0),
            Ribs => base([-3.5, 0.0, 2.0, 0.0][x as usize % 4] + blobs(x, y, [1, 4], 35)),
            Rings if inset == 0 => base(1.5 * speck),
            Rings => {
                let radius = 0.6 * centred.abs().max_element() + 0.4 * centred.length();
                accent(if radius % 2.4 < 0.9 { -2.4 } else { 0.4 } + 0.5 * speck)
            }
            Leaves | Creeper => {
                let leaf = Stone::at(x, y, 6, 40);
                let gap = if self.pattern == Leaves { leaf.margin < 0.5 && speck > 0.0 } else { leaf.margin < 0.9 };
                let step = if leaf.margin < 0.35 { -4.0 } else { 2.0 * leaf.tone + 2.0 * leaf.relief() };
                (if leaf.tone > 0.6 { accent(step) } else { base(step) }).only_if(!gap)
            }
            Needles => {
                // Chevrons, each column of them slid down by its own amount.
                let along = (y + (x % 4 - 2).abs() + (white(x / 4, 0, 41) * 4.0) as i32).rem_euclid(4);
                base(2.4 - 1.8 * along as f32 + 1.2 * speck).only_if(along < 3 || speck < -0.2)
            }
            Pad => {
                let notch = centred.x > 0.0 && (centred.y - 0.4 * centred.x).abs() < 0.22 * centred.x;
                let vein = (centred.to_angle() * 7.0).cos();
                base(vein + if centred.length() > 6.0 { -2.0 } else { 1.0 }).only_if(centred.length() < 7.2 && !notch)
            }
            Glass if inset == 0 => base(2.0 * bevel - 2.0 + 0.6 * speck),
            Glass => base(2.0).only_if(glint),
            Stained if inset == 0 => base(bevel).with_alpha(215),
            Stained => base(if glint { 5.0 } else { 0.0 }).with_alpha(125),
            Ice if Stone::at(x, y, 2, 50).margin < 0.6 => base(2.0).with_alpha(225),
            Ice => base(blobs(x + y, y, [4, 8], 51)).with_alpha(200),
            Water => {
                let ripple = blobs(x + y * 7, y, [4, 1], 52) + 0.3 * blobs(x, y, [4, 4], 53);
                base(if ripple > 0.72 { 2.4 } else { 0.9 * ripple }).with_alpha(180)
            }
            Bars => base(if x % 4 == 0 { -3.0 } else { 1.0 } + speck).only_if((x + 1) % 4 < 2 || y % 8 == 3),
            Ladder if matches!(x, 2 | 3 | 12 | 13) => base(-3.0 * (x % 2) as f32 - 1.0 + speck),
            Ladder => base(3.0 - 3.0 * (y % 4) as f32 + speck).only_if(matches!(y % 4, 1 | 2) && inset > 0),
            Rail => track(self, x, y),
            Bend => {
                let from_corner = Vec2::new(15.5 - x as f32, 15.5 - y as f32);
                track(self, from_corner.length() as i32, (from_corner.to_angle() * 7.7) as i32)
            }
            Web => {
                let spoke = x == y || x + y == 15 || x == 8 || y == 8;
                base(speck).only_if(spoke || centred.length() % 3.5 < 0.7 && centred.length() < 8.0)
            }
            Drawn(sprite) => sprite.texel(self, x, y),
        }
    }
}

/// Flat ledges, bright where they catch the light.
fn rock(x: i32, y: i32) -> f32 {
    let height = |x, y| 0.7 * blobs(x, y, [4, 4], 60) + blobs(x + y / 2 * 6, y, [4, 2], 61);
    1.1 * height(x, y) + 1.3 * (height(x, y) - height(x, y - 1)) + 0.45 * white(x, y, 62)
}

fn soil(paint: Paint, x: i32, y: i32) -> Texel {
    let is_pebble = |y| white(x, y, 63) > 0.93;
    match (is_pebble(y), is_pebble(y - 1)) {
        (true, _) => Texel::new(blend(paint.base, 0xb8b0a4, 1, 3), 1.0),
        (_, true) => Texel::new(paint.base, -3.0),
        _ => Texel::new(paint.base, 1.9 * blobs(x + y / 2, y, [2, 2], 64) + 0.8 * white(x, y, 65)),
    }
}

fn is_ore(x: i32, y: i32) -> bool {
    const NUGGETS: [[f32; 3]; 6] =
        [[3.5, 3.2, 1.9], [11.0, 2.5, 1.4], [8.3, 7.5, 2.1], [2.5, 10.5, 1.2], [12.6, 11.4, 1.9], [6.0, 13.0, 1.3]];
    NUGGETS.iter().any(|&[cx, cy, radius]| Vec2::new(x as f32 - cx, (y as f32 - cy) * 1.3).length() < radius)
}

/// Bevelled blocks of a width and height, with joints of the accent, or dark ones where there is none.
fn masonry(paint: Paint, x: i32, y: i32, [width, height]: [i32; 2]) -> Texel {
    let (across, down) = (x % width, y % height);
    if across == width - 1 || down == height - 1 {
        return Texel::new(paint.accent, if paint.accent == paint.base { -6.0 } else { 0.0 } + white(x, y, 66));
    }
    let bevel = 1.7 * f32::from(across == 0 || down == 0) - 1.2 * f32::from(across == width - 2 || down == height - 2);
    Texel::new(paint.base, bevel + 1.3 * white(x - across, y - down, 67) + 0.55 * rock(x, y))
}

fn planks(x: i32, y: i32) -> f32 {
    let board = y / 4;
    let from_butt = (x + [3, 11, 6, 14][board as usize]) % 16;
    let grain = 1.3 * blobs(x + y * 5, y, [8, 1], 68) + 0.9 * white(0, board, 69);
    match (y % 4, from_butt) {
        (3, _) => -4.5 + 0.6 * grain,
        (_, 0) => -3.0,
        (0, _) => 1.0 + grain,
        _ => grain,
    }
}

fn books(paint: Paint, x: i32, y: i32) -> Texel {
    const SPINES: [u32; 5] = [0xa8403a, 0x3f6c9e, 0x5c8a48, 0xd0a848, 0x7a4c86];
    let (book, down) = ((x + 1) / 2, y % 8);
    let random = |seed| white(book, y / 8, seed).abs();
    if down == 0 || down == 7 || x == 0 || x == 15 {
        Texel::new(paint.base, if down == 7 { -2.0 } else { 1.0 } + white(x, y, 70))
    } else if down <= (random(71) * 2.9) as i32 {
        Texel::new(paint.base, -16.0)
    } else {
        Texel::new(SPINES[(random(72) * 4.99) as usize], (x % 2 * 3 - 2) as f32 + 4.0 * f32::from(down == 4))
    }
}

/// Two rails of the accent on sleepers.
fn track(paint: Paint, across: i32, along: i32) -> Texel {
    match across {
        2 | 12 => Texel::new(paint.accent, 2.0),
        3 | 13 => Texel::new(paint.accent, -3.0),
        _ => Texel::new(paint.base, -2.0 * (along % 4) as f32).only_if(matches!((across, along % 4), (1..15, 1 | 2))),
    }
}
