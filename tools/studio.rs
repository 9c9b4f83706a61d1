//! What `render` adds to a picture to show a build at its best: a ground, a sun from the side, and many exposures.

use anyhow::Result;
use ashvox::glam::{DVec3, Vec3};
use ashvox::{Background, Camera, Dimension, Ground, Lighting, Settings};

use crate::shared::refuse_if;
use crate::shared::values::{self, one_of};
use crate::shared::view::{Style, View};

/// The frames that a still of the best quality is the mean of.
const EXPOSURES: u32 = 96;
const PALE_STONE: [u8; 4] = [222, 219, 212, 255];
const ONLY_SHADOWS: [u8; 4] = [0; 4];
/// In degrees: how far to the camera's left the sun stands, and how high.
const SUN_ASIDE: f64 = 68.0;
const SUN_HEIGHT: f64 = 47.0;
/// On a map it stands in the top left corner instead, or hills would look like hollows.
const SUN_ASIDE_ON_A_MAP: f64 = 135.0;
/// The nether's roof is bedrock from here up. A view that starts in the rock below sees the first floor under that.
const UNDER_THE_ROOF: f64 = 121.5;

#[derive(Clone, Copy, PartialEq)]
enum Floor {
    Off,
    On,
    Colour([u8; 4]),
}

fn floor(text: &str) -> Result<Floor, &'static str> {
    match (text, values::background(text)) {
        ("off", _) => Ok(Floor::Off),
        ("on", _) => Ok(Floor::On),
        ("shadow", _) => Ok(Floor::Colour(ONLY_SHADOWS)),
        (_, Ok(Background::Colour(colour @ [.., 255]))) => Ok(Floor::Colour(colour)),
        _ => Err("expected on, off, shadow, or a colour such as 6a8f4c"),
    }
}

#[derive(Clone, Copy, clap::Args)]
#[command(next_help_heading = "Stills")]
pub struct Studio {
    /// Best: soft shadows, the sky blocked at every scale and fine edges, from 96 frames
    #[arg(long = "quality", value_name = "QUALITY", default_value = "normal", action = clap::ArgAction::Set)]
    #[arg(value_parser = one_of(&[("normal", false), ("best", true)]))]
    is_best: bool,
    /// A ground under the lowest block, or only the shadow on it [default: on for a build under the sky, where `render` chooses a perspective camera]
    #[arg(long, value_name = "on|off|shadow|RRGGBB", value_parser = floor)]
    ground: Option<Floor>,
}

/// What is known of a world once it is framed.
pub struct Subject {
    pub camera: Camera,
    /// Whether the user gave its place.
    pub is_placed: bool,
    pub is_save: bool,
    /// The y of its underside.
    pub bottom: f64,
}

impl Studio {
    /// How many frames make a picture, if more than one.
    pub fn exposures(self) -> Option<u32> {
        self.is_best.then_some(EXPOSURES)
    }

    /// Refuses flags that would have no effect.
    pub fn check(self, view: &View) -> Result<()> {
        refuse_if(self.is_best && view.msaa.is_some(), "--quality best takes its own samples: drop --msaa")?;
        let has_shadows = view.light.lighting == Lighting::Smooth && view.sunlight.shadows != Some(false);
        let is_clear = self.colour(view, false) == Some(ONLY_SHADOWS);
        refuse_if(is_clear && !has_shadows, "a clear --ground shows only shadows, and there are none")
    }

    pub fn apply(self, view: &View, subject: &Subject, settings: Settings) -> Settings {
        let is_ours = !subject.is_placed && settings.lighting == Lighting::Smooth;
        let is_a_still_life = is_ours && !subject.is_save && view.style == Style::Perspective;
        let wants_ground =
            is_a_still_life && view.background == Background::Sky && settings.dimension == Dimension::Overworld;
        let ground = self.colour(view, wants_ground).map(|colour| Ground { height: subject.bottom, colour });
        let chooses_sun = is_ours && settings.shadows && view.light.time.is_none();
        let sun = settings.sun.or(chooses_sun.then(|| sun_beside(subject.camera, view.style)));
        settings.with_ground(ground).with_sun(sun)
    }

    fn colour(self, view: &View, by_default: bool) -> Option<[u8; 4]> {
        match (self.ground, view.background) {
            (None, _) => by_default.then_some(PALE_STONE),
            (Some(Floor::Off), _) => None,
            (Some(Floor::On), Background::Colour([.., 0])) => Some(ONLY_SHADOWS),
            (Some(Floor::On), _) => Some(PALE_STONE),
            (Some(Floor::Colour(colour)), _) => Some(colour),
        }
    }
}

/// Lowers the camera of a top view into the nether's roof.
pub fn under_the_roof(camera: Camera) -> Camera {
    Camera { eye: camera.eye.with_y(camera.eye.y.min(UNDER_THE_ROOF)), ..camera }
}

/// It lights one of the two sides that the camera sees, and lays the shadow where that can be seen too.
fn sun_beside(camera: Camera, style: Style) -> Vec3 {
    let aside = if style == Style::Top { SUN_ASIDE_ON_A_MAP } else { SUN_ASIDE };
    let (behind, (rise, level)) = (camera.axes()[0].cross(DVec3::Y), SUN_HEIGHT.to_radians().sin_cos());
    (behind.rotate_y(-aside.to_radians()) * level + DVec3::Y * rise).as_vec3()
}
