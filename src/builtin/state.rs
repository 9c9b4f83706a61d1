//! Block state strings, such as `minecraft:oak_stairs[facing=north,half=top]`.

use crate::geom::Face;

/// The word for each face, in states and in models, by [`Face::index`].
pub const FACE_NAMES: [&str; 6] = ["west", "east", "down", "up", "north", "south"];

pub fn face_named(name: &str) -> Option<Face> {
    Face::ALL.into_iter().find(|face| FACE_NAMES[face.index()] == name)
}

/// The properties of a list such as `facing=north,lit=true`.
pub fn pairs(list: &str) -> impl Iterator<Item = (&str, &str)> {
    list.split(',').filter_map(|pair| pair.split_once('=')).map(|(name, value)| (name.trim(), value.trim()))
}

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
        pairs(self.properties).find(|&(name, _)| name == key).map_or("", |(_, value)| value)
    }

    pub fn flag(self, key: &str) -> bool {
        self.get(key) == "true"
    }

    pub fn number(self, key: &str) -> Option<u8> {
        self.get(key).parse().ok()
    }

    /// The value of the property that is named after a side, as fences and walls have.
    pub fn side(self, face: Face) -> &'a str {
        self.get(FACE_NAMES[face.index()])
    }

    pub fn facing(self) -> Option<Face> {
        face_named(self.get("facing"))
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
