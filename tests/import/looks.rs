//! What packs and meshes look like when they are drawn.

use std::path::{Path, PathBuf};

use ashvox::glam::{DVec3, IVec3};
use ashvox::image::RgbaImage;
use ashvox::import::{self, Options, Packs};
use ashvox::{
    Background, Camera, Fog, Frame, Gpu, GpuOptions, Headless, Lighting, Projection, RegistryBuilder, Settings, World,
};
use serde_json::{Value, json};

use crate::packs::{Files, MODEL, STATE, TEXTURE, folder, with};
use crate::support::{Scratch, folder_from, glb, png, zip};

const RED: [u8; 4] = [200, 0, 0, 255];
const GREEN: [u8; 4] = [0, 200, 0, 255];
const ATLAS: &str = "assets/minecraft/atlases/blocks.json";

struct Studio {
    target: Headless,
    settings: Settings,
}

impl Studio {
    fn new(side: u32) -> Self {
        let mut settings = Settings::default();
        (settings.lighting, settings.fog) = (Lighting::None, Fog::Off);
        settings.background = Background::Colour([0, 0, 0, 255]);
        let gpu = Gpu::new(&GpuOptions::default()).unwrap();
        Self { target: Headless::with_samples(&gpu, [side; 2], 1).unwrap(), settings }
    }

    fn shoot(&mut self, world: &World, eye: [f64; 3], target: [f64; 3], height: f64) -> RgbaImage {
        let camera = Camera::look_at(eye, target).with_projection(Projection::Orthographic { height: height as _ });
        self.target.render(&Frame::new(world, camera).with_settings(self.settings)).unwrap()
    }

    /// The cell at the origin from the south, filling the picture.
    fn front(&mut self, world: &World) -> RgbaImage {
        self.shoot(world, [0.5, 0.5, 3.0], [0.5; 3], 1.0)
    }

    /// The colour of `mod:post`, and the packs' warnings.
    fn post(&mut self, packs: &[impl AsRef<Path>]) -> ([u8; 4], Vec<String>) {
        let (world, packs) = world_of(packs, [(IVec3::ZERO, "mod:post")]);
        (self.front(&world)[(1, 1)].0, packs.warnings())
    }
}

fn world_of<'a>(packs: &[impl AsRef<Path>], blocks: impl IntoIterator<Item = (IVec3, &'a str)>) -> (World, Packs) {
    let (mut packs, mut builder) = (Packs::open(packs).unwrap(), RegistryBuilder::new());
    let mut add = |state| {
        builder.id(state).unwrap_or_else(|| {
            let block = packs.block(&mut builder, state).unwrap();
            builder.add_block(state, block).unwrap()
        })
    };
    let blocks = Vec::from_iter(blocks.into_iter().map(|(cell, state)| (cell, add(state))));
    let mut world = World::new(&builder.finish().unwrap());
    blocks.into_iter().for_each(|(cell, id)| world.set_block(cell, id).unwrap());
    (world, packs)
}

#[track_caller]
fn assert_near(seen: [u8; 4], expected: [u8; 4], tolerance: u8) {
    assert!(seen.iter().zip(expected).all(|(a, b)| a.abs_diff(b) <= tolerance), "{seen:?}, not {expected:?}");
}

fn plain(colour: [u8; 4]) -> Vec<u8> {
    png(2, 2, |_, _| colour)
}

fn only(name: &str, content: impl Into<Vec<u8>>) -> Files {
    with(Files::new(), name, content)
}

/// A box in the texture of `mod:post`, with more keys for its element.
fn cuboid(from: [i32; 3], to: [i32; 3], more: &Value) -> String {
    let faces = ["down", "up", "north", "south", "west", "east"].map(|face| (face, json!({"texture": "#a"})));
    let mut element = json!({"from": from, "to": to, "faces": Value::from_iter(faces)});
    more.as_object().unwrap().iter().for_each(|(key, value)| element[key] = value.clone());
    json!({"textures": {"a": "mod:block/post"}, "elements": [element]}).to_string()
}

fn cube(colour: [u8; 4]) -> Files {
    let files = only(STATE, json!({"variants": {"": {"model": "mod:block/post"}}}).to_string());
    with(with(files, MODEL, cuboid([0; 3], [16; 3], &json!({}))), TEXTURE, plain(colour))
}

