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
    /// The cells that hand no light on.
    pub stopping: Grid,
    lit: Grid,
    /// The cells that got the last level and hand it on. Only the layers in `active` mean anything.
    front: Grid,
    next_front: Grid,
    /// All that has been in the front, while lamps light wide cells.
    behind: Grid,
    /// A bit for each y.
    active: u64,
}

impl Default for Spreader {
    fn default() -> Self {
        let empty = [[0; SPAN]; SPAN];
        Self { stopping: empty, lit: empty, front: empty, next_front: empty, behind: empty, active: 0 }
    }
}

/// The coordinates from which a level can still reach the padded middle chunk.
fn within_reach(level: u8) -> RangeInclusive<usize> {
    16 - usize::from(level)..=31 + usize::from(level)
}

fn steps_to_middle(coordinate: usize) -> usize {
    let middle = within_reach(1);
    coordinate.abs_diff(coordinate.clamp(*middle.start(), *middle.end()))
}

fn as_bits(range: RangeInclusive<usize>) -> u64 {
    (2 << range.end()) - (1 << range.start())
}

impl Spreader {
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
            below.iter_mut().zip(&self.lit[y]).for_each(|(row, lowest)| *row |= lowest);
            (self.lit[y], self.front[y]) = (below, below);
            self.active |= u64::from(!wholly_lit_below && below != [0; SPAN]) << y;
        }
        for (y, z) in within_reach(1).flat_map(|y| within_reach(1).map(move |z| (y, z))) {
            reached(MAX_LIGHT, y, z, self.lit[y][z]);
        }
        (1..MAX_LIGHT).rev().for_each(|level| self.step(level, true, &mut reached));
    }

    /// Spreads lamps of one colour, each given with its chunk's index and its cells. In cells that are `width` blocks
    /// wide, light goes sideways only at every so many levels.
    pub fn spread_lamps(
        &mut self,
        lamps: &[(Glow, usize, &Rows)],
        width: u32,
        mut reached: impl FnMut(u8, usize, usize, u64),
    ) {
        self.lit.fill([0; SPAN]);
        self.active = 0;
        let mut layers_behind = 0;
        for level in (1..=MAX_LIGHT).rev() {
            let sideways = u32::from(MAX_LIGHT - level) % width == 0;
            if width > 1 {
                self.hold_back(&mut layers_behind, sideways);
            }
            self.step(level, sideways, &mut reached);
            for &(_, chunk, rows) in lamps.iter().filter(|(glow, ..)| glow.level == level) {
                for (row, &bits) in rows.iter().enumerate().filter(|&(_, &bits)| bits != 0) {
                    let (y, z, bits) =
                        (chunk / 9 * 16 + row / 16, chunk / 3 % 3 * 16 + row % 16, u64::from(bits) << (chunk % 3 * 16));
                    // Only lamps that can reach the padded middle chunk.
                    let left = usize::from(level).saturating_sub(steps_to_middle(y) + steps_to_middle(z));
                    let bits = if left > 0 { bits & as_bits(within_reach(left as u8)) } else { 0 };
                    if bits == 0 {
                        continue;
                    }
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

    /// Adds the front to what lies behind it, which has a bit in `layers` for each y. On `release`, all that is the
    /// front.
    fn hold_back(&mut self, layers: &mut u64, release: bool) {
        for y in set_bits(self.active) {
            let earlier = if *layers >> y & 1 == 1 { self.behind[y] } else { [0; SPAN] };
            self.behind[y] = std::array::from_fn(|z| earlier[z] | self.front[y][z]);
        }
        *layers |= self.active;
        if release {
            set_bits(*layers).for_each(|y| self.front[y] = self.behind[y]);
            self.active = *layers;
        }
    }

    /// Gives a level to the unlit neighbours of the front: those above and below it, and perhaps those beside it.
    fn step(&mut self, level: u8, sideways: bool, reached: &mut impl FnMut(u8, usize, usize, u64)) {
        const NONE: [u64; SPAN] = [0; SPAN];
        let reach = within_reach(level);
        let across = as_bits(reach.clone());
        let was_active = std::mem::take(&mut self.active);
        let layers = || set_bits(was_active | was_active << 1 | was_active >> 1).filter(|y| reach.contains(y));
        for y in layers() {
            let front = |y: usize| if was_active >> y & 1 == 1 { &self.front[y] } else { &NONE };
            let (below, here, above) = (front(y - 1), if sideways { front(y) } else { &NONE }, front(y + 1));
            let (lit, stopping, next_front) = (&mut self.lit[y], &self.stopping[y], &mut self.next_front[y]);
            let (mut gained, mut any, mut any_gained) = (NONE, 0, 0);
            // All rows, whether or not they are within reach, as a loop of fixed length is the faster.
            for z in 1..SPAN - 1 {
                let beside = here[z] << 1 | here[z] >> 1 | here[z - 1] | here[z + 1] | below[z] | above[z];
                gained[z] = beside & !lit[z] & across;
                lit[z] |= gained[z];
                next_front[z] = gained[z] & !stopping[z];
                any |= next_front[z];
                any_gained |= gained[z];
            }
            self.active |= u64::from(any != 0) << y;
            if any_gained != 0 && within_reach(1).contains(&y) {
                within_reach(1).filter(|&z| gained[z] != 0).for_each(|z| reached(level, y, z, gained[z]));
            }
        }
        set_bits(self.active).for_each(|y| self.front[y] = self.next_front[y]);
    }
}
