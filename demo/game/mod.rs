//! The rules of the game, which know nothing of windows.

mod building;
mod saving;
#[cfg(test)]
mod tests;

use anyhow::{Context, Result};
use ashvox::glam::DVec3;
use ashvox::image::RgbaImage;
use ashvox::{Body, Detail, Frame, Headless, Settings, World};

use crate::edits::Edits;
use crate::ground::Ground;
use crate::hand::Hand;
use crate::hotbar::Hotbar;
use crate::items::Items;
use crate::level::Level;
use crate::materials::Materials;
use crate::outdoors::Outdoors;
use crate::player::{Gait, Intent, Player};
use crate::save::Autosave;
use crate::shared::placed::Placed;
use crate::shared::sight::{Sight, has_edge};
use crate::shared::view::View;
use crate::shared::warn;
use crate::ship::Ship;
use crate::solidity::Solidity;
use crate::walker::Footing;

/// The render distance of a streamed world on a software driver, at the start.
pub const NEAR: u32 = 8;
/// The same on a GPU.
pub const FAR: u32 = 2048;
/// The most that it is by default without levels of detail.
const FAR_IN_FULL: u32 = 24;
/// The render distances that the keys step through.
const DISTANCES: [u32; 22] =
    [1, 2, 3, 4, 6, 8, 10, 12, 16, 20, 24, 32, 48, 64, 96, 128, 256, 512, 1024, 2048, 4096, 8192];
/// The keys go no further than this without levels of detail.
const FARTHEST_IN_FULL: u32 = 96;
pub const DETAIL: Detail = Detail::Pixels(4.0);
/// With levels of detail, the world holds only the chunks that the player can touch, and those that light them.
const WITHIN_REACH: u32 = 4;

pub struct Game {
    pub world: World,
    pub player: Player,
    pub hotbar: Hotbar,
    pub settings: Settings,
    pub materials: Materials,
    pub hand: Hand,
    /// What the player has not been told yet.
    pub news: Option<String>,
    outdoors: Option<Outdoors>,
    items: Items,
    placed: Placed,
    /// What the world keeps loaded to light the placed files.
    around_placed: Vec<(DVec3, u32)>,
    is_steering: bool,
    autosave: Option<Autosave>,
    solidity: Solidity,
    edits: Edits,
    name: String,
    sight: Sight,
}

impl Game {
    /// `distance` is for a world that streams, where the flags give none.
    pub fn new(level: Level, view: &View, distance: u32) -> Result<Self> {
        let mut view = view.clone();
        let distance = if view.detail == Some(Detail::Full) { distance.min(FAR_IN_FULL) } else { distance };
        view.distance = view.distance.or(level.streams.then_some(distance));
        view.sunlight.dimension = view.sunlight.dimension.or(level.dimension);
        // A landscape is for playing in, so its caves are dark.
        view.light.min_light = view.light.min_light.or(level.is_generated().then(|| Settings::default().min_light));
        let (camera, standing) = level.first_view(&view)?;
        let mut game = Self {
            player: Player::new(camera, if standing { Gait::Walking } else { Gait::Flying }),
            hotbar: Hotbar::new(&level.world.registry().latest()),
            settings: view.settings(),
            solidity: Solidity::new(level.world.registry()),
            edits: Edits::default(),
            sight: Sight {
                patches: level.patches(),
                settings: view.settings(),
                aspect: view.aspect(),
                is_aimed: view.eye.or(view.target).is_some(),
            },
            hand: Hand::default(),
            news: None,
            items: Items::new(),
            is_steering: false,
            around_placed: level.placed.surroundings(),
            placed: level.placed,
            outdoors: level.outdoors,
            autosave: level.autosave,
            name: level.name,
            materials: level.materials,
            world: level.world,
        };
        if let Some(state) = level.state {
            game.restore(state, &view);
        }
        Ok(game)
    }

    pub fn advance(&mut self, intent: Intent, seconds: f64) -> Result<()> {
        self.is_steering &= self.is_aboard();
        let (helm, legs) = if self.is_steering { (intent, Intent::default()) } else { (Intent::default(), intent) };
        let mut ground = Ground { world: &self.world, solidity: &self.solidity, ship: None };
        if let Some(Outdoors { ship, herds, .. }) = &mut self.outdoors {
            ship.advance(ground, helm, seconds);
            ground.ship = Some(ship);
            herds.advance(ground, self.player.walker.feet, seconds);
        }
        self.player.advance(ground, legs, seconds);
        for block in self.items.advance(ground, self.player.waist(), seconds) {
            self.news = self.world.registry().latest().name(block).map(|state| self.hotbar.gather(state));
        }
        let walker = &self.player.walker;
        self.hand.advance(if walker.is_grounded() { walker.velocity.length() * seconds } else { 0.0 }, seconds);
        self.settings.time += seconds;
        self.stream()
    }

