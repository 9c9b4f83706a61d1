//! Blockstate files: which models a block state shows.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Map, Value};

use crate::import::state::State;
use crate::import::{json, limits};
use crate::registry::pairs;

/// A model as a blockstate places it.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Eq, Hash)]
pub struct ModelUse {
    pub model: String,
    #[serde(default, deserialize_with = "json::whole")]
    pub x: i32,
    #[serde(default, deserialize_with = "json::whole")]
    pub y: i32,
    #[serde(default, deserialize_with = "json::whole")]
    pub z: i32,
    #[serde(default, deserialize_with = "json::flag")]
    pub uvlock: bool,
    #[serde(default, deserialize_with = "json::whole")]
    pub weight: Option<i32>,
}

/// The placements from which a block's position picks one.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "Value")]
pub struct Choices(pub Vec<ModelUse>);

impl TryFrom<Value> for Choices {
    type Error = serde_json::Error;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        let list = if value.is_array() { value } else { Value::Array(vec![value]) };
        let choices = Self(serde_json::from_value(list)?);
        if choices.weights().sum::<u64>() == 0 {
            return Err(serde::de::Error::custom("a list of models needs one with a weight above zero"));
        }
        if choices.0.iter().any(|choice| [choice.x, choice.y, choice.z].iter().any(|degrees| degrees % 90 != 0)) {
            return Err(serde::de::Error::custom("a model can turn only by multiples of 90"));
        }
        choices.0.iter().try_for_each(|choice| limits::check_name(&choice.model)).map_err(serde::de::Error::custom)?;
        Ok(choices)
    }
}

impl Choices {
    fn weights(&self) -> impl Iterator<Item = u64> {
        self.0.iter().map(|placement| placement.weight.unwrap_or(1).max(0) as u64)
    }

    /// Where each choice's share of `0..whole` ends.
    fn ends(&self, whole: u64) -> Vec<u64> {
        let total: u64 = self.weights().sum();
        let ends = self.weights().scan(0, |sum, weight| {
            *sum += weight;
            Some((u128::from(*sum) * u128::from(whole) / u128::from(total)) as u64)
        });
        ends.collect()
    }
}

/// Each way for the parts to look together, as a weight and every part's choice.
///
/// One random number picks for all parts, as in the game, so the ways add up instead of multiplying.
pub fn combinations(parts: &[&Choices]) -> Vec<(u32, Vec<usize>)> {
    /// Divisible by every number up to 16, which keeps the usual weights exact.
    const WHOLE: u64 = 720_720;
    /// Each takes a copy of all its parts. Past so many, an even sample of them is kept.
    const MOST_WAYS: usize = 512;
    let ends: Vec<_> = parts.iter().map(|part| part.ends(WHOLE)).collect();
    let mut cuts: Vec<_> = ends.iter().flatten().copied().chain([0, WHOLE]).collect();
    cuts.sort_unstable();
    cuts.dedup();
    if cuts.len() > MOST_WAYS + 1 {
        cuts = (0..=MOST_WAYS as u64).map(|way| way * WHOLE / MOST_WAYS as u64).collect();
    }
    let picks = |at: u64| ends.iter().map(|ends| ends.partition_point(|&end| end <= at)).collect();
    cuts.windows(2).map(|span| ((span[1] - span[0]) as u32, picks(span[0].midpoint(span[1])))).collect()
}

#[derive(Debug, Deserialize)]
struct Case {
    when: Option<Map<String, Value>>,
    apply: Choices,
}

/// The properties that a variant asks for. They are split once, since every state of a block looks at them all.
#[derive(Debug, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
#[serde(try_from = "String")]
struct Key(Vec<(String, String)>);

impl TryFrom<String> for Key {
    type Error = crate::BoxError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        limits::check_name(&text)?;
        Ok(Self(pairs(&text).map(|(property, value)| (property.into(), value.into())).collect()))
    }
}

#[derive(Debug, Deserialize)]
pub struct Blockstate {
    #[serde(default)]
    variants: BTreeMap<Key, Choices>,
    multipart: Option<Vec<Case>>,
}

impl Blockstate {
    /// The parts of a state, unless the file does not cover it.
    pub fn parts(&self, state: &State) -> Option<Vec<&Choices>> {
        // Of the variants that fit, the one that makes the fewest odd guesses about missing properties wins.
        let odd_guesses = |key: &Key| {
            key.0.iter().try_fold(0, |odd, (property, wanted)| match state.get(property) {
                Some(value) => agree(value, wanted).then_some(odd),
                None => Some(odd + usize::from(!is_usual(property, wanted))),
            })
        };
        let fitting = self.variants.iter().filter_map(|(key, choices)| Some((odd_guesses(key)?, key, choices)));
        if let Some((.., choices)) = fitting.min_by_key(|&(odd, key, _)| (odd, Reverse(key.0.len()))) {
            return Some(vec![choices]);
        }
        Some(
            self.multipart
                .as_ref()?
                .iter()
                .filter(|part| part.when.iter().all(|when| holds(when, state)))
                .map(|part| &part.apply)
                .collect(),
        )
    }
}

