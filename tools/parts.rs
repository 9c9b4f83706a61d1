//! Draws a picture whose blocks do not fit the memory budget, a part at a time.

use anyhow::Result;
use ashvox::glam::UVec2;
use ashvox::{Capture, Frame, Headless, Planes, Viewport};

use crate::shared::device;
use crate::shared::input::progress_bar;

/// A part is not split below this side, in pixels: one ray passes nearly as many chunks as such a part does.
const LEAST_SIDE: u32 = 8;

/// The most memory that drawing blocks on a software driver is to take.
const SOFTWARE_BYTES: usize = 3_000_000_000;
/// It takes up to this many times the blocks' device memory, with the driver's own lists and the columns being read.
const SOFTWARE_OVERHEAD: u64 = 6;
/// And this much more with shadows: their maps get every face that turns to the sun, and the driver lists them all.
const SHADOW_BYTES: usize = 600_000_000;
/// Beside the target: a pixel's share of a data set, and of the captures that are under way.
const CAPTURE_BYTES_PER_PIXEL: u64 = 64;

/// A software driver's memory is the process's own, and it aborts when that runs out. So this lowers its budget to what
/// the process may have, and leaves the rest to parts.
pub fn fit_the_machine(target: &Headless, size: UVec2, has_shadows: bool) {
    let (gpu, samples) = (target.renderer().gpu(), target.renderer().options().samples);
    if device::is_software(gpu) {
        let can_reserve = |&bytes: &usize| {
            let mut room = Vec::<u8>::new();
            // An allocation that is never used could be optimised away.
            std::hint::black_box(&mut room).try_reserve_exact(bytes).is_ok()
        };
        let spare = if has_shadows { SHADOW_BYTES } else { 0 };
        let mut tries = std::iter::successors(Some(SOFTWARE_BYTES + spare), |bytes| Some(bytes / 4 * 3));
        let free = tries.find(can_reserve).map_or(0, |free| free.saturating_sub(spare).max(free / 3));
        let pictures =
            Headless::bytes_for(size, samples) + CAPTURE_BYTES_PER_PIXEL * size.as_u64vec2().element_product();
        let budget = pictures + free as u64 / SOFTWARE_OVERHEAD;
        gpu.set_budget(Some(gpu.budget().min(budget)));
    }
}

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
