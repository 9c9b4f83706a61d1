//! The viewpoint, in `f64` so that it is as steady far out as at the origin.

use glam::{DMat4, DVec2, DVec3, DVec4};

use super::Bounds;
use crate::error::{Result, ensure};

/// The least depth that an orthographic camera sees, in blocks. A power of two, so that depth scales exactly.
const ORTHOGRAPHIC_RANGE: f64 = 16384.0;

/// How the view maps to the picture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Projection {
    /// Rays spread from the eye.
    Perspective {
        /// The vertical field of view, in degrees, between 0 and 180.
        fov: f64,
    },
    /// Rays are parallel, and start on the plane through the eye.
    Orthographic {
        /// The height of the picture, in blocks.
        height: f64,
    },
}

/// A position, an orientation and a projection.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Camera {
    /// Where the camera is.
    pub eye: DVec3,
    /// Where it looks. Any length but zero.
    pub direction: DVec3,
    /// What points up in the picture. A camera that looks straight down along it has north at the top.
    pub up: DVec3,
    /// Perspective with 70 degrees, unless changed.
    pub projection: Projection,
}

impl Camera {
    /// The distance of the near plane, in blocks. There is no far plane.
    pub const NEAR: f64 = 0.1;

    /// A perspective camera at `eye` that looks at `target`, with +y up.
    pub fn look_at(eye: impl Into<DVec3>, target: impl Into<DVec3>) -> Self {
        let eye = eye.into();
        Self { eye, direction: target.into() - eye, up: DVec3::Y, projection: Projection::Perspective { fov: 70.0 } }
    }

    /// The same camera with another projection.
    pub fn with_projection(self, projection: Projection) -> Self {
        Self { projection, ..self }
    }

    /// Moves the camera, and sizes an orthographic one, so that a box of blocks fills a picture of the given
    /// width over height, with a small margin. The direction is kept.
    pub fn framing(self, bounds: Bounds, aspect: f64) -> Self {
        let bounds = if bounds.is_empty() { Bounds::new([0; 3], [0; 3]) } else { bounds };
        let half = bounds.size().as_dvec3() / 2.0;
        self.framing_shape(bounds.min.as_dvec3() + half, |direction| half.dot(direction.abs()), aspect)
    }

    /// As [`Self::framing`], for any shape. `reach` is its support function: the greatest dot product of a vector with
    /// the offset from `origin` to a point of the shape.
    pub fn framing_shape(mut self, origin: DVec3, reach: impl Fn(DVec3) -> f64, aspect: f64) -> Self {
        const MARGIN: f64 = 1.06;
        let [right, down, forward] = self.axes();
        let to_middle = |axis: DVec3| axis * (reach(axis) - reach(-axis)) / 2.0;
        let middle = to_middle(right) + to_middle(down) + to_middle(forward);
        let reach = |direction: DVec3| reach(direction) - middle.dot(direction);
        let mut offset = -forward * (reach(forward) + 1.0);
        match &mut self.projection {
            Projection::Orthographic { height } => *height = 2.0 * MARGIN * reach(down).max(reach(right) / aspect),
            Projection::Perspective { .. } => {
                let slope = self.half_extent(aspect) / MARGIN;
                let sides = [(right, slope.x), (down, slope.y)];
                // How far a side of the frustum, at this slope, must be from the centre to clear the shape.
                let clearances = |side: DVec3, slope: f64| [side, -side].map(|side| reach(side - forward * slope));
                let back_for =
                    |(side, slope): (DVec3, f64)| clearances(side, slope).iter().sum::<f64>() / (2.0 * slope);
                let back = sides.map(back_for).into_iter().fold(reach(forward) + 2.0 * Self::NEAR, f64::max);
                offset = -forward * back;
                for (side, mut slope) in sides {
                    // Narrowing the frustum until both sides touch the shape centres it in the picture.
                    for _ in 0..32 {
                        slope *= back_for((side, slope)) / back;
                    }
                    let [ahead, behind] = clearances(side, slope);
                    offset += side * (ahead - behind) / 2.0;
                }
            }
        }
        self.eye = origin + middle + offset;
        self
    }

