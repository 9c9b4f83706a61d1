//! Generated meshes and resource packs.

use std::fmt::Write;

use anyhow::Result;
use ashvox::image::{Rgba, RgbaImage};
use fastrand::Rng;
use serde_json::json;

use crate::files::Input;
use crate::row::Size;
use crate::support::{self, Scratch, png, zip};

/// A rough sheet of about 4,000 or 40,000 triangles.
fn sheet(size: Size) -> (Vec<[f32; 3]>, Vec<[u32; 3]>) {
    let (side, mut random) = (size.pick(45, 141), Rng::with_seed(1));
    let grid = |side: u32| (0..side * side).map(move |index| (index % side, index / side));
    let points = grid(side + 1).map(|(x, z)| [x as f32, random.f32(), z as f32]).collect();
    let corners = grid(side).map(|(x, z)| z * (side + 1) + x);
    (points, corners.flat_map(|at| [[at, at + side + 1, at + 1], [at + 1, at + side + 1, at + side + 2]]).collect())
}

pub fn obj(size: Size) -> Result<Input> {
    let ((points, triangles), mut text) = (sheet(size), String::new());
    points.iter().try_for_each(|[x, y, z]| writeln!(text, "v {x} {y} {z}"))?;
    triangles.iter().try_for_each(|[a, b, c]| writeln!(text, "f {} {} {}", a + 1, b + 1, c + 1))?;
    Ok(Input::of_bytes("sheet.obj", triangles.len() as u64, text))
}

pub fn glb(size: Size) -> Result<Input> {
    let (points, triangles) = sheet(size);
    let views: [&[u8]; 2] = [bytemuck::cast_slice(&points), bytemuck::cast_slice(&triangles)];
    let document = json!({
        "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": points.len(), "type": "VEC3",
             "min": [0, 0, 0], "max": [points[points.len() - 1][0], 1, points[points.len() - 1][2]]},
            {"bufferView": 1, "componentType": 5125, "count": 3 * triangles.len(), "type": "SCALAR"},
        ],
        "bufferViews": [
            {"buffer": 0, "byteLength": views[0].len()},
            {"buffer": 0, "byteOffset": views[0].len(), "byteLength": views[1].len()},
        ],
        "buffers": [{"byteLength": views[0].len() + views[1].len()}],
    });
    Ok(Input::of_bytes("sheet.glb", triangles.len() as u64, support::glb(&document, &views.concat())))
}

/// Random colours, with holes in one texture of four.
pub fn texture(random: &mut Rng, width: u32, height: u32) -> RgbaImage {
    let has_holes = random.u8(..4) == 0;
    RgbaImage::from_fn(width, height, |_, _| {
        let [r, g, b, coin] = random.u32(..).to_le_bytes();
        Rgba([r, g, b, if has_holes && coin < 99 { 0 } else { 255 }])
    })
}

/// A blockstate, a model and a texture for each of 200 or 2,000 blocks.
fn pack_files(size: Size) -> Vec<(String, Vec<u8>)> {
    let mut random = Rng::with_seed(1);
    let files = |number: usize| {
        let (id, image) = (format!("mod:block/b{number}"), texture(&mut random, 16, 16));
        let turned = |y| json!({"model": id, "y": y, "uvlock": true});
        let state = json!({"variants": {
            "facing=east": turned(0), "facing=south": turned(90), "facing=west": turned(180), "facing=north": turned(270),
        }});
        let parent = ["block/cube_bottom_top", "block/stairs", "block/slab"][number % 3];
        let model = json!({"parent": parent, "textures": {"bottom": id, "top": id, "side": id}});
        [
            (format!("assets/mod/blockstates/b{number}.json"), state.to_string().into()),
            (format!("assets/mod/models/block/b{number}.json"), model.to_string().into()),
            (format!("assets/mod/textures/block/b{number}.png"), png(16, 16, |x, y| image[(x, y)].0)),
        ]
    };
    (0..size.times(200)).flat_map(files).collect()
}

pub fn pack_folder(size: Size) -> Result<Input> {
    let (files, scratch) = (pack_files(size), Scratch::new());
    files.iter().for_each(|(name, bytes)| drop(scratch.write(&format!("pack/{name}"), bytes)));
    Ok(Input { path: scratch.path("pack"), amount: files.len() as u64 / 3, scratch })
}

pub fn pack_zip(size: Size) -> Result<Input> {
    let files = pack_files(size);
    Ok(Input::of_bytes("pack.zip", files.len() as u64 / 3, zip("", &files)))
}
