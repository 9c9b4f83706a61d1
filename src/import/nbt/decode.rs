//! Serde over checked NBT, as lenient as the game: a number of any type will do, a value of the wrong type is empty
//! or zero, and of two equal keys the last counts.

use std::borrow::Cow;
use std::fmt::Display;

use serde::de::value::{BorrowedStrDeserializer, StringDeserializer};
use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, forward_to_deserialize_any};

use super::{BYTE, BYTE_ARRAY, COMPOUND, INT, INT_ARRAY, LIST, LONG, LONG_ARRAY, STRING, after, number_size};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the key {0} is there twice")]
    Repeated(&'static str),
    #[error("{0}")]
    Other(String),
}

impl de::Error for Error {
    fn custom<T: Display>(message: T) -> Self {
        Self::Other(message.to_string())
    }

    fn duplicate_field(field: &'static str) -> Self {
        Self::Repeated(field)
    }
}

/// Parses a root compound. Looking for repeated keys is slow, so it is done only once one has shown up.
pub fn root<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Result<T, Error> {
    let parse = |has_repeats| {
        let mut input = Input { rest: bytes, has_repeats };
        input.key()?;
        T::deserialize(Value { kind: COMPOUND, input: &mut input })
    };
    parse(false).or_else(|error| if let Error::Repeated(_) = error { parse(true) } else { Err(error) })
}

#[derive(Clone, Copy)]
struct Input<'a> {
    rest: &'a [u8],
    has_repeats: bool,
}

impl<'a> Input<'a> {
    fn take(&mut self, length: usize) -> Result<&'a [u8], Error> {
        self.rest.split_off(..length).ok_or_else(cut_short)
    }

    fn array<const N: usize>(&mut self) -> Result<[u8; N], Error> {
        self.take(N)?.try_into().map_err(|_| cut_short())
    }

    fn string(&mut self) -> Result<&'a [u8], Error> {
        let length = u16::from_be_bytes(self.array()?);
        self.take(length.into())
    }

    /// The type and the name of a compound's next entry.
    fn key(&mut self) -> Result<Option<(u8, &'a [u8])>, Error> {
        let [kind] = self.array()?;
        (kind != 0).then(|| Ok((kind, self.string()?))).transpose()
    }

    fn skip(&mut self, kind: u8) -> Result<(), Error> {
        self.rest = after(kind, self.rest).ok_or_else(cut_short)?;
        Ok(())
    }

    /// Whether the rest of a compound has a key.
    fn has_key(mut self, wanted: &[u8]) -> Result<bool, Error> {
        while let Some((kind, name)) = self.key()? {
            if name == wanted {
                return Ok(true);
            }
            self.skip(kind)?;
        }
        Ok(false)
    }
}

#[cold]
fn cut_short() -> Error {
    Error::Other("it is cut short".into())
}

/// Java's modified UTF-8, in which half of a surrogate pair may stand alone.
pub fn text(bytes: &[u8]) -> Cow<'_, str> {
    cesu8::from_java_cesu8(bytes).unwrap_or_else(|_| String::from_utf8_lossy(bytes))
}

struct Value<'i, 'a> {
    kind: u8,
    input: &'i mut Input<'a>,
}

impl<'i, 'a> Value<'i, 'a> {
    fn integer(self) -> Result<i64, Error> {
        Ok(match self.kind {
            BYTE => i8::from_be_bytes(self.input.array()?).into(),
            2 => i16::from_be_bytes(self.input.array()?).into(),
            INT => i32::from_be_bytes(self.input.array()?).into(),
            LONG => i64::from_be_bytes(self.input.array()?),
            5 | 6 => self.float()?.floor() as i64,
            kind => self.input.skip(kind).map(|()| 0)?,
        })
    }

    fn float(self) -> Result<f64, Error> {
        Ok(match self.kind {
            5 => f32::from_be_bytes(self.input.array()?).into(),
            6 => f64::from_be_bytes(self.input.array()?),
            _ => self.integer()? as f64,
        })
    }

    fn items(self) -> Result<Items<'i, 'a>, Error> {
        let kind = match self.kind {
            LIST => self.input.array::<1>()?[0],
            BYTE_ARRAY => BYTE,
            INT_ARRAY => INT,
            LONG_ARRAY => LONG,
            kind => return self.input.skip(kind).map(|()| Items { kind: BYTE, left: 0, input: self.input }),
        };
        Ok(Items { kind, left: u32::from_be_bytes(self.input.array()?) as usize, input: self.input })
    }
}

macro_rules! integers {
    ($($deserialize:ident $visit:ident)*) => {$(
        fn $deserialize<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
            visitor.$visit(self.integer()? as _)
        }
    )*};
}

