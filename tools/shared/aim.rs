//! Points a camera at a world, as the flags of a view say.

use anyhow::Result;
use ashvox::glam::DVec3;
use ashvox::import::Patch;
use ashvox::{Bounds, CHUNK_SIDE, Camera, Projection};

use super::framing::{self, middle};
use super::outline::Outline;
use super::view::{Style, View};
use super::{subject, values, warn};

/// The vertical fields of view, in degrees, of a game and of a still.
const WIDE_LENS: f64 = 70.0;
const LONG_LENS: f64 = 30.0;
/// An isometric camera stands this many radii from a part of the ground, or its lowest rays would start underground.
const ISOMETRIC_RADII: f64 = 3.2;

/// How a subject is to be seen, beside what the view says.
#[derive(Clone, Copy, Default)]
pub struct Aim {
    pub yaw: Option<f64>,
    pub pitch: Option<f64>,
    /// The signs of x and z at the corner that a perspective view without a yaw looks from, if not the south-east.
    pub corner: Option<DVec3>,
    /// It is used only if the render distance leaves room to stand back.
    pub prefers_long_lens: bool,
}

impl View {
    /// The part of a world that the camera frames or, with `--eye`, turns to.
    pub fn subject(&self, patches: &[Patch]) -> Bounds {
        let point = self.target.or(self.eye.filter(|_| self.distance.is_some()));
        let bulk = point.map_or_else(|| subject::bulk(patches), |point| subject::bulk_near(patches, point));
        let Some(radius) = self.framed_radius().filter(|_| self.eye.and(self.target).is_none()) else { return bulk };
        subject::part_within(&Vec::from_iter(subject::touching(patches, bulk).copied()), radius, point)
    }

    /// How many blocks around its middle a subject may reach for all of it to be within a given render distance.
    pub fn framed_radius(&self) -> Option<u32> {
        self.distance.map(|_| self.radius_in_range(self.fov.unwrap_or(WIDE_LENS)))
    }

    fn radius_in_range(&self, fov: f64) -> u32 {
        // With the wide lens the camera stands about two radii back, and the fog needs the rest.
        let slope = |fov: f64| (fov.to_radians() / 2.0).tan();
        let narrowness = match self.style {
            Style::Perspective => self.aspect().min(1.0) * slope(fov) / slope(WIDE_LENS),
            Style::Isometric => 2.0 / ISOMETRIC_RADII,
            Style::Top => 1.0,
        };
        (f64::from(self.settings().distance) * f64::from(CHUNK_SIDE) / 4.0 * narrowness.min(1.0)) as u32
    }

    /// Warns if the whole world was to be framed, and `subject` leaves some of it out.
    pub fn warn_of_strays(&self, world: &str, patches: &[Patch], subject: Bounds) {
        if self.eye.or(self.target).is_none() && self.distance.is_none() && subject != subject::hull(patches) {
            warn(format_args!(
                "{world}: only the blocks from {} to {} are framed, as the rest lie far from them; \
                 --target X,Y,Z frames another part",
                values::written(subject.min),
                values::written(subject.max)
            ));
        }
    }

    /// What a turntable goes round.
    pub fn pivot(&self, subject: Bounds) -> DVec3 {
        self.target.unwrap_or(middle(subject))
    }

    /// The camera of the flags for a box.
    #[allow(dead_code, reason = "only the demo has no aim")]
    pub fn camera(&self, subject: Bounds) -> Result<Camera> {
        self.aimed_camera(subject, &Outline::new(middle(subject), [subject], false), Aim::default())
    }

    /// The same for a shape within the box.
    pub fn aimed_camera(&self, subject: Bounds, outline: &Outline, aim: Aim) -> Result<Camera> {
        let framed = self.framed(subject, outline, aim);
        let camera = match (self.eye, self.target) {
            (Some(eye), _) => Camera { eye, direction: self.pivot(subject) - eye, ..framed },
            (None, Some(target)) => {
                // The camera keeps its angle and its distance. A parallel view must still start outside the subject.
                let (forward, origin) = (framed.axes()[2], outline.origin);
                let further = if self.style == Style::Perspective { 0.0 } else { target.distance(origin) };
                Camera { eye: target - forward * ((origin - framed.eye).dot(forward) + further), ..framed }
            }
            (None, None) => framed,
        };
        camera.check()?;
        Ok(camera)
    }

    fn framed(&self, subject: Bounds, outline: &Outline, aim: Aim) -> Camera {
        let has_room = subject::longest(subject) <= 2 * i64::from(self.radius_in_range(LONG_LENS));
        let lens = if aim.prefers_long_lens && has_room && self.eye.is_none() { LONG_LENS } else { WIDE_LENS };
        let parallel = Projection::Orthographic { height: 1.0 };
        let ([yaw, pitch], projection) = match self.style {
            Style::Perspective => {
                (framing::flattering_angles(subject), Projection::Perspective { fov: self.fov.unwrap_or(lens) })
            }
            Style::Isometric => ([45.0, 0.5_f64.sqrt().atan().to_degrees()], parallel),
            Style::Top => ([0.0, 90.0], parallel),
        };
        let [direction, up] = framing::orientation([aim.yaw.unwrap_or(yaw), aim.pitch.unwrap_or(pitch)]);
        let direction = direction * aim.corner.unwrap_or(DVec3::ONE);
        let aimed = Camera { eye: DVec3::ZERO, direction, up, projection };
        let frame = |camera: Camera| camera.framing_shape(outline.origin, |along| outline.reach(along), self.aspect());
        match self.style {
            Style::Perspective if aim.yaw.or(aim.pitch).is_none() => framing::showing_sides(aimed, subject, frame),
            Style::Perspective | Style::Top => frame(aimed),
            Style::Isometric => {
                let radius = i64::from(self.framed_radius().unwrap_or(0)).min(subject::longest(subject) / 2);
                let (framed, least) = (frame(aimed), ISOMETRIC_RADII * radius as f64);
                let further = (least - framed.eye.distance(middle(subject))).max(0.0);
                Camera { eye: framed.eye - direction * further, ..framed }
            }
        }
    }
}
