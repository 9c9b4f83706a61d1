//! The parts of a block's name.

/// A view of a name such as `minecraft:oak_stairs[facing=north,half=top]`. Any string is one: what cannot be read
/// counts as absent.
///
/// ```
/// # use ashvox::BlockState;
/// let state = BlockState::parse("minecraft:oak_log[axis=y]");
/// assert_eq!((state.id, state.namespace, state.name), ("minecraft:oak_log", "minecraft", "oak_log"));
/// assert_eq!(state.property("axis"), Some("y"));
/// ```
#[derive(Clone, Copy, Debug)]
pub struct BlockState<'a> {
    /// All that comes before the properties, which a block's states share.
    pub id: &'a str,
    /// What the id has before a colon. Empty if it has none.
    pub namespace: &'a str,
    /// The rest of the id.
    pub name: &'a str,
    properties: &'a str,
}

impl<'a> BlockState<'a> {
    /// Splits a name, without allocating.
    pub fn parse(text: &'a str) -> Self {
        let (id, properties) = text.split_once('[').unwrap_or((text, ""));
        let (id, properties) = (id.trim(), properties.split_once(']').map_or(properties, |(inside, _)| inside));
        let (namespace, name) = id.split_once(':').unwrap_or(("", id));
        Self { id, namespace, name, properties }
    }

    /// Each property and its value, in the name's order.
    pub fn properties(self) -> impl Iterator<Item = (&'a str, &'a str)> {
        pairs(self.properties)
    }

    /// A property's value.
    pub fn property(self, key: &str) -> Option<&'a str> {
        self.properties().find(|&(name, _)| name == key).map(|(_, value)| value)
    }
}

/// The properties of a list such as `facing=north,lit=true`.
pub fn pairs(list: &str) -> impl Iterator<Item = (&str, &str)> {
    list.split(',').filter_map(|pair| pair.split_once('=')).map(|(name, value)| (name.trim(), value.trim()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn odd_names_are_read_as_far_as_they_go() {
        let parts = |text| {
            let state = BlockState::parse(text);
            (state.id, state.namespace, state.name, Vec::from_iter(state.properties()))
        };
        assert_eq!(parts(""), ("", "", "", vec![]));
        assert_eq!(
            parts("lamp [lit = true,odd,a=b:c]{d=e}"),
            ("lamp", "", "lamp", vec![("lit", "true"), ("a", "b:c")])
        );
        assert_eq!(parts("a:b:c[d="), ("a:b:c", "a", "b:c", vec![("d", "")]));
    }
}
