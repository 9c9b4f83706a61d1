//! MagicaVoxel scenes, written by `dot_vox`.

use std::collections::BTreeMap;

use ashvox::import::{Material, Options, Structure};
use dot_vox::{DEFAULT_PALETTE, Dict, DotVoxData, Frame, Model, Rotation, SceneNode, ShapeModel, Size, Voxel};

use crate::support::{Scratch, assert_refused, cells, load};

/// Odd and even sides and no symmetry. `dot_vox` counts colours from 0.
const VOXELS: [[u8; 4]; 4] = [[0, 0, 0, 0], [2, 0, 0, 1], [0, 3, 0, 2], [1, 1, 4, 254]];
const SIZE: [u32; 3] = [3, 4, 5];

fn transform(child: u32, frame: &[(&str, String)]) -> SceneNode {
    let frame = Frame::new(frame.iter().map(|(key, value)| (key.to_string(), value.clone())).collect());
    SceneNode::Transform { attributes: Dict::new(), frames: vec![frame], child, layer_id: u32::MAX }
}

fn group(children: Vec<u32>) -> SceneNode {
    SceneNode::Group { attributes: Dict::new(), children }
}

fn shape() -> SceneNode {
    SceneNode::Shape { attributes: Dict::new(), models: vec![ShapeModel { model_id: 0, attributes: Dict::new() }] }
}

fn scene(scenes: Vec<SceneNode>, palette: Vec<dot_vox::Color>) -> Vec<u8> {
    let voxels = VOXELS.iter().map(|&[x, y, z, i]| Voxel { x, y, z, i }).collect();
    let models = vec![Model { size: Size { x: SIZE[0], y: SIZE[1], z: SIZE[2] }, voxels }];
    let (materials, layers, index_map) = Default::default();
    let mut bytes = Vec::new();
    DotVoxData { version: 150, index_map, models, palette, materials, scenes, layers }.write_vox(&mut bytes).unwrap();
    bytes
}

/// A model beside a copy under two nested transforms.
pub fn nested(outer: u8, inner: u8) -> Vec<u8> {
    let moved = |child, turn: u8, offset: &str| transform(child, &[("_r", turn.to_string()), ("_t", offset.into())]);
    let nodes = [transform(1, &[]), group(vec![2, 6]), moved(3, outer, "40 -7 3"), group(vec![4])];
    let more = [moved(5, inner, "-5 2 11"), shape(), transform(5, &[])];
    scene(nodes.into_iter().chain(more).collect(), DEFAULT_PALETTE.clone())
}

#[test]
fn nested_transforms_give_the_exact_cells_in_all_48_orientations() {
    let orientations: Vec<u8> = (0..128).filter(|byte| [1, 2, 4, 6, 8, 9].contains(&(byte & 15))).collect();
    assert_eq!(orientations.len(), 48);
    let apply = |turn: u8, offset: [f32; 3], point: [f32; 3]| {
        let columns = Rotation::from_byte(turn).to_cols_array_2d();
        [0, 1, 2].map(|row| offset[row] + (0..3).map(|column| columns[column][row] * point[column]).sum::<f32>())
    };
    let scratch = Scratch::new();
    for (index, &outer) in orientations.iter().enumerate() {
        let inner = orientations[(index * 7 + 5) % 48];
        let mut expected = Vec::new();
        for voxel in VOXELS {
            let centre = [0, 1, 2].map(|axis| f32::from(voxel[axis]) + 0.5 - (SIZE[axis] / 2) as f32);
            for point in [centre, apply(outer, [40.0, -7.0, 3.0], apply(inner, [-5.0, 2.0, 11.0], centre))] {
                let [x, y, z] = point.map(|coordinate| coordinate.floor() as i32);
                expected.push((ashvox::glam::ivec3(x, z, -y), (voxel[3] + 1).to_string()));
            }
        }
        let least = expected.iter().map(|cell| cell.0).reduce(|a, b| a.min(b)).unwrap();
        let options = Options { origin: [-20, -3, 5].into(), ..Options::default() };
        let expected = expected.into_iter().map(|(cell, name)| ((cell - least + options.origin).to_array(), name));
        let world = load(&scratch.write("turned.vox", nested(outer, inner)), &options).world;
        assert_eq!(cells(&world), expected.collect::<BTreeMap<_, _>>(), "{outer} around {inner}");
    }
}

