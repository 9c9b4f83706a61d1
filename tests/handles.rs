//! Handles in the wrong place, and the traits that public types promise. None of it needs a device.

use std::fmt::Debug;

use ashvox::atlas::{self, AtlasOptions, Atlases};
use ashvox::glam::{DVec3, IVec3};
use ashvox::image::RgbaImage;
use ashvox::sprite::{self, Batcher, Sprite};
use ashvox::*;

#[track_caller]
fn assert_invalid<T: Debug>(result: Result<T>, advice: &str) {
    assert!(matches!(&result, Err(Error::Invalid(message)) if message.contains(advice)), "{result:?}");
}

fn water(texture: TextureId) -> Fluid {
    let (tint, murk) = ([255; 3], [0; 3]);
    Fluid { still: texture, flowing: texture, tint, biome_tint: None, murk, visibility: 9.0, glows: false }
}

#[test]
fn a_builder_refuses_the_handles_of_another_and_carries_on() {
    let [(mut ours, texture, model, fluid), (_, their_texture, their_model, their_fluid)] = [(); 2].map(|()| {
        let mut builder = RegistryBuilder::new();
        let texture = builder.add_colour([255; 4]);
        let (model, fluid) = (builder.add_model(Model::cross()).unwrap(), builder.add_fluid(water(texture)).unwrap());
        (builder, texture, model, fluid)
    });
    let cube = Block::cube(texture);
    for block in [
        Block::cube(their_texture),
        Block::new(their_model, [texture]),
        cube.clone().face(Face::Up, their_texture),
        cube.clone().with(Block::new(model, [their_texture])),
        Block::one_of([(1, cube.clone()), (1, Block::cube(their_texture))]),
        cube.clone().holding(their_fluid, 14),
    ] {
        assert_invalid(ours.add_block("mixed", block), "to this one");
    }
    assert_invalid(ours.add_fluid(Fluid { flowing: their_texture, ..water(texture) }), "to this one");
    let id = ours.add_block("mixed", cube.holding(fluid, 14)).unwrap();
    assert_eq!(Vec::from_iter(ours.finish().unwrap().blocks()), [(BlockId::AIR, "air"), (id, "mixed")]);
}

fn one_tinted_block() -> (Registry, BlockId) {
    let mut builder = RegistryBuilder::new();
    let block = Block::cube(builder.add_colour([255; 4])).biome_tint(BiomeTint::Grass);
    let id = builder.add_block("grass", block).unwrap();
    (builder.finish().unwrap(), id)
}

#[test]
fn a_world_refuses_a_block_that_its_registry_lacks() {
    let ((registry, _), foreign) = (one_tinted_block(), BlockId(2));
    assert_eq!(
        (registry.name(foreign), registry.block_box(foreign), registry.fluid_height(foreign)),
        (None, None, None)
    );
    let mut world = World::new(&registry);
    assert_invalid(world.set_block([0; 3], foreign), "Registry::id");
    assert_invalid(world.fill(Bounds::new([0; 3], [40; 3]), foreign), "Registry::id");
    assert_invalid(world.set_chunk(IVec3::ZERO, Chunk::from_fn(|cell| BlockId(cell.x as u16))), "Registry::id");
    assert_eq!(world.chunks().len(), 0);

    let mut world = World::streamed(&registry, move |_| Ok(Chunk::filled(foreign)));
    assert!(matches!(world.set_block([0; 3], BlockId::AIR), Err(Error::Source { .. })));
    world.stream_around(DVec3::ZERO, 0).unwrap();
    world.wait_until_ready();
    assert_eq!((world.take_errors().len(), world.counts()), (27, vec![0, 0]));
}

#[test]
fn a_biome_that_the_registry_lacks_is_no_biome() {
    let (registry, grass) = one_tinted_block();
    let bytes = [BiomeId::NONE, BiomeId(200)].map(|biome| {
        let mut world = World::new(&registry);
        world.set_chunk(IVec3::ZERO, Chunk::filled(grass).with_biomes([biome; 64])).unwrap();
        Forecast::new(&world, DVec3::ZERO, &Settings::default(), Limits::GUARANTEED, u64::MAX).instance_bytes
    });
    assert!(bytes[0] > 0 && bytes[0] == bytes[1], "{bytes:?}");
}

#[test]
fn atlases_and_batchers_know_only_their_own() {
    let [(mut atlases, _, _, batcher, slot), (_, their_atlas, their_image, _, their_slot)] = [(); 2].map(|()| {
        let (mut atlases, mut batcher) = (Atlases::new(), Batcher::new(1).unwrap());
        let atlas = atlases.create_atlas("level", AtlasOptions::default()).unwrap();
        let image = atlases.add_to(atlas, RgbaImage::new(1, 1)).unwrap();
        let slot = batcher.add(Sprite::new(image, [0.0; 2])).unwrap();
        (atlases, atlas, image, batcher, slot)
    });
    for result in [
        atlases.add_to(their_atlas, RgbaImage::new(1, 1)).map(drop),
        atlases.usage(their_atlas).map(drop),
        atlases.compact(their_atlas),
        atlases.free_atlas(their_atlas),
        atlases.read(their_image).map(drop),
        atlases.write(their_image, [0, 0], &RgbaImage::new(1, 1)),
        atlases.deallocate(their_image),
        atlases.free(their_image),
    ] {
        assert_invalid(result, "another set");
    }
    assert!(!atlases.contains(their_image) && batcher.get(slot).is_some() && batcher.get(their_slot).is_none());
}

#[cfg(feature = "import")]
#[test]
fn one_stack_of_packs_serves_one_builder_after_another() {
    let folder = tempfile::tempdir().unwrap();
    RgbaImage::from_pixel(2, 2, [255; 4].into()).save(folder.path().join("ore.png")).unwrap();
    let mut packs = import::Packs::open([folder.path()]).unwrap();
    for mut builder in [RegistryBuilder::new(), RegistryBuilder::new()] {
        let block = packs.block(&mut builder, "mod:ore").unwrap();
        assert_eq!(builder.add_block("ore", block).unwrap(), BlockId(1));
    }
}

/// These are checked as it compiles.
const _: () = {
    const fn shared<T: Debug + Send + Sync>() {}
    const fn cloned<T: Clone + Debug + Send + Sync>() {}
    const fn key<T: Copy + Debug + Eq + std::hash::Hash + Send + Sync>() {}
    shared::<(RegistryBuilder, World, Atlases, Batcher, Error)>();
    cloned::<(Registry, Block, Model, Surface, Vertex, Fluid, Biome, Chunk, Hit, AtlasOptions, atlas::Usage)>();
    cloned::<(Sprite, sprite::Sheet, sprite::Layer, sprite::Batches, sprite::Group, sprite::Materials)>();
    key::<(BlockId, TextureId, ModelId, FluidId, BiomeId, atlas::AtlasId, atlas::ImageId, atlas::Placement)>();
    key::<(sprite::Slot, sprite::MaterialId, sprite::Blend, sprite::UvRect, sprite::Submission)>();
    #[cfg(feature = "text")]
    shared::<(sprite::Font, sprite::Text)>();
    #[cfg(feature = "import")]
    {
        shared::<(import::Packs, import::Save, import::Structure, import::Imported, import::Error)>();
        cloned::<(import::Options, import::Summary, import::Mesh, import::Biomes, import::Material)>();
    }
};
