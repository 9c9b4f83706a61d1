//! The NBT of block entities, entities and items, in the layouts of every version.

use glam::{DQuat, Mat4, Quat, Vec3};

use super::data::*;
use super::dye::Dye;
use super::text;
use crate::import::legacy;
use crate::import::state::split_id;
use crate::import::tag::Tag;

/// Longer ids and properties name nothing that a pack has.
const ID_BYTES: usize = 200;
/// As many as the game draws.
const PATTERNS: usize = 16;
const LIMBS: [&str; 6] = ["Head", "Body", "LeftArm", "RightArm", "LeftLeg", "RightLeg"];

/// Banner patterns by the codes that they had before 1.20.5.
const PATTERN_CODES: &str = "b base bl square_bottom_left br square_bottom_right tl square_top_left \
    tr square_top_right bs stripe_bottom ts stripe_top ls stripe_left rs stripe_right cs stripe_center \
    ms stripe_middle drs stripe_downright dls stripe_downleft ss small_stripes cr cross sc straight_cross \
    bt triangle_bottom tt triangle_top bts triangles_bottom tts triangles_top ld diagonal_left rd diagonal_up_right \
    lud diagonal_up_left rud diagonal_right mc circle mr rhombus vh half_vertical hh half_horizontal \
    vhr half_vertical_right hhb half_horizontal_bottom bo border cbo curly_border gra gradient gru gradient_up \
    bri bricks glb globe cre creeper sku skull flo flower moj mojang pig piglin";

/// An id, without the game's own namespace.
pub fn id(tag: Tag) -> Option<String> {
    let text = tag.text().filter(|text| (1..=ID_BYTES).contains(&text.len()))?;
    Some(text.strip_prefix("minecraft:").unwrap_or(&text).to_owned())
}

/// As [`id`], also for the names in camel case that old versions used.
pub fn modern_id(tag: Tag) -> Option<String> {
    let mut modern = String::new();
    for letter in id(tag)?.chars() {
        if letter.is_ascii_uppercase() && modern.ends_with(|last: char| last.is_ascii_lowercase()) {
            modern.push('_');
        }
        modern.push(letter.to_ascii_lowercase());
    }
    Some(modern)
}

/// Reads the NBT of one data version. One that is not given counts as recent.
#[derive(Clone, Copy)]
pub struct Reader {
    pub version: Option<i32>,
}

impl Reader {
    /// Before 1.13, dyes counted down and frames hung only on walls.
    fn is_old(self) -> bool {
        legacy::is_old(self.version)
    }

    /// `None` if it adds nothing to the look of the block with that name.
    pub fn block_entity(self, block: &str, data: Tag) -> Option<BlockEntity> {
        if block.ends_with("sign") {
            let (front_text, back_text) =
                (self.side(data.get("front_text").or(data)), self.side(data.get("back_text")));
            let has_text = front_text.messages.iter().chain(&back_text.messages).any(|line| line != "\"\"");
            has_text.then_some(BlockEntity::Sign { front_text, back_text })
        } else if block.ends_with("banner") {
            let patterns = self.patterns(data.any(&["patterns", "Patterns"]));
            (!patterns.is_empty()).then_some(BlockEntity::Banner { patterns })
        } else if block == "decorated_pot" {
            let listed = data.any(&["sherds", "shards"]);
            let side = |(index, name)| {
                let side = listed.items().nth(index).unwrap_or(listed.get(name));
                id(side.get("id").or(side)).unwrap_or_else(|| "brick".into())
            };
            let sherds = Vec::from_iter(["back", "left", "right", "front"].into_iter().enumerate().map(side));
            sherds.iter().any(|sherd| sherd != "brick").then_some(BlockEntity::Pot { sherds })
        } else if block.ends_with("_shelf") || block.ends_with("campfire") {
            let in_slot = |item: Tag| Item { slot: Some(item.get("Slot").int().unwrap_or(0) as i8), ..self.item(item) };
            let items = Vec::from_iter(data.get("Items").items().take(4).map(in_slot));
            let align_items_to_bottom = data.get("align_items_to_bottom").flag();
            (!items.is_empty()).then_some(BlockEntity::Holder { items, align_items_to_bottom })
        } else {
            None
        }
    }

