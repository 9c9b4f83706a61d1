//! From a path to a world, whatever the format.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use super::anvil::{self, Depth, Save};
use super::biomes::{Biomes, Detail};
use super::error::{Error, Outcome, blaming, plain_text};
use super::formats;
use super::kind::Kind;
use super::library::{Catalogue, Library, add_state};
use super::mesh::{self, Mesh};
use super::options::Options;
use super::pack::Packs;
use super::patch::{self, Patch};
use super::showcase;
use super::structure::Structure;
use crate::geom::{Bounds, Camera};
use crate::registry::{BlockId, BlockState, Registry, RegistryBuilder};
use crate::world::World;

/// A file's world, ready to draw.
#[derive(Debug)]
#[non_exhaustive]
pub struct Imported {
    /// The blocks, named by their full states. A save's world is [streamed](World::streamed).
    pub world: World,
    /// The tight box around the blocks that are not air.
    pub bounds: Bounds,
    /// Opens more files into the world's registry, with the same packs.
    pub library: Library,
    /// What the packs lack, as [`Packs::unresolved`] lists it, but for what earlier files of the library lacked.
    pub unresolved: Vec<String>,
    /// What was skipped: damaged chunks, and what [`Packs::warnings`] lists.
    pub warnings: Vec<String>,
    /// How many there are of each kind of thing that is not drawn, such as `minecraft:cow`.
    pub left_out: BTreeMap<String, u64>,
    /// As [`Packs::has_game_assets`].
    pub has_game_assets: bool,
    /// As [`Save::dimension`], and `None` for anything but a save.
    pub dimension: Option<String>,
    /// The cameras that a .vox file has saved, by slot. Each one's direction reaches from its eye to its focus.
    pub cameras: BTreeMap<u8, Camera>,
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
    /// What was skipped: damaged chunks, and what [`Packs::warnings`] lists.
    pub warnings: Vec<String>,
    /// How many there are of each kind of thing that is not drawn, such as `minecraft:cow`.
    pub left_out: BTreeMap<String, u64>,
    /// As [`Packs::has_game_assets`].
    pub has_game_assets: bool,
}

/// Whether [`Options::origin`] moves a file's blocks. A save keeps its own coordinates.
pub fn uses_origin(path: impl AsRef<Path>) -> bool {
    !anvil::is_save(path.as_ref())
}

/// Whether [`Options::packs`] give a file's blocks their looks. A .vox file and a mesh bring their own.
pub fn uses_packs(path: impl AsRef<Path>) -> bool {
    !(formats::is_vox(path.as_ref()) || mesh::is_mesh(path.as_ref()))
}

/// Reads a file of any supported format, and gives its blocks their looks from the options' packs.
///
/// A mesh or a model's .json becomes a world of one block, and a pack a display of all its blocks.
///
/// # Errors
/// If the file or a pack is missing, damaged or past a limit.
pub fn open(path: impl AsRef<Path>, options: &Options) -> Result<Imported, Error> {
    let path = path.as_ref();
    blaming(path, || {
        // Opened first, so that a mistyped pack is reported before a long scan.
        let (mut catalogue, mut builder) = (Catalogue::open(&options.packs)?, RegistryBuilder::new());
        let mut file = File::read(path, options, &catalogue.paths, Depth::Palettes)?;
        let registered = file.register(&mut builder, &mut catalogue)?;
        Ok(file.into_imported(Library::of(builder.finish()?, catalogue), registered))
    })
}

impl Library {
    /// As [`open`], into this registry and with these packs instead of the options'. A block that brings its own look
    /// and finds its name taken, as a colour of a second .vox file may, is named `5[copy=2]` and so on.
    ///
    /// # Errors
    /// As for [`open`], and if the registry is full. It then gains none of the file's blocks.
    pub fn open(&self, path: impl AsRef<Path>, options: &Options) -> Result<Imported, Error> {
        let (path, packs) = (path.as_ref(), self.catalogue().paths.clone());
        blaming(path, || {
            let mut file = File::read(path, options, &packs, Depth::Palettes)?;
            let registered = self.extend(|builder, catalogue| file.register(builder, catalogue))?;
            Ok(file.into_imported(self.clone(), registered))
        })
    }
}

