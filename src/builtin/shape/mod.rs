//! The shape that suits a block's name and properties.

mod building;
mod cuboid;
mod fittings;
mod nature;
mod piece;

pub use piece::{Piece, Pose, Solid};

use self::cuboid::{CUBE, Cuboid, turned};
use super::materials::{self, POTTERY};
use super::paint::{Paint, Pattern};
use super::rules::Rules;
use crate::geom::Face;
use crate::registry::BlockState;

const SIDES: [Face; 4] = [Face::North, Face::East, Face::South, Face::West];

/// Whether the game draws no shape for a block, given its name without a namespace.
pub fn is_invisible(name: &str) -> bool {
    matches!(name, "air" | "cave_air" | "void_air" | "barrier" | "light" | "moving_piston" | "structure_void")
}

/// What a block is drawn with: nothing if it is invisible.
pub fn pieces(state: BlockState) -> Vec<Piece> {
    if is_invisible(state.name) {
        return Vec::new();
    }
    let paint = materials::paint_or_plain(state);
    let is_plant = matches!(paint.pattern, Pattern::Drawn(_) | Pattern::Web);
    if state.name.starts_with("potted_") {
        let plant = Piece::new(if is_plant { Solid::Cross(16) } else { Solid::Boxes(vec![SHOOT]) }, paint);
        return vec![Piece::boxes([POT], POTTERY), plant.posed(Pose::Potted)];
    }
    match FORMS.by_ending(state.name) {
        Some(Facing(cuboids)) => vec![facing(state, cuboids.iter().copied(), paint)],
        Some(Pointing(cuboids)) => vec![pointing(state, Solid::Boxes(cuboids.to_vec()), paint)],
        Some(Built(build)) => build(state, paint),
        None if is_plant => vec![Piece::new(Solid::Cross(16), paint)],
        None => building::cube(state, paint),
    }
}

/// Boxes that are written facing north, turned under textures that stay as they are.
fn facing(state: BlockState, cuboids: impl IntoIterator<Item = Cuboid>, paint: Paint) -> Piece {
    let facing = state.facing().unwrap_or(Face::North);
    Piece::boxes(cuboids.into_iter().map(|cuboid| turned(cuboid, facing)), paint)
}

/// A solid that is written standing on the floor, stood on whichever side holds it.
fn pointing(state: BlockState, solid: Solid, paint: Paint) -> Piece {
    let direction = match (state.get("face"), state.get("axis")) {
        ("floor", _) => Face::Up,
        ("ceiling", _) => Face::Down,
        (_, "x") => Face::East,
        (_, "z") => Face::South,
        _ => state.facing().unwrap_or(Face::Up),
    };
    Piece::new(solid, paint).posed(Pose::Pointing(direction))
}

