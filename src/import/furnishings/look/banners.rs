//! Banners and shields, whose cloth is dyed in layers.

use std::sync::Arc;

use glam::Affine3A;
use image::RgbaImage;

use super::cuboid::cuboid;
use super::{Furnisher, Sheet, layered, scale, shift, stance, tinted, together, within};
use crate::import::error::Outcome;
use crate::import::furnishings::data::{Components, Pattern};
use crate::import::furnishings::dye::Dye;
use crate::registry::{Block, BlockState};

const BANNER: [&str; 2] = ["entity/banner/banner_base", "entity/banner_base"];

impl Furnisher<'_> {
    pub(super) fn banner(&mut self, state: BlockState, patterns: &[Pattern]) -> Outcome<Option<Block>> {
        let colour = state.name.trim_end_matches("_banner");
        let Some(dye) = Dye::named(colour.trim_end_matches("_wall")) else { return Ok(None) };
        let frame = [cuboid([0, 42], [-10, -44, -1], [20, 2, 2]), cuboid([44, 0], [-1, -42, -1], [2, 42, 2])];
        let (frame, place) = match colour.ends_with("_wall") {
            true => (&frame[..1], shift(0.0, -0.98, -0.4375)),
            false => (&frame[..], Affine3A::IDENTITY),
        };
        let motion = stance(state) * place * scale(2.0 / 3.0, -2.0 / 3.0, -2.0 / 3.0);
        let cloth = self.dyed("banner", &BANNER, dye, patterns)?;
        let flag = self.build(cloth, 64, &[cuboid([0, 0], [-10, -44, -2], [20, 40, 1])], motion);
        Ok(together([self.carve(&BANNER, 64, frame, motion)?, flag]))
    }

    pub(super) fn shield(&mut self, components: &Components) -> Outcome<Option<Block>> {
        let Components { base_color, banner_patterns, .. } = components;
        let sheet = if base_color.is_none() && banner_patterns.is_empty() {
            self.sheet(&["entity/shield/shield_base_nopattern", "entity/shield_base_nopattern"])?
        } else {
            let base = ["entity/shield/shield_base", "entity/shield_base"];
            self.dyed("shield", &base, base_color.unwrap_or(Dye::WHITE), banner_patterns)?
        };
        let parts = [cuboid([0, 0], [-6, -11, -2], [12, 22, 1]), cuboid([26, 0], [-1, -3, -1], [2, 6, 6])];
        Ok(self.build(sheet, 64, &parts, scale(1.0, -1.0, -1.0)))
    }

    fn dyed(&mut self, kind: &str, base: &[&str], dye: Dye, patterns: &[Pattern]) -> Outcome<Option<Sheet>> {
        let dyes = Vec::from_iter(
            [("base", dye)].into_iter().chain(patterns.iter().map(|layer| (&*layer.pattern, layer.color))),
        );
        self.painted(format!("{kind} {dyes:?}"), |this| {
            let Some(base) = this.image(base)? else { return Ok(None) };
            // Before 1.15, a pattern was a mask in shades of grey.
            let border = this.image(&["entity/banner/border"])?;
            let are_masks = border.is_some_and(|image| image[(image.width() / 6, image.height() / 3)][3] == 255);
            let mut layers = vec![(base.clone(), [255; 3])];
            for &(pattern, dye) in &dyes {
                let id = within(&format!("entity/{kind}"), pattern);
                match this.image(&[&id])? {
                    Some(mask) if are_masks => layers.push((masked(&base, &mask), dye.cloth())),
                    Some(image) => layers.push((image, dye.cloth())),
                    None => this.0.note_missing(&format!("texture {id}")),
                }
            }
            Ok(layered(&layers))
        })
    }
}

fn masked(cloth: &RgbaImage, mask: &RgbaImage) -> Arc<RgbaImage> {
    let (width, height) = mask.dimensions();
    Arc::new(RgbaImage::from_fn(width, height, |x, y| {
        let [r, g, b, _] = cloth[(x * cloth.width() / width, y * cloth.height() / height)].0;
        [r, g, b, tinted(mask[(x, y)].0, [mask[(x, y)][3]; 3])[0]].into()
    }))
}
