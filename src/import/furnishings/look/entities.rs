//! Paintings, item frames, displays and cushions.

use glam::{Affine3A, DVec3, Mat4, Vec2, Vec3};

use super::cuboid::{WHOLE, cuboid, panel, surface};
use super::{Furnisher, scale, shift, together, turn, within};
use crate::geom::Face;
use crate::import::error::Outcome;
use crate::import::furnishings::data::{Entity, Frame, Kind};
use crate::import::state::State;
use crate::model::Model;
use crate::registry::Block;

/// The game's paintings by their size in blocks, which a pack's images need not tell.
const PAINTINGS: [([u8; 2], &str); 9] = [
    ([1, 1], "alban aztec aztec2 bomb kebab meditative plant wasteland"),
    ([2, 1], "courbet creebet pool sea sunset"),
    ([1, 2], "graham prairie_ride wanderer"),
    ([2, 2], "baroque bust earth fire humble match skull_and_roses stage void water wind wither"),
    ([4, 2], "changing fighters finding lowmist passage"),
    ([3, 3], "bouquet cavebird cotan dennis endboss fern owlemons sunflowers tides"),
    ([4, 3], "donkey_kong skeleton"),
    ([3, 4], "backyard pond"),
    ([4, 4], "burning_skull orb pigscene pointer unpacked"),
];

/// From a display's model to the world's axes, about its position.
pub fn display_motion([yaw, pitch]: [f32; 2], rows: &[f32; 16]) -> Affine3A {
    turn(pitch, -yaw, 0.0) * Affine3A::from_mat4(Mat4::from_cols_array(rows).transpose())
}

impl Furnisher<'_> {
    pub(super) fn entity(&mut self, &Entity { position, rotation, ref kind }: &Entity) -> Outcome<Option<Block>> {
        let place = Affine3A::from_translation(DVec3::from(position).as_vec3());
        let (name, look) = match kind {
            Kind::Painting { variant, facing } => {
                ("painting", self.painting(variant, place * turn(0.0, -90.0 * f32::from(*facing), 0.0))?)
            }
            Kind::ItemFrame(frame) => return self.frame("item_frame", frame),
            Kind::GlowItemFrame(frame) => return self.frame("glow_item_frame", frame),
            Kind::ArmorStand(stand) => return self.stand(stand, rotation[0], place),
            Kind::BlockDisplay { block_state, transformation } => {
                let state =
                    State::new(&block_state.name, block_state.properties.iter().map(|(key, value)| (&**key, &**value)));
                let text = state.spell(&mut String::new()).to_owned();
                let block = self.shared(format!("block {text}"), |this| {
                    (!state.is_air()).then(|| this.0.block(&text)).transpose()
                })?;
                return Ok(self.moved(block, place * display_motion(rotation, transformation)));
            }
            Kind::ItemDisplay { item, item_display, transformation } => {
                return self.item(
                    item,
                    item_display,
                    place * display_motion(rotation, transformation) * turn(0.0, 180.0, 0.0),
                );
            }
            &Kind::Cushion { color } => {
                let motion = place * turn(180.0, 180.0 - (rotation[0] / 90.0).round() * 90.0, 0.0);
                let id = format!("entity/cushion/{}_cushion", <&str>::from(color));
                ("cushion", self.carve(&[&id], 64, &[cuboid([0, 0], [-8, -4, -8], [16, 4, 16]).grown(-0.005)], motion)?)
            }
        };
        if look.is_none() {
            self.0.note_missing(&format!("minecraft:{name}"));
        }
        Ok(look)
    }

    /// About its middle, facing +z.
    fn painting(&mut self, variant: &str, motion: Affine3A) -> Outcome<Option<Block>> {
        let id = within("painting", variant);
        let Some(image) = self.image(&[&id])? else { return Ok(None) };
        let listed = PAINTINGS.iter().find(|(_, names)| names.split(' ').any(|name| name == variant));
        let by_texels = || (Vec2::new(image.width() as f32, image.height() as f32) / 16.0).round().max(Vec2::ONE);
        let size = listed.map_or_else(by_texels, |(size, _)| size.map(f32::from).into());
        let (half, mut back) = (size.extend(1.0 / 16.0) / 2.0, Model::new());
        for face in Face::ALL.into_iter().filter(|&face| face != Face::South) {
            let extent = Vec2::from(face.tangents().map(|axis| 2.0 * half[axis]));
            back = back.quad(panel(face, [-half, half], [Vec2::ZERO, extent], motion), surface());
        }
        let front = Model::new().quad(panel(Face::South, [-half, half], WHOLE, motion), surface());
        let (picture, wood) = (self.sheet(&[&id])?, self.sheet(&["painting/back"])?);
        Ok(together([self.dress(front, picture), self.dress(back, wood)]))
    }

    /// It lies against a side of its cell, whatever its exact position.
    fn frame(&mut self, name: &str, frame: &Frame) -> Outcome<Option<Block>> {
        let (pitch, yaw) =
            [(-90.0, 0.0), (90.0, 0.0), (0.0, 0.0), (0.0, 180.0), (0.0, 90.0), (0.0, -90.0)][frame.facing as usize % 6];
        let flip = if pitch == 0.0 { 0.0 } else { 180.0 };
        let motion = shift(0.5, 0.5, 0.5) * turn(-pitch, 0.0, 0.0) * turn(0.0, yaw + flip, 0.0);
        let is_map = frame.item.id == "filled_map";
        let id = format!("block/{name}{}", if is_map { "_map" } else { "" });
        let wood = if frame.invisible { None } else { self.shared(id.clone(), |this| this.0.model(&id, name))? };
        let wood = self.moved(wood, motion * shift(-0.5, -0.5, -0.5));
        let face = motion * shift(0.0, 0.0, if frame.invisible { 0.5 } else { 0.4375 });
        let content = if is_map {
            let (corner, paper) = (Vec3::new(0.5, 0.5, 1.0 / 128.0), self.sheet(&["map/map_background"])?);
            self.dress(Model::new().quad(panel(Face::North, [-corner, corner], WHOLE, face), surface()), paper)
        } else {
            self.item(
                &frame.item,
                "fixed",
                face * turn(0.0, 0.0, 45.0 * f32::from(frame.item_rotation)) * scale(0.5, 0.5, 0.5),
            )?
        };
        let content = match content {
            Some(content) if name.starts_with("glow") => Some(self.0.builder().glowing(&content)?),
            plain => plain,
        };
        Ok(together([wood, content]))
    }
}
