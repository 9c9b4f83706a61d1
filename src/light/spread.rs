//! Floods light through 3x3x3 chunks, one level at a time, towards the middle one.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::Heights;
use crate::registry::{Glow, MAX_LIGHT};
use crate::world::{Rows, set_bits};

pub const SPAN: usize = 48;

/// By y and z, a bit for each x.
type Grid = [[u64; SPAN]; SPAN];

pub struct Spreader {
    passing: Grid,
    lit: Grid,
    /// The cells that got the last level and hand it on. Only the layers in `active` mean anything.
    front: Grid,
    next_front: Grid,
    /// A bit for each y.
    active: u64,
}

impl Default for Spreader {
    fn default() -> Self {
        let empty = [[0; SPAN]; SPAN];
        Self { passing: empty, lit: empty, front: empty, next_front: empty, active: 0 }
    }
}

/// The coordinates from which a level can still reach the padded middle chunk.
fn within_reach(level: u8) -> RangeInclusive<usize> {
    16 - usize::from(level)..=31 + usize::from(level)
}

impl Spreader {
    pub fn set_stopping(&mut self, row: impl Fn(usize, usize) -> u64) {
        for (y, layer) in self.passing.iter_mut().enumerate() {
            *layer = std::array::from_fn(|z| !row(y, z));
        }
    }

    /// `bottom` is the y of the lowest layer. `reached` gets a level, y, z and the cells there that have it.
    pub fn spread_sun(
        &mut self,
        heights: &[Arc<Heights>; 9],
        bottom: i64,
        mut reached: impl FnMut(u8, usize, usize, u64),
    ) {
        self.lit.fill([0; SPAN]);
        for (index, column) in heights.iter().enumerate() {
            for (z, tops) in (index / 3 * 16..).zip(&column.tops) {
                for (x, &top) in (index % 3 * 16..).zip(tops) {
                    if let Some(layer) = self.lit.get_mut((i64::from(top) + 1 - bottom).max(0) as usize) {
                        layer[z] |= 1 << x;
                    }
                }
            }
        }
        // Each column's lowest sunlit cell is marked; the sun also has all above it.
        let mut below = [0; SPAN];
        self.active = 0;
        for y in 0..SPAN {
            let wholly_lit_below = below == [(1 << SPAN) - 1; SPAN];
            below = std::array::from_fn(|z| below[z] | self.lit[y][z]);
            (self.lit[y], self.front[y]) = (below, below);
            self.active |= u64::from(!wholly_lit_below && below != [0; SPAN]) << y;
        }
        for (y, z) in within_reach(1).flat_map(|y| within_reach(1).map(move |z| (y, z))) {
            reached(MAX_LIGHT, y, z, self.lit[y][z]);
        }
        (1..MAX_LIGHT).rev().for_each(|level| self.step(level, &mut reached));
    }

    /// Spreads lamps of one colour, each given with its chunk's index and its cells.
    pub fn spread_lamps(&mut self, lamps: &[(Glow, usize, &Rows)], mut reached: impl FnMut(u8, usize, usize, u64)) {
        self.lit.fill([0; SPAN]);
        self.active = 0;
        for level in (1..=MAX_LIGHT).rev() {
            self.step(level, &mut reached);
            for &(_, chunk, rows) in lamps.iter().filter(|(glow, ..)| glow.level == level) {
                for (row, &bits) in rows.iter().enumerate().filter(|&(_, &bits)| bits != 0) {
                    let (y, z, bits) =
                        (chunk / 9 * 16 + row / 16, chunk / 3 % 3 * 16 + row % 16, u64::from(bits) << (chunk % 3 * 16));
                    if self.active >> y & 1 == 0 {
                        self.front[y] = [0; SPAN];
                        self.active |= 1 << y;
                    }
                    // A lamp shines even if it is a block that stops other light.
                    self.front[y][z] |= bits;
                    self.lit[y][z] |= bits;
                    if within_reach(1).contains(&y) && within_reach(1).contains(&z) {
                        reached(level, y, z, bits);
                    }
                }
            }
        }
    }

    /// Gives a level to the unlit neighbours of the front.
    fn step(&mut self, level: u8, reached: &mut impl FnMut(u8, usize, usize, u64)) {
        const NONE: [u64; SPAN] = [0; SPAN];
        let reach = within_reach(level);
        let was_active = std::mem::take(&mut self.active);
        let layers = || set_bits(was_active | was_active << 1 | was_active >> 1).filter(|y| reach.contains(y));
        for y in layers() {
            let [below, here, above] =
                [y - 1, y, y + 1].map(|y| if was_active >> y & 1 == 1 { &self.front[y] } else { &NONE });
            let mut gained = NONE;
            for z in *reach.start()..*reach.end() + 1 {
                let beside = here[z] << 1 | here[z] >> 1 | here[z - 1] | here[z + 1] | below[z] | above[z];
                gained[z] = beside & !self.lit[y][z] & ((1 << SPAN) - 1);
            }
            let mut any = 0;
            for (z, &bits) in gained.iter().enumerate() {
                self.lit[y][z] |= bits;
                self.next_front[y][z] = bits & self.passing[y][z];
                any |= self.next_front[y][z];
            }
            self.active |= u64::from(any != 0) << y;
            if within_reach(1).contains(&y) {
                within_reach(1).filter(|&z| gained[z] != 0).for_each(|z| reached(level, y, z, gained[z]));
            }
        }
        set_bits(self.active).for_each(|y| self.front[y] = self.next_front[y]);
    }
}
