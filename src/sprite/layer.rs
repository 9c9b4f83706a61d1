//! A built frame of sprites, with where and how it is drawn.

use std::sync::Arc;

use glam::DVec3;

use super::batches::{Batches, Submission};
use super::looks::Look;
use super::material::{MaterialId, Materials};
use super::space::{Camera2d, Space};
use crate::atlas::{Atlases, ImageId};
use crate::error::{Error, Result, ensure};

/// Sprites for [`Frame::with_sprites`](crate::Frame::with_sprites). Change a choice by updating a constructor's
/// result: `Layer { smooth: true, ..Layer::screen(batches) }`.
#[derive(Clone, Copy, Debug)]
pub struct Layer<'a> {
    /// The sprites.
    pub batches: Batches<'a>,
    /// Where they are.
    pub space: Space,
    /// The order that they are drawn in.
    pub submission: Submission,
    /// Whether the four nearest texels are blended, which suits art that is turned or scaled. By default texels
    /// are crisp.
    pub smooth: bool,
    /// Where their materials are, if any is not the built-in one.
    pub materials: Option<&'a Materials>,
    /// What materials read as `sprite_parameters`, such as the time.
    pub parameters: [f32; 4],
}

impl<'a> Layer<'a> {
    /// Sprites in pixels from the picture's top left.
    pub fn screen(batches: Batches<'a>) -> Self {
        let (space, submission) = (Space::Screen, Submission::Exact);
        Self { batches, space, submission, smooth: false, materials: None, parameters: [0.0; 4] }
    }

    /// Sprites of a flat or isometric scene.
    pub fn plane(batches: Batches<'a>, camera: Camera2d) -> Self {
        Self { space: Space::Plane(camera), ..Self::screen(batches) }
    }

    /// Billboards among the blocks, at positions relative to `origin`. Their keys should come from
    /// [`view_depth_key`](super::view_depth_key).
    pub fn billboards(batches: Batches<'a>, origin: impl Into<DVec3>) -> Self {
        Self { space: Space::World { origin: origin.into(), upright: false }, ..Self::screen(batches) }
    }

    /// The code of a material, or `None` for the built-in one.
    pub(crate) fn spirv(&self, material: MaterialId) -> Result<Option<&'a Arc<[u8]>>> {
        let missing = || Error::Invalid("a sprite's material is not among its layer's `materials`".into());
        let find = || self.materials.and_then(|materials| materials.spirv(material)).ok_or_else(missing);
        (material != MaterialId::BUILT_IN).then(find).transpose()
    }

    /// The looks that its sprites have, with their numbers, ascending by group.
    pub(super) fn looks(&self) -> impl Iterator<Item = (usize, &'a Look)> {
        let looks = &self.batches.0.looks;
        looks.sorted.iter().map(|&number| (usize::from(number), &looks.list[usize::from(number)]))
    }
}

/// All the sprites of a picture.
#[derive(Clone, Copy, Debug)]
pub struct Sprites<'a> {
    pub atlases: &'a Atlases,
    pub layers: &'a [Layer<'a>],
}

impl Sprites<'_> {
    /// Refuses what cannot be drawn. It visits each distinct image, not each sprite.
    pub fn check(&self) -> Result<()> {
        for layer in self.layers {
            layer.space.check()?;
            for (_, look) in layer.looks() {
                self.atlases.home(look.image)?;
                layer.spirv(look.material)?;
            }
        }
        Ok(())
    }

    /// Refuses what cannot be drawn into an image.
    pub fn check_target(&self, target: ImageId) -> Result<()> {
        self.atlases.home(target)?;
        for layer in self.layers {
            ensure!(!layer.space.is_world(), Invalid, "billboards need a frame's camera, and an image has none");
            let apart = layer.batches.groups().all(|group| group.atlas != target.atlas());
            ensure!(apart, Invalid, "a sprite and the image that it is drawn into share an atlas: add one elsewhere");
        }
        self.check()
    }
}
