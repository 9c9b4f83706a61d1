//! Which of a view's batches a user's material draws.

use crate::frame::{BlockMaterial, Frame};
use crate::registry::Registry;

#[derive(Default)]
pub struct Materials {
    list: Vec<BlockMaterial>,
    /// Zero for the built-in material, else one more than the place in the list. Empty if the list is.
    pub by_batch: Vec<u32>,
}

impl Materials {
    pub fn follow(&mut self, frame: &Frame, registry: Option<&Registry>) {
        self.list.clear();
        self.by_batch.clear();
        let Some(registry) = registry.filter(|_| !frame.materials.is_empty()) else { return };
        self.by_batch.resize(registry.geometry().batches.len(), 0);
        for &(block, material) in frame.materials {
            if self.list.last().is_none_or(|last| !last.is(material)) {
                self.list.push(material.clone());
            }
            self.by_batch[registry.batches_of(block)].fill(self.list.len() as u32);
        }
    }

    /// `None` is the built-in one.
    pub fn get(&self, number: u32) -> Option<&BlockMaterial> {
        number.checked_sub(1).map(|place| &self.list[place as usize])
    }
}
