//! Chunks as bytes. Every later release must pass the tests of version 1 as they stand.

use ashvox::glam::IVec3;
use ashvox::{BiomeId, BlockId, Chunk, Error};

use crate::support::*;

/// Gold at (1, 2, 3) in stone. The first cube of biomes has number 7, and the others are swamp.
fn version_1() -> Vec<u8> {
    let (mut blocks, mut biomes) = ([0; 4096], [1; 64]);
    (blocks[1 + 16 * 3 + 256 * 2], biomes[0]) = (1, 0);
    let block_palette = b"\x02\x00\x00\x05\x00\x00\x00stone\x00\x04\x00\x00\x00gold";
    [b"\x01", &block_palette[..], &blocks, b"\x02\x00\x01\x07\x00\x05\x00\x00\x00swamp", &biomes].concat()
}

#[test]
fn the_bytes_of_version_1_are_read() {
    let chunk = Chunk::from_bytes(&version_1(), &REGISTRY).unwrap();
    assert_eq!(chunk.blocks(), Chunk::from_fn(|cell| if cell == IVec3::new(1, 2, 3) { GOLD } else { STONE }).blocks());
    assert_eq!([chunk.biome(IVec3::ZERO), chunk.biome(IVec3::X * 4)], [BiomeId(7), BiomeId::NONE]);
    let one_block = b"\x01\x01\x00\x00\x04\x00\x00\x00wood\x00\x00";
    assert_eq!(Chunk::from_bytes(one_block, &REGISTRY).unwrap(), Chunk::filled(WOOD));

    // With 258 entries, an index takes two bytes.
    let palette = [b"\x00\x03\x00\x00\x00air".repeat(257), b"\x00\x04\x00\x00\x00gold".into()].concat();
    let wide = [&b"\x01\x02\x01"[..], &palette, b"\x01\x01", &b"\x00\x01".repeat(4095), b"\x00\x00"].concat();
    let expected = Chunk::from_fn(|cell| if cell == IVec3::ZERO { GOLD } else { AIR });
    assert_eq!(Chunk::from_bytes(&wide, &REGISTRY).unwrap(), expected);
}

#[test]
fn the_same_bytes_are_written_under_any_registry() {
    for registry in [REGISTRY.clone(), registry_of(["gold"]), registry_of([""; 0])] {
        let chunk = Chunk::from_bytes(&version_1(), &registry).unwrap();
        assert_eq!(chunk.clone().to_bytes(&registry).unwrap(), version_1());
    }
}

#[test]
fn any_number_of_kinds_comes_back_under_other_ids() {
    let names = || (1..=5000).map(|number| number.to_string());
    let (forwards, backwards) = (registry_of(names()), registry_of(names().rev()));
    for kinds in [1, 2, 256, 257, 4096] {
        let id = |cell| (Chunk::index(cell) * 7 % kinds) as u16 + 1;
        let biomes = std::array::from_fn(|index| BiomeId((index % kinds) as u8));
        let bytes = Chunk::from_fn(|cell| BlockId(id(cell))).with_biomes(biomes).to_bytes(&forwards).unwrap();
        let expected = Chunk::from_fn(|cell| BlockId(5001 - id(cell))).with_biomes(biomes);
        assert_eq!(Chunk::from_bytes(&bytes, &backwards).unwrap(), expected);
    }
    assert!(matches!(Chunk::filled(BlockId(9)).to_bytes(&REGISTRY), Err(Error::Invalid(_))));
}

#[cfg(feature = "import")]
#[test]
fn a_biome_with_a_name_comes_back_under_another_id() {
    let [(first, early), (second, late)] = [0, 9].map(|others| {
        let mut builder = ashvox::RegistryBuilder::new();
        let grey = ashvox::Biome { grass: [9; 3], foliage: [9; 3], water: [9; 3] };
        (0..others).for_each(|_| _ = builder.add_biome(grey).unwrap());
        let biomes = ashvox::import::Packs::open([""; 0]).unwrap().biomes(&mut builder).unwrap();
        (builder.finish().unwrap(), biomes.id("swamp"))
    });
    assert_ne!(early, late);
    assert_eq!(Chunk::from_bytes(&version_1(), &first).unwrap().biome(IVec3::X * 4), early);
    let bytes = Chunk::default().with_biomes([early; 64]).to_bytes(&first).unwrap();
    assert_eq!(Chunk::from_bytes(&bytes, &second).unwrap().biome(IVec3::ZERO), late);
}

#[test]
fn damaged_and_newer_bytes_are_refused_without_a_panic() {
    let (whole, mut random) = (version_1(), fastrand::Rng::with_seed(1));
    let refusal = |bytes: &[u8]| Chunk::from_bytes(bytes, &REGISTRY).unwrap_err().to_string();
    assert!((0..whole.len()).all(|length| refusal(&whole[..length]).contains("damaged")));
    assert!(refusal(&[&whole[..], &[0]].concat()).contains("damaged"));
    assert!(refusal(&[&[2], &whole[1..]].concat()).contains("update the program"));
    let mut refused = 0;
    for _ in 0..2000 {
        let mut bytes = whole.clone();
        bytes[(whole.len() - 90 + random.usize(..130)) % whole.len()] = random.u8(..);
        match Chunk::from_bytes(&bytes, &REGISTRY) {
            Ok(chunk) => assert_eq!(Chunk::from_bytes(&chunk.to_bytes(&REGISTRY).unwrap(), &REGISTRY).unwrap(), chunk),
            Err(_) => refused += 1,
        }
    }
    assert!((1000..2000).contains(&refused), "{refused}");
}
