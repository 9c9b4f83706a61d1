//! Draws a picture whose blocks do not fit the memory budget, a part at a time.

use anyhow::Result;
use ashvox::glam::UVec2;
use ashvox::{Capture, Frame, Headless, Planes, Viewport};

use crate::shared::input::progress_bar;

/// A part is not split below this side, in pixels: one ray passes nearly as many chunks as such a part does.
const LEAST_SIDE: u32 = 8;

/// For a frame that does not fit whole, and a target with no capture under way. `None` if even the least part does not.
pub fn draw(target: &mut Headless, frame: Frame, size: UVec2, planes: Planes) -> Result<Option<Capture>> {
    let bar = progress_bar("Drawing in parts", size.as_u64vec2().element_product());
    let (mut whole, mut left) = (None::<Capture>, quarters(Viewport { origin: UVec2::ZERO, size }));
    while let Some(part @ Viewport { origin, size }) = left.pop() {
        target.start_capture(&frame.with_part(origin, size), planes)?;
        let drawn = target.next_capture()?.expect("it was started");
        if target.renderer().statistics().distance_that_fits.is_none() {
            match &mut whole {
                Some(whole) => whole.copy_part(&drawn, part)?,
                None => whole = Some(drawn),
            }
            bar.inc(size.as_u64vec2().element_product());
        } else if size.max_element() > LEAST_SIDE {
            left.extend(quarters(part));
        } else {
            return Ok(None);
        }
    }
    Ok(whole)
}

/// Each is beside the one before, so that it finds some of its chunks resident.
fn quarters(Viewport { origin, size }: Viewport) -> Vec<Viewport> {
    let half = size / 2;
    let quarter = |far: UVec2| Viewport { origin: origin + far * half, size: half + far * (size % 2) };
    [UVec2::ZERO, UVec2::Y, UVec2::ONE, UVec2::X]
        .map(quarter)
        .into_iter()
        .filter(|part| part.size.min_element() > 0)
        .collect()
}
