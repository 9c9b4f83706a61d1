//! JSON as editors save it and the game reads it.

use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::allowance::Allowance;
use super::error::{Outcome, require};
use super::limits;
use super::store::text;

/// The memory that a parsed object takes, however few its keys.
const OBJECT_BYTES: usize = 640;
/// The same for any other value.
const VALUE_BYTES: usize = 64;

/// About how many values and objects there are: marks inside strings count too.
fn census(bytes: &[u8]) -> (usize, usize) {
    let count = |mark: u8| bytes.iter().filter(|&&byte| byte == mark).count();
    let objects = count(b'{');
    (count(b',') + count(b'[') + objects, objects)
}

/// The most memory that a document takes once it is parsed.
pub fn footprint(bytes: &[u8]) -> usize {
    let (values, objects) = census(bytes);
    bytes.len() + values * VALUE_BYTES + objects * OBJECT_BYTES
}

/// Going by way of a value lets the last of two equal keys count, as it does in the game.
pub fn parse<T: DeserializeOwned>(bytes: &[u8], allowance: &Allowance) -> Outcome<T> {
    require!(census(bytes).0 <= limits::JSON_VALUES, "it has more than {} values", limits::JSON_VALUES);
    allowance.spend(footprint(bytes))?;
    let text = text(bytes);
    let value = first_value(&text).or_else(|cause| first_value(&standardise(&text)).map_err(|_| cause));
    let mut value = value.map_err(|cause| format!("it is not valid JSON: {cause}"))?;
    drop_zero_fractions(&mut value);
    Ok(serde_json::from_value(value)?)
}

/// The game reads no further, so a brace too many at the end does no harm.
fn first_value(text: &str) -> serde_json::Result<Value> {
    Value::deserialize(&mut serde_json::Deserializer::from_str(text))
}

/// Rewrites what Gson lets pass unless it is told to be strict: keywords in any case and, in strings, control
/// characters, `\'` and halves of surrogate pairs.
fn standardise(text: &str) -> String {
    let (mut standard, mut characters, mut is_quoted) = (String::with_capacity(text.len()), text.chars(), false);
    while let Some(character) = characters.next() {
        is_quoted ^= character == '"';
        match character {
            _ if !is_quoted => standard.push(character.to_ascii_lowercase()),
            '\\' => match characters.next() {
                Some('\'' | '\n') | None => standard.push(' '),
                Some('u') if characters.as_str().starts_with(['d', 'D']) => standard.push(' '),
                Some(escaped) => standard.extend(['\\', escaped]),
            },
            _ => standard.push(character.max(' ')),
        }
    }
    standard
}

/// For `deserialize_with`: the game takes a string or a number for a flag too.
pub fn flag<'de, D: Deserializer<'de>, T: From<bool>>(from: D) -> Result<T, D::Error> {
    Ok(T::from(match Value::deserialize(from)? {
        Value::Bool(flag) => flag,
        Value::String(word) => word.eq_ignore_ascii_case("true"),
        Value::Number(number) => number.as_f64() != Some(0.0),
        Value::Null => false,
        _ => return Err(D::Error::custom("a flag must be true or false")),
    }))
}

/// For `deserialize_with`: the game drops a whole number's fraction.
pub fn whole<'de, D: Deserializer<'de>, T: From<i32>>(from: D) -> Result<T, D::Error> {
    Ok(T::from(Option::<f64>::deserialize(from)?.unwrap_or(0.0) as i32))
}

/// For `deserialize_with`: the game takes a number or a flag for a string too.
pub fn word<'de, D: Deserializer<'de>, T: From<String> + Default>(from: D) -> Result<T, D::Error> {
    match Value::deserialize(from)? {
        Value::Null => Ok(T::default()),
        Value::String(word) => Ok(word.into()),
        Value::Array(_) | Value::Object(_) => Err(D::Error::custom("a name must be a string")),
        other => Ok(other.to_string().into()),
    }
}

/// Lets `90.0` stand where a whole number belongs.
fn drop_zero_fractions(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(drop_zero_fractions),
        Value::Object(entries) => entries.values_mut().for_each(drop_zero_fractions),
        _ => {
            if let Some(number) = value.as_f64().filter(|&number| f64::from(number as i32) == number) {
                *value = (number as i32).into();
            }
        }
    }
}