#[derive(Clone, Copy)]
enum Form {
    Facing(&'static [Cuboid]),
    Pointing(&'static [Cuboid]),
    Built(fn(BlockState, Paint) -> Vec<Piece>),
}
use Form::*;

const POT: Cuboid = [5, 0, 5, 11, 5, 11];
const SHOOT: Cuboid = [5, 0, 5, 11, 14, 11];

/// By the ending of the name. What is not here is a plant if its paint is a drawing, and else a cube.
static FORMS: Rules<Form> = Rules::new(&[
    ("slab", Built(building::slab)),
    ("stairs", Built(building::stairs)),
    ("fence", Built(building::fence)),
    ("fence_gate", Built(building::gate)),
    ("wall", Built(building::wall)),
    ("pane bars", Built(building::pane)),
    ("door", Built(building::door)),
    ("trapdoor", Built(building::trapdoor)),
    ("nether_portal", Built(building::portal)),
    ("torch", Built(fittings::torch)),
    ("lantern", Built(fittings::lantern)),
    ("sea_lantern jack_o_lantern", Facing(&[CUBE])),
    ("campfire", Built(fittings::campfire)),
    ("chest", Built(fittings::chest)),
    ("bed", Built(fittings::bed)),
    ("sign", Built(fittings::sign)),
    ("banner", Built(fittings::banner)),
    ("head skull", Built(fittings::head)),
    ("cauldron composter", Built(fittings::tub)),
    ("hopper", Built(fittings::hopper)),
    ("piston", Built(fittings::piston)),
    ("repeater comparator", Built(fittings::diode)),
    ("redstone_wire tripwire", Built(fittings::wire)),
    ("rail", Built(fittings::rail)),
    ("water lava bubble_column", Built(nature::fluid)),
    ("snow", Built(nature::snow)),
    ("powder_snow", Facing(&[CUBE])),
    ("wheat carrots potatoes melon_stem pumpkin_stem", Built(|state, paint| nature::crop(state, paint, 7))),
    ("beetroots nether_wart berry_bush crop", Built(|state, paint| nature::crop(state, paint, 3))),
    ("vine lichen vein resin_clump", Built(nature::creeper)),
    ("cluster bud crystal", Built(nature::crystals)),
    ("pointed_dripstone", Built(nature::dripstone)),
    ("ladder", Built(|state, paint| vec![pointing(state, Solid::Sheet, paint)])),
    ("lily_pad petals litter frogspawn", Built(|_, paint| vec![Piece::new(Solid::Sheet, paint)])),
    ("carpet", Facing(&[[0, 0, 0, 16, 1, 16]])),
    ("pressure_plate", Facing(&[[1, 0, 1, 15, 1, 15]])),
    ("path farmland", Facing(&[[0, 0, 0, 16, 15, 16]])),
    ("enchanting_table end_portal end_portal_frame", Facing(&[[0, 0, 0, 16, 12, 16]])),
    ("stonecutter sensor shrieker daylight_detector", Facing(&[[0, 0, 0, 16, 7, 16]])),
    ("cactus", Facing(&[[1, 0, 1, 15, 16, 15]])),
    ("bamboo hanging_moss", Facing(&[[6, 0, 6, 9, 16, 9]])),
    ("chorus_plant", Facing(&[[3, 0, 3, 13, 16, 13]])),
    ("big_dripleaf", Facing(&[[0, 14, 0, 16, 15, 16]])),
    ("cocoa", Facing(&[[5, 4, 1, 11, 12, 7]])),
    ("cake", Facing(&[[1, 0, 1, 15, 8, 15]])),
    ("candle", Facing(&[[7, 0, 7, 9, 6, 9]])),
    ("flower_pot turtle_egg", Facing(&[POT])),
    ("decorated_pot egg", Facing(&[[3, 0, 3, 13, 2, 13], [1, 2, 1, 15, 13, 15], [4, 13, 4, 12, 16, 12]])),
    ("conduit heavy_core", Facing(&[[4, 4, 4, 12, 12, 12]])),
    ("golem_statue", Facing(&[[4, 0, 6, 12, 11, 10], [4, 11, 3, 12, 16, 13]])),
    ("anvil", Facing(&[[2, 0, 2, 14, 4, 14], [5, 4, 6, 11, 10, 10], [0, 10, 3, 16, 16, 13]])),
    ("lectern", Facing(&[[1, 0, 1, 15, 2, 15], [5, 2, 5, 11, 12, 11], [0, 12, 2, 16, 15, 14]])),
    ("bell", Facing(&[[4, 4, 4, 12, 6, 12], [5, 6, 5, 11, 13, 11], [7, 13, 7, 9, 16, 9]])),
    ("brewing_stand", Facing(&[[2, 0, 2, 14, 2, 14], [7, 2, 7, 9, 14, 9]])),
    ("shelf", Facing(&[[0, 0, 11, 16, 16, 16]])),
    ("button", Pointing(&[[5, 0, 6, 11, 2, 10]])),
    ("lever tripwire_hook", Pointing(&[[5, 0, 4, 11, 2, 12], [7, 2, 7, 9, 9, 9]])),
    ("grindstone", Pointing(&[[6, 0, 6, 10, 4, 10], [4, 4, 2, 12, 16, 14]])),
    ("rod chain", Pointing(&[[7, 0, 7, 9, 16, 9]])),
    ("piston_head", Pointing(&[[6, -4, 6, 10, 12, 10], [0, 12, 0, 16, 16, 16]])),
]);
