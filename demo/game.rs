//! The rules of the game, which know nothing of windows.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use ashvox::glam::{DVec3, IVec3};
use ashvox::image::RgbaImage;
use ashvox::{BlockId, CHUNK_SIDE, Detail, Frame, Headless, Hit, Settings, World};

use crate::body::Ground;
use crate::edits::Edits;
use crate::hotbar::Hotbar;
use crate::level::Level;
use crate::materials::Materials;
use crate::player::{Gait, Intent, Player};
use crate::shared::sight::{Sight, has_edge};
use crate::shared::view::View;
use crate::shared::warn;
use crate::solidity::Solidity;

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
const REACH_ON_FOOT: f64 = 6.0;
const REACH_IN_FLIGHT: f64 = 48.0;

pub struct Game {
    pub world: World,
    pub player: Player,
    pub hotbar: Hotbar,
    pub settings: Settings,
    pub materials: Materials,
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
        // A landscape is for playing in, so its caves are dark.
        view.light.min_light = view.light.min_light.or(level.is_generated().then(|| Settings::default().min_light));
        let (camera, standing) = level.first_view(&view)?;
        Ok(Self {
            player: Player::new(camera, if standing { Gait::Walking } else { Gait::Flying }),
            hotbar: Hotbar::new(level.world.registry()),
            settings: view.settings(),
            solidity: Solidity::new(level.world.registry()),
            edits: Edits::default(),
            sight: Sight {
                patches: level.patches(),
                settings: view.settings(),
                aspect: view.aspect(),
                is_aimed: view.eye.or(view.target).is_some(),
            },
            name: level.name,
            materials: level.materials,
            world: level.world,
        })
    }

    pub fn advance(&mut self, intent: Intent, seconds: f64) -> Result<()> {
        self.player.advance(Ground { world: &self.world, solidity: &self.solidity }, intent, seconds);
        self.settings.time += seconds;
        let distance = if self.settings.detail == Detail::Full { self.settings.distance } else { WITHIN_REACH };
        self.world.stream_around(self.player.camera().eye, distance)?;
        self.world.take_errors().iter().for_each(warn);
        Ok(())
    }

    pub fn move_clock(&mut self, hours: f64) {
        self.settings.time_of_day = (self.settings.time_of_day + hours as f32).rem_euclid(24.0);
    }

    pub fn frame(&self) -> Frame<'_> {
        Frame::new(&self.world, self.player.camera()).with_settings(self.settings)
    }

    /// The corners of the block under the crosshair.
    pub fn aimed_box(&self) -> Option<[DVec3; 2]> {
        self.aim().and_then(|hit| self.ground().drawn_box(hit.block, hit.position))
    }

    pub fn break_block(&mut self) -> Result<()> {
        self.aim().map_or(Ok(()), |hit| self.edit(hit.position, BlockId::AIR))
    }

    pub fn place_block(&mut self) -> Result<()> {
        let Some((hit, block)) = self.aim().zip(self.hotbar.in_hand()) else { return Ok(()) };
        // A plant gives way to the new block.
        let replaces = !self.solidity.of(hit.block);
        let cell = if replaces { hit.position } else { hit.position.saturating_add(hit.face.normal()) };
        if self.ground().would_trap(block, cell, self.player.feet) { Ok(()) } else { self.edit(cell, block) }
    }

    pub fn pick_block(&mut self) {
        if let Some(hit) = self.aim() {
            self.hotbar.pick(hit.block);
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
                self.sight.check_plain(self.frame(), target, &self.name)?;
            }
            anyhow::Ok(picture)
        };
        draw().context(name)
    }

    /// The view with everything in range loaded, and no overlay.
    pub fn photograph(&mut self, target: &mut Headless) -> Result<RgbaImage> {
        self.advance(Intent::default(), 0.0)?;
        self.world.wait_until_ready();
        let picture = target.render(&self.frame().with_materials(&self.materials.assigned()))?;
        self.sight.settings = self.settings;
        self.sight.check_budget(&self.player.camera(), target.renderer())?;
        if let Some(distance) = target.renderer().statistics().distance_that_fits {
            warn(format_args!("the memory budget holds only a render distance of {distance} for the picture"));
        }
        Ok(picture)
    }

    /// Saves every area that was edited.
    pub fn export(&mut self, folder: &Path) -> Result<Vec<PathBuf>> {
        ensure!(!self.edits.is_empty(), "there is nothing to export: break or place a block first");
        self.edits.export_all(&mut self.world, folder)
    }

    /// Saves the areas that were edited since their last export.
    pub fn export_unsaved(&mut self, folder: &Path) -> Result<()> {
        self.edits.export_unsaved(&mut self.world, folder)
    }

    pub fn has_unsaved_edits(&self) -> bool {
        self.edits.has_unsaved()
    }

    fn ground(&self) -> Ground<'_> {
        Ground { world: &self.world, solidity: &self.solidity }
    }

    fn aim(&self) -> Option<Hit> {
        let camera = self.player.camera();
        let reach = if self.player.gait == Gait::Flying { REACH_IN_FLIGHT } else { REACH_ON_FOOT };
        let drawn = f64::from(self.settings.distance.max(1)) * f64::from(CHUNK_SIDE);
        self.world.cast_ray(camera.eye, camera.direction, reach.min(drawn), |_| true)
    }

    fn edit(&mut self, cell: IVec3, block: BlockId) -> Result<()> {
        self.world.set_block(cell, block)?;
        self.edits.add(cell);
        Ok(())
    }
}
