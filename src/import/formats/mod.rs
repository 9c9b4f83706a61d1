//! The files that are read whole, and how to tell them apart.

mod litematic;
mod schem;
mod template;
mod vox;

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

#[derive(Clone, Copy)]
enum Format<'a> {
    Vox,
    Schem(Nbt<'a>),
    Litematic(Nbt<'a>),
    Template(Nbt<'a>),
}

/// The keys of a root compound that tell the NBT formats apart.
#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Keys {
    schematic: Option<IgnoredAny>,
    block_data: Option<IgnoredAny>,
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
            Keys { schematic: Some(_), .. } | Keys { block_data: Some(_), .. } => Self::Schem(nbt),
            Keys { regions: Some(_), .. } => Self::Litematic(nbt),
            Keys { template_blocks: Some(_), .. } => Self::Template(nbt),
            Keys { materials: Some(_), .. } => {
                refuse!("the old MCEdit .schematic format is not supported: load it in WorldEdit and save a .schem")
            }
            _ => refuse!("it holds NBT data, but no schematic or structure"),
        })
    }

    fn extension(self) -> &'static str {
        match self {
            Self::Vox => "vox",
            Self::Schem(_) => "schem",
            Self::Litematic(_) => "litematic",
            Self::Template(_) => "nbt",
        }
    }
}

impl Structure {
    /// Reads a MagicaVoxel .vox, a Sponge .schem, a .litematic or a structure .nbt, with the options' origin and crop.
    pub fn open(path: impl AsRef<Path>, options: &Options) -> Result<Self, Error> {
        Self::read(path.as_ref(), options, Detail::BlocksAndBiomes)
    }

    pub(super) fn read(path: &Path, options: &Options, detail: Detail) -> Result<Self, Error> {
        blaming(path, || {
            let mut bytes = limits::read_file(path, STRUCTURE_BYTES)?;
            let label = extension(path);
            if matches!(&*label, "mcstructure" | "mcworld" | "mctemplate" | "mcpack") {
                refuse!("Bedrock Edition's .{label} is not supported: convert it for Java Edition");
            }
            if bytes.starts_with(&[0x1f, 0x8b]) {
                // A gzip stream ends with the size of its content.
                let size = bytes.last_chunk().copied().map_or(0, u32::from_le_bytes);
                bytes = limits::decompress(MultiGzDecoder::new(&*bytes), size.into(), STRUCTURE_BYTES)?;
            }
            let format = Format::of(&bytes)?;
            let found = format.extension();
            let mislabelled = label != found && matches!(&*label, "vox" | "schem" | "litematic" | "nbt");
            require!(!mislabelled, "it is a .{found} file, not a .{label}: rename it");

            let mut structure = Self::new(options);
            match format {
                Format::Vox => vox::read(&bytes, &mut structure),
                Format::Schem(nbt) => schem::read(nbt, detail, &mut structure),
                Format::Litematic(nbt) => litematic::read(nbt, &mut structure),
                Format::Template(nbt) => template::read(nbt, &mut structure),
            }?;
            Ok(structure)
        })
    }
}