    fn side(self, side: Tag) -> SignText {
        let messages = side.get("messages");
        let line = |index| {
            messages.items().nth(index).unwrap_or_else(|| side.get(["Text1", "Text2", "Text3", "Text4"][index]))
        };
        SignText {
            messages: (0..4).map(|index| text::normalise(line(index), self.version)).collect(),
            color: self.dye(side.any(&["color", "Color"])).unwrap_or(Dye::BLACK),
            has_glowing_text: side.any(&["has_glowing_text", "GlowingText"]).flag(),
        }
    }

    fn dye(self, tag: Tag) -> Option<Dye> {
        let numbered = tag.int().map(|number| Dye::numbered(if self.is_old() { !number } else { number }));
        numbered.or_else(|| Dye::named(&tag.text()?))
    }

    fn patterns(self, list: Tag) -> Vec<Pattern> {
        let layer = |layer: Tag| {
            let named = layer.any(&["pattern", "Pattern"]);
            let name = id(named.get("asset_id").or(named))?;
            let codes = Vec::from_iter(PATTERN_CODES.split_whitespace());
            let pattern = codes.chunks(2).find(|pair| pair[0] == name).map_or(name.clone(), |pair| pair[1].into());
            Some(Pattern { pattern, color: self.dye(layer.any(&["color", "Color"])).unwrap_or(Dye::WHITE) })
        };
        list.items().take(PATTERNS).filter_map(layer).collect()
    }

    fn item(self, stack: Tag) -> Item {
        let (components, old) = (stack.get("components"), stack.get("tag"));
        let component = |name: &str| components.any(&[name, &format!("minecraft:{name}")]);
        let (dyed, block) = (component("dyed_color"), old.get("BlockEntityTag"));
        let potion = component("potion_contents").get("custom_color").or(old.get("CustomPotionColor"));
        let renamed = self.is_old().then(|| legacy::block_item(stack)).flatten();
        let Some(id) = renamed.or_else(|| id(stack.get("id"))).filter(|id| id != "air") else { return Item::default() };
        let components = Components {
            dyed_color: dyed.get("rgb").or(dyed).or(old.get("display").get("color")).or(potion).int(),
            item_model: self::id(component("item_model")),
            base_color: self.dye(component("base_color").or(block.get("Base"))),
            banner_patterns: self.patterns(component("banner_patterns").or(block.get("Patterns"))),
        };
        Item { id, slot: None, components }
    }

    /// `None` if entities with that id are not drawn.
    pub fn entity(self, id: &str, data: Tag) -> Option<Kind> {
        // The oldest field has north and south the other way round.
        let oldest = || data.get("Dir").int().map(|side| [2, 1, 0, 3][side as usize % 4]);
        let facing = || data.any(&["facing", "Facing", "Direction"]).int().or_else(oldest).unwrap_or(0);
        // Before 1.8, which brought `Facing`, an item turned by quarters.
        let eighths = || if self.is_old() && !data.get("Facing").exists() { 2 } else { 1 };
        let frame = || Frame {
            facing: if self.is_old() { [3, 4, 2, 5][facing() as usize % 4] } else { facing().rem_euclid(6) as i8 },
            item: self.item(data.get("Item")),
            item_rotation: data.get("ItemRotation").int().unwrap_or(0).wrapping_mul(eighths()).rem_euclid(8) as i8,
            invisible: data.get("Invisible").flag(),
        };
        Some(match id {
            "painting" => {
                let variant = data.any(&["variant", "Motive"]);
                let variant = modern_id(variant.get("asset_id").or(variant)).unwrap_or_else(|| "kebab".into());
                Kind::Painting { variant, facing: facing().rem_euclid(4) as i8 }
            }
            "item_frame" => Kind::ItemFrame(frame()),
            "glow_item_frame" => Kind::GlowItemFrame(frame()),
            "armor_stand" => Kind::ArmorStand(self.stand(data).into()),
            "block_display" => Kind::BlockDisplay {
                block_state: named_state(data.get("block_state")),
                transformation: transformation(data.get("transformation")),
            },
            "item_display" => Kind::ItemDisplay {
                item: self.item(data.get("item")),
                item_display: self::id(data.get("item_display")).unwrap_or_else(|| "none".into()),
                transformation: transformation(data.get("transformation")),
            },
            "cushion" => Kind::Cushion { color: self.dye(data.get("color")).unwrap_or(Dye::WHITE) },
            _ => return None,
        })
    }

