//! Tells when a picture can show no block, and why.

use anyhow::{Result, bail, ensure};
use ashvox::glam::DVec3;
use ashvox::image::RgbaImage;
use ashvox::import::Patch;
use ashvox::{Background, Bounds, CHUNK_SIDE, Camera, Fog, Frame, Gpu, Headless, Renderer, Settings, chunk_of};

use super::framing::middle;
use super::subject::{gap, hull};
use super::warn;

/// The most that a channel of the sky changes from one pixel to the next, but at the sun and the stars.
const SKY_STEP: u8 = 12;

/// What cameras can see of a world.
pub struct Sight {
    /// Unknown for a landscape that is generated.
    pub patches: Option<Vec<Patch>>,
    pub settings: Settings,
    pub aspect: f64,
    /// Whether the user chose what the cameras look at, which may be the sky.
    pub is_aimed: bool,
}

impl Sight {
    /// Fails if no camera has a block within the render distance.
    pub fn check_range(&self, cameras: &[Camera]) -> Result<()> {
        let distance = self.settings.distance;
        if cameras.iter().any(|camera| self.has_block_within(camera, distance)) {
            return Ok(());
        }
        let gaps = self.patches.iter().flatten().map(|patch| gap(patch.bounds, cameras[0].eye));
        let nearest = gaps.fold(f64::INFINITY, f64::min);
        let needed = (nearest / f64::from(CHUNK_SIDE)) as u32 + 1;
        let advice = match needed < Settings::default().distance {
            true => format!("move --eye nearer, or raise --distance above {needed}"),
            false => "move --eye nearer".into(),
        };
        bail!("no block is within the render distance of {distance}: the nearest is {nearest:.0} blocks away; {advice}")
    }

    /// Warns if a camera looks at a block that is beyond the greatest render distance.
    pub fn warn_of_cut(&self, cameras: &[Camera], world: &str) {
        let distance = self.settings.distance;
        if distance == Settings::default().distance && self.is_cut_by_range(cameras) {
            let blocks = distance * CHUNK_SIDE as u32;
            warn(format_args!(
                "{world}: nothing over {blocks} blocks from the eye is drawn: move it nearer, or widen --fov"
            ));
        }
    }

    fn is_cut_by_range(&self, cameras: &[Camera]) -> bool {
        let patches = || self.patches.iter().flatten();
        let whole = hull(patches()).chunks();
        cameras.iter().any(|camera| {
            let (range, clip_from_eye) = (range_of(camera, self.settings.distance), camera.clip_from_eye(self.aspect));
            let is_in_view = |offset: DVec3| {
                offset.dot(camera.direction) > 0.0
                    && clip_from_eye.project_point3(offset).truncate().abs().max_element() <= 1.0
            };
            let is_cut = |patch: &Patch| {
                range.union(patch.bounds.chunks()) != range && is_in_view(middle(patch.bounds) - camera.eye)
            };
            range.union(whole) != range && patches().any(is_cut)
        })
    }

    /// Fails if the memory budget left nothing to see in the frame that was last submitted.
    pub fn check_budget(&self, camera: &Camera, renderer: &Renderer) -> Result<()> {
        let statistics = renderer.statistics();
        let Some(fits) = statistics.distance_that_fits else { return Ok(()) };
        // Along a path, a camera may have nothing in range whatever the budget.
        let is_blank = statistics.instances == 0 || !self.has_block_within(camera, fits);
        ensure!(!(is_blank && self.has_block_within(camera, self.settings.distance)), budget_fault(renderer.gpu()));
        Ok(())
    }

    /// For a frame whose picture [has no edge](has_edge): finds out whether it shows a block, by drawing it again on
    /// nothing. If not, that is an error, or a warning where the user has aimed the camera so.
    pub fn check_plain(&self, frame: Frame, target: &mut Headless, world: &str) -> Result<()> {
        let mut settings = frame.settings;
        (settings.background, settings.ground) = (Background::Colour([0; 4]), None);
        if target.render(&frame.with_settings(settings))?.pixels().any(|pixel| pixel[3] > 0) {
            return Ok(());
        }
        let renderer = target.renderer();
        ensure!(renderer.statistics().distance_that_fits.is_none(), budget_fault(renderer.gpu()));
        ensure!(
            self.is_aimed,
            "no block covers a pixel in this view: choose a larger --size, another --view, or --eye and --target"
        );
        warn(format_args!("{world}: no block is in view: the camera looks away from them, or is inside them"));
        Ok(())
    }

    /// Whether any block is in range and not wholly in the fog.
    fn has_block_within(&self, camera: &Camera, distance: u32) -> bool {
        let Some(patches) = &self.patches else { return true };
        let range = range_of(camera, distance);
        let fog_end = f64::from(distance.max(1)) * f64::from(CHUNK_SIDE);
        let in_range = || patches.iter().filter(|patch| !range.intersection(patch.bounds.chunks()).is_empty());
        let is_clear = || match self.settings.fog {
            Fog::Auto => range.union(hull(patches).chunks()) == range,
            fog => fog == Fog::Off,
        };
        in_range().any(|patch| gap(patch.bounds, camera.eye) < fog_end) || in_range().next().is_some() && is_clear()
    }
}

fn range_of(camera: &Camera, distance: u32) -> Bounds {
    Bounds::around(chunk_of(camera.eye.floor().as_ivec3()), distance)
}

/// Whether two neighbouring pixels differ by more than those of a clear sky. It spares most pictures a second drawing.
pub fn has_edge(picture: &RgbaImage) -> bool {
    let differ = |pair: &[[u8; 4]]| pair[0].iter().zip(pair[1]).any(|(a, b)| a.abs_diff(b) > SKY_STEP);
    picture.as_chunks().0.chunks(picture.width() as usize).any(|row| row.windows(2).any(differ))
}

fn budget_fault(gpu: &Gpu) -> String {
    let (budget, heap) = (gpu.budget(), gpu.info().limits.heap_size);
    let raise = if budget < heap { format!(", or raise --budget, up to the device's {heap}") } else { String::new() };
    format!(
        "the memory budget of {budget} bytes holds no block that the camera sees: draw a smaller picture or, \
         with --crop, less of the world{raise}"
    )
}
