//! The blocks at hand.

use std::collections::HashSet;

use ashvox::{BlockId, BlockState, Registry};

const SLOTS: usize = 9;

/// A row of slots, which pages through all the kinds of block in a registry.
pub struct Hotbar {
    pub slots: Vec<BlockId>,
    pub chosen: usize,
    /// One state of each block that shows, those of the next page first.
    kinds: Vec<BlockId>,
}

impl Hotbar {
    pub fn new(registry: &Registry) -> Self {
        let mut named = HashSet::new();
        let shown = registry
            .blocks()
            .filter(|&(block, _)| registry.block_box(block).is_some() || registry.fluid_height(block).is_some());
        let kinds =
            shown.filter(|(_, state)| named.insert(BlockState::parse(state).id)).map(|(block, _)| block).collect();
        let mut hotbar = Self { slots: Vec::new(), chosen: 0, kinds };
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

    /// Chooses the slot that holds a block, or else puts the block in the chosen one.
    pub fn pick(&mut self, block: BlockId) {
        self.chosen = self.slots.iter().position(|&held| held == block).unwrap_or(self.chosen);
        self.slots[self.chosen] = block;
    }
}
