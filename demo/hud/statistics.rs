//! The figures in the corner.

use std::time::Duration;

use ashvox::{Renderer, Settings};
use indicatif::{BinaryBytes, HumanCount};

use crate::game::Game;

const AVERAGED_OVER: Duration = Duration::from_millis(500);

#[derive(Default)]
pub struct FrameRate {
    frames: u32,
    time: Duration,
    per_second: f64,
}

impl FrameRate {
    pub fn count(&mut self, time: Duration) {
        (self.frames, self.time) = (self.frames + 1, self.time + time);
        if self.time >= AVERAGED_OVER {
            *self = Self { per_second: f64::from(self.frames) / self.time.as_secs_f64(), ..Self::default() };
        }
    }
}

pub fn text(game: &Game, renderer: &Renderer, rate: &FrameRate) -> String {
    let (held, gpu, feet) = (renderer.statistics(), renderer.gpu(), game.player.walker.feet);
    let distance = match game.settings.distance {
        distance if distance == Settings::default().distance => "all".into(),
        distance => distance.to_string(),
    };
    let minutes = (game.settings.time_of_day * 60.0) as u32;
    let fits = held.distance_that_fits.map(|fits| format!(", but {fits} fits the budget")).unwrap_or_default();
    let coarser = held.detail_that_fits.map(|pixels| format!(", in cells of {pixels:.0} px")).unwrap_or_default();
    [
        format!("{:.0} fps on {}", rate.per_second, gpu.info().name.split(" (").next().unwrap_or_default()),
        format!(
            "{:?} at {:.1} {:.1} {:.1}, {:02}:{:02}",
            game.player.gait,
            feet.x,
            feet.y,
            feet.z,
            minutes / 60,
            minutes % 60
        ),
        format!("Distance {distance}{fits}{coarser}{}", if held.complete { "" } else { ", loading" }),
        format!("{} chunks, {} draws", HumanCount(held.chunks), held.draws),
        format!("{} of {} instances", HumanCount(held.drawn_instances), HumanCount(held.instances)),
        format!("{} of {}", BinaryBytes(gpu.allocated_bytes()), BinaryBytes(gpu.budget())),
    ]
    .join("\n")
}