#[test]
fn a_broken_texture_gives_way_to_the_one_below() {
    let (scratch, mut studio) = (Scratch::new(), Studio::new(4));
    let (below, metadata) = (folder(&scratch, "below", &cube(GREEN)), format!("{TEXTURE}.mcmeta"));
    for (files, culprit) in [
        (only(TEXTURE, &plain(RED)[..50]), TEXTURE),
        (with(only(TEXTURE, plain(RED)), &metadata, "{"), &metadata),
        (with(only(TEXTURE, plain(RED)), &metadata, r#"{"animation": {"width": 3}}"#), TEXTURE),
        (only(&metadata, "{"), &metadata),
        (only(ATLAS, r#"{"sources": [{"type": "single"}]}"#), ATLAS),
        (with(only(TEXTURE, plain(GREEN)), "pack.mcmeta", "{,}"), "pack.mcmeta"),
    ] {
        let (colour, warnings) = studio.post(&[&below, &scratch.write("above.zip", zip("", &files))]);
        assert!(matches!(&warnings[..], [warning] if warning.contains(&format!("{culprit}: "))), "{warnings:?}");
        assert_eq!(colour, GREEN, "{warnings:?}");
    }
}

#[test]
fn a_png_needs_only_its_pixels() {
    let (scratch, mut studio, sound) = (Scratch::new(), Studio::new(4), plain(GREEN));
    let chunk = |kind: &str, data: &[u8]| [&(data.len() as u32).to_be_bytes(), kind.as_bytes(), data, &[0; 4]].concat();
    let (header, data) = (chunk("IHDR", &sound[16..29]), &sound[41..sound.len() - 16]);
    let (first, second) = data.split_at(5);
    for (number, chunks) in [
        vec![chunk("IDAT", data), chunk("IEND", &[])],
        vec![chunk("IDAT", &data[..data.len() - 4])],
        vec![chunk("IDAT", &[&data[..data.len() - 4], &[1; 40]].concat()), chunk("IEND", &[]), vec![7; 99]],
        vec![chunk("iCCP", b"x"), chunk("fcTL", b"x"), chunk("IDAT", first), chunk("tEXt", &[]), chunk("IDAT", second)],
        vec![chunk("PLTE", &[0; 4]), chunk("IDAT", &[]), chunk("IDAT", data), chunk("IEND", b"x")],
    ]
    .into_iter()
    .enumerate()
    {
        let files = with(cube(RED), TEXTURE, [&sound[..8], &header, &chunks.concat()].concat());
        assert_eq!(studio.post(&[folder(&scratch, "pack", &files)]), (GREEN, vec![]), "{number}");
    }
}

#[test]
fn overlays_apply_by_the_format_of_the_game_and_the_last_wins() {
    let (scratch, mut studio) = (Scratch::new(), Studio::new(4));
    let entries = json!([
        {"directory": "1", "formats": [18, 64], "min_format": 18, "max_format": 90},
        {"directory": "2", "formats": 22},
        {"directory": "3", "formats": {"min_inclusive": 30, "max_inclusive": 34}},
        {"directory": "4", "min_format": [69, 1], "max_format": [75]},
        {"directory": "5", "min_format": 900, "max_format": 999},
    ]);
    let manifest =
        |entries: &[Value]| json!({"pack": {"pack_format": 15}, "overlays": {"entries": entries}}).to_string();
    let overlay = |files, number: u8| with(files, &format!("{number}/{TEXTURE}"), plain([50 * number, 0, 0, 255]));
    let files = (1..=5).fold(cube([0, 0, 0, 255]), overlay);
    let pack = |count| {
        let files = with(files.clone(), "pack.mcmeta", manifest(&entries.as_array().unwrap()[..count]));
        scratch.write("pack.zip", zip("Wrapped/", &files))
    };
    let game = with(cube(GREEN), "assets/minecraft/models/block/cube_all.json", "{}");
    for (version, overlay) in [
        (json!(15), 0),
        (json!({"resource": 18}), 1),
        (json!({"resource": 22}), 2),
        (json!({"resource": 34}), 3),
        (json!({"resource_major": 69, "resource_minor": 0}), 1),
        (json!({"resource_major": 75, "resource_minor": 3}), 4),
        (json!({"resource_major": 91}), 0),
    ] {
        let game = with(game.clone(), "version.json", json!({"pack_version": version}).to_string());
        let (colour, warnings) = studio.post(&[scratch.write("client.jar", zip("", &game)), pack(5)]);
        assert_eq!((colour[0] / 50, warnings), (overlay, vec![]), "{version}");
    }
    assert_eq!([4, 5].map(|count| studio.post(&[pack(count)]).0[0] / 50), [1, 0], "alone, it is for a recent game");

    let overlays_only = with(only(&format!("1/{TEXTURE}"), plain(RED)), "pack.mcmeta", manifest(&[entries[0].clone()]));
    let packs = [folder(&scratch, "base", &cube(GREEN)), folder(&scratch, "only", &overlays_only)];
    assert_eq!(studio.post(&packs), (RED, vec![]));
}

#[test]
fn a_filter_hides_files_only_in_the_packs_below() {
    let (scratch, mut studio) = (Scratch::new(), Studio::new(4));
    let filter = |pattern: Value| json!({"filter": {"block": [pattern]}}).to_string();
    // The top pack's texture stays, and shows its green half only while the animation below is hidden.
    let strip = png(2, 4, |_, y| if y < 2 { GREEN } else { RED });
    let metadata = format!("{TEXTURE}.mcmeta");
    let base = folder(&scratch, "base", &with(cube(RED), TEXTURE, strip));
    let animated = folder(&scratch, "animated", &only(&metadata, r#"{"animation": {"frames": [1]}}"#));
    for (pattern, colour) in [
        (json!({"path": r"\.mcmeta$"}), GREEN),
        (json!({"namespace": "^m.d", "path": "textures/.*meta"}), GREEN),
        (json!({"namespace": "minecraft", "path": "mcmeta"}), RED),
    ] {
        let top = folder(&scratch, "top", &only("pack.mcmeta", filter(pattern)));
        assert_eq!(studio.post(&[&base, &animated, &top]).0, colour);
        assert_eq!(studio.post(&[&top, &base, &animated]).0, RED);
    }
}

#[test]
fn atlas_sources_rename_cut_recolour_and_remove() {
    let (scratch, mut studio) = (Scratch::new(), Studio::new(4));
    let sheet = png(8, 4, |x, y| if (4..6).contains(&x) && y >= 2 { GREEN } else { RED });
    let images = [
        ("other/post", plain(GREEN)),
        ("sheet", sheet),
        ("block/p", plain([9, 9, 9, 255])),
        ("key", png(2, 1, |x, _| [8 + x as u8, 9, 9, 255])),
        ("palettes/leaf", png(2, 1, |x, _| [RED, GREEN][x as usize])),
    ];
    let files = images
        .into_iter()
        .fold(cube(RED), |files, (id, image)| with(files, &format!("assets/mod/textures/{id}.png"), image));
    let base = folder(&scratch, "base", &files);
    let single = json!({"type": "single", "resource": "mod:other/post", "sprite": "mod:block/post"});
    let region = json!({"sprite": "mod:block/post", "x": 2, "y": 0.5, "width": 1, "height": 0.5});
    let filter = json!({"type": "filter", "pattern": {"path": "block/po"}});
    let stack = |sources: &Value| {
        [base.clone(), folder(&scratch, "atlas", &only(ATLAS, json!({"sources": sources}).to_string()))]
    };
    for sources in [
        json!([{"type": "minecraft:directory", "source": "other", "prefix": "block/"}]),
        json!([single, {"type": "directory", "source": "absent", "prefix": "block/"}, {"type": "mod:own"}]),
        json!([filter, single]),
        json!([{"type": "unstitch", "resource": "mod:sheet", "divisor_x": 4, "regions": [region]}]),
        json!([{"type": "paletted_permutations", "textures": ["mod:block/p"], "palette_key": "mod:key",
                "permutations": {"st": "mod:leaf", "x": "mod:key"}, "separator": "o"}]),
    ] {
        assert_eq!(studio.post(&stack(&sources)), (GREEN, vec![]), "{sources}");
    }
    let (_, packs) = world_of(&stack(&json!([single, filter])), [(IVec3::ZERO, "mod:post")]);
    assert_eq!(packs.unresolved(), ["texture mod:block/post"]);
}

#[test]
fn an_element_takes_the_shade_and_light_that_it_asks_for() {
    let (scratch, mut studio) = (Scratch::new(), Studio::new(4));
    let world = |more: Value| {
        let files = with(cube([200, 200, 200, 255]), MODEL, cuboid([0; 3], [16; 3], &more));
        world_of(&[folder(&scratch, "pack", &files)], [(IVec3::ZERO, "mod:post")]).0
    };
    studio.settings.lighting = Lighting::Flat;
    let mut sides = |world: World| {
        let eyes = [[0.5, 3.0, 0.6], [0.5, 0.5, 3.0], [3.0, 0.5, 0.5]];
        eyes.map(|eye| studio.shoot(&world, eye, [0.5; 3], 0.5)[(1, 1)][0])
    };
    let [top, south, east] = sides(world(json!({})));
    assert!(top > south && south > east);
    for (more, shade) in [
        (json!({"shade": "False"}), top),
        (json!({"shade_direction_override": "up"}), top),
        (json!({"shade_direction_override": "north", "shade": false}), south),
        (json!({"shade_direction_override": "west"}), east),
    ] {
        assert_eq!(sides(world(more)), [shade; 3]);
    }

    studio.settings.lighting = Lighting::Smooth;
    let [dark, glowing] = [0, 15].map(|level| {
        let mut world = world(json!({"light_emission": level}));
        let block = world.block([0; 3]);
        // A closed room, with the camera inside.
        let cells = ashvox::Bounds::new([-1; 3], [1, 1, 4]).cells();
        cells
            .filter(|cell| cell.x != 0 || cell.y != 0 || !(1..4).contains(&cell.z))
            .for_each(|cell| world.set_block(cell, block).unwrap());
        studio.front(&world)[(1, 1)][0]
    });
    assert!(dark < 100 && glowing > 140, "{dark}, {glowing}");
}

#[test]
fn translucent_texels_look_as_if_blended_in_srgb() {
    let (scratch, mut studio) = (Scratch::new(), Studio::new(4));
    // Red, black, white and blue glass, and ice.
    for texel in [[153, 51, 51, 102], [25, 25, 25, 102], [255, 255, 255, 102], [51, 76, 178, 163], [145, 183, 253, 190]]
    {
        let (world, _) = world_of(&[folder(&scratch, "pack", &cube(texel))], [(IVec3::ZERO, "mod:post")]);
        for behind in [96, 160, 230] {
            studio.settings.background = Background::Colour([behind, behind, behind, 255]);
            let alpha = f32::from(texel[3]) / 255.0;
            let [r, g, b, _] =
                texel.map(|channel| (f32::from(channel) * alpha + f32::from(behind) * (1.0 - alpha)) as u8);
            assert_near(studio.front(&world)[(1, 1)].0, [r, g, b, 255], 20);
        }
    }
}

#[test]
fn a_mods_leaves_are_tinted_only_if_they_are_grey() {
    let (scratch, mut studio) = (Scratch::new(), Studio::new(4));
    let model = json!({"parent": "block/leaves", "textures": {"all": "mod:block/post"}}).to_string();
    let state = json!({"variants": {"": {"model": "mod:block/post"}}}).to_string();
    let [red, grey] = [RED, [200, 200, 200, 255]].map(|colour| {
        let files = with(with(cube(colour), MODEL, &*model), "assets/mod/blockstates/maple_leaves.json", &*state);
        studio.front(&world_of(&[folder(&scratch, "pack", &files)], [(IVec3::ZERO, "mod:maple_leaves")]).0)[(1, 1)].0
    });
    assert!(red == RED && grey[1] > grey[0] + 30, "{red:?}, {grey:?}");
}

#[test]
fn forced_translucency_fades_thin_lines_from_afar() {
    let (scratch, mut studio) = (Scratch::new(), Studio::new(2));
    let lines = with(cube(RED), TEXTURE, png(16, 16, |x, _| [255, 255, 255, if x % 4 == 0 { 255 } else { 0 }]));
    let [cut_out, blended] = [false, true].map(|forced| {
        let texture = json!({"sprite": "mod:block/post", "force_translucent": forced});
        let files =
            with(lines.clone(), MODEL, json!({"parent": "block/cube_all", "textures": {"all": texture}}).to_string());
        let (world, _) = world_of(&[folder(&scratch, "pack", &files)], [(IVec3::ZERO, "mod:post")]);
        Vec::from_iter(studio.front(&world).pixels().map(|pixel| pixel[0]))
    });
    assert!(cut_out.contains(&0), "{cut_out:?}");
    assert!(blended.iter().all(|grey| grey.abs_diff(137) <= 3), "a quarter of white is 137: {blended:?}");
}

/// The game's offset of a column, in Java's arithmetic.
fn offset(x: i32, z: i32, sideways: f64, down: f64) -> DVec3 {
    let wrap = |number: i128| i128::from(number as i64);
    let seed = i128::from((i64::from(x) * 3_129_871) as i32) ^ (i128::from(z) * 116_129_781);
    let seed = wrap(wrap(seed * seed) * 42_317_861 + seed * 11) >> 16;
    let [x, y, z] = [0, 4, 8].map(|shift| (seed >> shift & 15) as f64 / 15.0);
    let aside = |share: f64| (share / 2.0 - 0.25).clamp(-sideways, sideways);
    DVec3::new(aside(x), (y - 1.0) * down, aside(z))
}

fn plants(scratch: &Scratch, names: &[&str], choices: Value) -> [PathBuf; 1] {
    let state = json!({"variants": {"": choices}}).to_string();
    let files = with(cube(GREEN), MODEL, cuboid([6, 0, 6], [10, 12, 10], &json!({})));
    let files = with(files, "assets/mod/models/thin.json", cuboid([7, 0, 7], [9, 12, 9], &json!({})));
    let add = |files, name| with(files, &format!("assets/minecraft/blockstates/{name}.json"), state.clone());
    [folder(scratch, "plants", &names.iter().fold(files, add))]
}

#[test]
fn plants_stand_within_a_texel_of_where_the_game_puts_them() {
    let (scratch, mut random) = (Scratch::new(), fastrand::Rng::with_seed(17));
    let kinds =
        [("poppy", 0.25, 0.0), ("short_grass", 0.25, 0.2), ("pointed_dripstone", 0.125, 0.0), ("wheat", 0.0, 0.0)];
    let pack = plants(&scratch, &kinds.map(|kind| kind.0), json!({"model": "mod:block/post"}));
    for (name, sideways, down) in kinds {
        let cells = Vec::from_iter(
            (0..200).map(|_| IVec3::from([30_000_000, 300, 30_000_000].map(|reach| random.i32(-reach..reach)))),
        );
        let (world, _) = world_of(&pack, cells.iter().map(|&cell| (cell, name)));
        for cell in cells {
            let expected = offset(cell.x, cell.z, sideways, down) + DVec3::new(0.375, 0.0, 0.375);
            let seen = world.block_boxes(cell)[0][0].as_dvec3();
            assert!(seen.abs_diff_eq(expected, 1.0 / 16.0), "{name} at {cell}: {seen}, not {expected}");
        }
    }
}

#[test]
fn a_plant_is_drawn_where_its_box_is_even_outside_its_cell() {
    let (scratch, mut studio) = (Scratch::new(), Studio::new(2));
    let pack = plants(&scratch, &["fern"], json!({"model": "mod:block/post"}));
    let cells = Vec::from_iter((0..12).map(|step| IVec3::new(16 * step, 16, 0)));
    let (world, _) = world_of(&pack, cells.iter().map(|&cell| (cell, "fern")));
    for cell in cells {
        // Its foot has sunk into the chunk below, which is all that the camera sees.
        let foot = cell.as_dvec3() + world.block_boxes(cell)[0][0].as_dvec3();
        let [inside, beside] = [0.02, -0.02].map(|step| {
            let target = foot + DVec3::new(step, 0.02, 0.0);
            studio.shoot(&world, (target + DVec3::Z * 9.0).into(), target.into(), 0.02)[(0, 0)].0
        });
        assert_eq!([inside, beside], [GREEN, [0, 0, 0, 255]], "{cell}");
    }
}

#[test]
fn both_halves_of_a_plant_make_the_same_choice() {
    let scratch = Scratch::new();
    let pack = plants(&scratch, &["lilac"], json!([{"model": "mod:block/post"}, {"model": "mod:thin"}]));
    let halves = |x| [(IVec3::new(x, 5, 0), "lilac[half=lower]"), (IVec3::new(x, 6, 0), "lilac[half=upper]")];
    let (world, _) = world_of(&pack, (0..40).flat_map(halves));
    assert!((0..40).all(|x| world.block_boxes([x, 5, 0]) == world.block_boxes([x, 6, 0])));
    let thin = (0..40).map(|x| world.block_boxes([x, 5, 0])[0]).filter(|[min, max]| max.x - min.x < 0.2).count();
    assert!((10..30).contains(&thin), "{thin}");
}

/// A square that fills the front of the cell, in 16-bit integers, with a colour for each corner.
fn square(material: Value, colours: [[u8; 4]; 4]) -> (Value, Vec<u8>) {
    let corners = [0, 0, 0, 0, 100, 0, 0, 0, 0, 100, 0, 0, 100, 100, 0, 0].map(i16::to_le_bytes);
    let document = json!({
        "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0, "scale": [0.01, 0.01, 0.01]}],
        "extensionsRequired": ["KHR_mesh_quantization", "KHR_materials_sheen"], "materials": [material],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "COLOR_0": 1}, "mode": 5, "material": 0}]}],
        "accessors": [
            {"bufferView": 0, "componentType": 5122, "count": 4, "type": "VEC3", "min": [0, 0, 0], "max": [100, 100, 0]},
            {"bufferView": 1, "componentType": 5121, "normalized": true, "count": 4, "type": "VEC4"},
        ],
        "bufferViews": [
            {"buffer": 0, "byteLength": 32, "byteStride": 8}, {"buffer": 0, "byteOffset": 32, "byteLength": 16},
        ],
        "buffers": [{"byteLength": 48}],
    });
    (document, [corners.as_flattened(), colours.as_flattened()].concat())
}

#[test]
fn a_gltfs_colour_comes_from_its_vertices_and_its_materials_extensions() {
    let (scratch, mut studio, white) = (Scratch::new(), Studio::new(4), [[255; 4]; 4]);
    let mut draw = |material, colours| {
        let (document, buffer) = square(material, colours);
        studio.front(&import::open(scratch.write("a.glb", glb(&document, &buffer)), &Options::default()).unwrap().world)
    };
    // In sRGB, a half of the light is 188, and a quarter 137.
    let half_green = json!({"baseColorFactor": [1, 0.5, 1, 1]});
    let glossy = json!({"KHR_materials_pbrSpecularGlossiness": {"diffuseFactor": [0.25, 0, 1, 1]}});
    let clear = json!({"KHR_materials_transmission": {"transmissionFactor": 0.75}});
    let unlit_black = json!({"baseColorFactor": [0, 0, 0, 1]});
    for (material, colours, expected) in [
        (json!({"pbrMetallicRoughness": half_green}), [[128, 128, 0, 9]; 4], [188, 137, 0, 255]),
        (json!({"alphaMode": "BLEND"}), [[255, 0, 0, 128]; 4], [188, 0, 0, 255]),
        (json!({"extensions": glossy}), white, [137, 0, 255, 255]),
        (json!({"extensions": clear}), white, [137, 137, 137, 255]),
        (json!({"pbrMetallicRoughness": unlit_black, "emissiveFactor": [1, 0.5, 0]}), white, [255, 188, 0, 255]),
    ] {
        assert_near(draw(material, colours)[(1, 1)].0, expected, 2);
    }
    let gradient = draw(json!({}), [[0, 0, 0, 255], [255, 0, 0, 255], [0, 255, 0, 255], [255, 255, 0, 255]]);
    // An eighth, three, five and seven eighths.
    let levels = [99, 165, 207, 240];
    gradient
        .enumerate_pixels()
        .for_each(|(x, y, pixel)| assert_near(pixel.0, [levels[x as usize], levels[3 - y as usize], 0, 255], 5));
}

#[test]
fn an_objs_vertex_colours_may_count_to_255_or_be_left_off() {
    let (scratch, mut studio) = (Scratch::new(), Studio::new(4));
    for (colour, unused) in [("0.8 0.4 0", ""), ("204 102 0", "v 0 0 0\n"), ("0.8 0.4 0 1 # alpha", "v 0 0 0 1\n")] {
        let corners = ["0 0", "1 0", "1 1", "0 1"].map(|corner| format!("v {corner} 1 {colour}\n")).concat();
        let path = scratch.write("a.obj", format!("{unused}{corners}f -4 -3 -2 -1\n"));
        assert_near(
            studio.front(&import::open(path, &Options::default()).unwrap().world)[(1, 1)].0,
            [204, 102, 0, 255],
            1,
        );
    }
}

#[test]
fn a_mesh_of_more_vertices_than_a_batch_holds_is_whole() {
    // Squares of two colours, which share no vertices.
    let (scratch, side) = (Scratch::new(), 190);
    let square = |index: u32| {
        let corner = |[x, y]: [u32; 2]| [index % side + x, index / side + y].map(|steps| steps as f32 / side as f32);
        let green = u32::from(index >= side * side / 2);
        let vertices = [[0, 0], [1, 0], [1, 1], [0, 1]].map(corner).map(|[x, y]| format!("v {x} {y} 1 1 {green} 0\n"));
        vertices.concat() + "f -4 -3 -2 -1\n"
    };
    let path = scratch.write("a.obj", String::from_iter((0..side * side).map(square)));
    let picture = Studio::new(64).front(&import::open(path, &Options::default()).unwrap().world);
    assert!(picture.enumerate_pixels().all(|(_, y, pixel)| pixel.0 == [255, if y < 32 { 255 } else { 0 }, 0, 255]));
}

#[test]
fn every_block_of_the_newest_game_resolves() {
    let Some(assets) = folder_from("ASHVOX_NEWEST") else { return };
    let summary = import::inspect(&assets, &Options::default()).unwrap();
    assert_eq!((summary.unresolved, summary.warnings), (vec![], vec![]));
    assert!(summary.blocks > 1300, "{}", summary.blocks);
}

#[test]
fn every_state_of_the_newest_game_resolves_and_a_bare_name_looks_like_its_default() {
    let (Some(assets), Some(list)) = (folder_from("ASHVOX_NEWEST"), folder_from("ASHVOX_BLOCK_LIST")) else { return };
    type Properties<T> = std::collections::BTreeMap<String, T>;
    let list: Properties<(Properties<Vec<String>>, Properties<String>)> =
        serde_json::from_slice(&std::fs::read(list).unwrap()).unwrap();

    let (mut packs, mut builder) = (Packs::open([&assets]).unwrap(), RegistryBuilder::new());
    for (name, (properties, _)) in &list {
        let states = properties.iter().fold(vec![String::new()], |states, (key, values)| {
            states.iter().flat_map(|state| values.iter().map(move |value| format!("{state},{key}={value}"))).collect()
        });
        for state in states {
            let _ = packs.block(&mut builder, &format!("minecraft:{name}[{}]", state.trim_start_matches(','))).unwrap();
        }
    }
    assert_eq!((packs.unresolved(), packs.warnings()), (vec![], vec![]));

    let spell =
        |defaults: &Properties<String>| Vec::from_iter(defaults.iter().map(|(key, value)| format!("{key}={value}")));
    let spelt = list.iter().map(|(name, (_, defaults))| format!("minecraft:{name}[{}]", spell(defaults).join(",")));
    let bare = list.keys().map(|name| format!("minecraft:{name}"));
    let mut studio = Studio::new(2000);
    studio.settings.lighting = Lighting::Smooth;
    let [bare, spelt] = [Vec::from_iter(bare), Vec::from_iter(spelt)].map(|states| {
        let cells = (0..).map(|index| IVec3::new(index % 40 * 2, 0, index / 40 * 2));
        let (world, _) = world_of(&[&assets], cells.zip(states.iter().map(String::as_str)));
        [[70.0, 60.0, 80.0], [10.0, -60.0, 0.0]].map(|eye| studio.shoot(&world, eye, [40.0, 0.0, 40.0], 112.0))
    });
    for (bare, spelt) in bare.iter().zip(&spelt) {
        assert!(bare.pixels().filter(|pixel| pixel.0 != [0, 0, 0, 255]).count() > 200_000);
        assert_eq!(bare.enumerate_pixels().find(|&(x, y, pixel)| *pixel != spelt[(x, y)]), None);
    }
}
