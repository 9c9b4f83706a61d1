//! Tests of the importers. Those that need real files read them from `ASHVOX_SAMPLES`, and those that need the
//! game's assets from `ASHVOX_VANILLA`; without the variable they say that they were skipped.
#![cfg(feature = "import")]

mod bad_files;
mod biomes;
mod cache;
#[cfg(all(feature = "cli", target_os = "linux"))]
mod capped;
mod furnishings;
mod fuzz;
mod leniency;
mod library;
mod looks;
mod meshes;
mod older;
mod packs;
mod places;
mod samples;
mod saves;
mod schematics;
mod support;
mod vox;
