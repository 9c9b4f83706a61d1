//! One line of the table: some work, set up at two sizes and timed in turns.

use std::hint::black_box;
use std::time::{Duration, Instant};

use anyhow::Result;

/// A row runs both sizes until this has passed, and at least [`LEAST_ROUNDS`] times.
const TIME_PER_ROW: Duration = Duration::from_millis(500);
const LEAST_ROUNDS: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Size {
    Small,
    Large,
}

impl Size {
    pub fn pick<T>(self, small: T, large: T) -> T {
        if self == Self::Small { small } else { large }
    }

    pub fn times(self, small: usize) -> usize {
        self.pick(small, 10 * small)
    }
}

/// Work that is ready to run any number of times.
pub struct Work {
    /// The size of its input, in the row's unit.
    amount: u64,
    run: Box<dyn FnMut() -> Result<Duration>>,
}

impl Work {
    /// All of `run` is timed, but not dropping what it returns.
    pub fn new<T>(amount: impl TryInto<u64>, mut run: impl FnMut() -> Result<T> + 'static) -> Result<Self> {
        Self::timing_itself(amount, move || time(&mut run))
    }

    /// `run` returns the part of its time that counts.
    pub fn timing_itself(amount: impl TryInto<u64>, run: impl FnMut() -> Result<Duration> + 'static) -> Result<Self> {
        let amount = amount.try_into().ok().filter(|&amount| amount > 0);
        Ok(Self { amount: amount.ok_or_else(|| anyhow::anyhow!("the input is empty"))?, run: Box::new(run) })
    }
}

pub fn time<T>(run: impl FnOnce() -> Result<T>) -> Result<Duration> {
    let start = Instant::now();
    black_box(run()).map(|_kept| start.elapsed())
}

pub struct Row {
    pub name: String,
    pub unit: &'static str,
    set_up: Box<dyn Fn(Size) -> Result<Work>>,
}

/// The size of an input, and the median time for it.
pub struct Figure {
    pub amount: u64,
    pub time: Duration,
}

impl Row {
    pub fn new(name: impl Into<String>, unit: &'static str, set_up: impl Fn(Size) -> Result<Work> + 'static) -> Self {
        Self { name: name.into(), unit, set_up: Box::new(set_up) }
    }

    /// The sizes take turns, so that a busy spell of the machine slows both.
    pub fn measure(&self) -> Result<[Figure; 2]> {
        let mut sizes = [((self.set_up)(Size::Small)?, Vec::new()), ((self.set_up)(Size::Large)?, Vec::new())];
        let start = Instant::now();
        while sizes[0].1.len() < LEAST_ROUNDS || start.elapsed() < TIME_PER_ROW {
            for (work, times) in &mut sizes {
                times.push((work.run)()?);
            }
        }
        Ok(sizes.map(|(work, mut times)| {
            times.sort_unstable();
            Figure { amount: work.amount, time: times[times.len() / 2] }
        }))
    }
}

/// Why a row is left out rather than failed.
#[derive(Debug, thiserror::Error)]
#[error("{0} is not set")]
pub struct Unset(pub &'static str);