/// Counts a file's blocks and finds what the options' packs lack for them. A save of any size fits in memory.
///
/// # Errors
/// As for [`open`].
pub fn inspect(path: impl AsRef<Path>, options: &Options) -> Result<Summary, Error> {
    let path = path.as_ref();
    blaming(path, || {
        let (mut catalogue, mut builder) = (Catalogue::open(&options.packs)?, RegistryBuilder::new());
        let mut file = File::read(path, options, &catalogue.paths, Depth::Blocks)?;
        let registered = file.register(&mut builder, &mut catalogue)?;
        let left_out = file.blocks.left_out();
        let (counts, bounds, warnings) = match file.blocks {
            Opened::Structure(structure) => {
                let world = registered.world_of(*structure, &builder.finish()?);
                let states = world.registry().blocks().map(|(_, state)| state);
                (by_name(states.zip(world.counts())), world.bounds(), Vec::new())
            }
            Opened::Save(save) => (by_name(save.counts()), save.bounds(), save.warnings()),
        };
        let warnings = [warnings, registered.warnings].concat();
        let Registered { unresolved, has_game_assets, .. } = registered;
        Ok(Summary { blocks: counts.values().sum(), bounds, counts, unresolved, warnings, left_out, has_game_assets })
    })
}

fn by_name<'a>(states: impl Iterator<Item = (&'a str, u64)>) -> BTreeMap<String, u64> {
    let mut counts = BTreeMap::new();
    for (state, count) in states.filter(|&(_, count)| count > 0) {
        *counts.entry(BlockState::parse(state).id.to_owned()).or_default() += count;
    }
    counts
}

enum Opened {
    Structure(Box<Structure>),
    Save(Box<Save>),
}

impl Opened {
    fn left_out(&self) -> BTreeMap<String, u64> {
        match self {
            Self::Structure(structure) => structure.left_out(),
            Self::Save(save) => save.left_out(),
        }
    }
}

/// Where the looks of a file's blocks come from.
enum Looks {
    /// The shared packs, or the file's materials.
    Shared,
    /// A stack that has the file on top, and that later files do not share.
    Pack(Packs),
    Model(Packs, PathBuf),
    Mesh(Mesh),
}

/// A file that has been read, and whose blocks have no ids yet.
struct File {
    blocks: Opened,
    looks: Looks,
    has_biomes: bool,
}

/// What a builder has gained for a file.
struct Registered {
    /// By the file's own names.
    ids: HashMap<String, BlockId>,
    biomes: Biomes,
    unresolved: Vec<String>,
    /// The packs'.
    warnings: Vec<String>,
    has_game_assets: bool,
}

impl Registered {
    fn world_of(&self, structure: Structure, registry: &Registry) -> World {
        structure.into_world_by(registry, &self.biomes, |state| self.ids.get(state).copied())
    }
}

impl File {
    fn read(path: &Path, options: &Options, packs: &[PathBuf], depth: Depth) -> Outcome<Self> {
        let lone_block = || {
            let name = plain_text(&path.file_name().unwrap_or_default().to_string_lossy()).into_owned();
            showcase::lay_out(&[name], options)
        };
        // Blocks are counted only to be listed, and a list needs no biomes.
        let detail = if depth == Depth::Blocks { Detail::Blocks } else { Detail::BlocksAndBiomes };
        let (looks, structure) = match Kind::of(path) {
            Kind::Mesh => (Looks::Mesh(Mesh::open(path)?), lone_block()?),
            Kind::Model => (Looks::Model(Packs::open(packs)?, path.into()), lone_block()?),
            Kind::Save => {
                let blocks = Opened::Save(Save::scan(path, options, depth)?.into());
                return Ok(Self { blocks, looks: Looks::Shared, has_biomes: detail == Detail::BlocksAndBiomes });
            }
            Kind::Pack => {
                let stack = Packs::open(packs.iter().map(PathBuf::as_path).chain([path]))?;
                let display = showcase::of_pack(path, &stack, options)?;
                (Looks::Pack(stack), display)
            }
            Kind::Structure => (Looks::Shared, Structure::read(path, options, detail)?),
        };
        Ok(Self { has_biomes: structure.has_biomes(), blocks: Opened::Structure(structure.into()), looks })
    }

