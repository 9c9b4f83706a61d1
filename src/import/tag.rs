//! A view of checked NBT that parses only what is asked for.
//!
//! Entities have had many layouts, and mods add their own. As in the game, a value of the wrong type counts as absent.

use std::borrow::Cow;

use glam::DVec3;

use super::nbt::{self, BYTE, COMPOUND, INT, INT_ARRAY, LIST, LONG, STRING, text as decode};

const SHORT: u8 = 2;
const FLOAT: u8 = 5;
const DOUBLE: u8 = 6;

/// A value, or by default the lack of one.
#[derive(Clone, Copy, Default)]
pub struct Tag<'a> {
    kind: u8,
    /// From the value's start to the file's end.
    bytes: &'a [u8],
}

impl<'a> Tag<'a> {
    /// The root compound of NBT that has been checked.
    pub fn root(bytes: &'a [u8]) -> Self {
        Self::named(bytes).map(|(_, root)| root).unwrap_or_default()
    }

    fn named(bytes: &'a [u8]) -> Option<(&'a [u8], Self)> {
        let (&kind, rest) = bytes.split_first().filter(|(kind, _)| **kind != 0)?;
        let (name, bytes) = string(rest)?;
        Some((name, Self { kind, bytes }))
    }

    pub fn exists(self) -> bool {
        self.kind != 0
    }

    pub fn is_compound(self) -> bool {
        self.kind == COMPOUND
    }

    /// This value, or another if there is none.
    pub fn or(self, other: Self) -> Self {
        if self.exists() { self } else { other }
    }

    /// A value is skipped only once the next is asked for.
    fn raw_entries(self) -> impl Iterator<Item = (&'a [u8], Self)> {
        let mut last = None::<Self>;
        std::iter::from_fn(move || {
            let rest = last.map_or(self.is_compound().then_some(self.bytes), Self::after)?;
            Self::named(rest).inspect(|&(_, value)| last = Some(value))
        })
    }

    fn after(self) -> Option<&'a [u8]> {
        nbt::after(self.kind, self.bytes)
    }

    pub fn entries(self) -> impl Iterator<Item = (Cow<'a, str>, Self)> {
        self.raw_entries().map(|(name, value)| (decode(name), value))
    }

    pub fn get(self, key: &str) -> Self {
        self.any(&[key])
    }

    /// The first entry that has one of a field's names.
    pub fn any(self, keys: &[&str]) -> Self {
        let is_wanted = |name: &[u8]| keys.iter().any(|key| key.as_bytes() == name);
        self.raw_entries().find(|(name, _)| is_wanted(name)).map(|(_, value)| value).unwrap_or_default()
    }

    /// Several entries in one pass.
    pub fn fields<const N: usize>(self, keys: [&str; N]) -> [Self; N] {
        let mut found = [Self::default(); N];
        for (name, value) in self.raw_entries() {
            keys.iter().position(|key| key.as_bytes() == name).into_iter().for_each(|index| found[index] = value);
        }
        found
    }

    /// The items of a list or of an array of ints.
    pub fn items(self) -> impl Iterator<Item = Self> {
        let (kind, rest) = match (self.kind, self.bytes) {
            (LIST, [kind, rest @ ..]) => (*kind, rest),
            (INT_ARRAY, rest) => (INT, rest),
            _ => (0, &[][..]),
        };
        let (count, bytes) =
            rest.split_first_chunk().map_or((0, rest), |(count, rest)| (u32::from_be_bytes(*count), rest));
        let mut item = Self { kind, bytes };
        (0..count).map_while(move |index| {
            if index > 0 {
                item.bytes = item.after()?;
            }
            Some(item)
        })
    }

    pub fn text(self) -> Option<Cow<'a, str>> {
        Some(decode(string(self.bytes).filter(|_| self.kind == STRING)?.0))
    }

    /// The content of an array of bytes.
    pub fn bytes(self) -> &'a [u8] {
        let array = self.bytes.split_first_chunk().filter(|_| self.kind == nbt::BYTE_ARRAY);
        array.and_then(|(length, rest)| rest.get(..u32::from_be_bytes(*length) as usize)).unwrap_or_default()
    }

    /// A finite number of any type.
    pub fn number(self) -> Option<f64> {
        let number = match self.kind {
            BYTE => i8::from_be_bytes(*self.bytes.first_chunk()?).into(),
            SHORT => i16::from_be_bytes(*self.bytes.first_chunk()?).into(),
            INT => i32::from_be_bytes(*self.bytes.first_chunk()?).into(),
            LONG => i64::from_be_bytes(*self.bytes.first_chunk()?) as f64,
            FLOAT => f32::from_be_bytes(*self.bytes.first_chunk()?).into(),
            DOUBLE => f64::from_be_bytes(*self.bytes.first_chunk()?),
            _ => return None,
        };
        Some(number).filter(|number| number.is_finite())
    }

    pub fn int(self) -> Option<i32> {
        self.number().map(|number| number as i32)
    }

    pub fn flag(self) -> bool {
        self.number().is_some_and(|number| number != 0.0)
    }

    /// The first numbers of a list.
    pub fn numbers<const N: usize>(self) -> Option<[f64; N]> {
        self.items().take(N).map(Self::number).collect::<Option<Vec<_>>>()?.try_into().ok()
    }

    /// A list of three numbers, or a compound with `x`, `y` and `z`.
    pub fn point(self) -> Option<DVec3> {
        let named = || {
            let [x, y, z] = self.fields(["x", "y", "z"]);
            Some([x.number()?, y.number()?, z.number()?])
        };
        self.numbers().or_else(named).map(DVec3::from)
    }
}

/// A string's bytes, and what follows them.
fn string(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    let (length, rest) = bytes.split_first_chunk()?;
    rest.split_at_checked(u16::from_be_bytes(*length).into())
}