    /// The origin and direction of the ray through a point of the picture, which runs from (-1, -1) at the
    /// top left to (1, 1) at the bottom right. The direction advances by one in depth.
    pub fn ray(&self, point: DVec2, aspect: f64) -> (DVec3, DVec3) {
        let [right, down, forward] = self.axes();
        let point = point * self.half_extent(aspect);
        let aside = right * point.x + down * point.y;
        match self.projection {
            Projection::Perspective { .. } => (self.eye, forward + aside),
            Projection::Orthographic { .. } => (self.eye + aside, forward),
        }
    }

    /// Maps positions relative to the eye to Vulkan clip space, with depth 1 at the near plane and 0 far away.
    /// Geometry that shares the depth buffer with the blocks must use this matrix, or
    /// [`Frame::clip_from_eye`](crate::Frame::clip_from_eye) if an orthographic view may be over 16,384 blocks deep.
    pub fn clip_from_eye(&self, aspect: f64) -> DMat4 {
        self.clip_reaching(aspect, 0.0)
    }

    /// The same, with room for things that are so far ahead.
    pub(crate) fn clip_reaching(&self, aspect: f64, depth: f64) -> DMat4 {
        let range = depth.max(ORTHOGRAPHIC_RANGE).log2().ceil().exp2();
        let [right, down, forward] = self.axes();
        let half = self.half_extent(aspect);
        let (depth, w) = match self.projection {
            Projection::Perspective { .. } => (DVec4::W * Self::NEAR, forward.extend(0.0)),
            Projection::Orthographic { .. } => ((-forward / range).extend(1.0), DVec4::W),
        };
        DMat4::from_cols((right / half.x).extend(0.0), (down / half.y).extend(0.0), depth, w).transpose()
    }

    /// Unit vectors towards the picture's right, its bottom, and into it.
    pub fn axes(&self) -> [DVec3; 3] {
        let forward = self.direction.normalize_or(DVec3::NEG_Z);
        let right = forward.cross(self.up).try_normalize();
        let right = right.unwrap_or_else(|| DVec3::X.reject_from_normalized(forward).normalize_or(DVec3::Z));
        [right, forward.cross(right), forward]
    }

    /// The eye's chunk, and a point from that chunk's corner.
    pub(crate) fn in_its_chunk(&self, point: DVec3) -> (glam::IVec3, glam::Vec3) {
        let chunk = super::chunk_at(self.eye);
        (chunk, (point - chunk.as_dvec3() * f64::from(super::CHUNK_SIDE)).as_vec3())
    }

    /// Half the picture's width and height: at depth one for a perspective camera.
    pub(crate) fn half_extent(&self, aspect: f64) -> DVec2 {
        let half_height = match self.projection {
            Projection::Perspective { fov } => (fov.to_radians() / 2.0).tan(),
            Projection::Orthographic { height } => height / 2.0,
        };
        DVec2::new(half_height * aspect, half_height)
    }

