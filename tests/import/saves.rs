//! Anvil saves, written by `fastanvil`.

use std::fs;
use std::io::{Cursor, Write};
use std::sync::{Arc, Mutex};

use ashvox::glam::{DVec3, IVec3};
use ashvox::import::{self, Options};
use ashvox::{Bounds, chunk_of};
use fastanvil::{CompressionScheme, Region};
use fastnbt::{Value, nbt};
use fastrand::Rng;

use crate::support::*;

/// A finished column of two random chunks, in the layout of a data version.
pub fn column(random: &mut Rng, [x, z]: [i32; 2], version: i32, expected: &mut Cells) -> Vec<u8> {
    let mut sections = vec![nbt!({"Y": -5_i8, "SkyLight": [B; 0]})];
    for (y, entries, bits) in [(-1_i8, 3, 4), (2, 17, 5)] {
        let indices = random_blocks(random, Bounds::of_chunk(IVec3::new(x, y.into(), z)), entries, expected);
        let (palette, data) = (numbered_palette(entries), pack_bits(&indices, bits, version >= 2529));
        sections.push(match version {
            ..2836 => nbt!({"Y": y, "Palette": palette, "BlockStates": data}),
            _ => nbt!({"Y": y, "block_states": {"palette": palette, "data": data}}),
        });
    }
    nbt_bytes(&match version {
        ..2844 => {
            nbt!({"DataVersion": version, "Level": {"xPos": x, "zPos": z, "Status": "full", "Sections": sections}})
        }
        _ => nbt!({"DataVersion": version, "xPos": x, "zPos": z, "Status": "minecraft:full", "sections": sections}),
    })
}

fn of_one_entry(entry: Value) -> Vec<u8> {
    nbt_bytes(
        &nbt!({"DataVersion": 4000, "Status": "full", "sections": [{"Y": 0_i8, "block_states": {"palette": [entry]}}]}),
    )
}

/// A region whose first row holds these columns.
pub fn region(columns: impl IntoIterator<Item = (CompressionScheme, Vec<u8>)>) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut region = Region::create(Cursor::new(&mut bytes)).unwrap();
    for (x, (scheme, data)) in columns.into_iter().enumerate() {
        region.write_compressed_chunk(x, 0, scheme, &data).unwrap();
    }
    bytes
}

pub fn stored(bytes: Vec<u8>) -> (CompressionScheme, Vec<u8>) {
    (CompressionScheme::Uncompressed, bytes)
}

