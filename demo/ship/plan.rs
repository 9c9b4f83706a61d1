//! The ship as it is first built. Its deck is the layer y = 0.

use anyhow::Result;
use ashvox::glam::{DVec3, IVec3};
use ashvox::{Bounds, Registry, World, builtin};

/// The foot of the stairs on the starboard side.
pub const GANGWAY: DVec3 = DVec3::new(7.4, -2.0, 2.0);

/// Adds the blocks that it needs to the registry.
pub fn build(registry: &Registry) -> Result<World> {
    let mut world = World::new(registry);
    for (state, bounds) in hull().chain(fittings()) {
        let name = format!("ashvox:{state}");
        let block = registry.extend(|blocks| match blocks.id(&name) {
            Some(id) => Ok(id),
            None => builtin::block(blocks, &name).and_then(|block| blocks.add_block(&name, block)),
        })?;
        world.fill(bounds, block)?;
    }
    Ok(world)
}

/// Whether the hull holds a cell. It narrows towards the bow and the keel.
fn is_hull(IVec3 { x, y, z }: IVec3) -> bool {
    let half_width = match z {
        -9 => 0,
        -8..=-7 => 1,
        -6..=-5 | 6 => 2,
        -4..=5 => 3,
        _ => return false,
    };
    y <= 0 && x.abs() <= half_width + y
}

/// Whether a cell of the deck has a rail on it.
fn is_railed(cell: IVec3) -> bool {
    let is_gate = cell.x == 3 && (1..=2).contains(&cell.z);
    let around = Bounds::new(cell - IVec3::new(1, 0, 1), cell + IVec3::new(1, 0, 1));
    is_hull(cell) && !is_gate && !around.cells().all(is_hull)
}

fn hull() -> impl Iterator<Item = (String, Bounds)> {
    let one = |state: &str, cell| (state.to_owned(), Bounds::new(cell, cell));
    Bounds::new([-3, -2, -9], [3, 0, 6]).cells().filter(|&cell| is_hull(cell)).flat_map(move |cell| {
        let has_rail = cell.y == 0 && is_railed(cell);
        let sides = [("east", IVec3::X), ("north", IVec3::NEG_Z), ("south", IVec3::Z), ("west", IVec3::NEG_X)];
        let joined = sides.iter().filter(|(_, step)| is_railed(cell + step)).map(|(side, _)| format!("{side}=true"));
        let rail = has_rail.then(|| one(&format!("oak_fence[{}]", Vec::from_iter(joined).join(",")), cell + IVec3::Y));
        let planks = if cell.y < 0 || has_rail { "spruce_planks" } else { "oak_planks" };
        [one(planks, cell)].into_iter().chain(rail)
    })
}

fn fittings() -> impl Iterator<Item = (String, Bounds)> {
    let stairs = (0..3).map(|down| ("spruce_stairs[facing=west]", [4 + down, -down, 1], [4 + down, -down, 2]));
    // The sail is striped, and bellies forwards in its middle rows.
    let sail = (-3..=3).flat_map(|x| {
        let cloth = if x % 2 == 0 { "red_wool" } else { "white_wool" };
        [(5, 5, -2), (6, 9, -3), (10, 10, -2)].map(|(low, high, z)| (cloth, [x, low, z], [x, high, z]))
    });
    let others = [
        ("spruce_log", [0, 1, -1], [0, 11, -1]),
        ("oak_fence[east=true,west=true]", [-4, 11, -2], [4, 11, -2]),
        ("lamp", [0, 12, -1], [0, 12, -1]),
        ("lamp", [0, 2, -9], [0, 2, -9]),
        ("lamp", [-2, 2, 6], [-2, 2, 6]),
        ("lamp", [2, 2, 6], [2, 2, 6]),
        ("torch", [3, 2, 0], [3, 2, 0]),
        ("torch", [-3, 2, 0], [-3, 2, 0]),
    ];
    stairs.chain(sail).chain(others).map(|(state, a, b)| (state.to_owned(), Bounds::new(a, b)))
}
