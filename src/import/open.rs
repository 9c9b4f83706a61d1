//! From a path to a world, whatever the format.

use std::collections::BTreeMap;
use std::path::Path;

use super::anvil::{self, Depth, Save};
use super::biomes::{Biomes, Detail};
use super::error::{Error, Outcome, blaming, plain_text};
use super::mesh::{self, Mesh};
use super::options::Options;
use super::pack::Packs;
use super::patch::{self, Patch};
use super::showcase;
use super::store::extension;
use super::structure::Structure;
use crate::geom::Bounds;
use crate::registry::RegistryBuilder;
use crate::world::World;

/// A file's world, ready to draw.
#[derive(Debug)]
#[non_exhaustive]
pub struct Imported {
    /// The blocks, named by their full states. A save's world is [streamed](World::streamed).
    pub world: World,
    /// The tight box around the blocks that are not air.
    pub bounds: Bounds,
    /// What the packs lack, as [`Packs::unresolved`] lists it.
    pub unresolved: Vec<String>,
    /// What was skipped, such as damaged chunks.
    pub warnings: Vec<String>,
    /// As [`Packs::has_game_assets`].
    pub has_game_assets: bool,
    /// Of a save, whose world is not loaded.
    columns: Option<Vec<Patch>>,
}

impl Imported {
    /// Where the blocks that can be seen are: a patch for each chunk that has any, or for each such chunk column of a
    /// save. It loads nothing, and the order is always the same.
    pub fn patches(&self) -> Vec<Patch> {
        let mut patches = self.columns.clone().unwrap_or_else(|| patch::of_world(&self.world));
        patches.sort_unstable_by_key(|patch| patch.bounds.min.to_array());
        patches
    }
}

/// What a file holds.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Summary {
    /// The number of blocks that are not air.
    pub blocks: u64,
    /// The tight box around them.
    pub bounds: Bounds,
    /// How many there are of each, by name without properties.
    pub counts: BTreeMap<String, u64>,
    /// What the packs lack, as [`Packs::unresolved`] lists it.
    pub unresolved: Vec<String>,
    /// What was skipped, such as damaged chunks.
    pub warnings: Vec<String>,
    /// As [`Packs::has_game_assets`].
    pub has_game_assets: bool,
}

/// Whether [`Options::origin`] moves a file's blocks. A save keeps its own coordinates.
pub fn uses_origin(path: impl AsRef<Path>) -> bool {
    !anvil::is_save(path.as_ref())
}

/// Whether [`Options::packs`] give a file's blocks their looks. A .vox file and a mesh bring their own.
pub fn uses_packs(path: impl AsRef<Path>) -> bool {
    let (path, kind) = (path.as_ref(), extension(path.as_ref()));
    !(path.is_file() && (kind == "vox" || mesh::EXTENSIONS.contains(&&*kind)))
}

/// Reads a file of any supported format, and gives its blocks their looks from the options' packs.
///
/// A mesh or a model's .json becomes a world of one block, and a pack a display of all its blocks.
///
/// # Errors
/// If the file, a pack or a file that is needed from a pack is missing, damaged or past a limit.
pub fn open(path: impl AsRef<Path>, options: &Options) -> Result<Imported, Error> {
    let path = path.as_ref();
    blaming(path, || {
        let Loaded { blocks, builder, biomes, unresolved, has_game_assets } = load(path, options, Depth::Palettes)?;
        let registry = builder.finish()?;
        Ok(match blocks {
            Opened::Structure(structure) => {
                let world = structure.into_world(&registry, &biomes);
                Imported {
                    bounds: world.bounds(),
                    world,
                    unresolved,
                    warnings: Vec::new(),
                    has_game_assets,
                    columns: None,
                }
            }
            Opened::Save(mut save) => Imported {
                bounds: save.bounds(),
                warnings: save.warnings(),
                columns: Some(save.take_patches()),
                world: save.into_world(&registry, &biomes),
                unresolved,
                has_game_assets,
            },
        })
    })
}

