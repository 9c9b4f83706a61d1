use ashvox::Camera;

use super::*;
use crate::player::{Gait, Player};
use crate::solidity::Solidity;
use crate::testing::yard;
use crate::walker::Footing;

const AHEAD: DVec3 = DVec3::NEG_Z;

struct Harbour {
    land: World,
    solidity: Solidity,
    ship: Ship,
    player: Player,
}

impl Harbour {
    /// The ship rests on the floor. The player's feet, and the way that they face, are in its own space.
    fn new(land: World, yaw: f64, feet: DVec3, facing: DVec3) -> Self {
        let ship = Ship::new(build(land.registry()).unwrap(), Pose { yaw, ..Pose::default() });
        let eye = ship.body().to_world(feet + DVec3::Y * 1.62);
        let player = Player::new(Camera::look_at(eye, eye + facing.rotate_y(yaw)), Gait::Walking);
        Self { solidity: Solidity::new(land.registry()), land, ship, player }
    }

    /// Returns the player's feet in the ship's space.
    fn play(&mut self, helm: DVec3, legs: DVec3, seconds: u32, rate: u32) -> DVec3 {
        let land = Ground { world: &self.land, solidity: &self.solidity, ship: None };
        let ([helm, legs], frame) = ([helm, legs].map(|motion| Intent { motion, hurry: false }), 1.0 / f64::from(rate));
        for _ in 0..seconds * rate {
            self.ship.advance(land, helm, frame);
            self.player.advance(Ground { ship: Some(&self.ship), ..land }, legs, frame);
        }
        self.ship.body().to_shape(self.player.walker.feet)
    }
}

#[test]
fn a_player_walks_up_the_gangway_to_the_far_rail_and_back() {
    for (yaw, rate) in [(0.0, 60), (0.7, 144), (4.0, 5)] {
        let mut harbour = Harbour::new(yard(&[]), yaw, GANGWAY + DVec3::X * 2.0, DVec3::NEG_X);
        let feet = harbour.play(DVec3::ZERO, AHEAD, 5, rate);
        assert!((feet.y - 1.0).abs() < 1e-4 && (-2.3..-2.0).contains(&feet.x), "{feet} at {yaw}");
        assert_eq!(harbour.player.walker.footing, Footing::Ship);
        harbour.play(DVec3::ZERO, -AHEAD, 5, rate);
        assert!(harbour.player.walker.footing == Footing::Land && harbour.player.walker.feet.y.abs() < 1e-4);
    }
}

#[test]
fn a_rider_keeps_their_place_and_bearing_while_the_ship_climbs_turns_and_sinks() {
    for (rate, legs) in [(144, DVec3::ZERO), (4, DVec3::ZERO), (30, DVec3::Y)] {
        let place = DVec3::new(1.5, 1.0, 4.0);
        let mut harbour = Harbour::new(yard(&[]), 0.3, place, AHEAD);
        harbour.play(AHEAD + DVec3::new(0.3, 1.0, 0.0), legs, 6, rate);
        harbour.play(AHEAD - DVec3::Y, legs, 2, rate);
        let (feet, pose) = (harbour.play(DVec3::ZERO, DVec3::ZERO, 1, rate), harbour.ship.pose);
        assert!(pose.position.length() > 40.0 && pose.position.y > 5.0 && pose.yaw < -0.5, "{pose:?}");
        assert!(feet.abs_diff_eq(place, 1e-4), "{feet} at {rate} frames a second");
        assert!(harbour.player.camera().direction.abs_diff_eq(AHEAD.rotate_y(pose.yaw), 1e-6));
    }
}

#[test]
fn the_land_stops_the_ship_and_a_bystander_stays_behind() {
    let mut harbour = Harbour::new(yard(&[("stone", [-20, 0, -30], [20, 20, -30])]), 0.0, GANGWAY, AHEAD);
    harbour.play(DVec3::ZERO, DVec3::ZERO, 1, 10);
    let feet = harbour.player.walker.feet;
    harbour.play(AHEAD - DVec3::Y, DVec3::ZERO, 10, 4);
    let bow = harbour.ship.body().to_world([0.5, -2.0, -8.5]);
    assert!((-29.0..-28.5).contains(&bow.z) && bow.y.abs() < 0.2, "{bow}");
    assert!(harbour.player.walker.feet.abs_diff_eq(feet, 1e-4));
}
