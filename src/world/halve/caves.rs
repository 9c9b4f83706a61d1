//! Fills the caves of a coarse column that a distant eye has no way into. Nearly half of a landscape's faces are there.
//!
//! A column knows nothing of its neighbours, so it keeps what opens to the sky or the void within it, what reaches
//! its border under a thin roof, and whatever is tall enough to look across, as the nether's caverns are. Filling
//! changes the blocks and not the faces, so the neighbours agree on it and it leaves no hole.

use super::{Coarse, EVEN, LAYER, SIDE};
use crate::registry::BlockId;
use crate::world::set_bits;

/// The blocks of unbroken rock that make a roof thick.
const THICK: usize = 8;
/// The blocks of unbroken room that make a cavern.
const TALL: usize = 32;

const NOTHING: Coarse = [0; SIDE];
const ALL: Coarse = [EVEN; SIDE];

/// The layers ascend, and have air above and below.
pub fn fill(cells: &mut [[BlockId; LAYER]], solid: &[Coarse]) {
    let open: Vec<_> = solid.iter().map(|layer| layer.map(|row| !row & EVEN)).collect();
    let mut border = [1 | 1 << 30; SIDE];
    (border[0], border[SIDE - 1]) = (EVEN, EVEN);

    let (mut reached, mut from_above) = (vec![NOTHING; open.len()], ALL);
    for y in (0..open.len()).rev() {
        let roofed = throughout(solid.get(y..y + THICK));
        border = std::array::from_fn(|z| border[z] & !roofed[z]);
        let others = if y == 0 { ALL } else { throughout(y.checked_sub(TALL - 1).map(|floor| &open[floor..=y])) };
        from_above = flood(std::array::from_fn(|z| (from_above[z] | border[z] | others[z]) & open[y][z]), &open[y]);
        reached[y] = from_above;
    }
    // A roof is in sight of its floor.
    for y in 1..open.len() {
        reached[y] = std::array::from_fn(|z| reached[y][z] | reached[y - 1][z] & open[y][z]);
    }
    for y in (0..open.len() - 1).rev() {
        for z in 0..SIDE {
            for index in set_bits(open[y][z] & !reached[y][z]).map(|bit| SIDE * z + bit / 2) {
                cells[y][index] = cells[y + 1][index];
            }
        }
    }
}

/// The cells that are set in every layer.
fn throughout(layers: Option<&[Coarse]>) -> Coarse {
    let and = |all: Coarse, layer: &Coarse| {
        let all: Coarse = std::array::from_fn(|z| all[z] & layer[z]);
        // Comparing arrays would be a call of `memcmp`.
        (all.iter().fold(0, |any, row| any | row) != 0).then_some(all)
    };
    layers.and_then(|layers| layers.iter().try_fold(ALL, and)).unwrap_or(NOTHING)
}

fn flood(mut cells: Coarse, open: &Coarse) -> Coarse {
    while cells != NOTHING && cells != *open {
        let grown = std::array::from_fn(|z| {
            (cells[z] | cells[z] << 2 | cells[z] >> 2 | cells[z.saturating_sub(1)] | cells[(z + 1).min(SIDE - 1)])
                & open[z]
        });
        if std::mem::replace(&mut cells, grown) == grown {
            break;
        }
    }
    cells
}
