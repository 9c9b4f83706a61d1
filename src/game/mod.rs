//! Facts about Minecraft's blocks, from the tables that `scripts/game-tables` makes.
//!
//! They hold for names in the namespace `minecraft`, or in none.

#[cfg(feature = "import")]
mod changes;
pub mod table;

#[cfg(feature = "import")]
pub use changes::{LAST_REUSE, disambiguate, spellings, was_reused};

use std::sync::LazyLock;

use self::table::Facts;
use crate::registry::{BiomeTint, BlockState, pairs};

static DEFAULTS: LazyLock<Facts> = LazyLock::new(|| Facts::new(include_str!("tables/defaults.tsv")));
static LIGHTS: LazyLock<Facts> = LazyLock::new(|| Facts::new(include_str!("tables/lights.tsv")));
static TINTS: LazyLock<Facts> = LazyLock::new(|| Facts::new(include_str!("tables/tints.tsv")));

/// What the game multiplies a block's tinted faces by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tint {
    Biome(BiomeTint),
    /// `0xRRGGBB`, and white for a block that takes no tint.
    Fixed(u32),
}

pub fn is_vanilla(namespace: &str) -> bool {
    matches!(namespace, "" | "minecraft")
}

/// The properties of a block's default state, sorted. `None` if the newest game has no such block.
pub fn defaults(namespace: &str, name: &str) -> Option<impl Iterator<Item = (&'static str, &'static str)> + use<>> {
    is_vanilla(namespace).then(|| DEFAULTS.find(name, |_| None))?.map(pairs)
}

/// The value that a property has when a state leaves it out.
pub fn default_value(namespace: &str, name: &str, property: &str) -> Option<&'static str> {
    defaults(namespace, name)?.find(|&(key, _)| key == property).map(|(_, value)| value)
}

/// A property's value in a state, or else in its block's default state.
pub fn value<'a>(state: BlockState<'a>, property: &str) -> Option<&'a str> {
    state.property(property).or_else(|| default_value(state.namespace, state.name, property))
}

/// The level of a state's light, which may be 0. `None` if the block is not known.
pub fn light(state: BlockState) -> Option<u8> {
    is_known(state)
        .then(|| LIGHTS.find(state.name, |key| value(state, key)).and_then(|it| it.parse().ok()).unwrap_or(0))
}

/// `None` if the block is not known.
pub fn tint(state: BlockState) -> Option<Tint> {
    is_known(state).then(|| match TINTS.find(state.name, |key| value(state, key)).unwrap_or_default() {
        "grass" => Tint::Biome(BiomeTint::Grass),
        "foliage" => Tint::Biome(BiomeTint::Foliage),
        "water" => Tint::Biome(BiomeTint::Water),
        "dry_foliage" => Tint::Biome(BiomeTint::DryFoliage),
        colour => Tint::Fixed(table::colour(colour).unwrap_or(0xffffff)),
    })
}

fn is_known(state: BlockState) -> bool {
    defaults(state.namespace, state.name).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn light_follows_the_state_and_else_the_default_state() {
        for (state, level) in [
            ("minecraft:campfire", Some(15)),
            ("campfire[lit=false]", Some(0)),
            ("furnace", Some(0)),
            ("furnace[lit=true]", Some(13)),
            ("red_candle[candles=3,lit=true]", Some(9)),
            ("sea_pickle[pickles=4]", Some(15)),
            ("sea_pickle[pickles=4,waterlogged=false]", Some(0)),
            ("glow_lichen[up=true]", Some(7)),
            ("waxed_weathered_copper_bulb[lit=true]", Some(8)),
            ("mod:torch", None),
        ] {
            assert_eq!(light(BlockState::parse(state)), level, "{state}");
        }
    }

    #[test]
    fn only_listed_blocks_take_a_tint() {
        let tints = ["oak_leaves", "red_poplar_leaves", "leaf_litter", "melon_stem[age=7]", "mod:oak_leaves"];
        let [foliage, white] = [Tint::Biome(BiomeTint::Foliage), Tint::Fixed(0xffffff)].map(Some);
        let expected = [foliage, white, Some(Tint::Biome(BiomeTint::DryFoliage)), Some(Tint::Fixed(0xe0c71c)), None];
        assert_eq!(tints.map(|state| tint(BlockState::parse(state))), expected);
    }
}
