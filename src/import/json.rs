//! JSON as editors save it and the game reads it.

use serde::de::DeserializeOwned;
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
    let mut value = serde_json::from_str(&text(bytes)).map_err(|cause| format!("it is not valid JSON: {cause}"))?;
    drop_zero_fractions(&mut value);
    Ok(serde_json::from_value(value)?)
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
