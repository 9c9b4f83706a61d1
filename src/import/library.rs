//! A registry that gains the looks of whatever files are opened into it.

use std::collections::{HashMap, HashSet};
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::anvil;
use super::biomes::Biomes;
use super::error::{Error, Outcome, blaming};
use super::material::Material;
use super::options::Options;
use super::pack::Packs;
use crate::registry::{Block, BlockId, BlockState, Registry, RegistryBuilder};
use crate::world::World;

/// A registry and a stack of packs that any number of files share, so that their worlds can be drawn together.
///
/// A block state that the registry already has keeps its look. Clones share everything, and any thread may use them.
///
/// ```no_run
/// use ashvox::import::{self, Options};
///
/// let town = import::open("town.schem", &Options::default())?;
/// let ship = town.library.open("ship.vox", &Options::default())?;
/// assert_eq!(ship.world.registry(), town.world.registry());
/// # Ok::<(), ashvox::BoxError>(())
/// ```
#[derive(Clone)]
pub struct Library {
    /// Its extensions come first: the catalogue is locked within one, and never the other way round.
    registry: Registry,
    catalogue: Arc<Mutex<Catalogue>>,
}

/// The packs, and what they and the files have added to one builder.
pub struct Catalogue {
    pub paths: Vec<PathBuf>,
    pub packs: Packs,
    /// The packs' warnings that a file has already reported.
    pub warned: HashSet<String>,
    biomes: Option<Biomes>,
    /// By the name that each is registered under.
    materials: HashMap<String, Material>,
}

impl Library {
    /// For adding files to a registry of your own, with packs of which the last wins.
    ///
    /// # Errors
    /// As for [`Packs::open`].
    pub fn new(registry: &Registry, packs: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Self, Error> {
        Ok(Self::of(registry.clone(), Catalogue::open(packs)?))
    }

    /// Registers the biomes now, so that no block's look depends on whether a file with biomes was opened before it.
    ///
    /// # Errors
    /// As for [`Packs::biomes`].
    pub fn with_biomes(self) -> Result<Self, Error> {
        blaming(Path::new("biomes"), || self.extend(|builder, catalogue| catalogue.biomes(builder)))?;
        Ok(self)
    }

    pub(super) fn of(registry: Registry, catalogue: Catalogue) -> Self {
        Self { registry, catalogue: Arc::new(Mutex::new(catalogue)) }
    }

    /// The latest snapshot of the registry.
    pub fn registry(&self) -> Registry {
        self.registry.latest()
    }

    /// What the packs have lacked so far, as [`Packs::unresolved`] lists it.
    pub fn unresolved(&self) -> Vec<String> {
        self.catalogue().packs.unresolved()
    }

    /// What the packs have skipped so far, as [`Packs::warnings`] lists it.
    pub fn warnings(&self) -> Vec<String> {
        self.catalogue().packs.warnings()
    }

    /// A [streamed](World::streamed) world of a save, with no scan: only the regions' headers are read now. States are
    /// registered as chunks bring them, and damage comes through [`World::take_errors`].
    ///
    /// Of the options, only `crop`, `hidden` and `within` count. Blocks from y = -2,048 to 2,047 are read.
    ///
    /// # Errors
    /// If the path holds no region file.
    pub fn stream(&self, path: impl AsRef<Path>, options: &Options) -> Result<World, Error> {
        let (path, library) = (path.as_ref(), self.clone());
        let learn = move |states: &[String]| {
            library.extend(|builder, catalogue| {
                states.iter().try_for_each(|state| add_state(builder, &mut catalogue.packs, state).map(drop))
            })
        };
        blaming(path, || {
            let biomes = self.extend(|builder, catalogue| catalogue.biomes(builder))?;
            let registry = self.registry();
            Ok(World::streamed(&registry, anvil::unscanned(path, options, &registry, biomes, Box::new(learn))?))
        })
    }

    pub(super) fn extend<T>(&self, add: impl FnOnce(&mut RegistryBuilder, &mut Catalogue) -> Outcome<T>) -> Outcome<T> {
        self.registry.extend(|builder| add(builder, &mut self.catalogue()))
    }

    pub(super) fn catalogue(&self) -> MutexGuard<'_, Catalogue> {
        self.catalogue.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl fmt::Debug for Library {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Library").field("registry", &self.registry()).finish_non_exhaustive()
    }
}

impl Catalogue {
    pub fn open(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Self, Error> {
        let paths = Vec::from_iter(paths.into_iter().map(|path| path.as_ref().to_owned()));
        Ok(Self { packs: Packs::open(&paths)?, paths, warned: HashSet::new(), biomes: None, materials: HashMap::new() })
    }

    /// Registers them the first time.
    pub fn biomes(&mut self, builder: &mut RegistryBuilder) -> Outcome<Biomes> {
        let biomes = self.biomes.take().map_or_else(|| self.packs.biomes(builder), Ok)?;
        Ok(self.biomes.insert(biomes).clone())
    }

    /// The block of an earlier file that has the same name and material, or else a new one.
    pub fn add_material(&mut self, builder: &mut RegistryBuilder, name: &str, material: Material) -> Outcome<BlockId> {
        let suits = |name: &String| builder.id(name).is_none() || self.materials.get(name) == Some(&material);
        let name = names_for(name).find(suits).expect("the names do not end");
        if let Some(id) = builder.id(&name) {
            return Ok(id);
        }
        let block = material.block(builder).family(&name);
        let id = builder.add_block(&name, block)?;
        self.materials.insert(name, material);
        Ok(id)
    }

    /// Adds a block that brings its own look, under a name that is free.
    pub fn add_own(&mut self, builder: &mut RegistryBuilder, name: &str, block: Block) -> Outcome<BlockId> {
        let name = names_for(name).find(|name| builder.id(name).is_none()).expect("the names do not end");
        // A failed extension may have left a material under it.
        self.materials.remove(&name);
        Ok(builder.add_block(&name, block)?)
    }
}

/// Its id, which is a new one only if the builder lacks it.
pub fn add_state(builder: &mut RegistryBuilder, packs: &mut Packs, state: &str) -> Outcome<BlockId> {
    if let Some(id) = builder.id(state) {
        return Ok(id);
    }
    let block = packs.block(builder, state)?;
    Ok(builder.add_block(state, block)?)
}

/// A name, and then the same with a property `copy` from 2 on.
fn names_for(name: &str) -> impl Iterator<Item = String> {
    let state = BlockState::parse(name);
    let copies = (2_u64..).map(move |copy| {
        let others: String = state.properties().flat_map(|(key, value)| [key, "=", value, ","]).collect();
        format!("{}[{others}copy={copy}]", state.id)
    });
    [name.to_owned()].into_iter().chain(copies)
}
