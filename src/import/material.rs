//! What a MagicaVoxel material means for a block.

use crate::registry::{Block, MAX_LIGHT, RegistryBuilder};

/// Glass that a path tracer shows only by refraction still has to be seen.
const LEAST_ALPHA: f32 = 0.2;
/// A cloud is drawn as its surface, which hides as much as this many voxels of it would.
const CLOUD_DEPTH: f32 = 10.0;
/// The editor's own, for a cloud that gives none.
const DEFAULT_DENSITY: f32 = 0.05;

/// The look that a .vox file gives one of its colour indices.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Material {
    /// In sRGB, with alpha.
    pub colour: [u8; 4],
    /// The level of the light that it gives in that colour, from 0 to 15.
    pub light: u8,
}

impl Material {
    /// A cube of it.
    pub fn block(self, builder: &mut RegistryBuilder) -> Block {
        let [r, g, b, _] = self.colour;
        Block::cube(builder.add_colour(self.colour)).emit(self.light, [r, g, b])
    }

    /// Takes on a type of material. `number` gives the first of several properties that is set, since each version
    /// of the editor has its own names.
    pub(super) fn set(&mut self, kind: &str, number: impl Fn(&[&str]) -> Option<f32>) {
        let transparency = match kind {
            "_glass" | "_blend" => number(&["_trans", "_alpha", "_weight"]).unwrap_or(0.0),
            "_media" => (-CLOUD_DEPTH * number(&["_d"]).unwrap_or(DEFAULT_DENSITY)).exp(),
            _ => 0.0,
        };
        self.colour[3] = ((1.0 - transparency).max(LEAST_ALPHA) * 255.0).round() as u8;
        let emission = number(&["_emit", "_weight"]).filter(|&emission| kind == "_emit" && emission > 0.0);
        self.light = emission.map_or(0, |emission| level(emission, number(&["_flux"]).unwrap_or(0.0)));
    }
}

/// Full emission is level 10. Each doubling, and each step of the editor's power, is two levels more.
fn level(emission: f32, flux: f32) -> u8 {
    ((10.0 + 2.0 * (emission.log2() + flux)).round() as u8).clamp(1, MAX_LIGHT)
}
