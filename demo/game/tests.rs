use std::path::Path;

use ashvox::glam::{DVec2, IVec3};
use ashvox::store::FileStore;
use ashvox::{BlockId, Camera};
use clap::Parser;

use super::*;
use crate::Args;
use crate::save::Save;
use crate::ship::GANGWAY;

const FRAME: f64 = 0.05;

fn start(seed: u64, save: Option<&Path>) -> Game {
    let Args { input, view, .. } = Args::parse_from(["ashvox-demo", "--detail", "4"]);
    let save = save.map(|path| Save::open(Some(path), None).unwrap());
    let mut game = Game::new(Level::generate(seed, save, &input, &view).unwrap(), &view, NEAR).unwrap();
    game.stream().unwrap();
    game.world.wait_until_ready();
    game
}

fn play(game: &mut Game, motion: DVec3, digs: bool, seconds: f64) {
    for _ in 0..(seconds / FRAME).round() as u32 {
        game.advance(Intent { motion, hurry: false }, FRAME).unwrap();
        game.dig(digs, FRAME).unwrap();
        game.world.wait_until_ready();
    }
}

/// Stands the player on the deck, looking at the middle of the ship's cell (1, 0, 3).
fn board(game: &mut Game) {
    let body = game.ship().unwrap().body();
    let camera = Camera::look_at(body.to_world([-0.5, 2.7, 3.5]), body.to_world([1.5, 1.0, 3.5]));
    game.player = Player::new(camera, Gait::Walking);
    play(game, DVec3::ZERO, false, 0.5);
}

fn positions(game: &Game) -> Vec<DVec3> {
    game.bodies().iter().map(|body| body.position).collect()
}

#[test]
fn a_seed_has_its_own_animals_and_a_ship_by_the_start() {
    let [first, other, again] = [14, 3, 14].map(|seed| {
        let mut game = start(seed, None);
        play(&mut game, DVec3::ZERO, false, FRAME);
        let before = positions(&game);
        play(&mut game, DVec3::ZERO, false, 3.0);
        assert!(before.len() > 50 && before[1..] != positions(&game)[1..], "seed {seed}");
        let way = game.ship().unwrap().pose().position - game.player.walker.feet;
        assert!(way.length() < 40.0 && way.y < 10.0, "seed {seed}: {way}");
        positions(&game)
    });
    assert!(first == again && first != other);
}

#[test]
fn the_ship_is_boarded_on_foot_from_the_ground() {
    for seed in [14, 3, 10, 1, 2027] {
        let mut game = start(seed, None);
        let body = game.ship().unwrap().body();
        let (foot, eye) = (body.to_world(GANGWAY), body.to_world(GANGWAY + DVec3::Y * 1.7));
        let under = game.world.registry().name(game.world.block((foot - DVec3::Y * 0.5).floor().as_ivec3())).unwrap();
        assert!(under != "air" && !under.contains("leaves"), "seed {seed}: {under}");
        game.player = Player::new(Camera::look_at(eye, body.to_world(GANGWAY.with_x(0.0))), Gait::Walking);
        play(&mut game, DVec3::NEG_Z, false, 3.0);
        let feet = game.ship().unwrap().body().to_shape(game.player.walker.feet);
        assert!(game.player.walker.footing == Footing::Ship && (feet.y - 1.0).abs() < 1e-4, "seed {seed}: {feet}");
    }
}

#[test]
fn digging_takes_a_while_and_the_block_drops_and_is_picked_up() {
    let mut game = start(14, None);
    game.player.turn(DVec2::Y * 2.0);
    play(&mut game, DVec3::ZERO, false, 0.2);
    let hit = game.aim().unwrap().hit;
    game.strike().unwrap();
    // Letting go starts it afresh.
    [true, false, true].into_iter().for_each(|digs| play(&mut game, DVec3::ZERO, digs, 0.5));
    assert!(game.world.block(hit.position) == hit.block && game.hand.progress().is_some_and(|done| done > 0.5));
    play(&mut game, DVec3::ZERO, true, 0.3);
    assert_eq!(game.world.block(hit.position), BlockId::AIR);
    let is_dropped = |game: &Game| {
        game.bodies().iter().any(|body| matches!(body.shape, ashvox::Shape::Block(block) if block == hit.block))
    };
    assert!(is_dropped(&game) && game.hotbar.gathered.is_empty());
    play(&mut game, DVec3::ZERO, false, 2.0);
    assert!(!is_dropped(&game) && game.hotbar.gathered["ashvox:grass_block"] == 1);
}

#[test]
fn a_ship_that_was_built_on_and_sailed_comes_back_with_its_rider() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("game.ashvox");
    let mut game = start(3, Some(&path));
    board(&mut game);
    game.toggle_helm();
    play(&mut game, DVec3::Y, false, 5.0);
    play(&mut game, DVec3::new(1.0, 0.0, -1.0), false, 2.0);
    game.toggle_helm();
    game.hotbar.choose(6);
    game.place_block().unwrap();
    game.move_clock(3.0);
    let (pose, feet) = (game.ship().unwrap().pose(), game.player.walker.feet);
    let (blocks, bricks) = (game.ship().unwrap().world.counts(), game.hotbar.in_hand().unwrap());
    assert_eq!(game.ship().unwrap().world.block(IVec3::new(1, 1, 3)), bricks);
    assert_eq!(game.save().unwrap(), Some(path.clone()));
    drop(game);

    let mut game = start(14, Some(&path));
    assert_eq!((&*game.name, game.settings.time_of_day, game.hotbar.in_hand()), ("seed 3", 13.0, Some(bricks)));
    assert_eq!((game.ship().unwrap().pose(), game.player.walker.feet), (pose, feet));
    assert_eq!(game.ship().unwrap().world.block(IVec3::new(1, 1, 3)), bricks);
    assert_eq!(game.ship().unwrap().world.counts().iter().sum::<u64>(), blocks.iter().sum::<u64>());
    play(&mut game, DVec3::ZERO, false, 1.0);
    assert_eq!(game.player.walker.footing, Footing::Ship);
    assert_eq!(game.export(folder.path()).unwrap().len(), 1);
    drop(game);
    assert!(Save::open(Some(&path), Some(4)).is_err_and(|error| error.to_string().contains("seed 3, not of seed 4")));
}

#[test]
fn a_save_with_other_bytes_than_the_demos_is_refused_and_keeps_them() {
    let folder = tempfile::tempdir().unwrap();
    let cases =
        [(&b"chess"[..], "another program's"), (b"ashvox-demo\x02", "newer"), (b"ashvox-demo\x01\x05", "damaged")];
    for (bytes, reason) in cases {
        let (path, mut world) = (folder.path().join(reason), crate::testing::yard(&[]));
        world.set_store(FileStore::open(&path).unwrap()).unwrap();
        world.save(bytes).unwrap();
        drop(world);
        let error = Save::open(Some(&path), None).err().unwrap();
        assert!(error.root_cause().to_string().contains(reason), "{error:#}");
        assert_eq!(FileStore::open(&path).unwrap().data().unwrap(), bytes);
    }
}
