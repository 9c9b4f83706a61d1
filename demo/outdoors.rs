//! What lives in the generated landscape, and not in a file's world.

use anyhow::{Context, Result};
use ashvox::{Camera, World};

use crate::animals::Herds;
use crate::cracks::Shells;
use crate::ground::Ground;
use crate::save::SavedShip;
use crate::ship::{self, Ship};
use crate::solidity::Solidity;

/// The ship's berth is within this many chunks of the start.
const HARBOUR: u32 = 4;

pub struct Outdoors {
    pub seed: u64,
    pub ship: Ship,
    pub herds: Herds,
    pub shells: Shells,
}

impl Outdoors {
    pub fn new(world: &mut World, seed: u64, start: Camera, saved: Option<&SavedShip>) -> Result<Self> {
        let registry = world.registry().latest();
        // A saved ship needs the blocks that this registers, too.
        let new_ship = ship::build(&registry)?;
        let ship = match saved {
            Some(saved) => {
                saved.restore(&registry).context("the saved ship is damaged: restore the save from a copy")?
            }
            None => {
                world.stream_around(start.eye, HARBOUR)?;
                world.wait_until_ready();
                Ship::moored(new_ship, Ground { world, solidity: &Solidity::new(&registry), ship: None }, start)
            }
        };
        Ok(Self { seed, ship, herds: Herds::new(&registry, seed, start)?, shells: Shells::register(&registry)? })
    }
}
