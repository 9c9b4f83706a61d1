//! glTF and OBJ files.

use ashvox::glam::Vec3;
use ashvox::import::{self, Mesh, Options};
use serde_json::{Value, json};

use crate::support::{Scratch, assert_refused, glb, png};

pub const OBJ: &str = "mtllib a.mtl\nusemtl wood\nv -2 0 0\nv 2 0 0\nv 2 8 0\nv -2 8 0\nvt 0 1\nf 1/1 2/1 3/1 4/1\n";

/// A square as a strip, used twice: as it is, and scaled under a moved parent.
pub fn squares() -> (Value, Vec<u8>) {
    let corners: [f32; 12] = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 1.0, 1.0, 0.0];
    let document = json!({
        "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}],
        "nodes": [
            {"mesh": 0, "children": [1]}, {"translation": [0, 0, 3], "children": [2]}, {"mesh": 0, "scale": [-2, 1, 1]},
        ],
        "meshes": [{"primitives": [
            {"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "indices": 2, "mode": 5, "material": 0},
        ]}],
        "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}, "alphaMode": "MASK"}],
        "textures": [{"source": 0}], "images": [{"uri": "old%20wood.png"}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3", "min": [0, 0, 0], "max": [1, 1, 0]},
            {"bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC2"},
            {"bufferView": 1, "componentType": 5121, "count": 4, "type": "SCALAR"},
        ],
        "bufferViews": [
            {"buffer": 0, "byteLength": 48, "byteStride": 12}, {"buffer": 0, "byteOffset": 48, "byteLength": 4},
        ],
        "buffers": [{"byteLength": 52}],
    });
    (document, corners.iter().flat_map(|number| number.to_le_bytes()).chain(0..4).collect())
}

#[test]
fn gltf_nodes_nest_and_buffers_come_from_anywhere() {
    let (scratch, (mut document, buffer)) = (Scratch::new(), squares());
    scratch.write("old wood.png", png(1, 1, |_, _| [255; 4]));
    scratch.write("data/a.bin", &buffer);
    let mut paths = vec![scratch.write("a.glb", glb(&document, &buffer))];
    let inline = "data:;base64,AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAAAACAPwAAgD8AAAAAAAECAw==";
    for (name, uri) in [("b.gltf", "data/a.bin"), ("c.gltf", inline)] {
        document["buffers"][0]["uri"] = uri.into();
        paths.push(scratch.write(name, format!("\u{feff}{document}")));
    }
    for mesh in paths.iter().map(|path| Mesh::open(path).unwrap()) {
        assert_eq!((mesh.triangles(), mesh.bounds()), (4, [Vec3::new(-2.0, 0.0, 0.0), Vec3::new(1.0, 1.0, 3.0)]));
        assert_eq!(mesh.unresolved(), [""; 0]);
    }
}

#[test]
fn a_mesh_opens_under_any_name() {
    let (scratch, (mut document, buffer)) = (Scratch::new(), squares());
    let binary = glb(&document, &buffer);
    scratch.write("a.bin", &buffer);
    document["buffers"][0]["uri"] = "a.bin".into();
    let mut names = vec!["download", "a.json", "a.vrm", "a.OBJ", "a.glb", ".hidden", "air", "water", "a[b=c]%20é.txt"];
    names.extend(cfg!(unix).then_some(["scan 12:30.obj", "a\\b.gltf"]).into_iter().flatten());
    for name in names {
        for content in [binary.clone(), document.to_string().into(), OBJ.into()] {
            let path = scratch.write(name, content);
            let world = import::open(&path, &Options::default()).unwrap().world;
            assert!(world.registry().block_box(world.block([0; 3])).is_some() && !import::uses_packs(path), "{name}");
        }
    }
}

