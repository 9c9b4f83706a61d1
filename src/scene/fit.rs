//! The distance that fits the memory budget.
//!
//! When a chunk finds no room, the outermost shell goes. Once something has changed, one more shell is tried. It
//! is not drawn until all of it has a place, so a try that fails shows nothing.

use super::pages::Allowance;

/// What decides whether another shell fits.
#[derive(Clone, Copy)]
pub struct Circumstances {
    /// Of the views.
    pub moves: u64,
    pub allowance: Allowance,
    pub instances: u64,
}

#[derive(Clone, Copy, Default)]
pub enum Fit {
    #[default]
    Unlimited,
    /// This many shells fit, counting the camera's own chunk as the first, and one more has just failed.
    Cut { shells: u32 },
    /// The same, and nothing has changed since.
    Holding { shells: u32, since: Circumstances },
    /// This many fit, and the next is loading.
    Trying { shells: u32 },
}

impl Fit {
    /// How many of the shells that the caller wants are drawn.
    pub fn drawn(self, wanted: u32) -> u32 {
        match self {
            Self::Unlimited => wanted,
            Self::Cut { shells } | Self::Holding { shells, .. } | Self::Trying { shells } => shells.min(wanted),
        }
    }

    /// How many are loaded.
    pub fn loaded(self, wanted: u32) -> u32 {
        (self.drawn(wanted) + u32::from(matches!(self, Self::Trying { .. }))).min(wanted)
    }

    /// Moves on, now that all that was to load has a place. Returns whether there is more to load.
    pub fn advance(&mut self, wanted: u32, now: Circumstances) -> bool {
        let roomier = |since: Circumstances| {
            since.moves != now.moves
                || since.allowance.bytes < now.allowance.bytes - now.allowance.slack()
                || since.instances > now.instances
        };
        *self = match *self {
            _ if self.loaded(wanted) == wanted => Self::Unlimited,
            Self::Cut { shells } => Self::Holding { shells, since: now },
            Self::Holding { shells, since } if roomier(since) => Self::Trying { shells },
            Self::Trying { shells } => Self::Trying { shells: shells + 1 },
            same => same,
        };
        matches!(self, Self::Trying { .. })
    }
}
