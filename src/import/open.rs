//! From a path to a world, whatever the format.

use std::collections::BTreeMap;
use std::path::Path;

use super::error::{Error, Outcome, blaming};
use super::options::Options;
use super::pack::Packs;
use super::structure::Structure;
use crate::geom::Bounds;
use crate::registry::{Block, Registry, RegistryBuilder};
use crate::world::World;

/// A file's world, ready to draw.
#[derive(Debug)]
pub struct Imported {
    /// The blocks, named by their full states. A save's world is [streamed](World::streamed).
    pub world: World,
    /// The tight box around the blocks that are not air.
    pub bounds: Bounds,
    /// What the packs lack, as [`Packs::unresolved`] lists it.
    pub unresolved: Vec<String>,
    /// What was skipped, such as damaged chunks.
    pub warnings: Vec<String>,
}

/// What a file holds.
#[derive(Clone, Debug, PartialEq, Eq)]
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
}

/// Reads a file of any supported format, and gives its blocks their looks from the options' packs.
pub fn open(path: impl AsRef<Path>, options: &Options) -> Result<Imported, Error> {
    let path = path.as_ref();
    blaming(path, || {
        let mut packs = Packs::open(&options.packs)?;
        let structure = Structure::open(path, options)?;
        let registry = register(structure.states(), &mut packs)?;
        let world = structure.into_world(&registry);
        Ok(Imported { bounds: world.bounds(), world, unresolved: packs.unresolved(), warnings: Vec::new() })
    })
}

/// Counts a file's blocks and finds what the options' packs lack for them.
pub fn inspect(path: impl AsRef<Path>, options: &Options) -> Result<Summary, Error> {
    let Imported { world, bounds, unresolved, warnings } = open(path, options)?;
    let mut counts = BTreeMap::new();
    for ((_, state), count) in world.registry().blocks().zip(world.counts()).filter(|(_, count)| *count > 0) {
        *counts.entry(state.split('[').next().unwrap_or(state).to_owned()).or_default() += count;
    }
    Ok(Summary { blocks: counts.values().sum(), bounds, counts, unresolved, warnings })
}

fn register(states: Vec<(&str, Option<[u8; 4]>)>, packs: &mut Packs) -> Outcome<Registry> {
    let mut builder = RegistryBuilder::new();
    for (state, colour) in states {
        let block = match colour {
            Some(colour) => Block::cube(builder.add_colour(colour)).family(state),
            None => packs.block(&mut builder, state)?,
        };
        builder.add_block(state, block)?;
    }
    Ok(builder.finish()?)
}
