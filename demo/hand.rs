//! The block in the player's hand, and how far the digging of another has come.

use std::f64::consts::PI;

use ashvox::glam::{DVec2, DVec3, IVec3, Mat3, Quat};
use ashvox::{BlockId, Body, Camera, Hit, Projection};

/// In seconds.
const DIGGING_TIME: f64 = 0.7;
const SWING_TIME: f64 = 0.24;
/// The held block's distance. It is close, so that it has the player's own light.
const DEPTH: f64 = 0.3;

/// The block under the crosshair.
#[derive(Clone, Copy)]
pub struct Aim {
    /// On the ship, it is in the ship's own cells.
    pub hit: Hit,
    pub is_on_ship: bool,
}

#[derive(Default)]
pub struct Hand {
    /// The cell that is being dug, whether it is the ship's, and the share that is done.
    digging: Option<((IVec3, bool), f64)>,
    /// The share of a swing that is still to come.
    swing: f64,
    /// The phase of the sway of walking, in radians.
    sway: f64,
}

impl Hand {
    pub fn swing(&mut self) {
        if self.swing == 0.0 {
            self.swing = 1.0;
        }
    }

    /// `walked` is in blocks.
    pub fn advance(&mut self, walked: f64, seconds: f64) {
        self.swing = (self.swing - seconds / SWING_TIME).max(0.0);
        self.sway += 1.3 * walked;
    }

    /// Digs at a block, or at none, and returns whether it breaks. Turning to another starts afresh.
    pub fn dig(&mut self, aim: Option<Aim>, seconds: f64) -> bool {
        let place = aim.map(|aim| (aim.hit.position, aim.is_on_ship));
        let done = self.digging.filter(|&(dug, _)| Some(dug) == place).map_or(0.0, |(_, done)| done);
        self.digging = place.map(|place| (place, done + seconds / DIGGING_TIME));
        if place.is_some() {
            self.swing();
        }
        self.digging.take_if(|(_, done)| *done >= 1.0).is_some()
    }

    /// From 0 up to 1, while a block is being dug.
    pub fn progress(&self) -> Option<f64> {
        self.digging.map(|(_, done)| done)
    }

    /// A block in the lower right corner of a perspective view.
    pub fn holding(&self, block: BlockId, camera: Camera, aspect: f64) -> Option<Body<'static>> {
        let Projection::Perspective { fov } = camera.projection else { return None };
        let (swung, half_height) = ((PI * self.swing).sin(), DEPTH * (fov.to_radians() / 2.0).tan());
        let inset =
            DVec2::new(0.46 + 0.2 * swung + 0.025 * self.sway.sin(), 0.24 + 0.1 * swung + 0.03 * self.sway.cos().abs());
        let (eye, ray) = camera.ray(DVec2::ONE - inset / DVec2::new(aspect, 1.0), aspect);
        let [right, down, forward] = camera.axes().map(DVec3::as_vec3);
        let rotation = Quat::from_mat3(&Mat3::from_cols(right, -down, -forward))
            * Quat::from_rotation_x(0.1 - 0.7 * swung as f32)
            * Quat::from_rotation_y(-0.1 + 0.3 * swung as f32);
        let body = Body::new(block, eye + ray * DEPTH).turned(rotation).scaled((0.3 * half_height) as f32);
        Some(body.centred_on([0.5; 3]).held())
    }
}
