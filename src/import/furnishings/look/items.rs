//! Items, from their definitions and models.

use glam::{Affine3A, Vec2, Vec3};
use image::RgbaImage;
use serde_json::Value;

use super::cuboid::{WHOLE, panel, surface};
use super::{Furnisher, layered, scale, shift, together, turn, within};
use crate::builtin::{self, channels};
use crate::game;
use crate::geom::Face;
use crate::import::error::Outcome;
use crate::import::furnishings::data::{BlockEntity, Item};
use crate::import::limits;
use crate::import::state::split_id;
use crate::model::Model;
use crate::registry::{Block, BlockState};

pub const LEATHER: u32 = 0xa06540;
const POTION: u32 = 0x385dc6;
/// Models that one definition shows together.
const MOST_MODELS: usize = 16;
/// The most steps in which a flat item's rim follows its picture, along each axis.
const RIM_STEPS: u32 = 32;

/// A model that an item's definition has chosen.
struct Chosen<'a> {
    model: &'a str,
    tints: &'a Value,
    /// Whether the game's code gives it its shape.
    is_special: bool,
    offset: Vec3,
}

impl Furnisher<'_> {
    /// An item about the origin, as a display context such as `fixed` shows it, and then moved.
    pub(super) fn item(&mut self, item: &Item, context: &str, motion: Affine3A) -> Outcome<Option<Block>> {
        if item.id.is_empty() {
            return Ok(None);
        }
        let key = format!("item {} {context} {}", item.id, serde_json::to_string(&item.components)?);
        let shown = self.shared(key, |this| {
            let id = this.known_as(item.components.item_model.as_ref().unwrap_or(&item.id))?;
            let (definition, own, mut chosen) = (this.document("items", &id)?, within("item", &id), Vec::new());
            match &definition {
                Some(definition) => choose(&definition["model"], context, &mut chosen),
                None => chosen.push(Chosen { model: &own, tints: &Value::Null, is_special: false, offset: Vec3::ZERO }),
            }
            let parts = chosen.iter().take(MOST_MODELS).map(|chosen| this.item_model(item, context, chosen));
            Ok(together(parts.collect::<Outcome<Vec<_>>>()?))
        })?;
        Ok(self.moved(shown, motion))
    }

    /// The id that the packs have for an item. A block's item was renamed with it.
    fn known_as(&mut self, id: &str) -> Outcome<String> {
        for spelling in [id.to_owned()].into_iter().chain(game::spellings(id)) {
            let id = BlockState::parse(&spelling).id;
            if self.document("items", id)?.is_some() || self.document("models", &within("item", id))?.is_some() {
                return Ok(id.into());
            }
        }
        Ok(id.into())
    }

    fn item_model(&mut self, item: &Item, context: &str, chosen: &Chosen) -> Outcome<Option<Block>> {
        let (mut lineage, mut id) = (Vec::new(), chosen.model.to_owned());
        while lineage.len() < limits::DEPTH
            && let Some(model) = self.document("models", &id)?
        {
            lineage.push(model.clone());
            let Some(parent) = model["parent"].as_str() else { break };
            id = parent.into();
        }
        let inherited = |path: [&str; 2]| lineage.iter().find_map(|model| model[path[0]].get(path[1]));
        let block = if chosen.is_special || split_id(&id).1 == "builtin/entity" {
            self.special_item(item)?
        } else if lineage.iter().any(|model| model.get("elements").is_some()) {
            self.0.model(chosen.model, &item.id)?
        } else {
            let mut layers = Vec::new();
            while let Some(layer) =
                inherited(["textures", &format!("layer{}", layers.len())]).filter(|_| layers.len() < 5)
            {
                let layer = layer.get("sprite").unwrap_or(layer).as_str().unwrap_or_default();
                let named = layer.strip_prefix('#').and_then(|variable| inherited(["textures", variable])?.as_str());
                layers.push((named.unwrap_or(layer), tint(item, chosen.tints, layers.len())));
            }
            self.flat_item(&layers)?
        };
        if block.is_none() {
            let (namespace, path) = split_id(chosen.model);
            self.0.note_missing(&format!("model {namespace}:{path}"));
        }
        let display = inherited(["display", context]).or(inherited(["display", &context.replace("left", "right")]));
        let motion =
            display.map_or(Affine3A::IDENTITY, |display| display_motion(display, context.ends_with("lefthand")));
        Ok(self.moved(block, motion * Affine3A::from_translation(chosen.offset - 0.5)))
    }

    fn special_item(&mut self, item: &Item) -> Outcome<Option<Block>> {
        let data = BlockEntity::Banner { patterns: item.components.banner_patterns.clone() };
        let mut shape =
            |properties| self.block_shape(BlockState::parse(&format!("{}[{properties}]", item.id)), Some(&data));
        match item.id.rsplit('_').next() {
            Some("shield") => self.shield(&item.components),
            Some("bed") => {
                let (head, foot) = (shape("facing=south,part=head")?, shape("facing=south,part=foot")?);
                Ok(together([head, self.moved(foot, shift(0.0, 0.0, -1.0))]))
            }
            Some("head" | "skull") => shape("rotation=8"),
            Some("chest" | "statue") => shape("facing=south"),
            Some("banner") => shape("rotation=0"),
            Some("trident") => self.flat_item(&[("item/trident", [255; 3])]),
            _ => shape(""),
        }
    }

    /// A picture that is one texel thick.
    fn flat_item(&mut self, layers: &[(&str, [u8; 3])]) -> Outcome<Option<Block>> {
        let images = layers.iter().map(|&(id, colour)| Ok(self.image(&[id])?.map(|image| (image, colour))));
        let Some(image) = layered(&Vec::from_iter(images.collect::<Outcome<Vec<_>>>()?.into_iter().flatten())) else {
            return Ok(None);
        };
        let model = slab(&image);
        let sheet = self.painted(format!("item {layers:?}"), |_| Ok(Some(image)))?;
        Ok(self.dress(model, sheet))
    }
}

