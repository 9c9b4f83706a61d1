//! What a cell holds besides its state, cut down to what shows.
//!
//! The fields are those of Minecraft 1.21.1, so the same values are the JSON in a name and the NBT of an export.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::dye::Dye;
use crate::import::error::plain_text;
use crate::import::state::split_furnishings;

#[derive(Default, Serialize, Deserialize)]
pub struct Furnishings {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub block: Option<BlockEntity>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub entities: Vec<Entity>,
}

impl Furnishings {
    pub fn of(name: &str) -> Self {
        Some(split_furnishings(name).1)
            .filter(|text| !text.is_empty())
            .and_then(|text| serde_json::from_str(text).ok())
            .unwrap_or_default()
    }

    /// What follows a state's closing bracket.
    pub fn spell(&self) -> String {
        let mut json = serde_json::to_string(self).expect("its keys are strings");
        // A palette would escape these in a way that JSON does not know.
        json.retain(|letter| plain_text(letter.encode_utf8(&mut [0; 4])).len() == letter.len_utf8());
        json
    }

    /// The name of a state that has them.
    pub fn name(&self, state: &str) -> String {
        [state, if state.ends_with(']') { "" } else { "[]" }, &self.spell()].concat()
    }
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(untagged)]
pub enum BlockEntity {
    Sign {
        front_text: SignText,
        back_text: SignText,
    },
    Banner {
        patterns: Vec<Pattern>,
    },
    /// Back, left, right and front.
    Pot {
        sherds: Vec<String>,
    },
    /// A shelf or a campfire.
    Holder {
        #[serde(rename = "Items")]
        items: Vec<Item>,
        align_items_to_bottom: bool,
    },
}

impl BlockEntity {
    /// The game's id for it, in a block of this name.
    pub fn id(&self, block: &str) -> String {
        let kind = match self {
            Self::Sign { .. } if block.ends_with("hanging_sign") => "hanging_sign",
            Self::Pot { .. } => "decorated_pot",
            _ => block.rsplit('_').next().unwrap_or(block),
        };
        format!("minecraft:{kind}")
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct SignText {
    /// Four text components, in JSON.
    pub messages: Vec<String>,
    pub color: Dye,
    pub has_glowing_text: bool,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Pattern {
    pub pattern: String,
    pub color: Dye,
}

/// One with no id is an empty slot.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Item {
    #[serde(skip_serializing_if = "String::is_empty")]
    pub id: String,
    #[serde(rename = "Slot", skip_serializing_if = "Option::is_none")]
    pub slot: Option<i8>,
    #[serde(skip_serializing_if = "is_default")]
    pub components: Components,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Components {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dyed_color: Option<i32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub item_model: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub base_color: Option<Dye>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub banner_patterns: Vec<Pattern>,
}

#[derive(Serialize, Deserialize)]
pub struct Entity {
    /// From its cell's least corner.
    #[serde(rename = "Pos")]
    pub position: [f64; 3],
    /// Yaw and pitch, in degrees.
    #[serde(rename = "Rotation", default, skip_serializing_if = "is_default")]
    pub rotation: [f32; 2],
    #[serde(flatten)]
    pub kind: Kind,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "id", rename_all = "snake_case")]
pub enum Kind {
    /// It faces south, west, north or east.
    Painting {
        variant: String,
        facing: i8,
    },
    ItemFrame(Frame),
    GlowItemFrame(Frame),
    ArmorStand(Box<Stand>),
    /// The matrix is row by row.
    BlockDisplay {
        block_state: NamedState,
        transformation: [f32; 16],
    },
    ItemDisplay {
        item: Item,
        item_display: String,
        transformation: [f32; 16],
    },
    Cushion {
        color: Dye,
    },
}

impl Kind {
    pub fn id(&self) -> String {
        let fields = serde_json::to_value(self).unwrap_or_default();
        format!("minecraft:{}", fields["id"].as_str().unwrap_or_default())
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct Frame {
    /// Down, up, north, south, west or east.
    pub facing: i8,
    #[serde(default, skip_serializing_if = "is_default")]
    pub item: Item,
    /// In eighths of a turn.
    pub item_rotation: i8,
    pub invisible: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct Stand {
    pub invisible: bool,
    pub small: bool,
    pub show_arms: bool,
    pub no_base_plate: bool,
    /// By limb, degrees about x, y and z.
    pub pose: BTreeMap<String, [f32; 3]>,
    /// From the feet up.
    pub armor_items: [Item; 4],
    /// Right, then left.
    pub hand_items: [Item; 2],
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct NamedState {
    pub name: String,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub properties: BTreeMap<String, String>,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