#[test]
fn gltf_extensions_repeat_and_hide_nodes_or_are_refused_by_name() {
    let (scratch, (mut document, buffer)) = (Scratch::new(), squares());
    let instances = json!({"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 0}}});
    document["nodes"][0]["extensions"] = instances;
    document["nodes"][1]["extensions"] = json!({"KHR_node_visibility": {"visible": false}});
    document["animations"] = json!([{"channels": [{"sampler": 0, "target": {"path": "pointer"}}], "samplers": []}]);
    document["extensionsRequired"] = json!(["EXT_mesh_gpu_instancing", "KHR_node_visibility", "KHR_materials_unlit"]);
    let mesh = Mesh::open(scratch.write("a.glb", glb(&document, &buffer))).unwrap();
    assert_eq!((mesh.triangles(), mesh.bounds()), (8, [Vec3::ZERO, Vec3::new(2.0, 2.0, 0.0)]));
    for name in ["KHR_draco_mesh_compression", "EXT_meshopt_compression", "KHR_texture_basisu"] {
        document["extensionsRequired"] = json!([name]);
        assert_refused(&scratch.write("a.glb", glb(&document, &buffer)), name);
    }
}

#[cfg(feature = "cli")]
#[test]
fn a_gltfs_texture_may_be_webp() {
    let (scratch, (mut document, buffer)) = (Scratch::new(), squares());
    document["textures"] = json!([{"extensions": {"EXT_texture_webp": {"source": 0}}}]);
    (document["images"][0]["uri"], document["extensionsRequired"]) = (json!("a.webp"), json!(["EXT_texture_webp"]));
    image::RgbaImage::from_pixel(1, 1, image::Rgba([11, 22, 33, 255])).save(scratch.path("a.webp")).unwrap();
    let mesh = Mesh::open(scratch.write("a.glb", glb(&document, &buffer))).unwrap();
    assert!(format!("{mesh:?}").contains("[11, 22, 33, 255]"));
}

#[test]
fn a_large_mesh_shrinks_to_stand_in_its_cell() {
    let scratch = Scratch::new();
    let mesh = Mesh::open(scratch.write("a.obj", OBJ)).unwrap();
    let fitted = mesh.bounds().map(|corner| mesh.fit().transform_point3(corner));
    assert_eq!(fitted, [Vec3::new(0.25, 0.0, 0.5), Vec3::new(0.75, 1.0, 0.5)]);
    assert_eq!(mesh.unresolved(), ["file a.mtl"]);
}

#[test]
fn a_texture_is_sought_only_in_the_meshs_folder() {
    let scratch = Scratch::new();
    let (path, outside) = (scratch.write("mesh/a.obj", OBJ), scratch.write("outside.png", png(1, 1, |_, _| [9; 4])));
    scratch.write("mesh/old wood.png", png(1, 1, |_, _| [255; 4]));
    let absolute = outside.to_str().unwrap();
    for (texture, is_found) in [(r"C:\Art\old wood.png", true), ("../outside.png", false), (absolute, false)] {
        scratch.write("mesh/a.mtl", format!("\u{feff}newmtl wood\r\nmap_Kd {texture}\r\n"));
        let missing = Vec::from_iter((!is_found).then(|| format!("file {texture}")));
        assert_eq!(Mesh::open(&path).unwrap().unresolved(), missing);
    }
}

#[test]
fn unsound_meshes_are_refused() {
    let scratch = Scratch::new();
    for (pointer, value, cause) in [
        ("/nodes/1/children/0", 0, "cycle"),
        ("/accessors/0/count", 0, "no elements"),
        ("/accessors/0/count", 3, "vertex that does not exist"),
        ("/accessors/0/count", 9, "past the end"),
        ("/accessors/2/componentType", 5126, "wrong type"),
        ("/meshes/0/primitives/0/attributes/POSITION", 7, "accessor that is missing"),
    ] {
        let (mut document, buffer) = squares();
        *document.pointer_mut(pointer).unwrap() = value.into();
        assert_refused(&scratch.write("a.glb", glb(&document, &buffer)), cause);
    }
    assert_refused(&scratch.write("a.glb", b"glTF\x02\0\0\0\x01\0\0\0"), "lies about its length");
    assert_refused(&scratch.write("a.obj", ""), "no triangles");
    assert_refused(&scratch.write("a.obj", "v 0 0 0\nf 1 2 3"), "not a valid OBJ");
}

#[test]
fn a_materials_colour_is_one_number_or_three() {
    let scratch = Scratch::new();
    let path = scratch.write("a.obj", OBJ);
    let [short, long] = ["Ka 1\nKe 0 0\nKd 0.25", "Kd 0.25 0.25 0.25"].map(|colour| {
        scratch.write("a.mtl", format!("newmtl wood\n{colour}\n"));
        format!("{:?}", Mesh::open(&path).unwrap())
    });
    assert!(short == long && short.contains("[137, 137, 137, 255]"), "{short}");
    scratch.write("a.mtl", "newmtl wood\nKd 1 0\n");
    let message = Mesh::open(&path).unwrap_err().to_string();
    assert!(message.ends_with("a.mtl: line 2: a colour needs one number or three"), "{message}");
}

#[test]
fn lines_may_end_in_a_lone_return() {
    let scratch = Scratch::new();
    scratch.write("a.mtl", "newmtl wood\rmap_Kd gone.png\r");
    let mesh = Mesh::open(scratch.write("a.obj", OBJ.replace('\n', "\r"))).unwrap();
    assert_eq!((mesh.triangles(), mesh.unresolved()), (2, &["file gone.png".to_owned()][..]));
}
