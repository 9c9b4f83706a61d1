use glam::Vec3;

use super::*;
use crate::registry::{Class, Registry};

fn registry<'a>(states: impl IntoIterator<Item = &'a str>) -> Registry {
    let mut builder = RegistryBuilder::new();
    for state in states {
        let block = block(&mut builder, state).unwrap();
        builder.add_block(state, block).unwrap();
    }
    builder.finish().unwrap()
}

/// The box around what a block draws, in sixteenths.
fn extent(block: impl FnOnce(&mut RegistryBuilder) -> Result<Block>) -> Option<[[i32; 3]; 2]> {
    let mut builder = RegistryBuilder::new();
    let block = block(&mut builder).unwrap();
    let id = builder.add_block("block", block).unwrap();
    Some(builder.finish().unwrap().block_box(id)?.map(|corner| (corner * 16.0).round().as_ivec3().to_array()))
}

#[test]
fn every_own_block_has_a_material_and_an_icon() {
    for name in names() {
        assert!(is_own(name) && materials::paint(BlockState::parse(name)).is_some(), "{name}");
        assert!(icon(name).pixels().filter(|pixel| pixel[3] > 0).count() > 60, "{name}");
    }
}

#[test]
fn terrain_and_unknown_blocks_take_the_path_for_cubes() {
    let names = ["ashvox:grass_block", "ashvox:stone", "oak_log[axis=x]", "oak_slab[type=double]", "mod:whatsit"];
    let registry = registry(names);
    for name in names {
        assert_eq!(registry.looks().class(registry.id(name).unwrap()), Class::Cube, "{name}");
    }
}

#[test]
fn properties_place_the_shape() {
    for (state, expected) in [
        ("oak_slab[type=top]", [[0, 8, 0], [16, 16, 16]]),
        ("minecraft:oak_door", [[0, 0, 13], [16, 16, 16]]),
        ("snow[layers=3]", [[0, 0, 0], [16, 6, 16]]),
        ("oak_door[facing=east,open=false]", [[0, 0, 0], [3, 16, 16]]),
        ("oak_door[facing=east,hinge=right,open=true]", [[0, 0, 13], [16, 16, 16]]),
        ("oak_fence[west=true,north=false]", [[0, 0, 6], [10, 16, 10]]),
        ("stone_button[face=wall,facing=west]", [[14, 6, 5], [16, 10, 11]]),
        ("chest[facing=south,type=left]", [[0, 0, 1], [15, 14, 16]]),
    ] {
        assert_eq!(extent(|builder| block(builder, state)), Some(expected), "{state}");
    }
}

#[test]
fn an_outer_corner_of_stairs_keeps_one_quarter() {
    let model = shape::pieces(BlockState::parse("oak_stairs[facing=east,half=top,shape=outer_left]"))[0].model();
    let lowest = model.quads.iter().flat_map(|quad| quad.corners).filter(|corner| corner.position.y == 0.0);
    assert_eq!(lowest.fold(Vec3::ZERO, |most, corner| most.max(corner.position)), Vec3::new(1.0, 0.0, 0.5));
}

#[test]
fn only_what_the_game_draws_with_code_fills_an_empty_model() {
    let is_drawn = |state| {
        extent(|builder| {
            let particle = builder.add_colour([9, 9, 9, 255]);
            shape_for_empty_model(builder, state, Some(particle))
        })
        .is_some()
    };
    assert!(["minecraft:red_bed", "oak_wall_sign", "mod:engine"].into_iter().all(is_drawn));
    assert!(!["minecraft:barrier", "light[level=3]", "pitcher_crop[half=upper]"].into_iter().any(is_drawn));
}

#[test]
fn tints_and_families_follow_the_name() {
    assert_eq!(tint("minecraft:cherry_leaves"), [255; 3]);
    assert_eq!((tint("dead_bush"), biome_tint("dead_bush")), ([255; 3], None));
    let kinds = ["tall_grass", "oak_leaves", "birch_leaves"].map(biome_tint);
    assert_eq!(kinds, [Some(BiomeTint::Grass), Some(BiomeTint::Foliage), None]);
    assert!(tint("redstone_wire[power=15]")[0] > tint("redstone_wire[power=1]")[0]);
    assert_ne!(family("red_stained_glass"), family("glass"));
    assert_eq!(family("stone"), None);
}

