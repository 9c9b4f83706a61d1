//! Chests, beds, shulker boxes, pots, bells, books and portals.

use glam::{Affine3A, Vec2, Vec3};
use image::{Rgba, RgbaImage};

use super::cuboid::{WHOLE, cuboid, panel, surface};
use super::{Furnisher, scale, shift, stance, tinted, together, turn};
use crate::geom::Face;
use crate::import::error::Outcome;
use crate::import::furnishings::data::{BlockEntity, Item};
use crate::model::{Model, Surface};
use crate::registry::{Block, BlockState};

impl Furnisher<'_> {
    pub(super) fn block_shape(&mut self, state: BlockState, data: Option<&BlockEntity>) -> Outcome<Option<Block>> {
        match (state.name, state.name.rsplit('_').next().unwrap_or_default()) {
            (_, "chest") => self.chest(state),
            (_, "bed") => self.bed(state),
            (_, "sign") => self.sign(state),
            (_, "banner") => {
                self.banner(state, if let Some(BlockEntity::Banner { patterns }) = data { patterns } else { &[] })
            }
            (_, "head" | "skull") => self.head(state),
            (_, "statue") => self.statue(state),
            (name, "box") if name.ends_with("shulker_box") => self.shulker_box(state),
            ("decorated_pot", _) => {
                self.pot(state, if let Some(BlockEntity::Pot { sherds }) = data { sherds } else { &[] })
            }
            ("conduit", _) => {
                self.carve(&["entity/conduit/base"], 32, &[cuboid([0, 0], [5; 3], [6; 3])], Affine3A::IDENTITY)
            }
            ("end_portal" | "end_gateway", _) => self.portal(state.name == "end_gateway"),
            _ => Ok(None),
        }
    }

    /// What a block shows on top of its model.
    pub(super) fn attachment(&mut self, state: BlockState, data: Option<&BlockEntity>) -> Outcome<Option<Block>> {
        match (state.name, data) {
            ("bell", _) => {
                let body = [cuboid([0, 0], [5, 6, 5], [6, 7, 6]), cuboid([0, 13], [4; 3], [8, 2, 8])];
                self.carve(&["entity/bell/bell_body"], 32, &body, Affine3A::IDENTITY)
            }
            ("lectern", _) if state.property("has_book") == Some("true") => self.book(
                86.0,
                stance(state)
                    * shift(0.0, 1.0625, 0.0)
                    * turn(0.0, -90.0, 0.0)
                    * turn(0.0, 0.0, 67.5)
                    * shift(0.0, -0.125, 0.0),
            ),
            // Open, as it is for anyone who is near enough to see it well.
            ("enchanting_table", _) => {
                self.book(72.0, shift(0.5, 0.85, 0.5) * turn(0.0, -90.0, 0.0) * turn(0.0, 0.0, 80.0))
            }
            (_, Some(BlockEntity::Sign { front_text, back_text })) => self.sign_text(state, [front_text, back_text]),
            (_, Some(BlockEntity::Holder { items, align_items_to_bottom })) => {
                let held = items.iter().map(|item| self.held(state, item, *align_items_to_bottom));
                Ok(together(held.collect::<Outcome<Vec<_>>>()?))
            }
            _ => Ok(None),
        }
    }

    /// An item on a shelf or a campfire.
    fn held(&mut self, state: BlockState, item: &Item, is_low: bool) -> Outcome<Option<Block>> {
        let slot = f32::from(item.slot.unwrap_or(0));
        if state.name.ends_with("campfire") {
            let corner = turn(90.0, -90.0 * slot, 0.0) * shift(-0.3125, -0.3125, 0.0);
            return self.item(
                item,
                "fixed",
                stance(state) * shift(0.0, 0.45, 0.0) * corner * scale(0.375, 0.375, 0.375),
            );
        }
        let upright = self.item(item, "on_shelf", scale(0.25, 0.25, 0.25))?;
        let [bottom, top] = upright.as_ref().map_or([0.0; 2], |block| self.0.builder().height_range(block));
        let height = if is_low { 0.25 - bottom } else { 0.5 - (bottom + top) / 2.0 };
        Ok(self.moved(upright, stance(state) * shift((slot - 1.0) * 0.3125, height, -0.25)))
    }

    fn chest(&mut self, state: BlockState) -> Outcome<Option<Block>> {
        let kind = match state.name.trim_start_matches("waxed_").trim_end_matches("chest").trim_end_matches('_') {
            "" => "normal".to_owned(),
            kind => kind.strip_suffix("_copper").map_or(kind.into(), |age| format!("copper_{age}")),
        };
        let half = state.property("type").filter(|half| matches!(*half, "left" | "right"));
        let id = |ending: &str| format!("entity/chest/{kind}{ending}");
        let motion = stance(state) * shift(-0.5, 0.0, -0.5);
        // Before 1.15, a double chest had one texture, and every chest's was the other way up.
        let (double, single) = (self.0.depth("entity/chest/normal_double")?, self.0.depth(&id(""))?);
        if double.is_some() && double == single && double != self.0.depth("entity/chest/normal_left")? {
            let (ending, width) = if half.is_some() { ("_double", 30) } else { ("", 14) };
            let parts = [
                cuboid([0, 19], [1, 6, 1], [width, 10, 14]),
                cuboid([0, 0], [1, 2, 1], [width, 5, 14]),
                cuboid([0, 0], [width / 2, 5, 0], [2, 4, 1]),
            ];
            let is_left = half == Some("left");
            let parts = parts.map(|part| if half.is_some() { part.half(is_left) } else { part });
            let flip = shift(-f32::from(is_left), 1.0, 1.0) * scale(1.0, -1.0, -1.0);
            return self.carve(&[&id(ending)], if half.is_some() { 128 } else { 64 }, &parts, motion * flip);
        }
        let (ending, [x, width], [latch, latch_width]) = match half {
            Some("left") => ("_left", [0, 15], [0, 1]),
            Some(_) => ("_right", [1, 15], [15, 1]),
            None => ("", [1, 14], [7, 2]),
        };
        let parts = [
            cuboid([0, 19], [x, 0, 1], [width, 10, 14]),
            cuboid([0, 0], [x, 9, 1], [width, 5, 14]),
            cuboid([0, 0], [latch, 7, 15], [latch_width, 4, 1]),
        ];
        self.carve(&[&id(ending)], 64, &parts, motion)
    }

    fn bed(&mut self, state: BlockState) -> Outcome<Option<Block>> {
        let leg = |v, [x, z]: [i16; 2], roll| cuboid([50, v], [x, 6, z], [3; 3]).turned(90.0, 0.0, roll);
        let parts = match state.property("part") {
            Some("head") => [cuboid([0, 0], [0; 3], [16, 16, 6]), leg(6, [0, 0], 90.0), leg(18, [-16, 0], 180.0)],
            _ => [cuboid([0, 22], [0; 3], [16, 16, 6]), leg(0, [0, -16], 0.0), leg(12, [-16, -16], 270.0)],
        };
        let lying = stance(state) * shift(0.5, 0.5625, 0.5) * turn(90.0, 180.0, 0.0);
        self.carve(&[&format!("entity/bed/{}", state.name.trim_end_matches("_bed"))], 64, &parts, lying)
    }

    fn shulker_box(&mut self, state: BlockState) -> Outcome<Option<Block>> {
        let colour = state.name.strip_suffix("_shulker_box").map(|colour| format!("_{colour}")).unwrap_or_default();
        let opening = match state.property("facing") {
            Some("down") => shift(0.5, 0.0, 0.5) * turn(180.0, 0.0, 0.0),
            Some("up") | None => shift(0.5, 0.0, 0.5),
            Some(_) => stance(state) * turn(90.0, 0.0, 0.0),
        };
        let parts = [cuboid([0, 28], [-8, 0, -8], [16, 8, 16]), cuboid([0, 0], [-8; 3], [16, 12, 16])];
        let motion = shift(0.0, 0.5, 0.0) * opening * scale(0.9995, -0.9995, -0.9995);
        self.carve(&[&format!("entity/shulker/shulker{colour}")], 64, &parts, motion)
    }

    fn pot(&mut self, state: BlockState, sherds: &[String]) -> Outcome<Option<Block>> {
        const PLAIN: &str = "entity/decorated_pot/decorated_pot_side";
        let motion = stance(state) * turn(0.0, 180.0, 0.0);
        let neck =
            [cuboid([0, 0], [-4, -20, -4], [8, 3, 8]).grown(-0.1), cuboid([0, 5], [-3, -17, -3], [6, 1, 6]).grown(0.2)];
        let ends = [0, 16].map(|y| cuboid([-14, 13], [-7, y, -7], [14, 0, 14]));
        let parts = [neck.map(|part| part.turned(180.0, 0.0, 0.0)), ends].concat();
        let Some(mut pot) = self.carve(&["entity/decorated_pot/decorated_pot_base"], 32, &parts, motion)? else {
            return Ok(None);
        };
        for (index, face) in [Face::North, Face::West, Face::East, Face::South].into_iter().enumerate() {
            let motif = sherds.get(index).and_then(|sherd| sherd.split_once("_pottery_sh"));
            let own = motif.map(|(motif, _)| self.sheet(&[&format!("entity/decorated_pot/{motif}_pottery_pattern")]));
            let sheet = own.transpose()?.flatten().or(self.sheet(&[PLAIN])?);
            let body = [Vec3::new(-7.0, 0.0, -7.0) / 16.0, Vec3::new(7.0, 16.0, 7.0) / 16.0];
            let side = panel(face, body, [Vec2::new(0.0625, 0.0), Vec2::new(0.9375, 1.0)], motion);
            pot = self.dress(Model::new().quad(side, surface()), sheet).into_iter().fold(pot, Block::with);
        }
        Ok(Some(pot))
    }

    /// Each cover is so many degrees from shut.
    fn book(&mut self, open: f32, motion: Affine3A) -> Outcome<Option<Block>> {
        let spine = open.to_radians().sin();
        let leaf =
            |u, z, depth, angle| cuboid([u, 10], [0, -4, z], [5, 8, depth]).turned(0.0, angle, 0.0).at(spine, 0.0, 0.0);
        let parts = [
            cuboid([0, 0], [-6, -5, 0], [6, 10, 0]).turned(0.0, 180.0 + open, 0.0).at(0.0, 0.0, -1.0),
            cuboid([16, 0], [0, -5, 0], [6, 10, 0]).turned(0.0, -open, 0.0).at(0.0, 0.0, 1.0),
            cuboid([12, 0], [-1, -5, 0], [2, 10, 0]).turned(0.0, 90.0, 0.0),
            leaf(0, -1, 1, open).grown(-0.02),
            leaf(12, 0, 1, -open).grown(-0.02),
            leaf(24, 0, 0, 0.8 * open),
            leaf(24, 0, 0, -0.8 * open),
        ];
        self.carve(&["entity/enchantment/enchanting_table_book", "entity/enchanting_table_book"], 64, &parts, motion)
    }

    /// The game's layers of stars slide as the eye moves. These are still.
    fn portal(&mut self, is_gateway: bool) -> Outcome<Option<Block>> {
        const SIDE: u32 = 64;
        const LAYERS: [[u8; 3]; 4] = [[20, 70, 80], [30, 90, 80], [45, 85, 130], [70, 160, 150]];
        let sheet = self.painted("end portal".into(), |this| {
            Ok(this.image(&["entity/end_portal/end_portal", "entity/end_portal"])?.map(|stars| {
                RgbaImage::from_fn(SIDE, SIDE, |x, y| {
                    let layers = (0..).zip(LAYERS).map(|(layer, colour)| {
                        tinted(
                            stars[((x + layer * SIDE) % stars.width(), (y + layer * SIDE) % stars.height())].0,
                            colour,
                        )
                    });
                    let add =
                        |sum: [u8; 4], layer: [u8; 4]| std::array::from_fn(|at| sum[at].saturating_add(layer[at]));
                    Rgba(layers.fold([4, 10, 14, 255], add))
                })
            }))
        })?;
        let (faces, [bottom, top]) =
            if is_gateway { (&Face::ALL[..], [0.0, 1.0]) } else { (&[Face::Down, Face::Up][..], [0.375, 0.75]) };
        let model = faces.iter().fold(Model::new(), |model, &face| {
            let side = panel(face, [Vec3::Y * bottom, Vec3::ONE.with_y(top)], WHOLE, Affine3A::IDENTITY);
            model.quad(side, Surface { cull: is_gateway.then_some(face), shaded: false, glows: true, ..surface() })
        });
        Ok(self.dress(model, sheet))
    }
}
