//! Finds few boxes that have the convex hull of a build, so that a camera can fit the build and not the box around it.

use std::collections::HashMap;

use ashvox::glam::{IVec2, Vec3Swizzles};
use ashvox::import::Patch;
use ashvox::{Bounds, CHUNK_SIDE, Chunk, World, chunk_of};

/// In a world of more patches than this, the patches themselves are fine enough.
const MOST_SEARCHED: usize = 1024;

/// For some of the patches of a world. Those of a save, which is not loaded, stand for themselves.
pub fn of(world: &World, patches: &[Patch]) -> Vec<Bounds> {
    let chunks = patches.iter().map(|patch| chunk_of(patch.bounds.min)).map(|at| Some((at, world.chunk(at)?)));
    let Some(chunks) = chunks.collect::<Option<Vec<_>>>().filter(|chunks| chunks.len() <= MOST_SEARCHED) else {
        return patches.iter().map(|patch| patch.bounds).collect();
    };
    let registry = world.registry();
    let is_drawn = |block| registry.block_box(block).is_some() || registry.fluid_height(block).is_some();
    let is_drawn = Vec::from_iter(registry.blocks().map(|(block, _)| is_drawn(block)));
    let mut stacks = HashMap::<IVec2, Bounds>::new();
    for (at, chunk) in chunks {
        let (blocks, corner) = (chunk.blocks(), at * CHUNK_SIDE);
        for foot in Bounds::new(corner, (corner + (CHUNK_SIDE - 1)).with_y(corner.y)).cells() {
            let cells = (0..CHUNK_SIDE).map(|up| foot.with_y(foot.y + up));
            let mut cells = cells.filter(|&cell| is_drawn[blocks[Chunk::index(cell)].index()]);
            if let Some(lowest) = cells.next() {
                let stack = stacks.entry(foot.xz()).or_insert(Bounds::EMPTY);
                *stack = stack.union(Bounds::new(lowest, cells.next_back().unwrap_or(lowest)));
            }
        }
    }
    let is_between = |at: IVec2, stack: &Bounds, step: IVec2| {
        let sides = stacks.get(&at.wrapping_sub(step)).zip(stacks.get(&at.wrapping_add(step)));
        sides.is_some_and(|(before, after)| {
            let bulge = |y: fn(&Bounds) -> i32| 2 * i64::from(y(stack)) - i64::from(y(before)) - i64::from(y(after));
            bulge(|stack| stack.max.y) <= 0 && bulge(|stack| stack.min.y) >= 0
        })
    };
    let outer = stacks.iter().filter(|&(&at, stack)| !IVec2::AXES.iter().any(|&step| is_between(at, stack, step)));
    outer.map(|(_, &stack)| stack).collect()
}
