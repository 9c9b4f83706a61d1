//! Block state strings, such as `minecraft:oak_stairs[facing=north,half=top]`.

use crate::geom::Face;

/// The property value that names each face, in the order of [`Face::index`].
const DIRECTIONS: [&str; 6] = ["west", "east", "down", "up", "north", "south"];

/// A view of a state string. Any string is one: what cannot be read counts as absent.
#[derive(Clone, Copy)]
pub struct State<'a> {
    pub namespace: &'a str,
    pub name: &'a str,
    properties: &'a str,
}

impl<'a> State<'a> {
    pub fn parse(text: &'a str) -> Self {
        let (id, properties) = text.split_once('[').unwrap_or((text, ""));
        let (namespace, name) = id.split_once(':').unwrap_or(("", id));
        Self { namespace, name, properties: properties.trim_end_matches(']') }
    }

    /// A property's value, empty if it is absent.
    pub fn get(self, key: &str) -> &'a str {
        let mut values = self.properties.split(',').filter_map(|pair| pair.trim().strip_prefix(key)?.strip_prefix('='));
        values.next().unwrap_or("")
    }

    pub fn flag(self, key: &str) -> bool {
        self.get(key) == "true"
    }

    pub fn number(self, key: &str) -> Option<u8> {
        self.get(key).parse().ok()
    }

    /// The value of the property that is named after a side, as fences and walls have.
    pub fn side(self, face: Face) -> &'a str {
        self.get(DIRECTIONS[face.index()])
    }

    pub fn facing(self) -> Option<Face> {
        Self::direction(self.get("facing"))
    }

    pub fn direction(word: &str) -> Option<Face> {
        Face::ALL.into_iter().find(|face| DIRECTIONS[face.index()] == word)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_is_not_confused_with_one_that_it_begins() {
        let state = State::parse("mod:lever[facing=west, face=floor,power=300,powered=true]");
        assert_eq!((state.namespace, state.name, state.get("face")), ("mod", "lever", "floor"));
        assert_eq!((state.facing(), state.number("power"), state.flag("powered")), (Some(Face::West), None, true));
    }
}
