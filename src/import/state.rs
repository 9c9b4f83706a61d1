//! Block states as text, and the palette that numbers them.

use std::collections::{BTreeMap, HashMap};

use super::error::{Outcome, plain_text, require};
use super::{legacy, limits};
use crate::game;
use crate::registry::{BlockId, BlockState, Registry};

/// A block and its properties: `minecraft:oak_log[axis=y]`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct State<'a> {
    pub namespace: &'a str,
    pub name: &'a str,
    /// Sorted by name.
    pub properties: Vec<(&'a str, &'a str)>,
}

impl<'a> State<'a> {
    pub fn new(block: &'a str, properties: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        let (namespace, name) = split_id(block);
        let mut properties: Vec<_> = properties.into_iter().collect();
        properties.sort_unstable();
        Self { namespace, name, properties }
    }

    pub fn parse(text: &'a str) -> Self {
        let state = BlockState::parse(text);
        Self::new(state.id, state.properties())
    }

    /// A property's value, or else that of the game's default state.
    pub fn get(&self, property: &str) -> Option<&'a str> {
        let own = self.properties.iter().find(|(name, _)| *name == property).map(|&(_, value)| value);
        own.or_else(|| game::default_value(self.namespace, self.name, property))
    }

    /// The same block, with new values for some properties.
    pub fn with(&self, changed: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        let properties = BTreeMap::from_iter(self.properties.iter().copied().chain(changed));
        Self { properties: properties.into_iter().collect(), ..*self }
    }

    pub fn to_text(&self) -> String {
        let mut text = String::new();
        self.spell(&mut text);
        text
    }

    /// The newest spelling, if this one meant something else in a file of a data version.
    pub fn disambiguated(&self, version: Option<i32>) -> Option<String> {
        let version = version.filter(|&version| version < game::LAST_REUSE && self.namespace == "minecraft")?;
        game::disambiguate(self.name, &self.properties, version)
    }

    pub fn is_air(&self) -> bool {
        self.namespace == "minecraft" && matches!(self.name, "air" | "cave_air" | "void_air" | "structure_void")
    }

    /// The one spelling that all of a state's share, in a buffer. A save asks for it for every palette entry.
    pub fn spell<'t>(&self, text: &'t mut String) -> &'t str {
        text.clear();
        text.extend([self.namespace, ":", self.name]);
        for (index, &(name, value)) in self.properties.iter().enumerate() {
            text.extend([if index == 0 { "[" } else { "," }, name, "=", value]);
        }
        text.push_str(if self.properties.is_empty() { "" } else { "]" });
        text
    }
}

/// The namespace and the path of an id such as `minecraft:block/stone`.
pub fn split_id(id: &str) -> (&str, &str) {
    id.split_once(':').unwrap_or(("minecraft", id))
}

/// A block's name without its furnishings, such as a sign's text, and those as JSON, which is empty if it has none.
pub fn split_furnishings(name: &str) -> (&str, &str) {
    match name.ends_with('}').then(|| name.split_once("]{")).flatten() {
        Some((state, _)) => (state.strip_suffix('[').unwrap_or(&name[..=state.len()]), &name[state.len() + 1..]),
        None => (name, ""),
    }
}

/// A name's id, or else that of its block without furnishings, or else air.
pub fn id_or_plain(registry: &Registry, name: &str) -> BlockId {
    registry.id(name).or_else(|| registry.id(split_furnishings(name).0)).unwrap_or_default()
}

/// Numbers distinct names from 1, as a registry does. Air is 0.
#[derive(Clone, Debug, Default)]
pub struct Palette {
    names: Vec<String>,
    ids: HashMap<String, BlockId>,
    /// How many names with furnishings it has been given, past its limit too.
    pub furnished: usize,
    /// Room to spell a state.
    spelling: String,
    /// The data version of the file that states are added from. A reader sets it first.
    pub version: Option<i32>,
}

impl Palette {
    /// Stands for an index that a file's palette lacks.
    pub const GAP: BlockId = BlockId(u16::MAX);

    pub fn add_state(&mut self, state: &State) -> Outcome<BlockId> {
        if state.is_air() {
            return Ok(BlockId::AIR);
        }
        if let Some(newest) = legacy::is_old(self.version).then(|| legacy::named(state)).flatten() {
            return self.add(&newest);
        }
        if let Some(newest) = state.disambiguated(self.version) {
            return self.add(&newest);
        }
        let mut spelling = std::mem::take(&mut self.spelling);
        let id = self.add(state.spell(&mut spelling));
        self.spelling = spelling;
        id
    }

    pub fn add(&mut self, name: &str) -> Outcome<BlockId> {
        let (state, furnishings) = split_furnishings(name);
        limits::check_name(state)?;
        let name = plain_text(name);
        if let Some(&id) = self.ids.get(&*name) {
            return Ok(id);
        }
        self.furnished += usize::from(!furnishings.is_empty());
        if !furnishings.is_empty() && self.furnished > limits::FURNISHED_STATES {
            return if State::parse(state).is_air() { Ok(BlockId::AIR) } else { self.add(state) };
        }
        require!(self.names.len() < limits::STATES, "it has more than {} block states", limits::STATES);
        self.names.push(name.to_string());
        Ok(*self.ids.entry(name.into()).or_insert(BlockId(self.names.len() as u16)))
    }

    /// Every name but air's, in the order of the ids.
    pub fn entries(&self) -> impl ExactSizeIterator<Item = (BlockId, &str)> {
        self.names.iter().enumerate().map(|(index, name)| (BlockId(index as u16 + 1), name.as_str()))
    }

    /// `None` for air.
    pub fn name(&self, id: BlockId) -> Option<&str> {
        Some(&self.names[id.index().checked_sub(1)?])
    }

    /// The number of ids, air's included.
    pub fn id_count(&self) -> usize {
        self.names.len() + 1
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_missing_property_has_the_value_of_the_default_state() {
        let states = ["hopper", "minecraft:hopper[enabled=false]", "hopper[facing=east]", "mod:hopper", "stone"];
        let expected = [Some("down"), Some("down"), Some("east"), None, None];
        assert_eq!(states.map(|text| State::parse(text).get("facing")), expected);
    }

    #[test]
    fn spellings_of_one_state_share_an_id() {
        let mut palette = Palette::default();
        for text in ["minecraft:lever[face=wall,powered=true]", "lever[powered=true, face=wall]"] {
            assert_eq!(palette.add_state(&State::parse(text)).unwrap(), BlockId(1));
        }
        assert_eq!(palette.add_state(&State::parse("cave_air[]")).unwrap(), BlockId::AIR);
        assert_eq!(palette.add_state(&State::parse("mod:air\x1b")).unwrap(), BlockId(2));
        let names: Vec<_> = palette.entries().map(|(_, name)| name).collect();
        assert_eq!(names, ["minecraft:lever[face=wall,powered=true]", "mod:air\\u{1b}"]);
    }
}
