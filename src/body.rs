//! Blocks and whole worlds that move: mobs, dropped items, doors and ships.

use glam::{DQuat, DVec3, IVec3, Quat, Vec3, Vec4};

use crate::layout::{CHUNK_SIDE, MAX_REACH};
use crate::registry::BlockId;
use crate::world::{Hit, World};

/// What a [`Body`] looks like. Any number of bodies can share one, which is stored on the device once.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Shape<'a> {
    /// One block, in the cell from (0, 0, 0) to (1, 1, 1). To draw a model or a mesh, register it as a block.
    Block(BlockId),
    /// The loaded blocks of a world, with its own lamps and ambient occlusion. An edit shows in the next frame. It has
    /// the registry of the world that the frame shows.
    World(&'a World),
}

impl From<BlockId> for Shape<'_> {
    fn from(block: BlockId) -> Self {
        Self::Block(block)
    }
}

impl<'a> From<&'a World> for Shape<'a> {
    fn from(world: &'a World) -> Self {
        Self::World(world)
    }
}

/// A shape at a place, for [`Frame::with_bodies`](crate::Frame::with_bodies). It is scaled, then turned about its
/// origin, then moved.
///
/// A body is not drawn while any of its numbers is not finite, or while a scale is below [`Self::LEAST_SCALE`]. So one
/// can shrink to nothing.
///
/// ```
/// # use ashvox::{BlockId, Body, glam::{Quat, Vec3}};
/// # let (stone, seconds) = (BlockId(1), 2.5);
/// let spinning = Body::new(stone, [8.5, 65.3, 2.5]).scaled(0.25).turned(Quat::from_rotation_y(seconds));
/// let item = spinning.centred_on([0.5; 3]);
/// assert!(item.to_world([0.5; 3]).distance(spinning.position) < 1e-6);
/// ```
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
#[must_use]
pub struct Body<'a> {
    /// What is drawn.
    pub shape: Shape<'a>,
    /// Where the shape's origin is in the world.
    pub position: DVec3,
    /// It need not be of unit length.
    pub rotation: Quat,
    /// Along the shape's own axes.
    pub scale: Vec3,
    /// An sRGB colour that multiplies all of it.
    pub tint: [u8; 3],
    /// Whether it is drawn over the world, as a held block is, even where it reaches into a wall.
    pub in_front: bool,
}

impl<'a> Body<'a> {
    /// The least scale at which a body is drawn.
    pub const LEAST_SCALE: f32 = 1e-6;

    /// A block or a world with its origin at a position, as it is.
    #[inline]
    pub fn new(shape: impl Into<Shape<'a>>, position: impl Into<DVec3>) -> Self {
        Self {
            shape: shape.into(),
            position: position.into(),
            rotation: Quat::IDENTITY,
            scale: Vec3::ONE,
            tint: [255; 3],
            in_front: false,
        }
    }

    /// The same body with this rotation.
    #[inline]
    pub fn turned(self, rotation: Quat) -> Self {
        Self { rotation, ..self }
    }

    /// The same body with this scale on every axis.
    #[inline]
    pub fn scaled(self, scale: f32) -> Self {
        self.stretched(Vec3::splat(scale))
    }

    /// The same body with these scales along its own axes.
    #[inline]
    pub fn stretched(self, scale: impl Into<Vec3>) -> Self {
        Self { scale: scale.into(), ..self }
    }

    /// The same body with this tint.
    #[inline]
    pub fn tinted(self, tint: [u8; 3]) -> Self {
        Self { tint, ..self }
    }

    /// The same body, [in front](Self::in_front) of the world.
    #[inline]
    pub fn held(self) -> Self {
        Self { in_front: true, ..self }
    }

    /// Moves it so that a point of its shape is where its origin was. Called after the rotation and the scale are set,
    /// this makes the point their pivot: a door's hinge, or the middle of an item.
    #[inline]
    pub fn centred_on(self, pivot: impl Into<DVec3>) -> Self {
        Self { position: self.position - self.vector_to_world(pivot.into()), ..self }
    }

    /// Where a point of its shape is in the world.
    pub fn to_world(&self, point: impl Into<DVec3>) -> DVec3 {
        self.position + self.vector_to_world(point.into())
    }

    /// Where a point of the world is in its shape.
    pub fn to_shape(&self, point: impl Into<DVec3>) -> DVec3 {
        self.vector_to_shape(point.into() - self.position)
    }

    /// Whether its scale and its rotation make sense.
    #[inline(always)]
    pub(crate) fn is_drawn(&self) -> bool {
        let sizes = self.scale.extend(self.rotation.length_squared());
        (sizes.cmpge(Vec4::splat(Self::LEAST_SCALE)) & sizes.cmplt(Vec4::INFINITY)).all()
    }

    /// None of it is further from its position.
    pub(crate) fn radius(&self) -> f64 {
        let chunks = match self.shape {
            Shape::Block(_) => 0,
            Shape::World(world) => world.held_extent().farthest(IVec3::ZERO),
        };
        ((f64::from(chunks) + 1.0) * f64::from(CHUNK_SIDE) + f64::from(MAX_REACH)) * f64::from(self.scale.length())
    }

    #[inline]
    pub(crate) fn vector_to_world(&self, vector: DVec3) -> DVec3 {
        self.unit_rotation() * (vector * self.scale.as_dvec3())
    }

    pub(crate) fn vector_to_shape(&self, vector: DVec3) -> DVec3 {
        self.unit_rotation().conjugate() * vector / self.scale.as_dvec3()
    }

    #[inline]
    fn unit_rotation(&self) -> DQuat {
        self.rotation.as_dquat().normalize()
    }
}

impl World {
    /// As [`Self::cast_ray`], through bodies too, but for those that are [held](Body::held) or not drawn. If the ray
    /// meets a body first, its index comes with the hit, whose position and face are then those of its shape.
    pub fn cast_ray_among(
        &self,
        bodies: &[Body],
        origin: DVec3,
        direction: DVec3,
        reach: f64,
        stops: impl Fn(BlockId) -> bool,
    ) -> Option<(Option<usize>, Hit)> {
        let (direction, registry) = (direction.try_normalize()?, self.registry().latest());
        let mut nearest = self.cast_ray(origin, direction, reach, &stops).map(|hit| (None, hit));
        for (index, body) in bodies.iter().enumerate().filter(|(_, body)| body.is_drawn() && !body.in_front) {
            let reach = nearest.map_or(reach, |(_, hit)| hit.distance);
            let (origin, step) = (body.to_shape(origin), body.vector_to_shape(direction));
            let Some(direction) = step.try_normalize().filter(|_| origin.is_finite()) else { continue };
            let hit = match body.shape {
                Shape::World(world) => world.cast_ray(origin, direction, reach * step.length(), &stops),
                Shape::Block(block) if registry.name(block).is_some() && stops(block) => {
                    // A model may stick out of its cell.
                    let around = [-MAX_REACH, 1 + MAX_REACH].map(|side| DVec3::splat(side.into()));
                    let met = registry.collider(block, IVec3::ZERO).meet_ray(origin, direction, around);
                    met.map(|(distance, face)| Hit { position: IVec3::ZERO, block, face, distance })
                }
                Shape::Block(_) => None,
            };
            let hit = hit.map(|hit| Hit { distance: hit.distance / step.length(), ..hit });
            nearest = hit.filter(|hit| hit.distance <= reach).map(|hit| (Some(index), hit)).or(nearest);
        }
        nearest
    }
}
