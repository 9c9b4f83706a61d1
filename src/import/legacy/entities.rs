//! Beds, banners, skulls and flower pots, whose block entities told which of today's blocks they are.

use super::numbers::{number_of, numbered};
use crate::game;
use crate::import::state::{State, split_id};
use crate::import::tag::Tag;

const WOOL: u16 = 35;
/// By `SkullType`.
const SKULLS: [[&str; 2]; 6] = [
    ["skeleton", "skull"],
    ["wither_skeleton", "skull"],
    ["zombie", "head"],
    ["player", "head"],
    ["creeper", "head"],
    ["dragon", "head"],
];

/// Whether [`with_entity`] may change a block that a number gave.
pub fn has_look_in_entity(name: &str) -> bool {
    ["_bed", "_banner", "_skull", "flower_pot"].iter().any(|ending| name.ends_with(ending))
        || name.starts_with("potted_")
}

/// What a block that a number gave becomes with its entity's data.
pub fn with_entity(state: &State, data: Tag) -> Option<String> {
    let renamed = |name: &str| State { name, ..state.clone() }.to_text();
    let number = |key| data.get(key).int();
    match state.name {
        _ if state.namespace != "minecraft" => None,
        "red_bed" => Some(renamed(&dyed(number("color")?, "bed"))),
        // A banner's colours counted down, as dyes did.
        "white_banner" | "white_wall_banner" => Some(renamed(&dyed(!number("Base")?, &state.name["white_".len()..]))),
        "skeleton_skull" | "skeleton_wall_skull" => {
            let [mob, noun] = SKULLS.get(usize::try_from(number("SkullType").unwrap_or(0)).ok()?)?;
            Some(match state.name {
                "skeleton_skull" => {
                    let (name, rotation) = (format!("{mob}_{noun}"), (number("Rot").unwrap_or(0) & 15).to_string());
                    State { name: &name, ..state.with([("rotation", &*rotation)]) }.to_text()
                }
                _ => renamed(&format!("{mob}_wall_{noun}")),
            })
        }
        name if name == "flower_pot" || name.starts_with("potted_") => {
            let item = data.get("Item");
            let by_name = |id: &str| number_of(split_id(id).1).unwrap_or(0);
            let plant = item.text().map(|id| by_name(&id)).or_else(|| Some(item.int()? as u16 & 0xfff))?;
            let plant = numbered(plant << 4 | number("Data").unwrap_or(0) as u16 & 15);
            let potted = format!("potted_{}", State::parse(&plant).name);
            Some(renamed(if game::defaults("", &potted).is_some() { &potted } else { "flower_pot" }))
        }
        _ => None,
    }
}

/// Today's name of an old item that places a block.
pub fn block_item(stack: Tag) -> Option<String> {
    let (id, damage) = (stack.get("id"), stack.get("Damage").int().unwrap_or(0));
    let number = match id.text().as_deref().map(|id| split_id(id).1) {
        Some("skull") => return Some(SKULLS.get(damage as usize)?.join("_")),
        Some("banner") => return Some(dyed(!damage, "banner")),
        Some("bed") => return Some(dyed(damage, "bed")),
        Some(name) => number_of(name)?,
        None => u8::try_from(id.int()?).ok()?.into(),
    };
    Some(State::parse(&numbered(number << 4 | damage as u16 & 15)).name.replace("wall_torch", "torch"))
}

/// A name such as `lime_bed`, by the number of a colour of wool.
fn dyed(colour: i32, noun: &str) -> String {
    State::parse(&numbered(WOOL << 4 | colour as u16 & 15)).name.replace("wool", noun)
}