fn holds(condition: &Map<String, Value>, state: &State) -> bool {
    let nested = |condition: &Value| condition.as_object().is_some_and(|condition| holds(condition, state));
    condition.iter().all(|(key, test)| match (key.as_str(), test) {
        ("OR", Value::Array(conditions)) => conditions.iter().any(nested),
        ("AND", Value::Array(conditions)) => conditions.iter().all(nested),
        (property, Value::String(values)) => is_among(state, property, values),
        (property, literal) => is_among(state, property, &literal.to_string()),
    })
}

/// Whether a property meets one of the terms in `a|!b`. Older games read `!a|b` as neither, and it has no other use.
fn is_among(state: &State, property: &str, values: &str) -> bool {
    let value = state.get(property);
    let fits = |wanted| value.map_or_else(|| is_usual(property, wanted), |value| agree(value, wanted));
    match values.strip_prefix('!').filter(|rest| !rest.contains('!')) {
        Some(rest) => !rest.split('|').any(fits),
        None => values.split('|').any(|term| fits(term.trim_start_matches('!')) != term.starts_with('!')),
    }
}

/// Walls had `true` and `false` sides before Minecraft 1.16.
fn agree(value: &str, wanted: &str) -> bool {
    value == wanted || matches!((value, wanted), ("true", "low") | ("false", "none"))
}

/// Whether a value is the one to assume for a property that a state leaves out.
fn is_usual(property: &str, value: &str) -> bool {
    match property {
        "up" => value == "true",
        "axis" => value == "y",
        "facing" => value == "north",
        "face" => value == "wall",
        "flower_amount" | "segment_amount" => value == "1",
        _ => matches!(value, "false" | "none" | "0" | "bottom" | "lower" | "straight" | "single" | "north_south"),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn models(file: &Value, state: &str) -> Option<String> {
        let file: Blockstate = serde_json::from_value(file.clone()).unwrap();
        Some(file.parts(&State::parse(state))?.iter().map(|part| part.0[0].model.as_str()).collect())
    }

    #[test]
    fn variants_bear_missing_and_extra_properties() {
        let file = json!({"variants": {
            "axis=x,lit=false": {"model": "a"}, "axis=y,lit=true": {"model": "b"}, "lit=false,axis=y": [{"model": "c"}],
        }});
        assert_eq!(models(&file, "log[axis=x,lit=false,modded=3]").unwrap(), "a");
        assert_eq!(models(&file, "log[lit=true]").unwrap(), "b");
        assert_eq!(models(&file, "log").unwrap(), "c");
        assert_eq!(models(&file, "log[axis=z]"), None);
    }

    #[test]
    fn multipart_conditions_nest() {
        let part = |when: Value, model: &str| json!({"when": when, "apply": {"model": model}});
        let file = json!({"multipart": [
            {"apply": {"model": "a"}},
            part(json!({"east": "low|tall", "lit": true}), "b"),
            part(json!({"OR": [{"age": 2}, {"AND": [{"east": "none"}, {"lit": "false"}]}]}), "c"),
            part(json!({"east": "!none|low"}), "d"),
        ]});
        assert_eq!(models(&file, "x[east=tall,lit=true,age=1]").unwrap(), "abd");
        assert_eq!(models(&file, "x[east=low,lit=false,age=2]").unwrap(), "ac");
        assert_eq!(models(&file, "x[east=true,lit=true,age=1]").unwrap(), "ab");
        assert_eq!(models(&file, "x").unwrap(), "ac");
    }

    #[test]
    fn every_choice_keeps_its_share_when_parts_combine() {
        let weights = [vec![1, 3], vec![2, 0, 5, 2], vec![1]];
        let part = |weights: &Vec<u32>| {
            Choices(
                weights.iter().map(|&weight| ModelUse { weight: Some(weight as i32), ..Default::default() }).collect(),
            )
        };
        let parts = weights.each_ref().map(part);
        let ways = combinations(&parts.each_ref());
        assert_eq!(ways.len(), 4);
        let whole: u32 = ways.iter().map(|way| way.0).sum();
        for (part, weights) in weights.iter().enumerate() {
            for (choice, weight) in weights.iter().enumerate() {
                let share: u32 = ways.iter().filter(|way| way.1[part] == choice).map(|way| way.0).sum();
                assert_eq!(share * weights.iter().sum::<u32>(), weight * whole);
            }
        }
    }
}