    /// Refuses a camera that defines no picture. Drawing makes the same check.
    ///
    /// # Errors
    ///
    /// [`Error::Invalid`](crate::Error::Invalid), which names the field.
    pub fn check(&self) -> Result<()> {
        let Self { eye, direction, up, projection } = *self;
        let in_range = eye.abs().cmplt(DVec3::splat(i32::MAX.into())).all();
        ensure!(in_range, Invalid, "the camera's eye {eye} is outside the range of block positions");
        let aimed = direction.try_normalize().is_some() && up.is_finite();
        ensure!(aimed, Invalid, "the camera has no direction: its eye and target must be finite and differ");
        match projection {
            Projection::Perspective { fov } => {
                ensure!(fov > 0.0 && fov < 180.0, Invalid, "the field of view must be between 0 and 180, not {fov}");
            }
            Projection::Orthographic { height } => {
                ensure!(height > 0.0 && height.is_finite(), Invalid, "the view's height must be positive: {height}");
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec3Swizzles;

    use super::*;

    const PROJECTIONS: [Projection; 2] =
        [Projection::Perspective { fov: 50.0 }, Projection::Orthographic { height: 9.0 }];

    #[test]
    fn rays_project_back_to_their_points() {
        for projection in PROJECTIONS {
            let camera = Camera::look_at([3e7, 5.0, -2.0], [3e7 + 1.0, 4.0, 0.0]).with_projection(projection);
            let point = DVec2::new(0.3, -0.8);
            let (origin, direction) = camera.ray(point, 1.5);
            let projected = camera.clip_from_eye(1.5).project_point3(origin - camera.eye + direction * 7.0);
            assert!(projected.xy().abs_diff_eq(point, 1e-7) && (0.0..1.0).contains(&projected.z));
        }
    }

    #[test]
    fn framing_shows_the_whole_box_and_little_else() {
        let bounds = Bounds::new([-5, 0, 3], [40, 9, 12]);
        for projection in PROJECTIONS {
            for direction in [[1.0, -0.6, 0.4], [0.0, -1.0, 0.0], [1.0, 0.0, 0.0]] {
                let camera = Camera::look_at([0.0; 3], direction).with_projection(projection).framing(bounds, 0.7);
                let corners = Bounds::new([0; 3], [1; 3]).cells().map(|pick| {
                    let corner = bounds.min.as_dvec3() + bounds.size().as_dvec3() * pick.as_dvec3();
                    camera.clip_from_eye(0.7).project_point3(corner - camera.eye).xy()
                });
                let (least, greatest) = corners.fold((DVec2::MAX, DVec2::MIN), |(least, greatest), corner| {
                    (least.min(corner), greatest.max(corner))
                });
                assert!((0.9..1.0).contains(&greatest.max_element()));
                assert!(least.abs_diff_eq(-greatest, 0.02), "it is off centre: {least} to {greatest}");
            }
        }
    }

    #[test]
    fn any_cloud_of_points_is_framed_tightly_and_in_the_middle() {
        let mut random = fastrand::Rng::with_seed(16);
        let mut vector = || DVec3::from_array([(); 3].map(|()| random.f64() - 0.5));
        for projection in PROJECTIONS.repeat(50) {
            let (origin, points) = (300.0 * vector(), [(); 9].map(|()| 40.0 * vector()));
            let reach = |along: DVec3| points.iter().map(|&point| along.dot(point - origin)).fold(f64::MIN, f64::max);
            let camera = Camera::look_at([0.0; 3], vector()).with_projection(projection);
            let camera = camera.framing_shape(origin, reach, 1.3);
            let shown = points.map(|point| camera.clip_from_eye(1.3).project_point3(point - camera.eye).xy());
            let [least, greatest] = [DVec2::min, DVec2::max].map(|pick| shown.into_iter().reduce(pick).unwrap());
            assert!((0.9..1.0).contains(&greatest.max_element()) && least.abs_diff_eq(-greatest, 0.02));
        }
    }

    #[test]
    fn looking_straight_down_puts_north_at_the_top() {
        assert_eq!(Camera::look_at([0.0, 9.0, 0.0], [0.0; 3]).axes(), [DVec3::X, DVec3::Z, DVec3::NEG_Y]);
    }

    #[test]
    fn cameras_without_a_picture_are_refused() {
        assert!(Camera::look_at([f64::NAN; 3], [0.0; 3]).check().is_err());
        assert!(Camera::look_at([1.0; 3], [1.0; 3]).check().is_err());
        let camera = Camera::look_at([1.0; 3], [0.0; 3]);
        assert!(camera.check().is_ok());
        assert!(camera.with_projection(Projection::Perspective { fov: 180.0 }).check().is_err());
    }
}
