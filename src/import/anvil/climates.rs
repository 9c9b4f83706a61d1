//! The ways in which a chunk column stores its biomes.

use fastnbt::IntArray;
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::import::biomes::{Climate, Grid};
use crate::import::nbt::{self, Packed, Text};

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
impl Climates for IntArray {
    fn grid(&self, section: usize) -> Option<Grid> {
        let numbers: [i32; 64] = match self.len() {
            256 => std::array::from_fn(|cube| self[(cube / 4 % 4 * 4 + 2) * 16 + cube % 4 * 4 + 2]),
            _ => *self.as_chunks().0.get(section)?,
        };
        Some(numbers.map(Climate::numbered))
    }
}

/// Names for one section, from 1.18 on.
#[derive(Deserialize)]
pub struct Named<'a> {
    #[serde(borrow)]
    palette: Vec<Text<'a>>,
    #[serde(default)]
    data: &'a [u8],
}

impl Climates for Named<'_> {
    fn grid(&self, _: usize) -> Option<Grid> {
        let palette: Vec<_> = self.palette.iter().map(|name| Climate::named(&name.0)).collect();
        let mut grid = [*palette.first()?; 64];
        if palette.len() > 1 {
            let indices = Packed::new(self.data, grid.len(), nbt::index_bits(palette.len()), true).ok()?;
            indices.look_up(0, &palette, Climate::default(), &mut grid);
        }
        Some(grid)
    }
}