#[test]
fn colour_indices_1_and_255_are_palette_entries_0_and_254() {
    let palette = (0..=255).map(|entry| dot_vox::Color { r: entry, g: 7, b: 9, a: 255 }).collect();
    let scratch = Scratch::new();
    let structure = Structure::open(scratch.write("a.vox", scene(Vec::new(), palette)), &Options::default()).unwrap();
    let entry = |name, entry| (name, Some(Material { colour: [entry, 7, 9, 255], light: 0 }));
    assert_eq!(structure.states(), [entry("1", 0), entry("2", 1), entry("3", 2), entry("255", 254)]);
}

#[test]
fn a_file_without_a_palette_has_the_default_one() {
    let words = |numbers: &[u32]| numbers.iter().flat_map(|number| number.to_le_bytes()).collect::<Vec<_>>();
    let voxels: Vec<u8> = (1..=255).flat_map(|index| [index, 0, 0, index]).collect();
    let body = [&b"SIZE"[..], &words(&[12, 0, 256, 1, 1]), b"XYZI", &words(&[1024, 0, 255]), &voxels].concat();
    let bytes = [&b"VOX "[..], &words(&[150]), b"MAIN", &words(&[0, body.len() as u32]), &body].concat();
    let scratch = Scratch::new();
    let structure = Structure::open(scratch.write("a.vox", bytes), &Options::default()).unwrap();
    let colours: Vec<_> = structure.states().iter().map(|state| state.1.unwrap().colour).collect();
    assert_eq!(colours, DEFAULT_PALETTE[..255].iter().map(|&colour| colour.into()).collect::<Vec<[u8; 4]>>());
}

#[test]
fn materials_give_transparency_and_light() {
    let scratch = Scratch::new();
    for (properties, alpha, light) in [
        ("_type=_emit _emit=1", 255, 10),
        ("_type=_emit _emit=0.25 _flux=1", 255, 8),
        ("_type=_emit _weight=1 _flux=4", 255, 15),
        ("_type=_emit _emit=0.001", 255, 1),
        ("_type=_emit _emit=NaN _flux=2", 255, 0),
        ("_type=_diffuse _emit=1 _alpha=0.5", 255, 0),
        ("_type=_glass _alpha=0.6", 102, 0),
        ("_type=_blend _trans=1", 51, 0),
        ("_type=_media _d=0.1", 161, 0),
    ] {
        let mut file = dot_vox::load_bytes(&scene(Vec::new(), DEFAULT_PALETTE.clone())).unwrap();
        let pairs = properties.split(' ').filter_map(|pair| pair.split_once('='));
        let properties: Dict = pairs.map(|(key, value)| (key.into(), value.into())).collect();
        file.materials = vec![dot_vox::Material { id: 1, properties }];
        let mut bytes = Vec::new();
        file.write_vox(&mut bytes).unwrap();
        let structure = Structure::open(scratch.write("a.vox", bytes), &Options::default()).unwrap();
        let expected = Material { colour: [255, 255, 255, alpha], light };
        assert_eq!(structure.states()[0], ("1", Some(expected)), "{:?}", file.materials);
    }
}

#[test]
fn unsound_scene_graphs_are_refused() {
    let scratch = Scratch::new();
    let file = |nodes| scratch.write("graph.vox", scene(nodes, DEFAULT_PALETTE.clone()));
    assert_refused(&file(vec![transform(1, &[]), group(vec![0])]), "cycle");
    assert_refused(&file(vec![transform(9, &[])]), "lacks the node 9");
    assert_refused(&file((1..60).map(|next| group(vec![next, next])).chain([shape()]).collect()), "more than");
    assert_refused(&scratch.write("turn.vox", nested(0, 4)), "\"0\" is not a rotation");
}

#[test]
fn a_schematic_written_from_a_vox_keeps_its_materials() {
    let scratch = Scratch::new();
    let mut file = dot_vox::load_bytes(&nested(4, 4)).unwrap();
    let material = |id, pairs: [(&str, &str); 2]| dot_vox::Material {
        id,
        properties: pairs.into_iter().map(|(key, value)| (key.into(), value.into())).collect(),
    };
    file.materials =
        vec![material(2, [("_type", "_glass"), ("_alpha", "0.6")]), material(3, [("_type", "_emit"), ("_emit", "1")])];
    let mut bytes = Vec::new();
    file.write_vox(&mut bytes).unwrap();
    let paths = [scratch.write("a.vox", bytes), scratch.path("a.schem")];
    let first = load(&paths[0], &Options::default());
    ashvox::import::write_schem(&first.world, first.bounds, &paths[1]).unwrap();
    assert_eq!(cells(&load(&paths[1], &Options::default()).world), cells(&first.world));
    let [original, written] = paths.map(|path| Structure::open(path, &Options::default()).unwrap());
    assert_eq!(BTreeMap::from_iter(written.states()), BTreeMap::from_iter(original.states()));
}
