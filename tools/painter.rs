//! Turns frames into pixels.

use std::collections::VecDeque;

use anyhow::Result;
use ashvox::glam::UVec2;
use ashvox::{Capture, Frame, Headless, Planes};

use crate::parts;
use crate::shared::sight::Sight;
use crate::shared::view::View;

/// A target, and the captures that it has under way.
pub struct Painter {
    pub target: Headless,
    /// `None` after a resize that failed.
    size: Option<UVec2>,
    /// Older than those that the target has.
    finished: VecDeque<Capture>,
}

impl Painter {
    /// For pictures or tiles of a size, and later of none that is larger than `largest`.
    pub fn new(view: &View, exposures: Option<u32>, size: UVec2, largest: UVec2) -> ashvox::Result<Self> {
        let target = match exposures {
            Some(count) => Headless::for_stills(&view.open_device()?, size, count)?,
            None => view.headless(size)?,
        };
        if view.budget.is_none() {
            parts::fit_the_machine(&target, largest, view.settings().shadows);
        }
        Ok(Self { target, size: Some(size), finished: VecDeque::new() })
    }

    /// Forgets what an earlier world's failure left behind, and takes on a size.
    pub fn reset(&mut self, size: UVec2) -> Result<()> {
        self.finished.clear();
        while self.target.next_capture()?.is_some() {}
        if self.size.take() != Some(size) {
            self.target.resize(size)?;
        }
        self.size = Some(size);
        Ok(())
    }

    /// Starts to draw a whole frame or a tile. One that does not fit the budget is finished in parts. Returns the
    /// render distance that is drawn, if even those do not fit.
    pub fn start(&mut self, frame: Frame, planes: Planes, sight: &Sight) -> Result<Option<u32>> {
        let Self { target, finished, .. } = self;
        target.warm_up(&frame)?;
        target.start_capture(&frame, planes)?;
        let Some(fits) = target.renderer().statistics().distance_that_fits else { return Ok(None) };
        let shows_something = sight.check_budget(&frame.camera, target.renderer());
        while let Some(capture) = target.next_capture()? {
            finished.push_back(capture);
        }
        let cut = finished.back_mut().expect("it was started");
        let Some(whole) = parts::draw(target, frame, cut.picture.dimensions().into(), planes)? else {
            return shows_something.map(|()| Some(fits));
        };
        *cut = whole;
        Ok(None)
    }

    /// The oldest of those that were started.
    pub fn take(&mut self) -> Result<Capture> {
        let oldest = self.finished.pop_front().map_or_else(|| self.target.next_capture(), |capture| Ok(Some(capture)));
        Ok(oldest?.expect("it was started"))
    }
}
