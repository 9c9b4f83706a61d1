//! Reads the files that users already have: models, schematics, saves, resource packs and meshes.
//!
//! [`open`] does it all in one call. A [`Library`] opens more files into the same registry, or into your own. To
//! choose each look yourself, use the readers:
//!
//! ```no_run
//! use ashvox::import::{Options, Packs, Structure};
//!
//! let house = Structure::open("house.schem", &Options::default())?;
//! let mut packs = Packs::open(["client.jar"])?;
//! let mut builder = ashvox::RegistryBuilder::new();
//! let biomes = packs.biomes(&mut builder)?;
//! for (state, _) in house.states() {
//!     let block = packs.block(&mut builder, state)?;
//!     builder.add_block(state, block)?;
//! }
//! let world = house.into_world(&builder.finish()?, &biomes);
//! # Ok::<(), ashvox::BoxError>(())
//! ```

mod allowance;
mod anvil;
mod biomes;
mod cache;
mod error;
mod formats;
mod furnishings;
mod json;
mod kind;
mod legacy;
mod library;
mod limits;
mod material;
mod mesh;
mod nbt;
mod open;
mod options;
mod pack;
mod patch;
mod pattern;
mod picture;
mod showcase;
mod state;
mod store;
mod structure;
mod tag;
mod write;

pub use anvil::Save;
pub use biomes::Biomes;
pub use error::Error;
pub use library::Library;
pub use material::Material;
pub use mesh::Mesh;
pub use open::{Imported, Summary, inspect, open, uses_origin, uses_packs};
pub use options::{Options, Progress};
pub use pack::Packs;
pub use patch::Patch;
pub use pattern::Pattern;
pub use state::split_furnishings;
pub use structure::Structure;
pub use write::write_schem;
