//! Worlds that show assets: one model, or every block of a pack.

use std::path::Path;

use glam::{I64Vec3, IVec3};

use super::error::{Outcome, require};
use super::options::Options;
use super::pack::Packs;
use super::structure::Structure;

/// Blocks in rows from north to south, with a gap around each.
pub fn lay_out(names: &[String], options: &Options) -> Outcome<Structure> {
    let mut structure = Structure::new(options);
    let columns = (names.len() as f64).sqrt().ceil() as i32;
    let side = i64::from(2 * columns - 1);
    let corner = structure.place(I64Vec3::ZERO, I64Vec3::new(side, 1, side))?.min;
    let ids = names.iter().map(|name| structure.palette.add(name)).collect::<Outcome<Vec<_>>>()?;
    let places = (0..ids.len() as i32).map(|index| corner + 2 * IVec3::new(index % columns, 0, index / columns));
    structure.scatter(places.zip(ids))?;
    Ok(structure)
}

/// Every block that a pack defines.
pub fn of_pack(path: &Path, options: &Options) -> Outcome<Structure> {
    let names = Packs::open([path])?.names()?;
    require!(!names.is_empty(), "it holds no region files, blockstates, images or meshes");
    lay_out(&names, options)
}
