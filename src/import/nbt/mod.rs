//! What the NBT formats share: a checked way to parse them, palette entries and packed indices.

mod decode;
mod inflate;

pub use decode::text;
pub use inflate::{gzip_decoder, inflate};

use std::borrow::Cow;
use std::fmt;

use serde::Deserialize;
use serde::de::{Deserializer, IgnoredAny, MapAccess, Visitor};

use super::error::{Outcome, refuse, require};
use super::limits;
use super::state::{Palette, State, split_furnishings, split_id};
use super::tag::Tag;
use crate::game;
use crate::registry::{BlockId, BlockState};
use crate::world::Chunk;

pub const BYTE: u8 = 1;
pub const INT: u8 = 3;
pub const LONG: u8 = 4;
pub const BYTE_ARRAY: u8 = 7;
pub const STRING: u8 = 8;
pub const LIST: u8 = 9;
pub const COMPOUND: u8 = 10;
pub const INT_ARRAY: u8 = 11;
pub const LONG_ARRAY: u8 = 12;

/// The memory of the largest thing that is parsed from one value: a palette entry with its name.
const VALUE_BYTES: usize = 80;

pub const VERSION_1_13_2: i32 = 1631;
pub const GAP: &str = "a block names an entry that the palette lacks";

/// NBT whose lengths, tags and depth are sound.
#[derive(Clone, Copy)]
pub struct Nbt<'a> {
    pub bytes: &'a [u8],
    /// The most memory that parsing it takes.
    pub footprint: usize,
}

impl<'a> Nbt<'a> {
    pub fn check(bytes: &'a [u8], most_values: usize) -> Outcome<Self> {
        let mut walker = Walker { rest: bytes, values: 0, most_values, text_bytes: 0 };
        require!(walker.take(1)? == [COMPOUND], "it does not hold NBT data");
        walker.skip_string()?;
        walker.skip(COMPOUND, 0)?;
        Ok(Self { bytes, footprint: walker.values * VALUE_BYTES + walker.text_bytes })
    }

    pub fn parse<T: Deserialize<'a>>(self) -> Outcome<T> {
        decode::root(self.bytes).map_err(|error| format!("unexpected NBT data: {error}").into())
    }

    pub fn root(self) -> Tag<'a> {
        Tag::root(self.bytes)
    }
}

/// What follows a value of a type, in NBT that has been checked.
pub fn after(tag: u8, bytes: &[u8]) -> Option<&[u8]> {
    let mut walker = Walker { rest: bytes, values: 0, most_values: usize::MAX, text_bytes: 0 };
    walker.skip(tag, 0).ok().map(|()| walker.rest)
}

fn number_size(tag: u8) -> Option<usize> {
    [1, 2, 4, 8, 4, 8].get(usize::from(tag).wrapping_sub(1)).copied()
}

struct Walker<'a> {
    rest: &'a [u8],
    values: usize,
    most_values: usize,
    text_bytes: usize,
}

impl<'a> Walker<'a> {
    #[inline(always)]
    fn take(&mut self, length: usize) -> Outcome<&'a [u8]> {
        self.rest.split_off(..length).ok_or_else(|| "its NBT data is cut short, or lies about a length".into())
    }

    #[inline(always)]
    fn length(&mut self, bytes: usize) -> Outcome<usize> {
        Ok(self.take(bytes)?.iter().fold(0, |length, &byte| length << 8 | usize::from(byte)))
    }

    #[inline(always)]
    fn skip_string(&mut self) -> Outcome<()> {
        let length = self.length(2)?;
        self.text_bytes += length;
        self.take(length).map(drop)
    }

    /// Most values are numbers and strings, which this spares a call.
    #[inline(always)]
    fn skip(&mut self, tag: u8, depth: usize) -> Outcome<()> {
        self.values += 1;
        require!(self.values <= self.most_values, "it has more than {} NBT values", self.most_values);
        if let Some(size) = number_size(tag) {
            return self.take(size).map(drop);
        }
        if tag == STRING { self.skip_string() } else { self.skip_container(tag, depth) }
    }

    fn skip_container(&mut self, tag: u8, depth: usize) -> Outcome<()> {
        require!(depth <= limits::NBT_DEPTH, "its NBT data is nested more than {} deep", limits::NBT_DEPTH);
        let element = match tag {
            BYTE_ARRAY => BYTE,
            LIST => self.take(1)?[0],
            COMPOUND => loop {
                let &[tag @ 1..=u8::MAX] = self.take(1)? else { return Ok(()) };
                self.skip_string()?;
                self.skip(tag, depth + 1)?;
            },
            INT_ARRAY => INT,
            LONG_ARRAY => LONG,
            _ => refuse!("its NBT data has the unknown tag {tag}"),
        };
        let count = self.length(4)?;
        match number_size(element).filter(|_| tag != LIST) {
            Some(size) => self.take(count.saturating_mul(size)).map(drop),
            None => (0..count).try_for_each(|_| self.skip(element, depth + 1)),
        }
    }
}

