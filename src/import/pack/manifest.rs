//! `pack.mcmeta`: a pack's overlays, and what it hides of the packs below.

use std::ops::RangeInclusive;

use regex_lite::{Regex, RegexBuilder};
use serde::Deserialize;
use serde_json::Value;

use crate::import::allowance::Allowance;
use crate::import::error::Outcome;
use crate::import::limits;

/// A version of the format of resource packs: major and minor.
pub type Format = (u64, u64);

/// That of Minecraft 26.4.
pub const NEWEST: Format = (105, 1);

/// Its sections stay loose, since each has several forms and the game gets by without any.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Manifest {
    pack: Value,
    overlays: Value,
    filter: Value,
}

impl Manifest {
    /// The newest format that the pack says it supports.
    pub fn format(&self) -> Option<Format> {
        let supported = formats(&self.pack, "supported_formats").map(|range| *range.end());
        supported.or_else(|| Some((self.pack["pack_format"].as_u64()?, 0)))
    }

    /// The newest format that it mentions anywhere.
    pub fn ceiling(&self) -> Option<Format> {
        self.overlays().map(|(_, range)| *range.end()).chain(self.format()).max()
    }

    /// Each folder, with the formats that it applies to. The last wins.
    pub fn overlays(&self) -> impl DoubleEndedIterator<Item = (&str, RangeInclusive<Format>)> {
        let entries = self.overlays["entries"].as_array().into_iter().flatten();
        entries.filter_map(|entry| Some((entry["directory"].as_str()?, formats(entry, "formats")?)))
    }

    pub fn filter(&self, allowance: &Allowance) -> Outcome<Filter> {
        let patterns = self.filter["block"].as_array().into_iter().flatten();
        Ok(Filter(patterns.map(|pattern| Pattern::new(pattern, allowance)).collect::<Outcome<_>>()?))
    }
}

/// From `min_format` and `max_format`, or else from the key that older games read.
fn formats(section: &Value, older_key: &str) -> Option<RangeInclusive<Format>> {
    let end = |end: &Value, minor| Some((end.as_u64().or(end[0].as_u64())?, end[1].as_u64().unwrap_or(minor)));
    let range = |min, max| Some(end(min, 0)?..=end(max, u64::MAX)?);
    range(&section["min_format"], &section["max_format"]).or_else(|| match &section[older_key] {
        list @ Value::Array(_) => range(&list[0], &list[1]),
        object @ Value::Object(_) => range(&object["min_inclusive"], &object["max_inclusive"]),
        one => range(one, one),
    })
}

/// The format that the `version.json` in the game's own archive gives.
pub fn game_format(version: &Value) -> Option<Format> {
    let pack = &version["pack_version"];
    let major = [&pack["resource_major"], &pack["resource"], pack].into_iter().find_map(Value::as_u64)?;
    Some((major, pack["resource_minor"].as_u64().unwrap_or(0)))
}

/// Regular expressions that are sought in a namespace and a path. One that is left out matches anything.
pub struct Pattern([Option<Regex>; 2]);

impl Pattern {
    pub fn new(pattern: &Value, allowance: &Allowance) -> Outcome<Self> {
        let compile = |text: &str| -> Outcome<_> {
            allowance.spend(limits::PATTERN_BYTES)?;
            let regex = RegexBuilder::new(text).size_limit(limits::PATTERN_BYTES).build();
            Ok(regex.map_err(|cause| format!("its pattern {text:?} is not supported: {cause}"))?)
        };
        let [namespace, path] = ["namespace", "path"].map(|key| pattern[key].as_str().map(compile).transpose());
        Ok(Self([namespace?, path?]))
    }

    pub fn matches(&self, namespace: &str, path: &str) -> bool {
        self.finds(0, namespace) && self.finds(1, path)
    }

    fn finds(&self, part: usize, text: &str) -> bool {
        self.0[part].as_ref().is_none_or(|regex| regex.is_match(text))
    }
}

#[derive(Default)]
pub struct Filter(Vec<Pattern>);

impl Filter {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// As in the game, the namespace may match one pattern and the path another.
    pub fn hides(&self, namespace: &str, path: &str) -> bool {
        [namespace, path].iter().enumerate().all(|(part, text)| self.0.iter().any(|pattern| pattern.finds(part, text)))
    }
}