    fn stream(&mut self) -> Result<()> {
        let distance = if self.settings.detail == Detail::Full { self.settings.distance } else { WITHIN_REACH };
        self.world.stream_around_each(&[&[(self.player.camera().eye, distance)], &self.around_placed[..]].concat())?;
        self.world.take_errors().iter().for_each(warn);
        Ok(())
    }

    pub fn move_clock(&mut self, hours: f64) {
        self.settings.time_of_day = (self.settings.time_of_day + hours as f32).rem_euclid(24.0);
    }

    pub fn frame<'a>(&'a self, bodies: &'a [Body<'a>]) -> Frame<'a> {
        Frame::new(&self.world, self.player.camera()).with_settings(self.settings).with_bodies(bodies)
    }

    /// The placed files, the ship, the animals and the items.
    pub fn bodies(&self) -> Vec<Body<'_>> {
        let mut bodies = self.placed.bodies();
        if let Some(Outdoors { ship, herds, .. }) = &self.outdoors {
            bodies.push(ship.body());
            herds.draw(self.player.walker.feet, &mut bodies);
        }
        self.items.draw(&mut bodies);
        bodies
    }

    /// Those, and what belongs to the overlay: the held block and the cracks on the ship.
    pub fn bodies_in_play(&self, aspect: f64) -> Vec<Body<'_>> {
        let (mut bodies, held) = (self.bodies(), self.hotbar.in_hand().filter(|_| !self.is_steering));
        bodies.extend(held.and_then(|block| self.hand.holding(block, self.player.camera(), aspect)));
        if let Some(Outdoors { ship, shells, .. }) = &self.outdoors
            && let Some(progress) = self.hand.progress()
            && let Some(aim) = self.aim().filter(|aim| aim.is_on_ship)
        {
            shells.draw(crate::cracks::stage(progress), ship.body(), &ship.world, aim.hit.position, &mut bodies);
        }
        bodies
    }

    pub fn ship(&self) -> Option<&Ship> {
        self.outdoors.as_ref().map(|outdoors| &outdoors.ship)
    }

    pub fn toggle_helm(&mut self) {
        self.is_steering = !self.is_steering && self.is_aboard();
        if !self.is_aboard() && self.ship().is_some() {
            self.news = Some("Stand on the ship to steer it".into());
        }
    }

    /// What the keys can do here that they cannot elsewhere.
    pub fn hint(&self) -> Option<&'static str> {
        match self.is_steering {
            true => Some("W S: ahead, astern   A D: turn   Space, Shift: rise, sink   E: let go"),
            false => (self.player.walker.footing == Footing::Ship).then_some("E: steer the ship"),
        }
    }

    pub fn toggle_flight(&mut self) {
        self.player.gait = if self.player.gait == Gait::Flying { Gait::Walking } else { Gait::Flying };
    }

    pub fn look_nearer(&mut self) {
        let distance = &mut self.settings.distance;
        *distance = DISTANCES.into_iter().rfind(|step| step < distance).unwrap_or(*distance);
    }

    pub fn look_further(&mut self) {
        let most = if self.settings.detail == Detail::Full { FARTHEST_IN_FULL } else { u32::MAX };
        let distance = &mut self.settings.distance;
        *distance = DISTANCES.into_iter().find(|step| step > distance && *step <= most).unwrap_or(*distance);
    }

    /// As [`Self::photograph`], before any play. It fails if the picture can show no block.
    pub fn first_picture(mut self, target: &mut Headless) -> Result<RgbaImage> {
        let (camera, name) = (self.player.camera(), self.name.clone());
        let mut draw = || {
            self.sight.check_range(&[camera])?;
            self.sight.warn_of_cut(&[camera], &self.name);
            let picture = self.photograph(target)?;
            if !has_edge(&picture) {
                self.sight.check_plain(self.frame(&self.bodies()), target, &self.name)?;
            }
            anyhow::Ok(picture)
        };
        draw().context(name)
    }

    /// The view with everything in range loaded, and no overlay.
    pub fn photograph(&mut self, target: &mut Headless) -> Result<RgbaImage> {
        self.stream()?;
        self.world.wait_until_ready();
        // Herds appear on the ground that has just loaded.
        self.advance(Intent::default(), 0.0)?;
        let picture = target.render(&self.frame(&self.bodies()).with_materials(&self.materials.assigned()))?;
        self.sight.settings = self.settings;
        self.sight.check_budget(&self.player.camera(), target.renderer())?;
        if let Some(distance) = target.renderer().statistics().distance_that_fits {
            warn(format_args!("the memory budget holds only a render distance of {distance} for the picture"));
        }
        Ok(picture)
    }

    fn is_aboard(&self) -> bool {
        let ground = Ground { world: &self.world, solidity: &self.solidity, ship: self.ship() };
        self.player.gait != Gait::Flying && self.player.walker.is_aboard(ground)
    }
}
