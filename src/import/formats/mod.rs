//! The files that are read whole, and how to tell them apart.

mod litematic;
mod mcedit;
pub mod schem;
mod template;
mod vox;

use std::borrow::Cow;
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use super::biomes::Detail;
use super::error::{Error, Outcome, blaming, refuse, require};
use super::limits::{self, STRUCTURE_BYTES};
use super::nbt::{self, Nbt};
use super::options::Options;
use super::store::extension;
use super::structure::Structure;
use super::tag::Tag;

const SUPPORTED: &str =
    "a .vox, .schem, .schematic, .litematic or structure .nbt file, a Minecraft Java save, a mesh or a pack";

/// The most that deflate can shrink anything.
const DEFLATE_RATIO: u64 = 1032;

#[derive(Clone, Copy)]
enum Format<'a> {
    Vox,
    /// Version 3 has everything one level down.
    Schem {
        nbt: Nbt<'a>,
        is_nested: bool,
    },
    McEdit(Nbt<'a>),
    Litematic(Nbt<'a>),
    Template(Nbt<'a>),
}

impl<'a> Format<'a> {
    fn of(bytes: &'a [u8]) -> Outcome<Self> {
        let nbt = match bytes {
            [] => refuse!("it is empty"),
            [b'V', b'O', b'X', b' ', ..] => return Ok(Self::Vox),
            _ if vox::is_slab(bytes) => {
                refuse!("the SLAB6 or Voxlap kind of .vox is not supported: save it as a MagicaVoxel .vox")
            }
            [nbt::COMPOUND, 0, ..] => Nbt::check(bytes, limits::STRUCTURE_VALUES)?,
            _ => refuse!("it is not {SUPPORTED}"),
        };
        let format = |(key, value): (Cow<str>, Tag)| match &*key {
            "Schematic" if value.is_compound() => Some(Self::Schem { nbt, is_nested: true }),
            "BlockData" => Some(Self::Schem { nbt, is_nested: false }),
            "Blocks" if value.is_compound() => Some(Self::Schem { nbt, is_nested: false }),
            "Blocks" => Some(Self::McEdit(nbt)),
            "Regions" => Some(Self::Litematic(nbt)),
            "blocks" => Some(Self::Template(nbt)),
            _ => None,
        };
        Ok(nbt.root().entries().find_map(format).ok_or("it holds NBT data, but no schematic or structure")?)
    }

    fn footprint(self) -> usize {
        match self {
            Self::Vox => 0,
            Self::Schem { nbt, .. } | Self::McEdit(nbt) | Self::Litematic(nbt) | Self::Template(nbt) => nbt.footprint,
        }
    }
}

impl Structure {
    /// Reads a MagicaVoxel .vox, a Sponge .schem, an MCEdit .schematic, a .litematic or a structure .nbt, with the
    /// options' origin and crop. The content tells which it is.
    ///
    /// # Errors
    /// If the file cannot be read, is damaged, is of another format or is past a limit.
    pub fn open(path: impl AsRef<Path>, options: &Options) -> Result<Self, Error> {
        Self::read(path.as_ref(), options, Detail::BlocksAndBiomes)
    }

    pub(super) fn read(path: &Path, options: &Options, detail: Detail) -> Result<Self, Error> {
        blaming(path, || {
            let (label, bytes) = (extension(path), content(path)?);
            let is_bedrock = matches!(&*label, "mcstructure" | "mcworld" | "mctemplate" | "mcpack");
            let format = Format::of(&bytes);
            require!(
                format.is_ok() || !is_bedrock,
                "Bedrock Edition's .{label} is not supported: convert it for Java Edition"
            );
            let format = format?;
            let mut structure = Self::new(options);
            structure.is_furnished = detail == Detail::BlocksAndBiomes;
            structure.allowance.spend(bytes.len() + format.footprint())?;
            match format {
                Format::Vox => vox::read(&bytes, &mut structure),
                Format::Schem { nbt, is_nested } => {
                    schem::read(schem::Document { nbt, is_nested }, detail, &mut structure)
                }
                Format::McEdit(nbt) => mcedit::read(nbt.root(), detail, &mut structure),
                Format::Litematic(nbt) => litematic::read(nbt, &mut structure),
                Format::Template(nbt) => template::read(nbt, &mut structure),
            }?;
            Ok(structure)
        })
    }
}

/// Whether a file begins as one of these formats does, whatever its name.
pub fn is_structure(path: &Path) -> bool {
    let is_known =
        |head: Vec<u8>| matches!(head[..], [b'V', b'O', b'X', b' '] | [0x1f, 0x8b, ..] | [nbt::COMPOUND, 0, ..]);
    limits::head(path, 4).is_ok_and(is_known)
}

pub fn is_vox(path: &Path) -> bool {
    limits::head(path, 4).is_ok_and(|head| head == b"VOX ")
}

/// A file's bytes, decompressed if they are gzip.
fn content(path: &Path) -> Outcome<Vec<u8>> {
    let mut file = BufReader::with_capacity(1 << 16, limits::open_file(path)?);
    let stored = file.get_ref().metadata()?.len();
    limits::check_size(stored, STRUCTURE_BYTES)?;
    if !file.fill_buf()?.starts_with(&[0x1f, 0x8b]) {
        return limits::read_all(file, stored, STRUCTURE_BYTES);
    }
    // A gzip stream ends with the size of its content, unless it is cut short.
    let mut size = [0; 4];
    file.seek(SeekFrom::Start(stored.saturating_sub(4)))?;
    file.read_exact(&mut size).unwrap_or_default();
    file.rewind()?;
    let expected = u64::from(u32::from_le_bytes(size)).min(stored * DEFLATE_RATIO);
    let mut bytes = nbt::inflate(nbt::gzip_decoder(file)?, expected, STRUCTURE_BYTES)?;
    bytes.shrink_to_fit();
    Ok(bytes)
}
