//! Culls a view in slices, near to far, when the last frame is no guide to it.
//!
//! A first picture or a jump has nothing to occlude with, and would draw all that is in the frustum. In slices, each
//! is tested against what the nearer ones drew. Every chunk is still tested once.

use crate::frame::Frame;
use crate::geom::Camera;

/// The depths of a slice that takes every chunk.
pub const EVERYWHERE: [f32; 2] = [f32::MIN, f32::MAX];

const SLICES: u32 = 8;
/// With fewer new instances than this, drawing them all is cheaper than more depth pyramids.
const MANY_INSTANCES: u64 = 100_000;
const JUMP_BLOCKS: f64 = 24.0;
const JUMP_RADIANS: f64 = 0.7;

/// Whether what one camera saw is no guide to the other.
pub fn has_jumped(from: Camera, to: Camera) -> bool {
    from.eye.distance(to.eye) > JUMP_BLOCKS || from.direction.angle_between(to.direction) > JUMP_RADIANS
}

#[derive(Default)]
pub struct Slices {
    /// Of the last frame that was drawn.
    camera: Option<Camera>,
    /// Uploaded since then.
    unseen: u64,
    /// The latest frame's camera, and the depths that the world spans if it is to be sliced.
    planned: Option<(Camera, Option<[f32; 2]>)>,
}

impl Slices {
    pub fn plan(&mut self, frame: &Frame, uploaded: u64, resident: u64) {
        if frame.world.is_none() {
            return self.planned = self.camera.map(|last| (last, None));
        }
        let camera = frame.camera;
        let has_jumped = self.camera.is_none_or(|last| has_jumped(last, camera));
        self.unseen += uploaded;
        let is_cold = if has_jumped { resident } else { self.unseen } > MANY_INSTANCES;
        let span = is_cold.then(|| frame.depths().map(|depth| depth as f32));
        self.planned = Some((camera, span));
    }

    /// The slices of the frame that was planned, which is now being drawn. Near ones are thin, as they hide most.
    pub fn take(&mut self) -> impl Iterator<Item = [f32; 2]> + Clone + use<> {
        let span = self.planned.and_then(|(_, span)| span);
        (self.camera, self.unseen) = (self.planned.map(|(camera, _)| camera), 0);
        let count = if span.is_some() { SLICES } else { 1 };
        let boundary = move |index: u32| match span {
            Some([near, far]) if (1..count).contains(&index) => {
                near + (far - near) * (index as f32 / count as f32).powf(1.5)
            }
            _ => EVERYWHERE[usize::from(index > 0)],
        };
        (0..count).map(move |index| [boundary(index), boundary(index + 1)])
    }
}
