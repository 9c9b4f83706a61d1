//! What a window gives up when its nodes do not fit the budget: first detail, and only then distance.

/// The share of the pages' memory above which no leaf splits. The rest lets parents load before their children go.
const FULL: f32 = 0.75;
/// What one step does to the size of a cell, or to the distance.
const STEP: f32 = 1.2;
/// Cells start to grow from at least this many pixels, and stop at that many.
const PIXELS: [f32; 2] = [0.5, 32.0];
/// A step is taken back once the share in use has fallen to this much of what it was after the step.
const RELIEF: f32 = 0.7;

#[derive(Default)]
pub struct Pressure {
    steps: i32,
    /// The share in use once all had loaded after the latest step up.
    settled: Option<f32>,
}

impl Pressure {
    /// `used` is the share of the pages' memory that is in use.
    pub fn has_room(used: f32) -> bool {
        used < FULL
    }

    pub fn raise(&mut self) {
        (self.steps, self.settled) = (self.steps.saturating_add(1).min(128), None);
    }

    /// For a frame in which nothing is loading. Returns whether it takes a step back.
    pub fn relax(&mut self, used: f32) -> bool {
        let is_relieved = self.steps > 0 && used < RELIEF * *self.settled.get_or_insert(used.max(f32::MIN_POSITIVE));
        self.steps -= i32::from(is_relieved);
        is_relieved
    }

    /// For views that ask for cells of so many pixels and a distance: the pixels and the shells of chunks that they
    /// get, where those differ.
    pub fn allows(&self, pixels: f32, distance: u32) -> (Option<f32>, Option<u32>) {
        let wanted = pixels.max(PIXELS[0]) * STEP.powi(self.steps);
        let most = PIXELS[1].max(pixels);
        let shells = (wanted > most).then(|| (distance as f32 * most / wanted) as u32);
        (Some(wanted.min(most)).filter(|&allowed| self.steps > 0 && allowed > pixels), shells)
    }
}