/// Follows a definition as for an item that is at rest and has no other components.
fn choose<'a>(node: &'a Value, context: &str, chosen: &mut Vec<Chosen<'a>>) {
    let list = |key: &str| node[key].as_array().into_iter().flatten();
    let kind = split_id(node["type"].as_str().unwrap_or_default()).1;
    match kind {
        "model" | "special" => {
            chosen.extend(node[if kind == "model" { "model" } else { "base" }].as_str().map(|model| {
                let offset =
                    vector(&node["transformation"]["translation"]).filter(|_| kind == "model").unwrap_or_default();
                Chosen { model, tints: &node["tints"], is_special: kind == "special", offset }
            }))
        }
        "composite" => list("models").for_each(|model| choose(model, context, chosen)),
        "condition" => choose(&node["on_false"], context, chosen),
        "select" => {
            let applies = |case: &&Value| {
                case["when"] == context || case["when"].as_array().is_some_and(|any| any.contains(&context.into()))
            };
            choose(list("cases").find(applies).map_or(&node["fallback"], |case| &case["model"]), context, chosen);
        }
        "range_dispatch" => choose(node.get("fallback").unwrap_or(&node["entries"][0]["model"]), context, chosen),
        _ => {}
    }
}

/// The colour of a flat item's layer. Assets before 1.21.4 leave it to the game's code.
fn tint(item: &Item, tints: &Value, layer: usize) -> [u8; 3] {
    let own = item.components.dyed_color.map(|colour| channels(colour as u32));
    let Some(source) = tints.get(layer) else {
        return match &*item.id {
            _ if layer > 0 || !tints.is_null() => [255; 3],
            id if id.starts_with("leather_") => own.unwrap_or(channels(LEATHER)),
            id if id.ends_with("potion") || id == "tipped_arrow" => own.unwrap_or(channels(POTION)),
            id @ ("grass" | "short_grass" | "tall_grass" | "fern" | "large_fern" | "vine" | "lily_pad") => {
                builtin::tint(id)
            }
            _ => [255; 3],
        };
    };
    let given = source.get("value").or(source.get("default"));
    let listed = || Some(vector(given?)?.to_array().map(|share| (share * 255.0) as u8));
    let given = given.and_then(Value::as_i64).map(|colour| channels(colour as u32)).or_else(listed);
    own.filter(|_| source.get("default").is_some()).or(given).unwrap_or_else(|| builtin::tint("short_grass"))
}

fn vector(list: &Value) -> Option<Vec3> {
    Some(Vec3::new(list[0].as_f64()? as f32, list[1].as_f64()? as f32, list[2].as_f64()? as f32))
}

fn display_motion(display: &Value, is_left_hand: bool) -> Affine3A {
    let side = if is_left_hand { -1.0 } else { 1.0 };
    let [angles, offset] = ["rotation", "translation"].map(|key| vector(&display[key]).unwrap_or_default());
    let size = vector(&display["scale"]).unwrap_or(Vec3::ONE);
    let rotation = turn(angles.x, 0.0, 0.0) * turn(0.0, side * angles.y, 0.0) * turn(0.0, 0.0, side * angles.z);
    Affine3A::from_translation(offset.with_x(side * offset.x) / 16.0) * rotation * scale(size.x, size.y, size.z)
}

/// A front, a back, and a strip across each column and row that has an edge. The texture's holes cut them to shape.
fn slab(image: &RgbaImage) -> Model {
    let (near, far, still) = (Vec3::Z * 7.5 / 16.0, Vec3::ONE.with_z(8.5 / 16.0), Affine3A::IDENTITY);
    let mut model = Model::new()
        .quad(panel(Face::South, [near, far], WHOLE, still), surface())
        .quad(panel(Face::North, [near, far], [Vec2::X, Vec2::Y], still), surface());
    let steps = image.width().min(RIM_STEPS) as i32;
    let is_solid = |x: i32, y: i32| {
        let [x, y] =
            [(x, image.width()), (y, image.height())].map(|(at, side)| (at * side as i32).div_euclid(steps) as u32);
        image.get_pixel_checked(x, y).is_some_and(|texel| texel[3] > 0)
    };
    for line in 0..steps {
        let [from, middle, to] = [0.0, 0.5, 1.0].map(|part| (line as f32 + part) / steps as f32);
        for (face, step) in [(Face::West, -1), (Face::East, 1)] {
            if (0..steps).any(|y| is_solid(line, y) && !is_solid(line + step, y)) {
                let column = [Vec2::new(middle, 0.0), Vec2::new(middle, 1.0)];
                model = model.quad(panel(face, [near.with_x(from), far.with_x(to)], column, still), surface());
            }
        }
        for (face, step) in [(Face::Up, -1), (Face::Down, 1)] {
            if (0..steps).any(|x| is_solid(x, line) && !is_solid(x, line + step)) {
                let row = [Vec2::new(0.0, middle), Vec2::new(1.0, middle)];
                model = model.quad(panel(face, [near.with_y(1.0 - to), far.with_y(1.0 - from)], row, still), surface());
            }
        }
    }
    model
}
