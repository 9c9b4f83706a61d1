//! The names of mods' blocks in a save from before 1.13, which Forge lists in `level.dat`.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::Path;

use super::files::Files;
use super::section::Section;
use crate::import::legacy;
use crate::import::limits::{COLUMN_BYTES, COLUMN_VALUES};
use crate::import::nbt::{self, Nbt};
use crate::import::state::State;
use crate::import::tag::Tag;

/// By number.
#[derive(Default, Hash)]
pub struct ModBlocks(BTreeMap<u16, String>);

impl ModBlocks {
    /// Those of the save around a region folder or file. `None` if its `level.dat` is missing or damaged.
    pub fn read(files: &Files, regions: &Path) -> Option<Self> {
        let stored =
            regions.ancestors().take(4).find_map(|save| files.read(&save.join("level.dat"), COLUMN_BYTES).ok())?;
        let bytes = nbt::inflate(nbt::gzip_decoder(&stored[..]).ok()?, 0, COLUMN_BYTES).ok()?;
        let forge = Nbt::check(&bytes, COLUMN_VALUES).ok()?.root().get("FML");
        // Up to 1.7, one list has blocks and items, and marks each name with its kind.
        let lists = [
            (forge.get("ItemData"), "\u{1}"),
            (forge.get("Registries").any(&["minecraft:blocks", "fml:blocks"]).get("ids"), ""),
        ];
        let named =
            |entry: Tag, mark| Some((entry.get("V").int()? as u16, entry.get("K").text()?.strip_prefix(mark)?.into()));
        Some(Self(lists.iter().flat_map(|&(list, mark)| list.items().filter_map(move |it| named(it, mark))).collect()))
    }

    pub fn name(&self, sections: &mut [Section]) {
        for entry in sections.iter_mut().flat_map(|section| &mut section.palette).filter(|_| !self.0.is_empty()) {
            let state = entry.state();
            if let Some(id) = legacy::unknown_number(&state).and_then(|number| self.0.get(&number)) {
                *entry = Cow::from(State::new(id, state.properties).to_text()).into();
            }
        }
    }
}
