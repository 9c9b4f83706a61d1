//! `ashvox render --data`, checked through its files alone.

use std::fs::{self, File};

use ashvox::glam::{DMat3, DMat4, DVec3, IVec3};
use serde_json::Value;
use tiff::decoder::{Decoder, DecodingResult};

use crate::folder::{Folder, YARD};

const SIZE: [usize; 2] = [64, 48];

/// The values of a file whose header is the one that `numpy.save` writes for this type and shape.
pub fn array<T: bytemuck::Pod>(folder: &Folder, name: &str, kind: &str, shape: &str) -> Vec<T> {
    let bytes = fs::read(folder.path(name)).unwrap();
    let literal = format!("{{'descr': '<{kind}', 'fortran_order': False, 'shape': {shape}, }}");
    assert_eq!(
        (&bytes[..10], bytes[10..127].trim_ascii_end(), bytes[127]),
        (&b"\x93NUMPY\x01\x00v\x00"[..], literal.as_bytes(), b'\n')
    );
    bytes[128..].chunks(size_of::<T>()).map(bytemuck::pod_read_unaligned).collect()
}

/// The depth, state and normal where a ray first meets one of the yard's boxes.
fn cast(origin: DVec3, direction: DVec3) -> Option<(f64, &'static str, DVec3)> {
    let hits = YARD.into_iter().filter_map(|(state, min, max)| {
        let [a, b] = [IVec3::from(min), IVec3::from(max) + 1].map(|corner| (corner.as_dvec3() - origin) / direction);
        let (entry, axis) = (a.min(b).max_element(), a.min(b).max_position());
        (entry > 0.0 && entry < a.max(b).min_element())
            .then(|| (entry, state, -DVec3::AXES[axis] * direction[axis].signum()))
    });
    hits.min_by(|a, b| a.0.total_cmp(&b.0))
}

#[test]
fn the_files_of_a_path_equal_a_ray_cast_through_their_own_matrices() {
    let (folder, eyes) = (Folder::new(), [[8.3, 9.1, 19.7], [-4.2, 5.3, -6.1], [20.1, 2.2, 6.3]]);
    let frames = eyes.map(|eye| serde_json::json!({"eye": eye, "target": [8, 1, 5]}));
    folder.write("path.json", serde_json::json!({"fov": 60, "frames": frames}).to_string());
    folder.succeed("ashvox render yard.schem --path path.json --size 64x48 --data npy,tiff --validate -o out");
    assert_eq!(folder.list("out").len(), 3 * (1 + 1 + 2 * 4) + 1);
    let json = |name: &str| serde_json::from_slice::<Value>(&fs::read(folder.path(name)).unwrap()).unwrap();
    let names = json("out/blocks.json");

    for (frame, eye) in eyes.into_iter().enumerate() {
        let name = |plane: &str| format!("out/{frame:04}.{plane}");
        let camera = json(&name("camera.json"));
        let intrinsics =
            DMat3::from_cols_array_2d(&serde_json::from_value(camera["intrinsics"].clone()).unwrap()).transpose();
        let placed = DMat4::from_cols_array_2d(&serde_json::from_value(camera["camera_from_world"].clone()).unwrap())
            .transpose()
            .inverse();
        assert!(placed.transform_point3(DVec3::ZERO).abs_diff_eq(eye.into(), 1e-9));
        let (depths, normals) = (
            array::<f32>(&folder, &name("depth.npy"), "f4", "(48, 64)"),
            array::<f32>(&folder, &name("normal.npy"), "f4", "(48, 64, 3)"),
        );
        let (blocks, positions) = (
            array::<u16>(&folder, &name("block.npy"), "u2", "(48, 64)"),
            array::<i32>(&folder, &name("position.npy"), "i4", "(48, 64, 3)"),
        );

        for pixel in 0..SIZE[0] * SIZE[1] {
            let centre = DVec3::new((pixel % SIZE[0]) as f64 + 0.5, (pixel / SIZE[0]) as f64 + 0.5, 1.0);
            let direction = placed.transform_vector3(intrinsics.inverse() * centre);
            let Some((depth, state, normal)) = cast(eye.into(), direction) else {
                assert_eq!((depths[pixel], blocks[pixel]), (f32::INFINITY, 0));
                continue;
            };
            let position = (DVec3::from(eye) + direction * depth - normal / 2.0).floor().as_ivec3();
            assert!((f64::from(depths[pixel]) - depth).abs() < 1e-3 && names[usize::from(blocks[pixel])] == state);
            assert_eq!(
                (&normals[3 * pixel..][..3], &positions[3 * pixel..][..3]),
                (&normal.as_vec3().to_array()[..], &position.to_array()[..])
            );
        }

        let image = |plane| Decoder::new(File::open(folder.path(&name(plane))).unwrap()).unwrap().read_image().unwrap();
        assert!(matches!(image("depth.tiff"), DecodingResult::F32(found) if found == depths));
        assert!(matches!(image("normal.tiff"), DecodingResult::F32(found) if found == normals));
        assert!(matches!(image("block.tiff"), DecodingResult::U16(found) if found == blocks));
        assert!(matches!(image("position.tiff"), DecodingResult::I32(found) if found == positions));
    }
}

#[test]
fn one_pictures_data_lies_beside_it_and_leaves_it_as_it_was() {
    let folder = Folder::new();
    assert!(
        folder.draw("ashvox render yard.schem --size 64x48")
            == folder.draw("ashvox render yard.schem --size 64x48 --data npy")
    );
    let beside = ["block.npy", "blocks.json", "camera.json", "depth.npy", "normal.npy", "png", "position.npy"];
    assert_eq!(folder.list("")[..beside.len()], beside.map(|ending| format!("drawn.{ending}")));
}
