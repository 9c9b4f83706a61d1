//! Names that stand for sets of block states.

use std::str::FromStr;

use super::state::split_furnishings;
use crate::error::{Error, ensure};
use crate::registry::BlockState;

/// A set of block states, such as `jigsaw`, `*_leaves`, `create:*` or `oak_slab[type=top]`.
///
/// A `*` stands for any text. Without a namespace it matches every one, and properties that it does not name are free.
///
/// ```
/// let logs: ashvox::import::Pattern = "*_log[axis=y]".parse()?;
/// assert!(logs.matches("minecraft:oak_log[axis=y]") && !logs.matches("minecraft:oak_log[axis=x]"));
/// # Ok::<(), ashvox::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Pattern {
    namespace: String,
    name: String,
    properties: Vec<(String, String)>,
}

impl Pattern {
    /// Whether a state, spelt as in a registry, is in the set.
    pub fn matches(&self, state: &str) -> bool {
        let state = BlockState::parse(state);
        self.matches_parts(state.namespace, state.name, |key| state.property(key))
    }

    pub(super) fn matches_parts<'a>(
        &self,
        namespace: &str,
        name: &str,
        property: impl Fn(&str) -> Option<&'a str>,
    ) -> bool {
        fits(&self.name, name)
            && (self.namespace.is_empty() || fits(&self.namespace, namespace))
            && self.properties.iter().all(|(key, wanted)| property(key).is_some_and(|value| fits(wanted, value)))
    }
}

impl FromStr for Pattern {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        // As in a list of a registry's names.
        let text = split_furnishings(text).0;
        let state = BlockState::parse(text);
        let listed = text.split_once('[').map(|(_, list)| list.trim_end().strip_suffix(']'));
        let is_whole =
            listed.is_none_or(|list| list.is_some_and(|list| list.split(',').all(|pair| pair.contains('='))));
        ensure!(is_whole && !state.name.is_empty(), Invalid, "{text:?} is not a name such as oak_slab[type=top]");
        let properties = state.properties().map(|(key, value)| (key.into(), value.into())).collect();
        Ok(Self { namespace: state.namespace.into(), name: state.name.into(), properties })
    }
}

fn fits(wildcard: &str, text: &str) -> bool {
    let Some((start, rest)) = wildcard.split_once('*') else { return wildcard == text };
    let (middle, end) = rest.rsplit_once('*').unwrap_or(("", rest));
    let inner = text.strip_prefix(start).and_then(|text| text.strip_suffix(end));
    inner.and_then(|inner| middle.split('*').try_fold(inner, |left, part| Some(left.split_once(part)?.1))).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn by_definition(wildcard: &[u8], text: &[u8]) -> bool {
        match wildcard {
            [] => text.is_empty(),
            [b'*', rest @ ..] => (0..=text.len()).any(|taken| by_definition(rest, &text[taken..])),
            [first, rest @ ..] => text.first() == Some(first) && by_definition(rest, &text[1..]),
        }
    }

    #[test]
    fn a_star_stands_for_any_text() {
        let mut random = fastrand::Rng::with_seed(16);
        let mut word = |letters: &[char]| -> String {
            (0..random.usize(..6)).map(|_| letters[random.usize(..letters.len())]).collect()
        };
        for _ in 0..5000 {
            let (wildcard, text) = (word(&['a', 'b', '*']), word(&['a', 'b']));
            assert_eq!(
                fits(&wildcard, &text),
                by_definition(wildcard.as_bytes(), text.as_bytes()),
                "{wildcard} {text}"
            );
        }
    }

    #[test]
    fn a_namespace_counts_only_if_given_and_half_a_name_is_refused() {
        let matches = |pattern: &str, state| pattern.parse::<Pattern>().unwrap().matches(state);
        assert!(matches("stone", "mod:stone[a=b]") && matches("mod:*", "mod:stone") && matches("5", "5[copy=2]"));
        assert!(!matches("minecraft:stone", "mod:stone") && !matches("stone", "mod:stone_slab"));
        assert!(
            ["", "mod:", "slab[top]", "slab[type=top", "slab[]"].iter().all(|text| text.parse::<Pattern>().is_err())
        );
    }
}