/// Counts a file's blocks and finds what the options' packs lack for them. A save of any size fits in memory.
///
/// # Errors
/// As for [`open`].
pub fn inspect(path: impl AsRef<Path>, options: &Options) -> Result<Summary, Error> {
    let path = path.as_ref();
    blaming(path, || {
        let Loaded { blocks, builder, biomes, unresolved, has_game_assets } = load(path, options, Depth::Blocks)?;
        let (counts, bounds, warnings) = match blocks {
            Opened::Structure(structure) => {
                let world = structure.into_world(&builder.finish()?, &biomes);
                let states = world.registry().blocks().map(|(_, state)| state);
                (by_name(states.zip(world.counts())), world.bounds(), Vec::new())
            }
            Opened::Save(save) => (by_name(save.counts()), save.bounds(), save.warnings()),
        };
        Ok(Summary { blocks: counts.values().sum(), bounds, counts, unresolved, warnings, has_game_assets })
    })
}

fn by_name<'a>(states: impl Iterator<Item = (&'a str, u64)>) -> BTreeMap<String, u64> {
    let mut counts = BTreeMap::new();
    for (state, count) in states.filter(|&(_, count)| count > 0) {
        *counts.entry(state.split('[').next().unwrap_or(state).to_owned()).or_default() += count;
    }
    counts
}

enum Opened {
    Structure(Box<Structure>),
    Save(Box<Save>),
}

/// A file's blocks, and a builder that holds their looks.
struct Loaded {
    blocks: Opened,
    builder: RegistryBuilder,
    biomes: Biomes,
    unresolved: Vec<String>,
    has_game_assets: bool,
}

fn load(path: &Path, options: &Options, depth: Depth) -> Outcome<Loaded> {
    let (mut packs, kind) = (options.packs.clone(), extension(path));
    if path.is_file() && (kind == "json" || mesh::EXTENSIONS.contains(&&*kind)) {
        return load_model(path, options);
    }
    let is_save = anvil::is_save(path);
    let is_pack = !is_save && (path.is_dir() || kind == "zip" || kind == "jar");
    packs.extend(is_pack.then(|| path.to_owned()));
    // Opened first, so that a mistyped pack is reported before a long scan.
    let mut packs = Packs::open(packs)?;
    // Blocks are counted only to be listed, and a list needs no biomes.
    let detail = if depth == Depth::Blocks { Detail::Blocks } else { Detail::BlocksAndBiomes };
    let blocks = match (is_save, is_pack) {
        (true, _) => Opened::Save(Save::scan(path, options, depth)?.into()),
        (_, true) => Opened::Structure(showcase::of_pack(path, options)?.into()),
        _ => Opened::Structure(Structure::read(path, options, detail)?.into()),
    };
    let (states, has_biomes) = match &blocks {
        Opened::Structure(structure) => (structure.states(), structure.has_biomes()),
        Opened::Save(save) => {
            (save.states().into_iter().map(|state| (state, None)).collect(), detail == Detail::BlocksAndBiomes)
        }
    };
    let mut builder = RegistryBuilder::new();
    let biomes = if has_biomes { packs.biomes(&mut builder)? } else { Biomes::default() };
    for (state, material) in states {
        let block = match material {
            Some(material) => material.block(&mut builder).family(state),
            None => packs.block(&mut builder, state)?,
        };
        builder.add_block(state, block)?;
    }
    Ok(Loaded { blocks, builder, biomes, unresolved: packs.unresolved(), has_game_assets: packs.has_game_assets() })
}

fn load_model(path: &Path, options: &Options) -> Outcome<Loaded> {
    let mut builder = RegistryBuilder::new();
    let (block, unresolved, has_game_assets) = if extension(path) == "json" {
        let mut packs = Packs::open(&options.packs)?;
        (packs.model_file(&mut builder, path)?, packs.unresolved(), packs.has_game_assets())
    } else {
        let mesh = Mesh::open(path)?;
        (mesh.block(&mut builder, mesh.fit())?, mesh.unresolved().to_vec(), false)
    };
    let name = plain_text(&path.file_name().unwrap_or_default().to_string_lossy()).into_owned();
    builder.add_block(&name, block)?;
    let blocks = Opened::Structure(showcase::lay_out(&[name], options)?.into());
    Ok(Loaded { blocks, builder, biomes: Biomes::default(), unresolved, has_game_assets })
}
