//! How a light lays the world out flat.
//!
//! A shadow map lies across the axis that is nearest to the light, and not across the light itself. Its texels then line
//! up with the blocks, so most of a shadow's edges are straight.

use glam::{DMat4, DVec2, DVec3, DVec4, Vec3Swizzles};

/// The least and the greatest corner.
pub type Box3 = [DVec3; 2];
pub type Box2 = [DVec2; 2];

/// Keeps the box around a small world the same while that grows. It is a power of two, so depth scales exactly.
const LEAST_DEPTH: f64 = 1024.0;

/// The axis that maps lie across, and the stretch of it that their depth covers.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Depths {
    pub axis: usize,
    middle: f64,
    /// The change of depth in a block. Depth grows towards the light.
    scale: f64,
}

impl Depths {
    pub fn new(light: DVec3, [least, greatest]: Box3) -> Self {
        let axis = light.abs().max_position();
        let length = (3.0 * (greatest - least)[axis]).max(LEAST_DEPTH).log2().ceil().exp2();
        Self { axis, middle: (least + greatest)[axis] / 2.0, scale: light[axis].signum() / length }
    }

    pub fn suits(self, light: DVec3, bounds: Box3) -> bool {
        self.axis == light.abs().max_position()
            && self.scale * light[self.axis] > 0.0
            && bounds.iter().all(|corner| (0.01..0.99).contains(&self.at(*corner)))
    }

    /// As `ShadowMaps::depth`, with a bias that covers rounding.
    pub fn seen_from(self, eye: DVec3) -> [f32; 2] {
        [self.scale as f32, self.at(eye) as f32 + 2.0 * f32::EPSILON]
    }

    fn at(self, point: DVec3) -> f64 {
        0.5 + (point[self.axis] - self.middle) * self.scale
    }
}

/// Takes each point along its ray of light to a plane.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Slant {
    pub light: DVec3,
    axis: usize,
    /// Where that plane is on the axis.
    plane: f64,
}

impl Slant {
    /// As the light turns, the texels stay in place around `pivot`.
    pub fn new(light: DVec3, pivot: DVec3) -> Self {
        let axis = light.abs().max_position();
        Self { light, axis, plane: pivot[axis].round() }
    }

    /// Each is from -1 to 1.
    pub fn slopes(self) -> DVec2 {
        self.across(self.light) / self.light[self.axis]
    }

    pub fn flatten(self, point: DVec3) -> DVec2 {
        self.across(point) - self.slopes() * (point[self.axis] - self.plane)
    }

    pub fn flatten_box(self, [least, greatest]: Box3) -> Box2 {
        let (middle, half) = (self.flatten((least + greatest) / 2.0), (greatest - least) / 2.0);
        let reach = self.across(half) + self.slopes().abs() * half[self.axis];
        [middle - reach, middle + reach]
    }

    pub fn flatten_sphere(self, middle: DVec3, radius: f64) -> Box2 {
        let reach = (1.0 + self.slopes() * self.slopes()).map(f64::sqrt) * radius;
        [self.flatten(middle) - reach, self.flatten(middle) + reach]
    }

    /// Maps positions from the eye to the clip space of a rectangle of the plane.
    pub fn clip_from_eye(self, eye: DVec3, [least, greatest]: Box2, depths: Depths) -> DMat4 {
        let (scale, along) = (2.0 / (greatest - least), DVec3::AXES[self.axis]);
        let column = |unit: DVec3| {
            let flat = (self.across(unit) - self.slopes() * unit.dot(along)) * scale;
            DVec4::new(flat.x, flat.y, unit.dot(along) * depths.scale, 0.0)
        };
        let ([x, y, z], at) = (DVec3::AXES.map(column), (self.flatten(eye) - least) * scale - 1.0);
        DMat4::from_cols(x, y, z, DVec4::new(at.x, at.y, depths.at(eye), 1.0))
    }

    /// As `to_face` in the shaders.
    fn across(self, vector: DVec3) -> DVec2 {
        [vector.zy(), vector.xz(), vector.xy()][self.axis]
    }
}
