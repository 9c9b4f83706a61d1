//! Collects a file's block entities and entities, and gives each a cell.

use std::collections::BTreeMap;

use glam::{DVec3, IVec3, Vec3};

use super::data::{Entity, Furnishings, Item, Kind};
use super::look::display_motion;
use super::read::{self, Reader};
use crate::geom::{Bounds, Face};
use crate::import::error::plain_text;
use crate::import::limits::FURNISHED_STATES;
use crate::import::state::{Palette, split_id};
use crate::import::tag::Tag;
use crate::layout::MAX_REACH;

const ENTITIES_IN_A_CELL: usize = 256;
/// Of riders on riders.
const MOST_DEPTH: usize = 8;
/// Kinds that are counted apart.
const MOST_KINDS: usize = 256;

/// How many there are of each kind of thing that is not drawn.
#[derive(Clone, Debug, Default)]
pub struct LeftOut(pub BTreeMap<String, u64>);

impl LeftOut {
    pub fn add(&mut self, kind: &str, count: u64) {
        let kind = if self.0.len() < MOST_KINDS || self.0.contains_key(kind) { kind } else { "others" };
        *self.0.entry(plain_text(kind).into()).or_default() += count;
    }

    pub fn merge(&mut self, other: &Self) {
        other.0.iter().for_each(|(kind, &count)| self.add(kind, count));
    }

    /// With the cells that a palette has had no room for.
    pub fn with_overflow(mut self, palette: &Palette) -> BTreeMap<String, u64> {
        if palette.furnished > FURNISHED_STATES {
            self.add("furnishings past the limit", (palette.furnished - FURNISHED_STATES) as u64);
        }
        self.0
    }
}

/// Whether a block's entity can change its look, or hold a skin.
pub fn takes_data(block: &str) -> bool {
    ["sign", "banner", "decorated_pot", "_shelf", "campfire", "_head"].iter().any(|ending| block.ends_with(ending))
}

pub struct Found {
    reader: Reader,
    /// Whatever lies outside is dropped, and not counted.
    kept: Bounds,
    cells: BTreeMap<[i32; 3], Furnishings>,
    left_out: LeftOut,
}

impl Found {
    pub fn new(version: Option<i32>, kept: Bounds) -> Self {
        Self { reader: Reader { version }, kept, cells: BTreeMap::new(), left_out: LeftOut::default() }
    }

    /// For what is added from now on.
    pub fn set_version(&mut self, version: Option<i32>) {
        self.reader.version = version;
    }

    /// Adds the data of a block, which is named without its properties.
    pub fn add_block_entity(&mut self, cell: IVec3, block: &str, data: Tag) {
        let ("minecraft", block) = split_id(block) else { return };
        if !takes_data(block) || !self.kept.contains(cell) {
            return;
        }
        if block.starts_with("player") && data.any(&["profile", "SkullOwner", "Owner"]).exists() {
            self.left_out.add("player skin", 1);
        }
        if let Some(entity) = self.reader.block_entity(block, data) {
            self.cells.entry(cell.to_array()).or_default().block = Some(entity);
        }
    }

    /// Adds an entity and its riders.
    pub fn add_entity(&mut self, position: DVec3, id: Tag, data: Tag, is_air: &impl Fn(IVec3) -> bool) {
        if self.kept.contains(position.floor().as_ivec3()) {
            self.add_with_riders(position, id, data, is_air, 0);
        }
    }

    fn add_with_riders(&mut self, position: DVec3, id: Tag, data: Tag, is_air: &impl Fn(IVec3) -> bool, depth: usize) {
        // The game drops an entity without an id.
        let Some(id) = read::modern_id(id) else { return };
        let rotation = data.get("Rotation").numbers().unwrap_or_default().map(read::degrees);
        let is_drawn = self.reader.entity(&id, data).is_some_and(|kind| self.place(position, rotation, kind, is_air));
        // These have no look in the game either.
        if !is_drawn && !matches!(&*id, "marker" | "interaction") {
            let (namespace, name) = split_id(&id);
            self.left_out.add(&format!("{namespace}:{name}"), 1);
        }
        if id == "armor_stand" && data.get("CustomNameVisible").flag() {
            self.left_out.add("floating name", 1);
        }
        for rider in data.get("Passengers").items().filter(|_| depth < MOST_DEPTH) {
            self.add_with_riders(position, rider.get("id"), rider, is_air, depth + 1);
        }
    }

    /// False if it does not fit a block's model.
    fn place(&mut self, position: DVec3, rotation: [f32; 2], kind: Kind, is_air: &impl Fn(IVec3) -> bool) -> bool {
        let (middle, reach) = match &kind {
            Kind::ArmorStand(stand)
                if stand.invisible
                    && stand.armor_items.iter().chain(&stand.hand_items).all(|item| *item == Item::default()) =>
            {
                return true;
            }
            Kind::ArmorStand(stand) => (Vec3::Y * if stand.small { 0.5 } else { 1.25 }, 0.0),
            Kind::BlockDisplay { transformation, .. } | Kind::ItemDisplay { transformation, .. } => {
                let motion = display_motion(rotation, transformation);
                let middle = if matches!(kind, Kind::BlockDisplay { .. }) { Vec3::splat(0.5) } else { Vec3::ZERO };
                if !motion.is_finite() {
                    return false;
                }
                (motion.transform_point3(middle), (motion.matrix3.abs() * Vec3::splat(0.5)).max_element())
            }
            Kind::ItemFrame(frame) | Kind::GlowItemFrame(frame) if frame.item.id == "filled_map" => {
                self.left_out.add("map picture", 1);
                (Vec3::ZERO, 0.0)
            }
            _ => (Vec3::ZERO, 0.0),
        };
        // It is lit as its cell is, so one that stands partly in the ground looks for air.
        let own = (position + middle.as_dvec3()).floor().as_ivec3().clamp(self.kept.min, self.kept.max);
        let around = Face::ALL.map(|face| own.saturating_add(face.normal()));
        let mut cells = [own, own.saturating_add(IVec3::Y)]
            .into_iter()
            .chain(around)
            .filter(|_| middle != Vec3::ZERO || reach > 0.0);
        let cell = cells.find(|&cell| self.kept.contains(cell) && is_air(cell)).unwrap_or(own);
        let offset = position - cell.as_dvec3();
        if (offset.as_vec3() + middle - 0.5).abs().max_element() + reach > MAX_REACH as f32 + 0.5 {
            return false;
        }
        let entities = &mut self.cells.entry(cell.to_array()).or_default().entities;
        let has_room = entities.len() < ENTITIES_IN_A_CELL;
        let position = ((offset * 1024.0).round() / 1024.0 + 0.0).to_array();
        entities.extend(has_room.then_some(Entity { position, rotation, kind }));
        has_room
    }

    /// The furnished cells, in a fixed order. The rest is added to a count.
    pub fn finish(self, left_out: &mut LeftOut) -> impl Iterator<Item = (IVec3, Furnishings)> + use<> {
        left_out.merge(&self.left_out);
        self.cells.into_iter().map(|(cell, furnishings)| (cell.into(), furnishings))
    }
}
