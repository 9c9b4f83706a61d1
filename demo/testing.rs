//! Small worlds for the unit tests.

use ashvox::import::Packs;
use ashvox::{Bounds, World};

use crate::terrain;

/// A floor whose top is at y = 0, and boxes of the built-in blocks.
pub fn yard(boxes: &[(&str, [i32; 3], [i32; 3])]) -> World {
    let registry = terrain::registry(Packs::open([""; 0]).unwrap()).unwrap();
    let mut world = World::new(&registry);
    for &(state, a, b) in [("stone", [-80, -4, -80], [80, -1, 80])].iter().chain(boxes) {
        let block = if state == "air" { registry.id(state) } else { registry.id(&format!("ashvox:{state}")) };
        world.fill(Bounds::new(a, b), block.unwrap()).unwrap();
    }
    world
}
