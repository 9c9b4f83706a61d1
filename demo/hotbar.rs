//! The blocks at hand.

use std::collections::{BTreeMap, HashSet};

use ashvox::{BlockId, BlockState, Registry};

const SLOTS: usize = 9;
/// The namespace of the blocks that are only parts of bodies, and not for building.
pub const PROPS: &str = "ashvox-demo";

/// A row of slots, which pages through all the kinds of block in a registry.
pub struct Hotbar {
    pub slots: Vec<BlockId>,
    pub chosen: usize,
    /// How many blocks of each kind have been picked up. Building uses none of them.
    pub gathered: BTreeMap<String, u32>,
    /// One state of each block that shows, those of the next page first.
    kinds: Vec<BlockId>,
}

impl Hotbar {
    pub fn new(registry: &Registry) -> Self {
        let mut named = HashSet::new();
        let shown = registry
            .blocks()
            .filter(|(_, state)| BlockState::parse(state).namespace != PROPS)
            .filter(|&(block, _)| registry.block_box(block).is_some() || registry.fluid_height(block).is_some());
        let kinds =
            shown.filter(|(_, state)| named.insert(BlockState::parse(state).id)).map(|(block, _)| block).collect();
        let mut hotbar = Self { slots: Vec::new(), chosen: 0, gathered: BTreeMap::new(), kinds };
        hotbar.turn_page();
        hotbar
    }

    pub fn in_hand(&self) -> Option<BlockId> {
        self.slots.get(self.chosen).copied()
    }

    pub fn choose(&mut self, slot: usize) {
        if slot < self.slots.len() {
            self.chosen = slot;
        }
    }

    pub fn scroll(&mut self, slots: isize) {
        self.choose((self.chosen as isize + slots).rem_euclid(self.slots.len().max(1) as isize) as usize);
    }

    pub fn turn_page(&mut self) {
        self.slots = self.kinds.iter().copied().take(SLOTS).collect();
        self.kinds.rotate_left(self.slots.len());
    }

    /// Counts a block that was picked up, and returns what to tell the player.
    pub fn gather(&mut self, state: &str) -> String {
        let state = BlockState::parse(state);
        let count = self.gathered.entry(state.id.into()).or_default();
        *count = count.saturating_add(1);
        format!("Picked up {} ({count})", state.name.replace('_', " "))
    }

    /// Puts saved blocks back in their slots, where the registry still has them.
    pub fn restore(&mut self, names: &[String], chosen: usize, registry: &Registry) {
        for (slot, name) in self.slots.iter_mut().zip(names) {
            *slot = registry.id(name).unwrap_or(*slot);
        }
        self.choose(chosen);
    }

    /// Chooses the slot that holds a block, or else puts the block in the chosen one.
    pub fn pick(&mut self, block: BlockId) {
        self.chosen = self.slots.iter().position(|&held| held == block).unwrap_or(self.chosen);
        self.slots[self.chosen] = block;
    }
}
