//! What a block is to its neighbours.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use crate::builtin::face_named;
use crate::game::{self, table};
use crate::geom::Face;
use crate::import::state::State;

static CUBES: LazyLock<FxHashSet<&str>> = LazyLock::new(|| {
    table::rows(include_str!("../../game/tables/cubes.tsv")).flat_map(|[names]| names.split(' ')).collect()
});

const TALL_PLANTS: [&str; 6] = ["sunflower", "lilac", "tall_grass", "large_fern", "rose_bush", "peony"];
/// Endings of the blocks that redstone dust turns towards from any side.
const SIGNAL_SOURCES: [&str; 9] = [
    "redstone_torch",
    "redstone_wall_torch",
    "redstone_block",
    "lever",
    "_button",
    "_pressure_plate",
    "daylight_detector",
    "detector_rail",
    "tripwire_hook",
];
/// Endings of the cubes that fences, panes and walls do not join.
const UNJOINED: [&str; 6] = ["_leaves", "barrier", "pumpkin", "jack_o_lantern", "melon", "shulker_box"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Empty,
    Other,
    Snow,
    Dirt,
    EndStone,
    Melon,
    Pumpkin,
    Observer,
    Comparator,
    Hook,
    ChorusFlower,
    // The rest depend on their neighbours.
    CarvedPumpkin,
    Grass,
    /// Podzol and mycelium.
    Soil,
    Fence {
        is_wooden: bool,
    },
    Gate,
    Pane,
    Wall,
    Stairs,
    Door {
        is_open: bool,
        is_hinged_right: bool,
    },
    TallPlant(&'static str),
    Chest {
        is_trapped: bool,
    },
    Wire,
    Repeater,
    Tripwire,
    RipeStem {
        of_melon: bool,
    },
    Chorus,
    Vine,
    Fire,
}

#[derive(Clone, Copy)]
pub struct Kind {
    pub role: Role,
    /// North if it has none.
    pub facing: Face,
    /// The upper half of a door or a plant, or stairs that are upside down.
    pub is_upper: bool,
    pub is_powered: bool,
    pub is_signal_source: bool,
    /// Whether it cuts a wire that would step past it.
    pub conducts: bool,
    /// Whether fences, panes and walls join its full faces.
    pub is_joined: bool,
    /// A bit for each face that it fills.
    full_faces: u8,
}

impl Kind {
    pub const EMPTY: Self = Self {
        role: Role::Empty,
        facing: Face::North,
        is_upper: false,
        is_powered: false,
        is_signal_source: false,
        conducts: false,
        is_joined: false,
        full_faces: 0,
    };

    pub fn of(state: &State) -> Self {
        let (name, role) = (state.name, Role::of(state));
        let get = |property| state.get(property).unwrap_or_default();
        let ends_with_any = |endings: &[&str]| endings.iter().any(|ending| name.ends_with(ending));
        let (facing, is_upper) =
            (face_named(get("facing")).unwrap_or(Face::North), matches!(get("half"), "upper" | "top"));
        let bit = |face: Face| 1 << face.index();
        let (level, all) = (|is_upper| bit(if is_upper { Face::Up } else { Face::Down }), 0b11_1111);
        let full_faces = match role {
            Role::Stairs => bit(facing) | level(is_upper),
            Role::Snow if get("layers") == "8" => all,
            _ if name.ends_with("_slab") && get("type") != "double" => level(get("type") == "top"),
            _ if name.ends_with("_slab") || name == "soul_sand" || get("extended") == "false" => all,
            // Most blocks of mods are cubes.
            Role::Other if !game::is_vanilla(state.namespace) => all,
            _ if CUBES.contains(name) => all,
            _ => 0,
        };
        let is_clear = ends_with_any(&["glass", "_leaves", "glowstone", "sea_lantern", "piston", "redstone_block"]);
        Self {
            role,
            facing,
            is_upper,
            is_powered: get("powered") == "true",
            is_signal_source: ends_with_any(&SIGNAL_SOURCES)
                || matches!(name, "comparator" | "trapped_chest" | "target"),
            conducts: full_faces == all && !is_clear && role != Role::Observer,
            is_joined: !ends_with_any(&UNJOINED),
            full_faces,
        }
    }

    pub fn fills(self, face: Face) -> bool {
        self.full_faces >> face.index() & 1 == 1
    }

    pub fn depends_on_neighbours(self) -> bool {
        use Role::*;
        !matches!(
            self.role,
            Empty | Other | Snow | Dirt | EndStone | Melon | Pumpkin | Observer | Comparator | Hook | ChorusFlower
        )
    }
}

impl Role {
    fn of(state: &State) -> Self {
        let is = |property, value| state.get(property) == Some(value);
        match state.name {
            _ if !game::is_vanilla(state.namespace) => Self::Other,
            name if state.is_air() || matches!(name, "water" | "lava") => Self::Empty,
            "snow" | "snow_block" => Self::Snow,
            "dirt" => Self::Dirt,
            "grass_block" => Self::Grass,
            "podzol" | "mycelium" => Self::Soil,
            "end_stone" => Self::EndStone,
            "melon" => Self::Melon,
            "pumpkin" => Self::Pumpkin,
            "carved_pumpkin" => Self::CarvedPumpkin,
            "observer" => Self::Observer,
            "comparator" => Self::Comparator,
            "repeater" => Self::Repeater,
            "redstone_wire" => Self::Wire,
            "tripwire" => Self::Tripwire,
            "tripwire_hook" => Self::Hook,
            "chorus_plant" => Self::Chorus,
            "chorus_flower" => Self::ChorusFlower,
            "vine" => Self::Vine,
            "fire" => Self::Fire,
            "iron_bars" => Self::Pane,
            name @ ("chest" | "trapped_chest") => Self::Chest { is_trapped: name != "chest" },
            name @ ("melon_stem" | "pumpkin_stem") if is("age", "7") => {
                Self::RipeStem { of_melon: name == "melon_stem" }
            }
            name => match name.rsplit('_').next().unwrap_or_default() {
                "fence" => Self::Fence { is_wooden: name != "nether_brick_fence" },
                "gate" => Self::Gate,
                "pane" => Self::Pane,
                "wall" => Self::Wall,
                "stairs" => Self::Stairs,
                "door" => Self::Door { is_open: is("open", "true"), is_hinged_right: is("hinge", "right") },
                _ => TALL_PLANTS.into_iter().find(|&plant| plant == name).map_or(Self::Other, Self::TallPlant),
            },
        }
    }
}