fn zlib(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

pub fn lz4(bytes: &[u8]) -> Vec<u8> {
    let mut compressed = Vec::new();
    lz4_java_wrc::Lz4BlockOutput::new(&mut compressed).write_all(bytes).unwrap();
    compressed
}

/// Where the data of a column in the first row starts: its length, then its compression.
fn start_of(region: &[u8], x: usize) -> usize {
    (u32::from_be_bytes(region[4 * x..][..4].try_into().unwrap()) >> 8) as usize * 4096
}

#[test]
fn every_layout_and_compression_mixes_in_one_region() {
    let (scratch, random, mut expected) = (Scratch::new(), &mut Rng::with_seed(1), Cells::new());
    let mut column = |x: i32, version| column(random, [x - 32, 64], version, &mut expected);
    let mut bytes = region([
        (CompressionScheme::Gzip, gzip(&column(0, 1631))),
        (CompressionScheme::Zlib, zlib(&column(1, 2529))),
        (CompressionScheme::Lz4, lz4(&column(2, 2840))),
        stored(column(3, 3955)),
        stored(Vec::new()),
        stored(nbt_bytes(&nbt!({"DataVersion": 3955, "xPos": -27, "Status": "minecraft:carvers",
                                "sections": [{"Y": 0_i8, "block_states": {"palette": [{"Name": "stone"}]}}]}))),
    ]);
    let (external, one_short) = (start_of(&bytes, 4), start_of(&bytes, 1));
    bytes[external + 4] = 128 + 2;
    bytes[one_short + 3] = bytes[one_short + 3].wrapping_sub(1);
    scratch.write("save/DIM-1/region/c.-28.64.mcc", zlib(&column(4, 3955)));
    scratch.write("save/DIM-1/region/r.0.0.mca", "");
    scratch.write("save/DIM-1/region/renamed.mca", &bytes);
    scratch.write("save/DIM-1/region/r.-1.2.mca", &bytes);
    scratch.write("save/level.dat", "");
    for name in ["", "/level.dat", "/DIM-1", "/DIM-1/region", "/DIM-1/region/r.-1.2.mca", "/DIM-1/region/renamed.mca"] {
        let imported = load(&scratch.path(&format!("save{name}")), &Options::default());
        assert_eq!(imported.warnings, [""; 0]);
        assert!(cells(&imported.world) == expected, "{name}");
    }
    assert_eq!(fs::read(scratch.path("save/DIM-1/region/r.-1.2.mca")).unwrap(), bytes);
}

#[test]
fn palette_entries_may_be_plain_names() {
    let scratch = Scratch::new();
    let entries = [nbt!("stone"), nbt!({"": "stone"}), nbt!({"id": "minecraft:stone", "properties": {"a": "b"}})];
    let path = scratch.write("r.0.0.mca", region(entries.map(|entry| stored(of_one_entry(entry)))));
    let summary = import::inspect(path, &Options::default()).unwrap();
    assert_eq!(summary.counts, [("minecraft:stone".to_owned(), 3 * 4096)].into());
}

#[test]
fn damaged_chunks_are_reported_once_and_the_rest_is_kept() {
    let (scratch, random, mut expected) = (Scratch::new(), &mut Rng::with_seed(2), Cells::new());
    let lost = column(random, [1, 0], 3955, &mut Cells::new());
    let path = scratch.write(
        "region/r.0.0.mca",
        region([
            stored(column(random, [0, 0], 3955, &mut expected)),
            (CompressionScheme::Zlib, zlib(&lost)[..900].to_vec()),
            stored(nbt_bytes(&nbt!({"DataVersion": 1343, "Level": {"xPos": 2}}))),
            stored(column(random, [3, 0], 3955, &mut expected)),
        ]),
    );
    scratch.write("region/r.1.0.mca", "short");
    let imported = load(path.parent().unwrap(), &Options::default());
    assert!(cells(&imported.world) == expected);
    let causes = ["r.0.0.mca: chunk 1, 0 (at x 16, z 0)", "r.1.0.mca: it is cut short"];
    assert_eq!(imported.warnings.len(), 2);
    assert!(imported.warnings.iter().zip(causes).all(|(warning, cause)| warning.contains(cause)), "{imported:?}");
}

#[test]
fn saves_without_a_readable_chunk_say_why() {
    let scratch = Scratch::new();
    let only = |column: Value| scratch.write("r.0.0.mca", region([stored(nbt_bytes(&column))]));
    assert_refused(&only(nbt!({"DataVersion": 3955, "Sections": {"4": {"Valid": 1_i8}}})), "no finished chunks");
    assert_refused(&only(nbt!({"DataVersion": 3955, "Entities": []})), "no finished chunks");
    assert_refused(&scratch.write("text.mca", "not a region\n".repeat(1000)), "no chunk can be read");
    assert_refused(&scratch.path("r.9.9.mca"), "os error 2");
    let zipped = zip("My World/", &[("level.dat".into(), Vec::new())]);
    assert_refused(&scratch.write("map.zip", zipped), "no region files");
    scratch.write("phone/db/CURRENT", "");
    assert_refused(scratch.write("phone/level.dat", "").parent().unwrap(), "Bedrock");
}

#[test]
fn an_oversized_chunk_is_skipped_but_a_save_full_of_them_is_refused() {
    let (scratch, bomb) = (Scratch::new(), (CompressionScheme::Zlib, zlib(&vec![0; 64_000_001])));
    let mut bytes = region([bomb, stored(of_one_entry(nbt!("stone")))]);
    let summary = import::inspect(scratch.write("r.0.0.mca", &bytes), &Options::default()).unwrap();
    assert!(summary.blocks == 4096 && summary.warnings[0].contains("limit of 64 MB"), "{summary:?}");
    (1..1024).for_each(|slot| bytes.copy_within(..4, 4 * slot));
    assert_refused(&scratch.write("r.0.0.mca", bytes), "its chunks decompress to more than the limit of");
}

#[test]
fn a_crop_cuts_blocks_and_a_view_limits_the_scan() {
    let (scratch, random, mut expected) = (Scratch::new(), &mut Rng::with_seed(3), Cells::new());
    let path = scratch.write("r.0.0.mca", region((0..12).map(|x| stored(column(random, [x, 0], 3955, &mut expected)))));
    let crop = Bounds::new([5, -3, 2], [100, 40, 9]);
    let reports = Arc::new(Mutex::new(Vec::new()));
    let log = reports.clone();
    let progress: import::Progress = Arc::new(move |done, total| log.lock().unwrap().push((done, total)));
    let within = Some(Bounds::new([-50; 3], [47; 3]));
    let options = Options { crop: Some(crop), within, progress: Some(progress), ..Options::default() };
    let imported = load(&path, &options);
    expected.retain(|&at, _| crop.contains(at.into()) && at[0] < 48);
    assert!(cells(&imported.world) == expected);
    assert_eq!(imported.bounds, Bounds { max: crop.max.with_x(47), ..crop });
    reports.lock().unwrap().sort_unstable();
    assert_eq!(*reports.lock().unwrap(), [(1, 3), (2, 3), (3, 3)]);
    assert_eq!(import::inspect(&path, &options).unwrap().blocks, expected.len() as u64);
}

#[test]
fn only_the_chunks_near_the_camera_are_in_memory() {
    let scratch = Scratch::new();
    let path = scratch.write("r.0.0.mca", region((0..32).map(|_| stored(of_one_entry(nbt!("stone"))))));
    let mut world = import::open(path, &Options::default()).unwrap().world;
    for x in [8, 500, 8] {
        world.stream_around(DVec3::new(x.into(), 0.0, 0.0), 2).unwrap();
        world.wait_until_ready();
        assert_eq!(world.registry().name(world.block([x, 3, 3])), Some("minecraft:stone"));
        assert!(world.chunks().all(|(at, _)| at.chebyshev_distance(chunk_of(IVec3::X * x)) <= 4));
    }
}
