//! Armour stands, with what they wear and hold. In their models y is down from the neck, and the front is -z.

use glam::Affine3A;

use super::cuboid::{Cuboid, cuboid};
use super::items::LEATHER;
use super::{Furnisher, Sheet, layered, scale, shift, together, turn};
use crate::builtin::channels;
use crate::import::error::Outcome;
use crate::import::furnishings::data::{Item, Stand};
use crate::registry::{Block, BlockState};

/// The joints of a stand.
struct Joints {
    /// Of what does not move.
    root: Affine3A,
    head: Affine3A,
    body: Affine3A,
    /// Right, then left.
    arms: [Affine3A; 2],
    legs: [Affine3A; 2],
}

impl Joints {
    fn of(stand: &Stand) -> Self {
        let shrunk =
            |size, drop| if stand.small { scale(size, size, size) * shift(0.0, drop, 0.0) } else { Affine3A::IDENTITY };
        let joint = |limb: &str, [x, y]: [f32; 2], at_rest: [f32; 3]| {
            let [pitch, yaw, roll] = stand.pose.get(limb).copied().unwrap_or(at_rest);
            shift(x / 16.0, y / 16.0, 0.0) * turn(pitch, yaw, roll)
        };
        let root = shrunk(0.5, 1.5);
        Self {
            root,
            head: shrunk(0.75, 1.0) * joint("Head", [0.0, 1.0], [0.0; 3]),
            body: root * joint("Body", [0.0; 2], [0.0; 3]),
            arms: [
                root * joint("RightArm", [-5.0, 2.0], [-15.0, 0.0, 10.0]),
                root * joint("LeftArm", [5.0, 2.0], [-10.0, 0.0, -10.0]),
            ],
            legs: [
                root * joint("RightLeg", [-1.9, 12.0], [1.0, 0.0, 1.0]),
                root * joint("LeftLeg", [1.9, 12.0], [-1.0, 0.0, -1.0]),
            ],
        }
    }

    fn wood(&self, stand: &Stand, yaw: f32) -> Vec<Cuboid> {
        let mut parts = vec![
            cuboid([0, 0], [-1, -7, -1], [2, 7, 2]).moved(self.head),
            cuboid([0, 26], [-6, 0, 0], [12, 3, 3]).at(0.0, 0.0, -1.5).moved(self.body),
            cuboid([16, 0], [-3, 3, -1], [2, 7, 2]).moved(self.body),
            cuboid([48, 16], [1, 3, -1], [2, 7, 2]).moved(self.body),
            cuboid([0, 48], [-4, 10, -1], [8, 2, 2]).moved(self.body),
            cuboid([8, 0], [-1, 0, -1], [2, 11, 2]).moved(self.legs[0]),
            cuboid([40, 16], [-1, 0, -1], [2, 11, 2]).mirrored().moved(self.legs[1]),
        ];
        if stand.show_arms {
            parts.push(cuboid([24, 0], [-2, -2, -1], [2, 12, 2]).moved(self.arms[0]));
            parts.push(cuboid([32, 16], [0, -2, -1], [2, 12, 2]).mirrored().moved(self.arms[1]));
        }
        if !stand.no_base_plate {
            // The plate keeps to the world's axes.
            parts.push(cuboid([0, 32], [-6, 23, -6], [12, 1, 12]).turned(0.0, -yaw, 0.0).moved(self.root));
        }
        parts
    }

    /// The armour of a slot, from the feet up.
    fn armour(&self, slot: usize) -> Vec<Cuboid> {
        let (leg, body) = (
            cuboid([0, 16], [-2, 0, -2], [4, 12, 4]).grown(-0.1),
            cuboid([16, 16], [-4, 0, -2], [8, 12, 4]).moved(self.body),
        );
        // One leg is a little larger, as the two overlap.
        let legs = [leg.moved(self.legs[0]), leg.mirrored().grown(0.02).moved(self.legs[1])]
            .map(|leg| leg.moved(self.root * shift(0.0, -0.0625, 0.0) * self.root.inverse()));
        let arm = |x| cuboid([40, 16], [x, -2, -2], [4, 12, 4]).grown(-0.02);
        let head = |u| cuboid([u, 0], [-4, -8, -4], [8; 3]).moved(self.head);
        let parts = match slot {
            0 => legs.into(),
            1 => vec![body, legs[0], legs[1]],
            2 => vec![body, arm(-3).moved(self.arms[0]), arm(-1).mirrored().moved(self.arms[1])],
            _ => vec![head(0), head(32).grown(0.5)],
        };
        parts.into_iter().map(|part| part.grown(if slot == 1 { 0.5 } else { 1.0 }).hollow()).collect()
    }
}

