//! The files that are read whole, and how to tell them apart.

mod litematic;
pub mod schem;
mod template;
mod vox;

use std::io::{BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use flate2::bufread::MultiGzDecoder;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::biomes::Detail;
use super::error::{Error, Outcome, blaming, refuse, require};
use super::limits::{self, STRUCTURE_BYTES};
use super::nbt::{self, Nbt};
use super::options::Options;
use super::store::extension;
use super::structure::Structure;

const SUPPORTED: &str = "a .vox, .schem, .litematic or structure .nbt file, a Minecraft Java save, a mesh or a pack";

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
    Litematic(Nbt<'a>),
    Template(Nbt<'a>),
}

/// The keys of a root compound that tell the NBT formats apart.
#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Keys {
    schematic: Option<IgnoredAny>,
    block_data: Option<IgnoredAny>,
    /// Only version 3 of the Sponge format has these two together.
    blocks: Option<IgnoredAny>,
    version: Option<IgnoredAny>,
    regions: Option<IgnoredAny>,
    materials: Option<IgnoredAny>,
    #[serde(rename = "blocks")]
    template_blocks: Option<IgnoredAny>,
}

impl<'a> Format<'a> {
    fn of(bytes: &'a [u8]) -> Outcome<Self> {
        let nbt = match bytes {
            [] => refuse!("it is empty"),
            [b'V', b'O', b'X', b' ', ..] => return Ok(Self::Vox),
            [nbt::COMPOUND, 0, ..] => Nbt::check(bytes, limits::STRUCTURE_VALUES)?,
            _ => refuse!("it is not {SUPPORTED}"),
        };
        Ok(match nbt.parse()? {
            Keys { schematic: Some(_), .. } => Self::Schem { nbt, is_nested: true },
            Keys { block_data: Some(_), .. } => Self::Schem { nbt, is_nested: false },
            Keys { blocks: Some(_), version: Some(_), materials: None, .. } => Self::Schem { nbt, is_nested: false },
            Keys { regions: Some(_), .. } => Self::Litematic(nbt),
            Keys { template_blocks: Some(_), .. } => Self::Template(nbt),
            Keys { materials: Some(_), .. } => {
                refuse!("the old MCEdit .schematic format is not supported: load it in WorldEdit and save a .schem")
            }
            _ => refuse!("it holds NBT data, but no schematic or structure"),
        })
    }

    fn footprint(self) -> usize {
        match self {
            Self::Vox => 0,
            Self::Schem { nbt, .. } | Self::Litematic(nbt) | Self::Template(nbt) => nbt.footprint,
        }
    }

    fn extension(self) -> &'static str {
        match self {
            Self::Vox => "vox",
            Self::Schem { .. } => "schem",
            Self::Litematic(_) => "litematic",
            Self::Template(_) => "nbt",
        }
    }
}

impl Structure {
    /// Reads a MagicaVoxel .vox, a Sponge .schem, a .litematic or a structure .nbt, with the options' origin and crop.
    ///
    /// # Errors
    /// If the file cannot be read, is damaged, is of another format or is past a limit.
    pub fn open(path: impl AsRef<Path>, options: &Options) -> Result<Self, Error> {
        Self::read(path.as_ref(), options, Detail::BlocksAndBiomes)
    }

    pub(super) fn read(path: &Path, options: &Options, detail: Detail) -> Result<Self, Error> {
        blaming(path, || {
            let label = extension(path);
            if matches!(&*label, "mcstructure" | "mcworld" | "mctemplate" | "mcpack") {
                refuse!("Bedrock Edition's .{label} is not supported: convert it for Java Edition");
            }
            let bytes = content(path)?;
            let format = Format::of(&bytes)?;
            let found = format.extension();
            let mislabelled = label != found && matches!(&*label, "vox" | "schem" | "litematic" | "nbt");
            require!(!mislabelled, "it is a .{found} file, not a .{label}: rename it");

            let mut structure = Self::new(options);
            structure.is_furnished = detail == Detail::BlocksAndBiomes;
            structure.allowance.spend(bytes.len() + format.footprint())?;
            match format {
                Format::Vox => vox::read(&bytes, &mut structure),
                Format::Schem { nbt, is_nested } => {
                    schem::read(schem::Document { nbt, is_nested }, detail, &mut structure)
                }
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
    let mut bytes = limits::decompress(MultiGzDecoder::new(file), expected, STRUCTURE_BYTES)?;
    bytes.shrink_to_fit();
    Ok(bytes)
}
