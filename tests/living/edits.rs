//! An edit shows whole in the next frame, and stays.

use ashvox::glam::IVec3;
use ashvox::{BlockId, Bounds, Camera, Chunk, Error, Headless, World};

use crate::host::{FRAMES_IN_FLIGHT, Host};
use crate::land::{Land, REGISTRY, block};
use crate::support::{Oracle, SIZE, View, assert_same, with_gpu};

/// The eight blocks that meet where eight chunks do.
const CORNER: Bounds = Bounds { min: IVec3::splat(15), max: IVec3::splat(16) };

fn facing_the_corner(distance: u32) -> View {
    View { camera: Camera::look_at([14.2, 18.4, 13.1], [16.0; 3]), ..View::new(distance) }
}

#[test]
fn each_frame_in_flight_shows_its_own_edit_on_both_sides_of_a_border() {
    with_gpu(|gpu| {
        let (mut land, mut oracle, mut host) = (Land::default(), Oracle::new(gpu), Host::new(gpu, SIZE).unwrap());
        let (mut world, view) = (land.world(), facing_the_corner(1));
        land.edit(&mut world, Bounds::new([15, 12, 15], [19, 16, 19]), block("bricks"));
        view.settle(&mut host, &mut world, drop);
        // Digging lays bare faces of the neighbouring chunks, and filling hides them again.
        let blocks = [BlockId::AIR, block("glass"), block("lamp")];
        let edits: Vec<_> =
            blocks.into_iter().flat_map(|block| CORNER.cells().map(move |cell| (cell, block))).collect();
        for burst in edits.chunks(FRAMES_IN_FLIGHT) {
            let mut lands = Vec::new();
            for &(cell, block) in burst {
                land.edit(&mut world, Bounds::new(cell, cell), block);
                view.play(&mut host, &mut world);
                lands.push(land.clone());
            }
            lands.iter().rev().enumerate().for_each(|(age, land)| oracle.check(&host.picture(age), land, view));
        }
    });
}

#[test]
fn an_edit_overtakes_the_loading_and_no_older_extraction_undoes_it() {
    with_gpu(|gpu| {
        let (mut oracle, mut host, view) = (Oracle::new(gpu), Host::new(gpu, SIZE).unwrap(), facing_the_corner(5));
        let mut land = Land::default();
        let mut world = land.world();
        view.load(&mut world);
        assert!(!view.play(&mut host, &mut world).complete, "the workers have only just been given the chunks");

        // A closed room shows nothing of the chunks that are still loading.
        land.edit(&mut world, Bounds::new([10; 3], [21; 3]), block("bricks"));
        land.edit(&mut world, Bounds::new([11; 3], [20; 3]), BlockId::AIR);
        land.edit(&mut world, CORNER, block("lamp"));
        let expected = oracle.picture(&land, view);
        view.play(&mut host, &mut world);
        assert_same(&host.picture(0), &expected, "the frame after the edit");
        view.settle(&mut host, &mut world, drop);
        assert_same(&host.picture(0), &expected, "the end of loading");
    });
}

#[test]
fn an_edit_uploads_only_what_is_near_it() {
    with_gpu(|gpu| {
        let (mut host, mut world, view) = (Host::new(gpu, SIZE).unwrap(), Land::default().world(), View::new(4));
        let all = view.settle(&mut host, &mut world, drop).instances;
        world.set_block([24, 8, 24], block("bricks")).unwrap();
        assert!((1..all / 20).contains(&view.play(&mut host, &mut world).uploaded_instances));
        world.set_block([24, 8, 24], block("bricks")).unwrap();
        world.set_block([900, 8, 24], block("bricks")).unwrap();
        assert_eq!(view.play(&mut host, &mut world).uploaded_instances, 0);
    });
}

#[test]
fn renderers_follow_one_world_at_their_own_pace() {
    with_gpu(|gpu| {
        let (mut land, mut oracle, view) = (Land::default(), Oracle::new(gpu), facing_the_corner(1));
        let mut world = land.world();
        let mut targets = [1, 3].map(|pace| (pace, Headless::new(gpu, SIZE).unwrap()));
        for (step, cell) in CORNER.cells().enumerate() {
            land.edit(&mut world, Bounds::new(cell, cell), block("bricks"));
            for (_, target) in targets.iter_mut().filter(|(pace, _)| step % *pace == 0) {
                oracle.check(&view.render(target, &mut world), &land, view);
            }
        }
    });
}

#[test]
fn a_refused_edit_changes_nothing() {
    let (mut world, stranger) = (World::new(&REGISTRY), BlockId(999));
    assert!(matches!(world.set_block([0; 3], stranger), Err(Error::Invalid(_))));
    assert!(matches!(world.fill(CORNER, stranger), Err(Error::Invalid(_))));
    assert!(matches!(world.fill(Bounds::ALL, block("stone")), Err(Error::Limit(_))));
    assert!(matches!(world.set_chunk(IVec3::ZERO, Chunk::filled(stranger)), Err(Error::Invalid(_))));
    assert!(matches!(world.set_chunk(IVec3::MAX, Chunk::default()), Err(Error::Invalid(_))));
    assert_eq!(world.chunks().len(), 0);
}