impl<'a> Deserializer<'a> for Value<'_, 'a> {
    type Error = Error;

    forward_to_deserialize_any!(<W: Visitor<'a>> char unit unit_struct tuple tuple_struct enum identifier newtype_struct byte_buf);
    integers!(deserialize_i8 visit_i8 deserialize_i16 visit_i16 deserialize_i32 visit_i32 deserialize_i64 visit_i64);
    integers!(deserialize_u8 visit_u8 deserialize_u16 visit_u16 deserialize_u32 visit_u32 deserialize_u64 visit_u64);

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.kind {
            BYTE..=LONG => self.deserialize_i64(visitor),
            5 | 6 => self.deserialize_f64(visitor),
            STRING => self.deserialize_str(visitor),
            COMPOUND => self.deserialize_map(visitor),
            _ => self.deserialize_seq(visitor),
        }
    }

    fn deserialize_bool<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_bool(self.integer()? != 0)
    }

    fn deserialize_f32<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        self.deserialize_f64(visitor)
    }

    fn deserialize_f64<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_f64(self.float()?)
    }

    fn deserialize_str<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        match text(if self.kind == STRING {
            self.input.string()?
        } else {
            self.input.skip(self.kind).map(|()| &[][..])?
        }) {
            Cow::Borrowed(text) => visitor.visit_borrowed_str(text),
            Cow::Owned(text) => visitor.visit_string(text),
        }
    }

    fn deserialize_string<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        self.deserialize_str(visitor)
    }

    /// The big-endian bytes of an array or a list of numbers.
    fn deserialize_bytes<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        let items = self.items()?;
        visitor.visit_borrowed_bytes(match number_size(items.kind) {
            Some(size) => items.input.take(items.left * size)?,
            None => items.finish().map(|()| &[][..])?,
        })
    }

    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_some(self)
    }

    fn deserialize_seq<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        let mut items = self.items()?;
        let value = visitor.visit_seq(&mut items)?;
        items.finish().map(|()| value)
    }

    fn deserialize_map<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        self.deserialize_struct("", &[], visitor)
    }

    fn deserialize_struct<V: Visitor<'a>>(
        self,
        _: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        if self.kind == COMPOUND {
            return visitor.visit_map(Fields { kind: 0, fields, input: self.input });
        }
        self.input.skip(self.kind)?;
        visitor.visit_map(Fields { kind: 0, fields, input: &mut Input { rest: &[0], has_repeats: false } })
    }

    fn deserialize_ignored_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        self.input.skip(self.kind)?;
        visitor.visit_unit()
    }
}

struct Items<'i, 'a> {
    kind: u8,
    left: usize,
    input: &'i mut Input<'a>,
}

impl Items<'_, '_> {
    fn finish(self) -> Result<(), Error> {
        (0..self.left).try_for_each(|_| self.input.skip(self.kind))
    }
}

impl<'a> SeqAccess<'a> for Items<'_, 'a> {
    type Error = Error;

    fn next_element_seed<T: DeserializeSeed<'a>>(&mut self, seed: T) -> Result<Option<T::Value>, Error> {
        let Some(left) = self.left.checked_sub(1) else { return Ok(None) };
        self.left = left;
        seed.deserialize(Value { kind: self.kind, input: self.input }).map(Some)
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.left)
    }
}

struct Fields<'i, 'a> {
    /// Of the entry whose key was read last.
    kind: u8,
    fields: &'static [&'static str],
    input: &'i mut Input<'a>,
}

impl<'a> MapAccess<'a> for Fields<'_, 'a> {
    type Error = Error;

    fn next_key_seed<K: DeserializeSeed<'a>>(&mut self, seed: K) -> Result<Option<K::Value>, Error> {
        while let Some((kind, name)) = self.input.key()? {
            self.kind = kind;
            if self.input.has_repeats && self.fields.iter().any(|field| field.as_bytes() == name) {
                let mut later = *self.input;
                later.skip(kind)?;
                if later.has_key(name)? {
                    *self.input = later;
                    continue;
                }
            }
            return match text(name) {
                Cow::Borrowed(name) => seed.deserialize(BorrowedStrDeserializer::new(name)),
                Cow::Owned(name) => seed.deserialize(StringDeserializer::new(name)),
            }
            .map(Some);
        }
        Ok(None)
    }

    fn next_value_seed<T: DeserializeSeed<'a>>(&mut self, seed: T) -> Result<T::Value, Error> {
        seed.deserialize(Value { kind: self.kind, input: self.input })
    }
}
