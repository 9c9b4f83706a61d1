//! What an extension does to ids, snapshots and worlds.

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};

use ashvox::image::RgbaImage;
use ashvox::{Block, BlockId, Chunk, Error, Model, Registry, RegistryBuilder, Surface, Vertex, World};

use crate::blocks::{self, add};

#[test]
fn a_snapshot_stays_as_it_is_and_a_world_takes_new_ids_of_its_own_registry_only() {
    let (registry, other) = (blocks::finished(blocks::builder(), 2), blocks::finished(blocks::builder(), 2));
    let (mut world, mut other_world) = (World::new(&registry), World::new(&other));
    let new = registry.extend(|builder| add(builder, 2)).unwrap();
    assert_eq!((new, registry.id("2"), registry.name(new), registry.blocks().len()), (BlockId(3), None, None, 3));
    let latest = registry.latest();
    assert_eq!(Vec::from_iter(latest.blocks().map(|(_, name)| name)), ["air", "1", "0", "2"]);
    assert!(latest == registry && latest != other && latest.id("2") == Some(new));

    world.set_block([1, 2, 3], new).unwrap();
    assert_eq!((world.registry().name(new), world.counts()), (Some("2"), vec![0, 0, 0, 1]));
    assert!(world.set_block([0; 3], BlockId(4)).is_err() && other_world.set_block([0; 3], new).is_err());
}

#[test]
fn a_saved_chunk_names_blocks_that_are_newer_than_the_snapshot() {
    let registry = blocks::finished(blocks::builder(), 1);
    let chunk = Chunk::filled(registry.extend(|builder| add(builder, 1)).unwrap());
    assert_eq!(Chunk::from_bytes(&chunk.to_bytes(&registry).unwrap(), &registry).unwrap(), chunk);
}

#[test]
fn threads_that_add_the_same_blocks_agree_on_their_ids() {
    let registry = blocks::builder().finish().unwrap();
    let add_all = |seed| {
        let mut numbers = Vec::from_iter(0..40);
        fastrand::Rng::with_seed(seed).shuffle(&mut numbers);
        let id = |number| (number, registry.extend(|builder| add(builder, number)).unwrap());
        BTreeSet::from_iter(numbers.into_iter().map(id))
    };
    let found =
        std::thread::scope(|scope| [1, 2, 3, 4].map(|seed| scope.spawn(move || add_all(seed))).map(|it| it.join()));
    let latest = registry.latest();
    let expected = BTreeSet::from_iter((0..40).map(|number| (number, latest.id(&number.to_string()).unwrap())));
    assert!(latest.blocks().len() == 41 && found.into_iter().all(|found| found.unwrap() == expected));
}

/// Each adds the blocks 2 and 4 of the list, and then fails in its own way.
pub fn fail_to_extend(registry: &Registry) {
    let start = |builder: &mut RegistryBuilder| add(builder, 4).and_then(|_| add(builder, 2));
    let taken = registry.extend(|builder| start(builder).and_then(|_| builder.add_block("air", Block::invisible())));
    let nested = registry.extend(|builder| start(builder).and_then(|_| registry.extend(|builder| add(builder, 1))));
    let resized = registry.extend(|builder| start(builder).and_then(|_| builder.set_atlas_side(128)));
    assert!(matches!(
        (taken, nested, resized),
        (Err(Error::Invalid(_)), Err(Error::Invalid(_)), Err(Error::Invalid(_)))
    ));

    let panics = || registry.extend(|builder| start(builder).map(|_| std::panic::resume_unwind(Box::new(()))));
    assert!(catch_unwind(AssertUnwindSafe(panics)).is_err());

    let too_many_pages = registry.extend(|builder| {
        start(builder)?;
        let textures = (0..1100).map(|_| builder.add_texture(RgbaImage::new(32, 32))).collect::<Result<Vec<_>, _>>()?;
        builder.add_block("large", Block::one_of(textures.into_iter().map(|texture| (1, Block::cube(texture)))))
    });
    let too_many_vertices = registry.extend(|builder| {
        start(builder)?;
        let corners = ashvox::glam::Vec3::AXES.map(|position| Vertex { position, uv: Default::default() });
        let triangles = (0..50_000).map(|first| [0, 1, 2].map(|corner| 3 * first + corner)).collect();
        let model = builder.add_model(Model::new().mesh(corners.repeat(50_000), triangles, Surface::default()))?;
        let white = builder.add_colour([255; 4]);
        // The last passes 2^22 in all.
        (0..28).try_for_each(|copy| builder.add_block(&format!("large {copy}"), Block::new(model, [white])).map(drop))
    });
    assert!(matches!((too_many_pages, too_many_vertices), (Err(Error::Limit(_)), Err(Error::Limit(_)))));
}

#[test]
fn a_failed_extension_adds_no_block_and_its_other_handles_stay_good() {
    let registry = blocks::finished(blocks::builder(), 1);
    let mut kept = None;
    let failed = registry.extend(|builder| {
        kept = Some(builder.add_colour([1, 2, 3, 255]));
        builder.add_block("0", Block::invisible())
    });
    fail_to_extend(&registry);
    assert!(failed.is_err() && registry.latest().blocks().len() == 2 && registry.latest().id("4").is_none());
    assert_eq!(registry.extend(|builder| builder.add_block("4", Block::cube(kept.unwrap()))).unwrap(), BlockId(2));
    assert_eq!(registry.latest().atlas_pages(), 1);
}