#[test]
fn a_bare_name_of_the_games_is_its_default_state() {
    for (bare, spelt) in [
        ("minecraft:amethyst_cluster", "minecraft:amethyst_cluster[facing=up,waterlogged=false]"),
        ("minecraft:tube_coral_fan", "minecraft:tube_coral_fan[waterlogged=true]"),
        ("minecraft:oak_sign", "minecraft:oak_sign[rotation=8,waterlogged=false]"),
        ("minecraft:brick_wall[east=low]", "minecraft:brick_wall[east=low,up=true]"),
    ] {
        let look = |text| {
            let state = BlockState::parse(text);
            (
                Vec::from_iter(shape::pieces(state).iter().map(|it| format!("{:?}", (&it.solid, &it.pose)))),
                traits::is_wet(state),
            )
        };
        assert_eq!(look(bare), look(spelt), "{bare}");
    }
}

#[test]
fn malformed_states_register() {
    let names = ["", ":", "_", "potted_", "_ore", "é_coral", "snow", "water", "wheat", "oak_sign", "torch", "repeater"];
    let tails = ["[", "]", "[=,,=]", "[facing=up,shape=_]", "[layers=255,level=255,age=255,rotation=255,delay=255]"];
    let states: Vec<_> = names.iter().flat_map(|name| tails.map(|tail| format!("{name}{tail}"))).collect();
    assert_eq!(registry(states.iter().map(String::as_str)).blocks().len(), states.len() + 1);
}

#[test]
fn a_texture_name_picks_its_face() {
    assert_eq!(texture("oak_log_top"), materials::paint_or_plain(BlockState::parse("oak_log")).on(Face::Up).image());
    assert_ne!(texture("oak_log_top"), texture("oak_log"));
}

#[test]
fn wet_states_share_one_water_at_their_level() {
    let names = ["water", "kelp", "oak_slab[waterlogged=true]", "water[level=3]", "water[level=8]", "lava", "oak_slab"];
    let registry = registry(names);
    let level = |name| {
        registry.looks().blocks[registry.id(name).unwrap().index()].fluid.map(|level| (level.fluid, level.height))
    };
    assert_eq!(
        names.map(level),
        [Some((0, 14)), Some((0, 14)), Some((0, 14)), Some((0, 8)), Some((0, 14)), Some((1, 14)), None]
    );
}

#[test]
fn lamps_shine_only_while_they_are_lit() {
    let names = [
        "wall_torch",
        "redstone_lamp[lit=true]",
        "redstone_lamp[lit=false]",
        "campfire[lit=false]",
        "light[level=4]",
        "fire_coral",
        "torchflower",
    ];
    let registry = registry(names);
    let level = |name| registry.looks().blocks[registry.id(name).unwrap().index()].glow.map_or(0, |glow| glow.level);
    assert_eq!(names.map(level), [14, 15, 0, 0, 4, 0, 0]);
}

#[test]
#[cfg(feature = "import")]
fn a_name_tells_the_bulk_that_a_registry_finds() {
    let others = "lava kelp seagrass barrier light[level=0] light snow snow[layers=5] red_carpet rail vine[east=true]
        oak_door glass_pane red_stained_glass packed_ice blue_ice oak_slab[waterlogged=true] oak_trapdoor dirt_path chest
        oak_fence[waterlogged=true] end_rod glowstone wheat bamboo potted_fern stone_button mod:whatsit";
    let states = Vec::from_iter(names().chain(others.split_whitespace()));
    let registry = registry(states.iter().copied());
    let both = states.iter().map(|state| (state, bulk(state), registry.bulks()[registry.id(state).unwrap().index()]));
    assert_eq!(Vec::from_iter(both.filter(|(_, named, baked)| named != baked)), []);
    assert_eq!(bulk("lantern"), crate::registry::Bulk::Lamp);
}
