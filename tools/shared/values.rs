//! Parsers for the values of flags.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::str::FromStr;

use ashvox::glam::{DVec3, IVec3, UVec2, Vec3};
use ashvox::import::Pattern;
use ashvox::{Background, Body, Bounds, Detail};
use clap::builder::{PossibleValuesParser, TypedValueParser};

type Parsed<T> = Result<T, String>;

/// A parser for a fixed list of names.
pub fn one_of<T: Copy + Send + Sync + 'static>(
    choices: &'static [(&'static str, T)],
) -> impl TypedValueParser<Value = T> {
    let value = |given: String| choices.iter().find(|(name, _)| *name == given).expect("clap has checked the name").1;
    PossibleValuesParser::new(choices.iter().map(|&(name, _)| name)).map(value)
}

fn numbers<T: FromStr, const COUNT: usize>(text: &str, separators: &[char], form: &str) -> Parsed<[T; COUNT]> {
    let numbers: Option<Vec<T>> = text.split(separators).map(|number| number.trim().parse().ok()).collect();
    numbers.and_then(|numbers| numbers.try_into().ok()).ok_or_else(|| format!("expected {form}"))
}

pub fn size(text: &str) -> Parsed<UVec2> {
    let size = UVec2::from(numbers(text, &['x', 'X'], "WIDTHxHEIGHT, such as 1280x720")?);
    if size.min_element() > 0 { Ok(size) } else { Err("a picture needs at least one pixel".into()) }
}

pub fn point(text: &str) -> Parsed<DVec3> {
    let point = DVec3::from(numbers::<f64, 3>(text, &[','], "X,Y,Z, such as -3,70.5,12")?);
    if point.is_finite() { Ok(point) } else { Err("the coordinates must be finite".into()) }
}

pub fn direction(text: &str) -> Parsed<Vec3> {
    let direction = point(text)?.try_normalize().ok_or("a direction cannot be zero")?;
    Ok(direction.as_vec3())
}

/// Where `--place` puts a file.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    pub position: DVec3,
    /// In degrees.
    pub yaw: f64,
    pub scale: f32,
}

pub fn pose(text: &str) -> Parsed<Pose> {
    let rest = [",0,1", ",1"].get(text.matches(',').count().wrapping_sub(2)).unwrap_or(&"");
    let all = numbers::<f64, 5>(
        &format!("{text}{rest}"),
        &[','],
        "X,Y,Z, then perhaps a yaw and a scale, such as 10,64,-3,90",
    )?;
    let [x, y, z, yaw, scale] = all;
    match all.iter().all(|number| number.abs() <= i32::MAX.into()) {
        false => Err("the numbers must be within 2^31 of zero".into()),
        true if (scale as f32) < Body::LEAST_SCALE => Err("the scale must be at least a millionth".into()),
        true => Ok(Pose { position: DVec3::new(x, y, z), yaw, scale: scale as f32 }),
    }
}

pub fn cell(text: &str) -> Parsed<IVec3> {
    numbers::<i32, 3>(text, &[','], "X,Y,Z in whole blocks").map(IVec3::from)
}

/// A cell as [`cell`] reads it.
pub fn written(IVec3 { x, y, z }: IVec3) -> String {
    format!("{x},{y},{z}")
}

pub fn bounds(text: &str) -> Parsed<Bounds> {
    let [a, b, c, x, y, z] = numbers(text, &[',', ':'], "two corner blocks, as X,Y,Z:X,Y,Z")?;
    Ok(Bounds::new([a, b, c], [x, y, z]))
}

pub fn fov(text: &str) -> Parsed<f64> {
    text.parse()
        .ok()
        .filter(|&fov| fov > 0.0 && fov < 180.0)
        .ok_or_else(|| "expected degrees, between 0 and 180".into())
}

/// A parser of the numbers in a range.
pub fn within<T>(range: RangeInclusive<T>) -> impl Fn(&str) -> Parsed<T> + Clone
where
    T: FromStr + PartialOrd + Display + Clone,
{
    move |text| {
        let value = text.parse().ok().filter(|value| range.contains(value));
        value.ok_or_else(|| format!("expected {} to {}", range.start(), range.end()))
    }
}

/// A list with commas, which also part the properties within a name.
pub fn patterns(text: &str) -> Parsed<Box<[Pattern]>> {
    let mut is_inside = false;
    let names = text.split(|letter| {
        is_inside = letter == '[' || is_inside && letter != ']';
        letter == ',' && !is_inside
    });
    names.map(|name| name.parse().map_err(|error: ashvox::Error| error.to_string())).collect()
}

pub fn detail(text: &str) -> Parsed<Detail> {
    let pixels = text.parse().ok().filter(|pixels: &f32| *pixels > 0.0 && pixels.is_finite()).map(Detail::Pixels);
    pixels.or((text == "full").then_some(Detail::Full)).ok_or_else(|| "expected pixels, above 0, or full".into())
}

pub fn samples(text: &str) -> Parsed<u32> {
    text.parse().ok().filter(|count| [1, 2, 4, 8].contains(count)).ok_or_else(|| "expected 1, 2, 4 or 8".into())
}

pub fn background(text: &str) -> Parsed<Background> {
    let digits = text.strip_prefix('#').unwrap_or(text);
    match (text, u32::from_str_radix(digits, 16)) {
        ("sky", _) => Ok(Background::Sky),
        ("transparent", _) => Ok(Background::Colour([0; 4])),
        (_, Ok(rgb)) if digits.len() == 6 && !digits.starts_with('+') => {
            Ok(Background::Colour((rgb << 8 | 0xff).to_be_bytes()))
        }
        _ => Err("expected RRGGBB, sky or transparent".into()),
    }
}

/// A number of bytes, such as `4GB` (powers of ten) or `1.5GiB` (powers of two).
pub fn bytes(text: &str) -> Parsed<u64> {
    parse_size::parse_size(text.trim()).map_err(|error| format!("{error}: expected a size such as 500MB or 4GiB"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_tell_decimal_from_binary() {
        let parsed = ["123", "4GB", "4 GiB", "1.5mb"].map(|text| bytes(text).unwrap());
        assert_eq!(parsed, [123, 4_000_000_000, 4 << 30, 1_500_000]);
        assert!(["", "-1GB", "lots", "99999999999999EB"].iter().all(|text| bytes(text).is_err()));
    }

    #[test]
    fn malformed_values_are_refused() {
        assert_eq!(point("-3, 70,-12.5"), Ok(DVec3::new(-3.0, 70.0, -12.5)));
        assert_eq!(background("#ff8000"), Ok(Background::Colour([255, 128, 0, 255])));
        assert!(
            point("1,2").is_err() && point("nan,0,0").is_err() && size("0x5").is_err() && background("fff").is_err()
        );
    }
}
