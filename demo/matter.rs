//! What blocks are to a body. A registry knows only how they look, so this goes by their names.

use ashvox::{BlockId, Registry};

const FLUID: &str = "water lava bubble_column kelp kelp_plant seagrass";
const PASSABLE: &str = "grass fern bush sapling mushroom fungus roots sprouts vine vines lichen reeds sugar_cane wheat \
    carrots potatoes beetroots poppy dandelion daisy lupin tulip orchid allium bluet cornflower lily_of_the_valley \
    sunflower lilac peony rose petals torch fire sign banner rail lever button wire tripwire ladder cobweb portal door";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Matter {
    Solid,
    /// Plants and the like: they can be aimed at, but stop nobody.
    Passable,
    Fluid,
}

/// The matter of every block of a registry.
pub struct Matters(Vec<Matter>);

impl Matters {
    pub fn new(registry: &Registry) -> Self {
        Self(registry.blocks().map(|(_, state)| classify(state)).collect())
    }

    pub fn of(&self, block: BlockId) -> Matter {
        self.0[block.index()]
    }
}

/// A block's name without its namespace and properties.
fn bare_name(state: &str) -> &str {
    let name = state.split_once('[').map_or(state, |(name, _)| name);
    name.split_once(':').map_or(name, |(_, name)| name)
}

fn classify(state: &str) -> Matter {
    let ends_in = |word| bare_name(state).strip_suffix(word).is_some_and(|rest| rest.is_empty() || rest.ends_with('_'));
    let is_among = |words: &'static str| words.split_whitespace().any(ends_in);
    if is_among(FLUID) {
        Matter::Fluid
    } else if is_among(PASSABLE) {
        Matter::Passable
    } else {
        Matter::Solid
    }
}