/// A string that borrows from the file unless its encoding differs from UTF-8.
#[derive(Deserialize)]
#[serde(transparent)]
pub struct Text<'a>(#[serde(borrow)] pub Cow<'a, str>);

/// A compound's entries in the file's order.
pub struct Entries<'a, T>(pub Vec<(Text<'a>, T)>);

impl<'de: 'a, 'a, T: Deserialize<'de>> Deserialize<'de> for Entries<'a, T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Vec::new()))
    }
}

impl<'de: 'a, 'a, T: Deserialize<'de>> Visitor<'de> for Entries<'a, T> {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a compound")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(entry) = map.next_entry()? {
            self.0.push(entry);
        }
        Ok(self)
    }
}

/// A block state in a palette: a compound of a name and properties, or only a name.
#[derive(Default)]
pub struct Entry<'a> {
    name: Cow<'a, str>,
    properties: Vec<(Text<'a>, Text<'a>)>,
}

impl<'a> From<Cow<'a, str>> for Entry<'a> {
    fn from(state: Cow<'a, str>) -> Self {
        Self { name: state, properties: Vec::new() }
    }
}

impl Entry<'_> {
    /// The block's id, which is quicker to get than its state.
    pub fn block(&self) -> &str {
        if self.name.ends_with([']', '}']) { BlockState::parse(&self.name).id } else { &self.name }
    }

    /// The whole name of one that has been given furnishings.
    pub fn furnished(&self) -> Option<&str> {
        Some(&*self.name).filter(|name| !split_furnishings(name).1.is_empty())
    }

    pub fn state(&self) -> State<'_> {
        if self.properties.is_empty() {
            return State::parse(&self.name);
        }
        State::new(&self.name, self.properties.iter().map(|(name, value)| (&*name.0, &*value.0)))
    }
}

impl<'de: 'a, 'a> Deserialize<'de> for Entry<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self::default())
    }
}

impl<'de: 'a, 'a> Visitor<'de> for Entry<'a> {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a block state")
    }

    fn visit_borrowed_str<E>(self, name: &'de str) -> Result<Self, E> {
        Ok(Self { name: name.into(), ..self })
    }

    fn visit_str<E>(self, name: &str) -> Result<Self, E> {
        Ok(Self { name: name.to_owned().into(), ..self })
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(Text(key)) = map.next_key()? {
            match &*key {
                // A list that mixes strings and compounds wraps each string under an empty key.
                "Name" | "id" | "" => self.name = map.next_value::<Text>()?.0,
                "Properties" | "properties" => self.properties = map.next_value::<Entries<Text>>()?.0,
                _ => drop(map.next_value::<IgnoredAny>()?),
            }
        }
        // The game makes air of an entry that it cannot read.
        Ok(if self.name.is_empty() { Cow::from("air").into() } else { self })
    }
}

/// Replaces the entries that meant something else in a data version.
pub fn disambiguate(entries: &mut [Entry], version: Option<i32>) {
    if version.is_some_and(|version| version < game::LAST_REUSE) {
        for entry in entries.iter_mut().filter(|entry| game::was_reused(split_id(&entry.name).1)) {
            entry.state().disambiguated(version).into_iter().for_each(|state| *entry = Cow::from(state).into());
        }
    }
}

/// Adds a file's palette, and gives the id of each entry.
pub fn add_entries(palette: &mut Palette, entries: &[Entry]) -> Outcome<Vec<BlockId>> {
    require!(entries.len() <= limits::STATES, "a palette has more than {} entries", limits::STATES);
    let add = |entry: &Entry| match entry.furnished() {
        Some(name) => palette.add(name),
        None => palette.add_state(&entry.state()),
    };
    entries.iter().map(add).collect()
}

/// Palette indices packed into the big-endian words of a long array, from each word's lowest bit.
pub struct Packed<'a> {
    words: &'a [[u8; 8]],
    bits: usize,
    /// Whether an index starts a new word rather than straddle two.
    padded: bool,
}

impl<'a> Packed<'a> {
    pub fn new(bytes: &'a [u8], cells: usize, bits: u32, padded: bool) -> Outcome<Self> {
        let (words, bits) = (bytes.as_chunks().0, bits as usize);
        let needed = words_for(cells, bits, padded);
        require!(words.len() >= needed, "the block data has {} words where {needed} are needed", words.len());
        Ok(Self { words, bits, padded })
    }

    /// As [`Self::new`], unless the length shows that the indices are wider, or packed in the other way.
    pub fn by_length(bytes: &'a [u8], cells: usize, bits: u32, padded: bool) -> Outcome<Self> {
        let mut layouts = (bits..=16).flat_map(|bits| [(bits, padded), (bits, !padded)]);
        let exact = layouts.find(|&(bits, padded)| words_for(cells, bits as usize, padded) * 8 == bytes.len());
        let (bits, padded) = exact.unwrap_or((bits, padded));
        Self::new(bytes, cells, bits, padded)
    }

