//! What a block's position does to its look, which the game says in code and not in a pack.

use glam::IVec3;

use crate::builtin::face_named;
use crate::import::state::State;
use crate::registry::{Block, Scatter};

/// The blocks that stand off-centre, and how far.
fn scatter(name: &str) -> Option<Scatter> {
    let (sideways, down) = match name {
        "grass" | "short_grass" | "fern" | "short_dry_grass" | "tall_dry_grass" => (0.25, 0.2),
        "small_dripleaf" => (0.25, 0.1),
        "icicle" | "pointed_dripstone" | "sulfur_spike" => (0.125, 0.0),
        "allium" | "azure_bluet" | "bamboo" | "bamboo_sapling" | "blue_orchid" | "closed_eyeblossom" | "cornflower"
        | "crimson_roots" | "dandelion" | "golden_dandelion" | "hanging_roots" | "large_fern" | "lilac"
        | "lily_of_the_valley" | "mangrove_propagule" | "nether_sprouts" | "open_eyeblossom" | "orange_tulip"
        | "oxeye_daisy" | "peony" | "pink_tulip" | "pitcher_plant" | "poppy" | "red_tulip" | "rose_bush"
        | "sunflower" | "tall_grass" | "tall_seagrass" | "torchflower" | "warped_roots" | "white_tulip"
        | "wither_rose" => (0.25, 0.0),
        _ => return None,
    };
    Some(Scatter { sideways, down })
}

/// Both halves of a door, a tall plant or a bed make the random choice of one: the lower, or the head.
fn chooser(state: &State) -> IVec3 {
    match (state.get("half"), state.get("part")) {
        (Some("upper"), _) => IVec3::NEG_Y,
        (_, Some("foot")) => state.get("facing").and_then(face_named).map_or(IVec3::ZERO, |face| face.normal()),
        _ => IVec3::ZERO,
    }
}

pub fn place(block: Block, state: &State) -> Block {
    block.placed(chooser(state), scatter(state.name).filter(|_| state.namespace == "minecraft"))
}
