//! Lines and decals among the blocks.

use std::ops::Range;

use glam::{DVec3, IVec3, Vec3};

use super::boxes::{Side, Union};
use super::item::UvRect;
use crate::atlas::ImageId;
use crate::body::Body;
use crate::error::{Result, ensure};
use crate::world::World;

/// Twice as far as blocks go. Much further, and cutting a line to the view would lose its precision.
const FARTHEST: f64 = (1_u64 << 32) as f64;
const WIDEST: f32 = 1024.0;

/// How a line is drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stroke {
    /// An sRGB colour with alpha.
    pub colour: [u8; 4],
    /// In pixels, at any distance: above 0 and at most 1,024.
    pub width: f32,
}

#[derive(Clone, Copy, Debug)]
pub struct Line {
    pub ends: [DVec3; 2],
    pub stroke: Stroke,
}

#[derive(Clone, Debug)]
pub struct Decal {
    pub origin: DVec3,
    pub image: ImageId,
    pub uv: UvRect,
    /// Its part of [`Marks::sides`].
    pub sides: Range<usize>,
}

/// Lines and decals for [`Layer::marks`](super::Layer::marks). Blocks hide them, but not the faces that they lie on.
///
/// They stay until [`Self::clear`], which keeps the memory. Decals are drawn first, then lines in the order given.
///
/// ```
/// # use ashvox::{World, glam::IVec3, sprite::*};
/// # fn highlight(marks: &mut Marks, world: &World, cell: IVec3) -> ashvox::Result<()> {
/// marks.clear();
/// marks.outline_block(world, cell, Stroke { colour: [0, 0, 0, 255], width: 2.0 })?;
/// let layers = [Layer::marks(marks)];
/// # Ok(()) }
/// ```
#[derive(Clone, Debug, Default)]
pub struct Marks {
    pub(super) lines: Vec<Line>,
    pub(super) decals: Vec<Decal>,
    pub(super) sides: Vec<Side>,
    union: Union,
}

impl Marks {
    /// None yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Removes every line and decal.
    pub fn clear(&mut self) {
        self.lines.clear();
        self.decals.clear();
        self.sides.clear();
    }

    /// Adds a line between two points of the world. Its ends are square, and reach half its width past the points.
    ///
    /// # Errors
    /// [`Invalid`](crate::Error::Invalid) for a coordinate that is not within 2^32 of zero, or a width out of range.
    pub fn line(&mut self, from: impl Into<DVec3>, to: impl Into<DVec3>, stroke: Stroke) -> Result<()> {
        let ends = [from.into(), to.into()];
        ends.into_iter().try_for_each(check_point)?;
        check_stroke(stroke)?;
        self.lines.push(Line { ends, stroke });
        Ok(())
    }

    /// Adds the edges of the shape that some boxes make together, so that no line crosses a flat face. Each box is its
    /// least and greatest corner, relative to `origin`.
    ///
    /// # Errors
    /// As for [`Self::line`], or if a box's corners are swapped. [`Limit`](crate::Error::Limit) if the planes of the
    /// boxes' sides cut space into over 2^20 cells, which 50 boxes never do. An error adds nothing.
    pub fn outline(&mut self, origin: impl Into<DVec3>, boxes: &[[Vec3; 2]], stroke: Stroke) -> Result<()> {
        let origin = origin.into();
        check_stroke(stroke)?;
        self.unite(origin, boxes)?;
        let placed = self.union.edges().map(|ends| ends.map(|end| origin + end.as_dvec3()));
        self.lines.extend(placed.map(|ends| Line { ends, stroke }));
        Ok(())
    }

    /// As [`Self::outline`], for the boxes of the block in a cell. Air has none.
    ///
    /// # Errors
    /// The same as there.
    pub fn outline_block(&mut self, world: &World, cell: impl Into<IVec3>, stroke: Stroke) -> Result<()> {
        with_boxes(world, cell.into(), |origin, boxes| self.outline(origin, boxes, stroke))
    }

    /// As [`Self::outline`], for boxes in a body's shape, so that the lines turn and scale with it.
    ///
    /// # Errors
    /// The same as there.
    pub fn outline_on_body(
        &mut self,
        body: &Body,
        origin: impl Into<DVec3>,
        boxes: &[[Vec3; 2]],
        stroke: Stroke,
    ) -> Result<()> {
        let first = self.lines.len();
        self.outline(origin, boxes, stroke)?;
        let added = &mut self.lines[first..];
        added.iter_mut().for_each(|line| line.ends = line.ends.map(|end| body.to_world(end)));
        let checked = added.iter().flat_map(|line| line.ends).try_for_each(check_point);
        checked.inspect_err(|_| self.lines.truncate(first))
    }

    /// Lays a part of an image over the shape that some boxes make, as cracks. It multiplies what is there, so it takes
    /// the surface's light, and white or transparent texels change nothing. It spans a cell from `origin`, and repeats.
    ///
    /// # Errors
    /// As for [`Self::outline`].
    pub fn decal(&mut self, origin: impl Into<DVec3>, boxes: &[[Vec3; 2]], image: ImageId, uv: UvRect) -> Result<()> {
        let (origin, first) = (origin.into(), self.sides.len());
        self.unite(origin, boxes)?;
        self.sides.extend(self.union.sides());
        self.decals.push(Decal { origin, image, uv, sides: first..self.sides.len() });
        Ok(())
    }

    /// As [`Self::decal`], for the boxes of the block in a cell. Air has none.
    ///
    /// # Errors
    /// The same as there.
    pub fn decal_on_block(&mut self, world: &World, cell: impl Into<IVec3>, image: ImageId, uv: UvRect) -> Result<()> {
        with_boxes(world, cell.into(), |origin, boxes| self.decal(origin, boxes, image, uv))
    }

    fn unite(&mut self, origin: DVec3, boxes: &[[Vec3; 2]]) -> Result<()> {
        boxes.as_flattened().iter().try_for_each(|corner| check_point(origin + corner.as_dvec3()))?;
        self.union.set(boxes)
    }
}

fn with_boxes<T>(world: &World, cell: IVec3, mark: impl FnOnce(DVec3, &[[Vec3; 2]]) -> T) -> T {
    mark(cell.as_dvec3(), world.block_boxes(cell))
}

fn check_point(point: DVec3) -> Result<()> {
    let in_range = point.abs().cmple(DVec3::splat(FARTHEST)).all();
    ensure!(in_range, Invalid, "a mark's coordinates must be within 2^32 of zero: {point}");
    Ok(())
}

fn check_stroke(Stroke { width, .. }: Stroke) -> Result<()> {
    ensure!(width > 0.0 && width <= WIDEST, Invalid, "a line's width is above 0 and at most {WIDEST}, not {width}");
    Ok(())
}
