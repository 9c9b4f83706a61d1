//! On a software driver, lets the render distance grow for as long as the game stays smooth.

use std::time::Duration;

/// The distance grows while frames take less than this on average.
const SMOOTH: Duration = Duration::from_millis(33);
/// How many frames are averaged.
const FRAMES: u32 = 20;

#[derive(Default)]
pub struct Pace {
    frames: u32,
    time: Duration,
}

impl Pace {
    /// Counts a frame, and returns whether to look further. Frames in which chunks load are no guide.
    pub fn has_time_to_spare(&mut self, frame: Duration, is_loaded: bool) -> bool {
        *self = if is_loaded { Self { frames: self.frames + 1, time: self.time + frame } } else { Self::default() };
        self.frames == FRAMES && std::mem::take(self).time < SMOOTH * FRAMES
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_quick_frames_of_a_loaded_world_earn_a_step() {
        let steps = |milliseconds, is_loaded| {
            let mut pace = Pace::default();
            (0..100).filter(|_| pace.has_time_to_spare(Duration::from_millis(milliseconds), is_loaded)).count()
        };
        assert_eq!([steps(10, true), steps(10, false), steps(50, true)], [5, 0, 0]);
    }
}