    /// A save's states go in sorted order, so that their ids do not depend on the threads or the cache.
    fn register(&mut self, builder: &mut RegistryBuilder, catalogue: &mut Catalogue) -> Outcome<Registered> {
        let states = match &self.blocks {
            Opened::Structure(structure) => structure.states(),
            Opened::Save(save) => save.states().into_iter().map(|state| (state, None)).collect(),
        };
        let (lacked, mut ids) = (catalogue.packs.unresolved(), HashMap::new());
        let biomes = if self.has_biomes { catalogue.biomes(builder)? } else { Biomes::default() };
        for (state, material) in states {
            let own_look = match &mut self.looks {
                Looks::Shared => None,
                Looks::Pack(packs) => Some(packs.block(builder, state)?),
                Looks::Model(packs, path) => Some(packs.model_file(builder, path)?),
                Looks::Mesh(mesh) => Some(mesh.block(builder, mesh.fit())?),
            };
            let id = match (own_look, material) {
                (Some(block), _) => catalogue.add_own(builder, state, block)?,
                (None, Some(material)) => catalogue.add_material(builder, state, material)?,
                (None, None) => add_state(builder, &mut catalogue.packs, state)?,
            };
            ids.insert(state.to_owned(), id);
        }
        let (mut unresolved, has_game_assets) = match &self.looks {
            Looks::Shared => (catalogue.packs.unresolved(), catalogue.packs.has_game_assets()),
            Looks::Pack(packs) | Looks::Model(packs, _) => (packs.unresolved(), packs.has_game_assets()),
            Looks::Mesh(mesh) => (mesh.unresolved().to_vec(), false),
        };
        unresolved.retain(|name| lacked.binary_search(name).is_err());
        let warnings = match &self.looks {
            Looks::Shared => catalogue.packs.warnings(),
            Looks::Pack(packs) | Looks::Model(packs, _) => packs.warnings(),
            Looks::Mesh(_) => Vec::new(),
        };
        let warnings = warnings.into_iter().filter(|warning| catalogue.warned.insert(warning.clone())).collect();
        Ok(Registered { ids, biomes, unresolved, warnings, has_game_assets })
    }

    fn into_imported(self, library: Library, registered: Registered) -> Imported {
        let registry = library.registry();
        let dimension = if let Opened::Save(save) = &self.blocks { save.dimension().map(Into::into) } else { None };
        let left_out = self.blocks.left_out();
        let cameras = if let Opened::Structure(file) = &self.blocks { file.cameras.clone() } else { BTreeMap::new() };
        let (bounds, warnings, columns, world) = match self.blocks {
            Opened::Structure(structure) => {
                let world = registered.world_of(*structure, &registry);
                (world.bounds(), Vec::new(), None, world)
            }
            Opened::Save(mut save) => (
                save.bounds(),
                save.warnings(),
                Some(save.take_patches()),
                save.into_world(&registry, &registered.biomes),
            ),
        };
        let warnings = [warnings, registered.warnings].concat();
        let Registered { unresolved, has_game_assets, .. } = registered;
        Imported {
            world,
            bounds,
            library,
            unresolved,
            warnings,
            left_out,
            has_game_assets,
            dimension,
            cameras,
            columns,
        }
    }
}
