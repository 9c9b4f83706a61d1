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

/// Every block that a pack defines. One that only replaces textures is shown on those of the stack that it tops.
pub fn of_pack(path: &Path, stack: &Packs, options: &Options) -> Outcome<Structure> {
    let pack = Packs::open([path])?;
    let names = match pack.names()? {
        names if names.is_empty() && pack.has_resource_pack() => stack.names()?,
        names => names,
    };
    let lack = match pack.has_resource_pack() {
        true => "blockstates: to see its textures, pass the game's assets as a pack",
        false => "region files, blockstates, images or meshes",
    };
    require!(!names.is_empty(), "it holds no {lack}");
    lay_out(&names, options)
}