impl Furnisher<'_> {
    pub(super) fn stand(&mut self, stand: &Stand, yaw: f32, place: Affine3A) -> Outcome<Option<Block>> {
        let (motion, joints) =
            (place * turn(0.0, 180.0 - yaw, 0.0) * scale(-1.0, -1.0, 1.0) * shift(0.0, -1.501, 0.0), Joints::of(stand));
        let mut parts = Vec::new();
        if !stand.invisible {
            let wood = self.carve(
                &["entity/armorstand/armorstand", "entity/armorstand/wood"],
                64,
                &joints.wood(stand, yaw),
                motion,
            )?;
            if wood.is_none() {
                self.0.note_missing("minecraft:armor_stand");
            }
            parts.push(wood);
        }
        for (slot, item) in stand.armor_items.iter().enumerate() {
            parts.push(match item.id.strip_suffix(["_boots", "_leggings", "_chestplate", "_helmet"][slot]) {
                Some(material) => {
                    let sheet = self.armour(material, item, slot == 1)?;
                    self.build(sheet, 64, &joints.armour(slot), motion)
                }
                None if slot == 2 && item.id == "elytra" => self.wings(motion * joints.root)?,
                None if slot == 3 => self.worn_on_head(item, motion * joints.head)?,
                None => None,
            });
        }
        for ((item, arm), (side, context)) in stand
            .hand_items
            .iter()
            .zip(joints.arms)
            .zip([(1.0, "thirdperson_righthand"), (-1.0, "thirdperson_lefthand")])
        {
            let grip = turn(-90.0, 0.0, 0.0) * turn(0.0, 180.0, 0.0) * shift(side / 16.0, 0.125, -0.625);
            parts.push(self.item(item, context, motion * arm * grip)?);
        }
        Ok(together(parts))
    }

    fn armour(&mut self, material: &str, item: &Item, is_leggings: bool) -> Outcome<Option<Sheet>> {
        let colour = channels(item.components.dyed_color.map_or(LEATHER, |colour| colour as u32));
        let (new, old, layers): (_, _, &[_]) = match material {
            "leather" => (material, material, &[("", colour), ("_overlay", [255; 3])]),
            "golden" => ("gold", "gold", &[("", [255; 3])]),
            "turtle" => ("turtle_scute", material, &[("", [255; 3])]),
            _ => (material, material, &[("", [255; 3])]),
        };
        let (folder, number) = if is_leggings { ("humanoid_leggings", 2) } else { ("humanoid", 1) };
        self.painted(format!("armour {material} {number} {layers:?}"), |this| {
            let mut images = Vec::new();
            for &(ending, colour) in layers {
                let [new, old] = [
                    format!("entity/equipment/{folder}/{new}{ending}"),
                    format!("models/armor/{old}_layer_{number}{ending}"),
                ];
                images.extend(this.image(&[&new, &old])?.map(|image| (image, colour)));
            }
            Ok(layered(&images))
        })
    }

    fn wings(&mut self, motion: Affine3A) -> Outcome<Option<Block>> {
        let wing = |x| cuboid([22, 0], [x, 0, 0], [10, 20, 2]).grown(1.0).hollow();
        let wings = [
            wing(-10).turned(15.0, 0.0, -15.0).at(5.0, 0.0, 2.0),
            wing(0).mirrored().turned(15.0, 0.0, 15.0).at(-5.0, 0.0, 2.02),
        ];
        self.carve(&["entity/equipment/wings/elytra", "entity/elytra"], 64, &wings, motion)
    }

    fn worn_on_head(&mut self, item: &Item, neck: Affine3A) -> Outcome<Option<Block>> {
        if let Some(head) = self.head(BlockState::parse(&format!("{}[rotation=0]", item.id)))? {
            return Ok(self.moved(Some(head), neck * scale(-1.1875, -1.1875, 1.1875) * shift(-0.5, 0.0, -0.5)));
        }
        self.item(item, "head", neck * shift(0.0, -0.25, 0.0) * scale(-0.625, -0.625, 0.625))
    }
}
