//! The flags with which `render` composes a picture, and the cameras that follow from them.

use std::f64::consts::TAU;

use anyhow::{Context, Result};
use ashvox::glam::{DVec2, DVec3, UVec2};
use ashvox::import::{Imported, Patch};
use ashvox::{Bounds, Camera, Projection};

use crate::shared::aim::Aim;
use crate::shared::framing::middle;
use crate::shared::outline::Outline;
use crate::shared::view::{Style, View};
use crate::shared::{refuse_if, subject, values};
use crate::{front, silhouette};

/// Rounding errors, in pixels, that must not widen a picture.
const SLACK: f64 = 1e-3;

#[derive(Clone, Copy, PartialEq)]
enum Choice {
    Automatic,
    Slot(u8),
}

fn choice(text: &str) -> Result<Choice, &'static str> {
    let slot = text.parse().ok().map(Choice::Slot);
    slot.or((text == "auto").then_some(Choice::Automatic)).ok_or("expected the number of a saved camera, or auto")
}

#[derive(Default, clap::Args)]
#[command(next_help_heading = "Framing")]
pub struct Composition {
    /// Where the camera stands around the subject: 0 is south of it, 90 east, 180 north and 270 west
    #[arg(long, value_name = "DEG", value_parser = values::within(-360.0..=360.0), allow_hyphen_values = true)]
    #[arg(conflicts_with_all = ["eye", "path"])]
    yaw: Option<f64>,
    /// How high it stands: 0 is level with the subject, 90 above it and -90 below
    #[arg(long, value_name = "DEG", value_parser = values::within(-90.0..=90.0), allow_hyphen_values = true)]
    #[arg(conflicts_with_all = ["eye", "path"])]
    pitch: Option<f64>,
    /// Magnifies the picture about its middle; below 1 it leaves more room
    #[arg(long, value_name = "FACTOR", value_parser = values::within(0.01..=1000.0), conflicts_with = "path")]
    zoom: Option<f64>,
    /// The width of a block in a top or isometric view. Without --size, the picture just holds the crop or the world
    #[arg(long, value_name = "PX", value_parser = values::within(0.001..=4096.0), conflicts_with_all = ["zoom", "path"])]
    block_pixels: Option<f64>,
    /// A camera that a .vox file has saved, or auto for none [default: its first, unless other flags aim the camera]
    #[arg(long, value_name = "N|auto", value_parser = choice, conflicts_with = "path")]
    camera: Option<Choice>,
    /// For timing, which looks at the box around a world through a game's lens.
    #[arg(skip)]
    is_plain: bool,
}

/// What is to be framed.
pub struct Scene<'a> {
    pub name: &'a str,
    pub imported: &'a Imported,
    /// The world's own, and those of the placed files.
    pub patches: [&'a [Patch]; 2],
    pub crop: Option<Bounds>,
}

pub struct Composed {
    pub cameras: Vec<Camera>,
    pub size: UVec2,
    /// Whether someone chose what the cameras look at.
    pub is_aimed: bool,
}

impl Composition {
    pub fn plain() -> Self {
        Self { camera: Some(Choice::Automatic), is_plain: true, ..Self::default() }
    }

    /// Refuses flags that would have no effect.
    pub fn check(&self, view: &View) -> Result<()> {
        refuse_if(self.pitch.is_some() && view.style == Style::Top, "--view top has no --pitch: use --view isometric")?;
        let lacks_scale = self.block_pixels.is_some() && view.style == Style::Perspective;
        refuse_if(lacks_scale, "--block-pixels needs --view top or --view isometric")?;
        let is_overruled = matches!(self.camera, Some(Choice::Slot(_))) && self.overrules_file(view);
        refuse_if(is_overruled, "--camera N does not go with --eye, --target, --view, --fov, --yaw or --pitch")
    }

    /// Whether each world decides the size of its picture.
    pub fn sizes_picture(&self, view: &View) -> bool {
        self.block_pixels.is_some() && view.given_size.is_none() && view.eye.or(view.target).is_none()
    }

    fn overrules_file(&self, view: &View) -> bool {
        let has_angle = self.yaw.or(self.pitch).or(view.fov).is_some();
        has_angle || view.eye.or(view.target).is_some() || view.style != Style::Perspective
    }

    /// The camera of the flags, then others that make `steps` evenly round what it looks at.
    pub fn cameras(&self, scene: &Scene, view: &View, steps: u16) -> Result<Composed> {
        let saved = self.saved_camera(scene, view)?;
        let (mut first, pivot, size) = match saved {
            Some(camera) => (camera, camera.eye + camera.direction, view.size()),
            None => self.automatic(scene, view, steps > 1)?,
        };
        match (&mut first.projection, self.zoom) {
            (_, None) => {}
            (Projection::Orthographic { height }, Some(zoom)) => *height /= zoom,
            (Projection::Perspective { fov }, Some(zoom)) => {
                *fov = 2.0 * ((fov.to_radians() / 2.0).tan() / zoom).atan().to_degrees()
            }
        }
        let turned = (1..steps).map(|step| {
            let turn = |vector: DVec3| vector.rotate_y(TAU * f64::from(step) / f64::from(steps));
            Camera {
                eye: pivot + turn(first.eye - pivot),
                direction: turn(first.direction),
                up: turn(first.up),
                ..first
            }
        });
        let is_aimed = saved.is_some() || view.eye.or(view.target).is_some() || self.zoom.is_some();
        Ok(Composed { cameras: [first].into_iter().chain(turned).collect(), size, is_aimed })
    }

