//! What the game draws with code rather than from a block's model: chests, the text of signs, paintings and the like.
//!
//! A cell's furnishings follow its state in the block's name, as in `minecraft:oak_sign[rotation=0]{"block":...}`. So
//! palettes, caches and streaming carry them as they do any state, and the packs give the name its look.

mod data;
mod dye;
mod found;
mod look;
mod read;
mod text;

pub use data::{BlockEntity, Entity, Furnishings};
pub use found::{Found, LeftOut, takes_data};
pub use look::{Assets, Furnisher, Workshop};
