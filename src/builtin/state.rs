//! What the rules read from a block state.

use crate::game;
use crate::geom::Face;
use crate::registry::BlockState;

/// The word for each face, in states and in models, by [`Face::index`].
pub const FACE_NAMES: [&str; 6] = ["west", "east", "down", "up", "north", "south"];

pub fn face_named(name: &str) -> Option<Face> {
    Face::ALL.into_iter().find(|face| FACE_NAMES[face.index()] == name)
}

impl<'a> BlockState<'a> {
    /// A property's value, or else that of the game's default state, or else empty.
    pub(super) fn get(self, key: &str) -> &'a str {
        game::value(self, key).unwrap_or_default()
    }

    pub(super) fn flag(self, key: &str) -> bool {
        self.get(key) == "true"
    }

    pub(super) fn number(self, key: &str) -> Option<u8> {
        self.get(key).parse().ok()
    }

    /// The value of the property that is named after a side, as fences and walls have.
    pub(super) fn side(self, face: Face) -> &'a str {
        self.get(FACE_NAMES[face.index()])
    }

    pub(super) fn facing(self) -> Option<Face> {
        face_named(self.get("facing"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_is_not_confused_with_one_that_it_begins() {
        let state = BlockState::parse("mod:lever[facing=west, face=floor,power=300,powered=true]");
        assert_eq!((state.namespace, state.name, state.get("face")), ("mod", "lever", "floor"));
        assert_eq!((state.facing(), state.number("power"), state.flag("powered")), (Some(Face::West), None, true));
    }
}
