//! How the game's upgrades rename blocks and their properties.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::{is_vanilla, table};
use crate::registry::{BlockState, pairs};

/// From this data version on, a state's text alone tells what it means.
pub const LAST_REUSE: i32 = 2690;

/// By the old name, the oldest first.
static CHANGES: LazyLock<FxHashMap<&str, Vec<Change>>> = LazyLock::new(|| {
    let mut by_name = FxHashMap::<_, Vec<_>>::default();
    for [names, version, before, new, after, flags] in table::rows(include_str!("tables/changes.tsv")) {
        let (is_reused, was_released) = (flags.contains("reused"), flags.contains("released"));
        let version = version.parse().expect("the table is generated");
        for old in names.split(' ') {
            let new = if new.is_empty() { old } else { new };
            by_name.entry(old).or_default().push(Change { version, before, new, after, is_reused, was_released });
        }
    }
    by_name
});

/// For a name, the others that it had in a release.
static EARLIER_NAMES: LazyLock<FxHashMap<&str, Vec<&str>>> = LazyLock::new(|| {
    let mut by_name = FxHashMap::<_, Vec<_>>::default();
    for (&old, changes) in CHANGES.iter() {
        let renames = changes.iter().filter(|change| change.was_released && change.new != old);
        renames.for_each(|change| by_name.entry(change.new).or_default().push(old));
    }
    by_name
});

struct Change {
    version: i32,
    /// The properties that it applies to, which give way to those `after`.
    before: &'static str,
    new: &'static str,
    after: &'static str,
    /// Whether the old state lives on with another meaning.
    is_reused: bool,
    /// Whether the old name was in a release, and not only in snapshots.
    was_released: bool,
}

/// A state as the newest game spells it, as far as its text alone tells: `grass` is `short_grass`.
pub fn newest(text: &str) -> Cow<'_, str> {
    let state = BlockState::parse(text);
    let changes = CHANGES.get(state.name).filter(|_| is_vanilla(state.namespace)).into_iter().flatten();
    let first = changes.filter(|it| !it.is_reused).find(|it| table::holds(it.before, |key| state.property(key)));
    first.map_or(text.into(), |first| upgraded(state.name, state.properties(), first.version - 1).into())
}

/// The ways to ask packs of any version for a state: the [`newest`], the given one, and under its earlier names.
pub fn spellings(text: &str) -> Vec<String> {
    let state = BlockState::parse(text);
    let mut spellings = vec![newest(text).into_owned(), text.to_owned()];
    let earlier = EARLIER_NAMES.get(state.name).filter(|_| is_vanilla(state.namespace));
    spellings.extend(earlier.into_iter().flatten().map(|old| spell(old, state.properties())));
    spellings.dedup();
    spellings
}

/// Whether [`disambiguate`] can change a block of this name.
pub fn was_reused(name: &str) -> bool {
    CHANGES.get(name).is_some_and(|changes| changes.iter().any(|change| change.is_reused))
}

/// The newest spelling of a state of a data version, if its text has since come to mean something else.
pub fn disambiguate(name: &str, properties: &[(&str, &str)], version: i32) -> Option<String> {
    let value = |key: &str| properties.iter().find(|pair| pair.0 == key).map(|pair| pair.1);
    let is_due = |change: &Change| change.is_reused && change.version > version && table::holds(change.before, value);
    CHANGES.get(name)?.iter().any(is_due).then(|| upgraded(name, properties.iter().copied(), version))
}

fn upgraded<'a>(mut name: &'a str, properties: impl Iterator<Item = (&'a str, &'a str)>, mut version: i32) -> String {
    let mut properties = BTreeMap::from_iter(properties);
    while let Some(changes) = CHANGES.get(name)
        && let Some(next) = changes.iter().find(|change| change.version > version)
    {
        version = next.version;
        // The changes of one version happen at once.
        let old = properties.clone();
        for change in
            changes.iter().filter(|it| it.version == version && table::holds(it.before, |key| old.get(key).copied()))
        {
            pairs(change.before).for_each(|(key, _)| _ = properties.remove(key));
            properties.extend(pairs(change.after));
            name = change.new;
        }
    }
    spell(name, properties.into_iter())
}

fn spell<'a>(name: &str, properties: impl Iterator<Item = (&'a str, &'a str)>) -> String {
    match Vec::from_iter(properties.map(|(key, value)| format!("{key}={value}"))).join(",") {
        list if list.is_empty() => format!("minecraft:{name}"),
        list => format!("minecraft:{name}[{list}]"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_that_died_out_needs_no_version() {
        for (old, new) in [
            ("grass", "minecraft:short_grass"),
            ("minecraft:cauldron[level=2]", "minecraft:water_cauldron[level=2]"),
            ("cauldron[level=0]", "minecraft:cauldron"),
            ("lightly_weathered_copper_block", "minecraft:exposed_copper"),
            ("brick_wall[east=true,up=true,west=false]", "minecraft:brick_wall[east=low,up=true,west=none]"),
            ("kelp_top[age=3]", "minecraft:kelp[age=3]"),
            ("stone_slab[type=top]", "stone_slab[type=top]"),
            ("mod:grass", "mod:grass"),
        ] {
            assert_eq!(newest(old), new);
        }
        assert_eq!(
            spellings("minecraft:iron_chain[axis=x]"),
            ["minecraft:iron_chain[axis=x]", "minecraft:chain[axis=x]"]
        );
    }

    #[test]
    fn a_reused_name_changes_only_in_older_files() {
        let slab = |version| disambiguate("stone_slab", &[("type", "top")], version);
        assert_eq!([slab(1801), slab(1802)], [Some("minecraft:smooth_stone_slab[type=top]".into()), None]);
        assert_eq!(disambiguate("weathered_copper_block", &[], 2689).unwrap(), "minecraft:oxidized_copper");
        assert_eq!(disambiguate("grass", &[], 1631), None);
        assert_eq!(CHANGES.values().flatten().filter(|it| it.is_reused).map(|it| it.version).max(), Some(LAST_REUSE));
    }
}
