//! Saving the game, and exporting what was built.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use ashvox::World;

use super::Game;
use crate::edits::Edits;
use crate::save::{Autosave, SavedShip, State};
use crate::shared::view::{Style, View};

const FAILED: &str = "cannot save the game";

impl Game {
    /// Saves all that there is, waits, and returns where it went: nowhere, if the game has no save.
    pub fn save(&mut self) -> Result<Option<PathBuf>> {
        let Some(path) = self.autosave.as_ref().map(|autosave| autosave.path.clone()) else { return Ok(None) };
        self.world.save(&self.state()?.to_bytes()?).context(FAILED)?;
        Ok(Some(path))
    }

    /// Saves in the background every few seconds. After a failure, the next save takes its edits too.
    pub fn save_if_due(&mut self) -> Result<()> {
        self.world.poll_save().transpose().context(FAILED)?;
        if !self.world.is_saving() && self.autosave.as_mut().is_some_and(Autosave::is_due) {
            self.world.start_save(&self.state()?.to_bytes()?).context(FAILED)?;
        }
        Ok(())
    }

    /// Exports every area that was edited.
    pub fn export(&mut self, folder: &Path) -> Result<Vec<PathBuf>> {
        let is_untouched = self.edited().all(|(edits, _)| edits.is_empty());
        ensure!(!is_untouched, "there is nothing to export: break or place a block first");
        Ok(self.edited().map(|(edits, world)| edits.export_all(world, folder)).collect::<Result<Vec<_>>>()?.concat())
    }

    /// Exports the areas that were edited since their last export.
    pub fn export_unsaved(&mut self, folder: &Path) -> Result<()> {
        self.edited().try_for_each(|(edits, world)| edits.export_unsaved(world, folder))
    }

    pub fn has_unsaved_edits(&self) -> bool {
        self.edits.has_unsaved() || self.ship().is_some_and(|ship| ship.edits.has_unsaved())
    }

    /// Flags that choose a camera or an hour win over the save.
    pub(super) fn restore(&mut self, state: State, view: &View) {
        if view.eye.or(view.target).is_none() && view.style == Style::Perspective {
            self.player.restore(state.player);
        }
        self.settings.time_of_day = view.light.time.unwrap_or(state.time_of_day);
        self.hotbar.restore(&state.slots, state.chosen, &self.world.registry().latest());
        (self.hotbar.gathered, self.edits) = (state.gathered, state.edits);
    }

    fn state(&self) -> Result<State> {
        let outdoors = self.outdoors.as_ref().context("only the landscape has a save")?;
        let registry = self.world.registry().latest();
        Ok(State {
            seed: outdoors.seed,
            time_of_day: self.settings.time_of_day,
            player: self.player.posture(),
            slots: self.hotbar.slots.iter().map(|&block| registry.name(block).unwrap_or_default().into()).collect(),
            chosen: self.hotbar.chosen,
            gathered: self.hotbar.gathered.clone(),
            edits: self.edits.clone(),
            ship: SavedShip::of(&outdoors.ship)?,
        })
    }

    /// The land and the ship.
    fn edited(&mut self) -> impl Iterator<Item = (&mut Edits, &mut World)> {
        let ship = self.outdoors.as_mut().map(|outdoors| (&mut outdoors.ship.edits, &mut outdoors.ship.world));
        [(&mut self.edits, &mut self.world)].into_iter().chain(ship)
    }
}
