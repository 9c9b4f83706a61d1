use glam::{IVec2, IVec3, Vec3Swizzles};

use super::*;
use crate::registry::BiomeId;

const BULKS: [Bulk; 7] = [Bulk::None, Bulk::Solid, Bulk::Solid, Bulk::Fluid, Bulk::Loose, Bulk::Lamp, Bulk::Wall];
const AIR: BlockId = BlockId::AIR;
const STONE: BlockId = BlockId(1);
const GRASS: BlockId = BlockId(2);
const WATER: BlockId = BlockId(3);
const LEAVES: BlockId = BlockId(4);
const TORCH: BlockId = BlockId(5);
const GLASS: BlockId = BlockId(6);

/// The column of a level at the origin, of blocks from y = 0 to 95.
fn column(node: Node, block: &impl Fn(IVec3) -> BlockId) -> Column {
    if node.level == 0 {
        return (0..6).map(|y| (y, Chunk::from_fn(|cell| block(node.chunk(y) * CHUNK_SIDE + cell)))).collect();
    }
    halve(node, node.children().map(|child| column(child, block)).each_ref(), &BULKS)
}

fn halved(level: u32, block: impl Fn(IVec3) -> BlockId) -> impl Fn(i32, i32, i32) -> BlockId {
    let column = column(Node { level, place: IVec2::ZERO }, &block);
    move |x, y, z| column.chunk(y.div_euclid(CHUNK_SIDE)).map_or(AIR, |chunk| chunk.get(IVec3::new(x, y, z)))
}

fn stacks() -> impl Iterator<Item = (i32, i32)> {
    (0..256).map(|index| (index % 16, index / 16))
}

#[test]
fn a_thin_wall_stays_closed_wherever_it_stands() {
    for (x, wall) in (20..28).zip([STONE, GLASS].into_iter().cycle()) {
        let coarse = halved(3, |cell| if cell.y == 0 || cell.y == 9 || cell.x == x && cell.y < 9 { wall } else { AIR });
        assert!((0..16).all(|z| (0..10).all(|y| coarse(x / 8, y, z) == wall)), "at {x}");
    }
}

#[test]
fn a_hillside_shows_its_grass_and_not_the_stone_under_it() {
    let coarse = halved(2, |cell| [STONE, GRASS, AIR][((cell.y - cell.x).signum() + 1) as usize]);
    for (x, z) in stacks().filter(|&(x, _)| x > 0) {
        assert!((0..96).filter(|&y| coarse(x - 1, y, z) == AIR).all(|y| coarse(x, y, z) != STONE), "at {x}, {z}");
    }
}

#[test]
fn water_keeps_its_height_and_scattered_things_their_share() {
    let is_picked = |cell: IVec3, share: f32| fastrand::Rng::with_seed((cell.x + 999 * cell.z) as u64).f32() < share;
    let coarse = halved(3, |cell| match cell.y {
        ..20 => STONE,
        20..23 => [GRASS, WATER][usize::from(is_picked(cell, 0.3))],
        // Regular, as in a plantation.
        30 if cell.xz() % 2 == IVec2::ONE => LEAVES,
        _ => AIR,
    });
    let share = |y, block| stacks().filter(|&(x, z)| coarse(x, y, z) == block).count() as f32 / 256.0;
    assert!((share(22, WATER) - 0.3).abs() < 0.15 && share(23, AIR) == 1.0, "{}", share(22, WATER));
    assert!((share(30, LEAVES) - 0.25).abs() < 0.08, "{}", share(30, LEAVES));
}

#[test]
fn low_leaves_close_down_to_the_ground_in_wide_cells() {
    let wood = |level, crown| {
        halved(level, move |cell| if cell.y == 0 { GRASS } else { [AIR, LEAVES][usize::from(cell.y == crown)] })
    };
    assert_eq!([wood(1, 5)(3, 2, 3), wood(2, 5)(3, 2, 3), wood(2, 20)(3, 2, 3)], [AIR, LEAVES, AIR]);
}