    /// One cell's index.
    pub fn get(&self, cell: usize) -> usize {
        let per_word = 64 / self.bits;
        let first = if self.padded { cell / per_word * 64 + cell % per_word * self.bits } else { cell * self.bits };
        let word = |at: usize| u128::from(self.words.get(at).map_or(0, |&word| u64::from_be_bytes(word)));
        ((word(first / 64) | word(first / 64 + 1) << 64) >> (first % 64)) as usize & ((1 << self.bits) - 1)
    }

    /// The blocks from `first` on.
    pub fn unpack(&self, first: usize, ids: &[BlockId], cells: &mut [BlockId]) -> Outcome<()> {
        self.look_up(first, ids, Palette::GAP, cells);
        check_no_gaps(cells)
    }

    /// A chunk's blocks, with no look-up for each cell.
    pub fn chunk(&self, ids: &[BlockId]) -> Outcome<Chunk> {
        let chunk = if self.bits == 4 && ids.len() > 4 {
            // A chunk packs them in the same way, but for the order of a word's bytes.
            let words = self.words[..Chunk::VOLUME / 16].iter().map(|&word| u64::from_be_bytes(word).to_le_bytes());
            Chunk::from_packed(ids.to_vec(), Vec::from_iter(words).into_flattened().into())
        } else {
            let mut indices = [0; Chunk::VOLUME];
            self.map(0, |index| index as u16, &mut indices);
            Chunk::from_indices(ids, &indices)
        };
        Ok(chunk.ok_or(GAP)?)
    }

    /// Looks up the cells from `first` on, with `gap` for an index past the palette. Padded indices can only be read
    /// from the start.
    pub fn look_up<T: Copy>(&self, first: usize, palette: &[T], gap: T, cells: &mut [T]) {
        self.map(first, |index| palette.get(index).copied().unwrap_or(gap), cells);
    }

    fn map<T: Copy>(&self, first: usize, value: impl Fn(usize) -> T, cells: &mut [T]) {
        let look_up = |word: u64| value(word as usize & ((1 << self.bits) - 1));
        if self.padded {
            debug_assert_eq!(first, 0);
            // Nearly all of a save has these widths, and a loop of a fixed length is unrolled.
            let done = match self.bits {
                4 => look_up_whole_words::<T, 4, 16>(self.words, look_up, cells),
                5 => look_up_whole_words::<T, 5, 12>(self.words, look_up, cells),
                _ => 0,
            };
            for (cells, &word) in cells.chunks_mut(64 / self.bits).zip(self.words).skip(done) {
                let mut word = u64::from_be_bytes(word);
                for cell in cells {
                    *cell = look_up(word);
                    word >>= self.bits;
                }
            }
        } else {
            let mut words = self.words[first * self.bits / 64..].iter().map(|&word| u64::from_be_bytes(word));
            let skipped = first * self.bits % 64;
            let (mut held, mut count) = (words.next().unwrap_or(0) >> skipped, 64 - skipped);
            for cell in cells {
                if count >= self.bits {
                    *cell = look_up(held);
                    (held, count) = (held >> self.bits, count - self.bits);
                } else {
                    let next = words.next().unwrap_or(0);
                    *cell = look_up(held | next << count);
                    (held, count) = (next >> (self.bits - count), count + 64 - self.bits);
                }
            }
        }
    }
}

fn words_for(cells: usize, bits: usize, padded: bool) -> usize {
    if padded { cells.div_ceil(64 / bits) } else { (cells * bits).div_ceil(64) }
}

/// Looks up the padded words that are full, of up to 5 bits an index, and returns how many those are.
fn look_up_whole_words<T: Copy, const BITS: usize, const PER_WORD: usize>(
    words: &[[u8; 8]],
    look_up: impl Fn(u64) -> T,
    cells: &mut [T],
) -> usize {
    let (table, groups) =
        (std::array::from_fn::<_, 32, _>(|index| look_up(index as u64)), cells.as_chunks_mut::<PER_WORD>().0);
    for (cells, &word) in groups.iter_mut().zip(words) {
        let word = u64::from_be_bytes(word);
        for (index, cell) in cells.iter_mut().enumerate() {
            *cell = table[(word >> (index * BITS)) as usize % (1 << BITS)];
        }
    }
    groups.len()
}

/// The bits that an index into a palette takes.
pub fn index_bits(entries: usize) -> u32 {
    entries.next_power_of_two().ilog2()
}

pub fn check_no_gaps(cells: &[BlockId]) -> Outcome<()> {
    let greatest = cells.iter().fold(0, |greatest, cell| cell.0.max(greatest));
    require!(greatest != Palette::GAP.0, "{GAP}");
    Ok(())
}
