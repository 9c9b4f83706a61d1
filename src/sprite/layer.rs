//! Sprites, marks or triangles, with where and how it is drawn.

use std::sync::Arc;

use glam::{DVec3, Vec3A};

use super::batches::{Batches, Submission};
use super::marks::Marks;
use super::material::{MaterialId, Materials};
use super::space::{Camera2d, Space};
use super::triangles::Triangles;
use crate::atlas::{Atlases, ImageId};
use crate::error::{Error, Result, ensure};

/// What a [`Layer`] draws.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Content<'a> {
    /// A built frame of sprites.
    Sprites(Batches<'a>),
    /// Lines and decals, which are always among the blocks. Of the layer's choices, only `smooth` counts.
    Marks(&'a Marks),
    /// Triangles, which are always in pixels and over the blocks. None of the layer's choices counts.
    Triangles(&'a Triangles),
}

/// Something for [`Frame::with_sprites`](crate::Frame::with_sprites). Change a choice by updating a constructor's
/// result: `Layer { smooth: true, ..Layer::screen(batches) }`.
#[derive(Clone, Copy, Debug)]
pub struct Layer<'a> {
    /// What it draws.
    pub content: Content<'a>,
    /// Where its sprites are.
    pub space: Space,
    /// The order that they are drawn in.
    pub submission: Submission,
    /// Whether the four nearest texels are blended, which suits art that is turned or scaled. By default texels
    /// are crisp.
    pub smooth: bool,
    /// Whether the world's sky light and lamps fall on billboards, in a view with smooth lighting. By default they do,
    /// but never on additive ones.
    pub lit: bool,
    /// Where their materials are, if any is not the built-in one.
    pub materials: Option<&'a Materials>,
    /// What materials read as `sprite_parameters`, such as the time.
    pub parameters: [f32; 4],
}

impl<'a> Layer<'a> {
    fn new(content: Content<'a>) -> Self {
        let (space, submission) = (Space::Screen, Submission::Exact);
        Self { content, space, submission, smooth: false, lit: true, materials: None, parameters: [0.0; 4] }
    }

    /// Sprites in pixels from the picture's top left.
    pub fn screen(batches: Batches<'a>) -> Self {
        Self::new(Content::Sprites(batches))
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

    /// Lines and decals among the blocks.
    pub fn marks(marks: &'a Marks) -> Self {
        Self::new(Content::Marks(marks))
    }

    /// Triangles over the blocks, as a user interface has.
    pub fn triangles(triangles: &'a Triangles) -> Self {
        Self::new(Content::Triangles(triangles))
    }

    /// The code of a material, or `None` for the built-in one.
    pub(crate) fn spirv(&self, material: MaterialId) -> Result<Option<&'a Arc<[u8]>>> {
        let missing = || Error::Invalid("a sprite's material is not among its layer's `materials`".into());
        let find = || self.materials.and_then(|materials| materials.spirv(material)).ok_or_else(missing);
        (material != MaterialId::BUILT_IN).then(find).transpose()
    }

    /// Whether it is drawn among the blocks, and not over them.
    pub(crate) fn is_in_world(&self) -> bool {
        match self.content {
            Content::Sprites(_) => self.space.is_world(),
            Content::Marks(_) => true,
            Content::Triangles(_) => false,
        }
    }

    /// If it is of billboards that are lit: their origin, and their positions from there.
    pub(crate) fn lit_billboards(&self) -> Option<(DVec3, impl Iterator<Item = Vec3A> + use<'a>)> {
        let Space::World { origin, .. } = self.space else { return None };
        let records = &self.batches().filter(|_| self.lit)?.0.records;
        Some((origin, records.iter().map(|record| Vec3A::from_slice(&record.pose))))
    }

    pub(super) fn batches(&self) -> Option<Batches<'a>> {
        if let Content::Sprites(batches) = self.content { Some(batches) } else { None }
    }

    /// Calls `visit` with every image that it shows, until that fails.
    fn try_each_image(&self, mut visit: impl FnMut(ImageId) -> Result<()>) -> Result<()> {
        match self.content {
            Content::Sprites(batches) => batches.looks().try_for_each(|(_, look)| visit(look.image)),
            Content::Marks(marks) => marks.decals.iter().try_for_each(|decal| visit(decal.image)),
            Content::Triangles(triangles) => triangles.meshes.iter().try_for_each(|mesh| visit(mesh.paint.image)),
        }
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
            layer.try_each_image(|image| self.atlases.home(image).map(drop))?;
            for (_, look) in layer.batches().into_iter().flat_map(Batches::looks) {
                layer.spirv(look.material)?;
            }
        }
        Ok(())
    }

    /// Refuses what cannot be drawn into an image.
    pub fn check_target(&self, target: ImageId) -> Result<()> {
        self.atlases.home(target)?;
        for layer in self.layers {
            ensure!(!layer.is_in_world(), Invalid, "billboards and marks need a frame's camera, and an image has none");
            layer.try_each_image(|image| {
                let apart = image.atlas() != target.atlas();
                ensure!(apart, Invalid, "an image and the one that it is drawn into share an atlas: add one elsewhere");
                Ok(())
            })?;
        }
        self.check()
    }
}