#[test]
fn bare_posts_keep_their_share_and_trunks_go() {
    let posts = |top| {
        let coarse = halved(2, move |cell| match cell.y {
            0 => GRASS,
            1..=9 if cell.xz() % 2 == IVec2::ONE => [STONE, top][usize::from(cell.y == 9)],
            _ => AIR,
        });
        stacks().filter(|&(x, z)| coarse(x, 4, z) == STONE).count()
    };
    assert!((50..110).contains(&posts(STONE)) && posts(LEAVES) == 0, "{}", posts(STONE));
}

#[test]
fn a_lone_lamp_stays() {
    let coarse = halved(3, |cell| if cell == IVec3::new(43, 5, 77) { TORCH } else { AIR });
    assert_eq!(coarse(5, 5, 9), TORCH);
}

#[test]
fn deep_caves_are_filled_but_not_caverns_halls_or_the_foot_of_a_shaft() {
    let rock =
        |is_hollow: fn(IVec3) -> bool| halved(1, move |cell| if cell.y > 80 || is_hollow(cell) { AIR } else { STONE });
    assert_eq!(rock(|cell| (10..20).contains(&cell.y))(8, 15, 8), STONE);
    assert_eq!(rock(|cell| (10..50).contains(&cell.y))(8, 15, 8), AIR);
    assert_eq!(rock(|cell| (70..78).contains(&cell.y))(8, 75, 8), AIR);
    assert_eq!(rock(|cell| (10..20).contains(&cell.y) || cell.y > 10 && cell.xz().max_element() < 4)(8, 15, 8), AIR);
}

#[test]
fn what_halving_gives_changes_only_with_its_version() {
    let scatter = |cell: IVec3| {
        let mixed = cell.as_uvec3().wrapping_mul([0x9e37_79b9, 0x85eb_ca6b, 0xc2b2_ae35].into()).to_array();
        (mixed[0] ^ mixed[1] ^ mixed[2]).wrapping_mul(0x2c1b_3c6d) >> 16
    };
    // Hills and lakes with clutter on them, over caves and caverns of many heights.
    let block = |cell: IVec3| {
        let ground = 60 + (scatter(cell.with_y(0) / 7) % 20 + scatter(cell.with_y(0)) % 2) as i32;
        let cavern = 3..3 + (scatter(cell.with_y(1) / 11) % 60) as i32;
        match cell.y - ground {
            ..0 if cavern.contains(&cell.y) && cell.x > 40 || scatter(cell / 4) % 9 == 0 => AIR,
            ..0 => STONE,
            0 => GRASS,
            _ if cell.y < 68 => WATER,
            1..6 => *[LEAVES, TORCH, GLASS].get(scatter(cell) as usize % 8).unwrap_or(&AIR),
            _ => AIR,
        }
    };
    let biomes = |at: IVec3| std::array::from_fn(|cube| BiomeId(scatter(at + cube as i32) as u8));
    fn made(node: Node, chunk: &impl Fn(IVec3) -> Chunk) -> Column {
        match node.level {
            0 => (0..6).map(|y| (y, chunk(node.chunk(y)))).collect(),
            _ => halve(node, node.children().map(|child| made(child, chunk)).each_ref(), &BULKS),
        }
    }
    let chunk = |at| Chunk::from_fn(|cell| block(at * CHUNK_SIDE + cell)).with_biomes(biomes(at));
    let columns = [1, 2, 3].map(|level| made(Node { level, place: IVec2::new(1, -1) }, &chunk));
    let cells = columns.iter().flat_map(Column::chunks).flat_map(|(y, chunk)| {
        (0..Chunk::VOLUME).map(Chunk::cell).map(move |at| [y as u64, chunk.get(at).0.into(), chunk.biome(at).0.into()])
    });
    let hash = cells.flatten().fold(0_u64, |hash, value| (hash ^ value).wrapping_mul(0x100_0000_01b3).rotate_left(5));
    assert_eq!(
        (HALVE_VERSION, hash),
        (4, 2_556_332_088_501_790_059),
        "raise the version with the hash, or caches go stale"
    );
}