    fn stand(self, data: Tag) -> Stand {
        let (equipment, pose) = (data.get("equipment"), data.get("Pose"));
        let worn = |slot, list, index, oldest: Option<usize>| {
            let listed = |list, index| data.get(list).items().nth(index).unwrap_or_default();
            let oldest = oldest.map(|index| listed("Equipment", index)).unwrap_or_default();
            self.item(equipment.get(slot).or(listed(list, index)).or(oldest))
        };
        let angles = |limb: &str| Some((limb.into(), pose.get(limb).numbers()?.map(degrees)));
        Stand {
            invisible: data.get("Invisible").flag(),
            small: data.get("Small").flag(),
            show_arms: data.get("ShowArms").flag(),
            no_base_plate: data.get("NoBasePlate").flag(),
            pose: LIMBS.into_iter().filter_map(angles).collect(),
            armor_items: [0, 1, 2, 3]
                .map(|at| worn(["feet", "legs", "chest", "head"][at], "ArmorItems", at, Some(at + 1))),
            hand_items: [worn("mainhand", "HandItems", 0, Some(0)), worn("offhand", "HandItems", 1, None)],
        }
    }
}

/// Rounded, so that things that look alike share a name.
pub fn degrees(angle: f64) -> f32 {
    (angle % 360.0 * 4.0).round() as f32 / 4.0 + 0.0
}

fn named_state(tag: Tag) -> NamedState {
    let name = id(tag.any(&["Name", "id"]).or(tag)).unwrap_or_else(|| "air".into());
    let (namespace, path) = split_id(&name);
    let listed = tag.any(&["Properties", "properties"]).entries().filter(|(key, _)| key.len() <= ID_BYTES).take(16);
    let properties = listed.filter_map(|(key, value)| Some((key.into(), id(value)?))).collect();
    NamedState { name: format!("{namespace}:{path}"), properties }
}

fn transformation(tag: Tag) -> [f32; 16] {
    let vector = |key| tag.get(key).point().map(|point| point.as_vec3());
    let turn = |key| {
        let turn = tag.get(key);
        let about =
            || Some(DQuat::from_axis_angle(turn.get("axis").point()?.try_normalize()?, turn.get("angle").number()?));
        let turn = turn.numbers().map(DQuat::from_array).or_else(about).filter(|turn| turn.length() > 1e-6);
        turn.map_or(Quat::IDENTITY, |turn| turn.normalize().as_quat())
    };
    let composed = || {
        let (scale, translation) = (vector("scale").unwrap_or(Vec3::ONE), vector("translation").unwrap_or_default());
        let matrix = Mat4::from_scale_rotation_translation(scale, turn("left_rotation"), translation);
        (matrix * Mat4::from_quat(turn("right_rotation"))).transpose().to_cols_array()
    };
    let rows = tag.numbers().map_or_else(composed, |rows| rows.map(|number| number as f32));
    rows.map(|number| (number * 1e4).round() / 1e4 + 0.0)
}
