//! The ways in which a chunk column stores its biomes.

use serde::de::IgnoredAny;
use serde::{Deserialize, Deserializer};

use crate::import::biomes::{Climate, Grid};
use crate::import::nbt::{self, Packed, Text};
use crate::world::Chunk;

/// Stored biomes.
pub trait Climates {
    /// Those of a section, counted from the bottom of the world, unless they make no sense.
    fn grid(&self, section: usize) -> Option<Grid>;
}

/// Skips them unread.
impl Climates for IgnoredAny {
    fn grid(&self, _: usize) -> Option<Grid> {
        None
    }
}

/// Numbers for a whole column: one for each x and z up to 1.14, and one for each cube of 4x4x4 blocks up to 1.17.
pub struct Numbers(Vec<Climate>);

impl<'de> Deserialize<'de> for Numbers {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let bytes = <&[u8]>::deserialize(deserializer)?;
        // They were single bytes before 1.13.
        Ok(Self(match bytes.len() {
            256 => bytes.iter().map(|&number| Climate::numbered(number.into())).collect(),
            _ => bytes.as_chunks().0.iter().map(|&number| Climate::numbered(i32::from_be_bytes(number))).collect(),
        }))
    }
}

impl Climates for Numbers {
    fn grid(&self, section: usize) -> Option<Grid> {
        let layers = self.0.as_chunks::<16>().0;
        match self.0.len() {
            256 => Some(std::array::from_fn(|cube| self.0[middle_of(cube) % 256])),
            // As in the game, the top layer goes on upwards.
            _ => layers
                .last()
                .map(|top| std::array::from_fn(|cube| layers.get(section * 4 + cube / 16).unwrap_or(top)[cube % 16])),
        }
    }
}

/// The index in a chunk of the cell in the middle of a cube of 4x4x4.
fn middle_of(cube: usize) -> usize {
    let [x, z, y] = [cube % 4, cube / 4 % 4, cube / 16].map(|place| place * 4 + 2);
    (y * 16 + z) * 16 + x
}

/// Names for one section: for each cube of 4x4x4 blocks from 1.18 on, and for each block from 26.4 on.
#[derive(Deserialize)]
pub struct Named<'a> {
    #[serde(borrow, default)]
    palette: Vec<Text<'a>>,
    #[serde(default)]
    data: &'a [u8],
}

impl Climates for Named<'_> {
    fn grid(&self, _: usize) -> Option<Grid> {
        let palette: Vec<_> = self.palette.iter().map(|name| Climate::named(&name.0)).collect();
        let mut grid = [*palette.first()?; 64];
        if palette.len() == 1 {
            return Some(grid);
        }
        let bits = nbt::index_bits(palette.len());
        if self.data.len() < Chunk::VOLUME / 8 {
            Packed::by_length(self.data, grid.len(), bits, true).ok()?.look_up(
                0,
                &palette,
                Climate::default(),
                &mut grid,
            );
        } else {
            let mut cells = [Climate::default(); Chunk::VOLUME];
            Packed::by_length(self.data, cells.len(), bits, true).ok()?.look_up(
                0,
                &palette,
                Climate::default(),
                &mut cells,
            );
            grid = std::array::from_fn(|cube| cells[middle_of(cube)]);
        }
        Some(grid)
    }
}
