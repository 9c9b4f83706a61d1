//! Which blocks stop a body. A registry knows only how they look, so this goes by their names.

use ashvox::glam::IVec3;
use ashvox::{BlockId, BlockState, Registry, World};

const PASSABLE: &str = "air grass fern bush sapling mushroom fungus roots sprouts vine vines lichen reeds sugar_cane wheat \
    kelp kelp_plant seagrass \
    carrots potatoes beetroots poppy dandelion daisy lupin tulip orchid allium bluet cornflower lily_of_the_valley \
    sunflower lilac peony rose petals torch fire sign banner rail lever button wire tripwire ladder cobweb portal door";

/// For every block of a registry, whether it stops a body. Plants and the like can be aimed at, but do not.
pub struct Solidity(Vec<bool>);

impl Solidity {
    pub fn new(registry: &Registry) -> Self {
        Self(registry.latest().blocks().map(|(_, state)| !is_passable(state)).collect())
    }

    /// Blocks that were registered later all do.
    pub fn of(&self, block: BlockId) -> bool {
        self.0.get(block.index()).is_none_or(|&is_solid| is_solid)
    }

    /// Whether a cell has anything in it that stops a body, which air and water do not.
    pub fn fills(&self, world: &World, cell: IVec3) -> bool {
        self.of(world.block(cell)) && !world.block_boxes(cell).is_empty()
    }
}

fn is_passable(state: &str) -> bool {
    let name = BlockState::parse(state).id;
    let ends_in = |word| name.strip_suffix(word).is_some_and(|rest| rest.is_empty() || rest.ends_with(['_', ':']));
    PASSABLE.split_whitespace().any(ends_in)
}