    fn saved_camera(&self, scene: &Scene, view: &View) -> Result<Option<Camera>> {
        let saved = &scene.imported.cameras;
        match self.camera {
            Some(Choice::Slot(slot)) => saved.get(&slot).copied().map(Some).with_context(|| {
                let slots = Vec::from_iter(saved.keys().map(u8::to_string)).join(", ");
                let others = if saved.is_empty() { "nor any other".into() } else { format!("only {slots}") };
                format!("{}: it has saved no camera {slot}, {others}", scene.name)
            }),
            None if !self.overrules_file(view) && scene.crop.is_none() => Ok(saved.values().next().copied()),
            _ => Ok(None),
        }
    }

    /// The camera, what it turns about, and the picture's size.
    fn automatic(&self, scene: &Scene, view: &View, turns: bool) -> Result<(Camera, DVec3, UVec2)> {
        let (patches, [own, placed]) = (scene.patches.concat(), scene.patches);
        let tile = scene.crop.filter(|_| self.block_pixels.is_some());
        let subject = if tile.is_some() { subject::hull(&patches) } else { view.subject(&patches) };
        view.warn_of_strays(scene.name, &patches, subject);

        // At a fixed scale, where the blocks lie must not depend on the shape of the build.
        let boxes = if self.is_plain || self.block_pixels.is_some() {
            vec![subject]
        } else {
            let own = silhouette::of(&scene.imported.world, &Vec::from_iter(subject::touching(own, subject).copied()));
            let all = own.into_iter().chain(placed.iter().map(|patch| patch.bounds));
            let inside = Vec::from_iter(all.map(|it| it.intersection(subject)).filter(|it| !it.is_empty()));
            // The silhouette has only the outer blocks, so it says nothing of a part that is cut out of it.
            let is_cut = subject::touching(&patches, subject).any(|patch| subject.union(patch.bounds) != subject);
            if is_cut || inside.is_empty() { vec![subject] } else { inside }
        };
        let is_free = view.style == Style::Perspective && view.eye.is_none() && self.yaw.is_none();
        let corner = (is_free && !self.is_plain).then(|| front::corner(&scene.imported.world, subject));
        let aim = Aim { yaw: self.yaw, pitch: self.pitch, corner, prefers_long_lens: !self.is_plain };
        let outline = Outline::new(middle(subject), boxes, turns);
        let camera = view.aimed_camera(subject, &outline, aim)?;
        let Some(pixels) = self.block_pixels else { return Ok((camera, view.pivot(subject), view.size())) };

        let outline = tile.map_or(outline, |tile| Outline::new(middle(subject), [tile], turns));
        let held = view.eye.or(view.target).is_none().then_some(&outline);
        let (camera, size) = at_scale(camera, pixels, held, (!self.sizes_picture(view)).then(|| view.size()));
        Ok((camera, view.pivot(subject), size))
    }
}

/// Scales an orthographic camera so that a block is so many pixels wide, and centres it on `held`. Without a size,
/// the picture is the least that holds that.
///
/// The world's origin falls on a corner of the grid of pixels, so all pictures at one angle and scale fit together.
fn at_scale(camera: Camera, block_pixels: f64, held: Option<&Outline>, size: Option<UVec2>) -> (Camera, UVec2) {
    let [right, down, _] = camera.axes();
    let scale = block_pixels / right.abs().element_sum();
    let in_pixels = |point: DVec3| DVec2::new(point.dot(right), point.dot(down)) * scale;
    let [least, greatest] = [-1.0, 1.0].map(|side| {
        let reach = |held: &Outline| DVec2::new(held.reach(right * side), held.reach(down * side)) * side * scale;
        held.map_or(in_pixels(camera.eye), |held| in_pixels(held.origin) + reach(held))
    });
    let corner = match size {
        Some(size) => ((least + greatest - size.as_dvec2()) / 2.0 + SLACK).round(),
        None => (least + SLACK).floor(),
    };
    let size = size.unwrap_or(((greatest - SLACK).ceil() - corner).as_uvec2().max(UVec2::ONE));
    let shift = (corner + size.as_dvec2() / 2.0 - in_pixels(camera.eye)) / scale;
    let projection = Projection::Orthographic { height: f64::from(size.y) / scale };
    (Camera { eye: camera.eye + right * shift.x + down * shift.y, projection, ..camera }, size)
}
