//! The flags that say how a world is seen.

use ashvox::glam::{DVec3, UVec2};
use ashvox::{Background, Bounds, CHUNK_SIDE, Camera, Filter, Fog, GpuOptions, Lighting, Projection, Settings};
use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::values;

const DEFAULT_FOV: f64 = 70.0;

/// A parser for a fixed list of names.
fn one_of<T: Copy + Send + Sync + 'static>(choices: &'static [(&'static str, T)]) -> impl TypedValueParser<Value = T> {
    let value = |given: String| choices.iter().find(|(name, _)| *name == given).expect("clap has checked the name").1;
    PossibleValuesParser::new(choices.iter().map(|&(name, _)| name)).map(value)
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Style {
    Perspective,
    /// Orthographic, from above the south-east corner
    Isometric,
    /// Orthographic, straight down, north at the top
    Top,
}

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "View")]
pub struct View {
    /// Picture size
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = values::size)]
    pub size: UVec2,
    /// Camera position [default: frames the whole world]
    #[arg(long, value_name = "X,Y,Z", value_parser = values::point, allow_hyphen_values = true)]
    pub eye: Option<DVec3>,
    /// What the camera looks at [default: the middle of the world]
    #[arg(long, value_name = "X,Y,Z", value_parser = values::point, allow_hyphen_values = true)]
    pub target: Option<DVec3>,
    /// Vertical field of view [default: 70]
    #[arg(long, value_name = "DEG", value_parser = values::fov)]
    pub fov: Option<f64>,
    /// The projection, and the direction from which the world is framed
    #[arg(long = "view", value_name = "VIEW", default_value = "perspective")]
    pub style: Style,
    /// Chunk render distance, up to 2047 [default: all of a file]
    #[arg(long, value_name = "CRD", value_parser = clap::value_parser!(u32).range(..=i64::from(Settings::default().distance)))]
    pub distance: Option<u32>,
    /// None: texture colours unchanged. Flat: a shade for each direction. Smooth: occlusion and light too
    #[arg(long, default_value = "smooth")]
    #[arg(value_parser = one_of(&[("none", Lighting::None), ("flat", Lighting::Flat), ("smooth", Lighting::Smooth)]))]
    lighting: Lighting,
    /// Distance fog [default: on where the distance cuts the world off]
    #[arg(long, value_parser = one_of(&[("on", Fog::On), ("off", Fog::Off)]))]
    fog: Option<Fog>,
    /// What is behind the blocks
    #[arg(long, value_name = "RRGGBB|sky|transparent", default_value = "sky", value_parser = values::background)]
    background: Background,
    /// Fast: the nearest mip level. Best: blended mips and anisotropy [default: best; fast in a software window]
    #[arg(long, value_parser = one_of(&[("fast", Filter::Fast), ("best", Filter::Best)]))]
    pub filter: Option<Filter>,
    /// Samples per pixel [default: 4; 1 for `bench`, and for a window on a software driver]
    #[arg(long, value_name = "N", value_parser = values::samples)]
    pub msaa: Option<u32>,
    /// Whether hidden geometry is skipped; the picture is the same
    #[arg(long, default_value = "on", value_parser = one_of(&[("on", true), ("off", false)]), action = clap::ArgAction::Set)]
    culling: bool,

    /// The Vulkan device: its number in `ashvox devices`, or part of its name [default: a discrete one]
    #[arg(long, value_name = "DEVICE", help_heading = "Device")]
    gpu: Option<String>,
    /// Most device memory to use, such as 500MB or 2GiB [default: from the device]
    #[arg(long, value_name = "SIZE", value_parser = values::bytes, help_heading = "Device")]
    budget: Option<u64>,
    /// Run the Khronos validation layer with synchronization checks, and fail on an error
    #[arg(long, help_heading = "Device")]
    validate: bool,
}

impl View {
    pub fn gpu_options(&self) -> GpuOptions {
        GpuOptions { device: self.gpu.clone(), validate: self.validate, budget: self.budget, ..GpuOptions::default() }
    }

    pub fn settings(&self) -> Settings {
        let mut settings = Settings::default();
        settings.distance = self.distance.unwrap_or(settings.distance);
        settings.lighting = self.lighting;
        settings.fog = self.fog.unwrap_or_default();
        settings.background = self.background;
        settings.filter = self.filter.unwrap_or_default();
        settings.culling = self.culling;
        settings
    }

    /// The camera of the flags, for a world within `bounds`, turned about it by so many radians.
    pub fn camera(&self, bounds: Bounds, turn: f64) -> Camera {
        let bounds = self.part_in_range(bounds);
        let size = bounds.size().as_dvec3();
        let (direction, projection) = match self.style {
            Style::Perspective => {
                (flattering_direction(size), Projection::Perspective { fov: self.fov.unwrap_or(DEFAULT_FOV) })
            }
            Style::Isometric => (DVec3::NEG_ONE, Projection::Orthographic { height: 1.0 }),
            Style::Top => (DVec3::NEG_Y, Projection::Orthographic { height: 1.0 }),
        };
        let aspect = f64::from(self.size.x) / f64::from(self.size.y);
        let framed = Camera::look_at(DVec3::ZERO, direction).with_projection(projection).framing(bounds, aspect);
        let pivot = self.target.unwrap_or(bounds.min.as_dvec3() + size / 2.0);
        let eye = self.eye.unwrap_or(framed.eye);
        let direction = if self.eye.or(self.target).is_some() { pivot - eye } else { direction };
        let up = if self.style == Style::Top { DVec3::NEG_Z } else { DVec3::Y };
        let eye = if turn == 0.0 { eye } else { pivot + (eye - pivot).rotate_y(turn) };
        Camera { eye, direction: direction.rotate_y(turn), up: up.rotate_y(turn), ..framed }
    }

    /// The middle of a world, as much as a camera that frames it has within its render distance.
    fn part_in_range(&self, bounds: Bounds) -> Bounds {
        let bounds = if bounds.is_empty() { Bounds::new([0; 3], [0; 3]) } else { bounds };
        let middle = (bounds.min.as_i64vec3() + bounds.size() / 2).as_ivec3().with_y(bounds.max.y);
        bounds.intersection(Bounds::around(middle, self.settings().distance * CHUNK_SIDE as u32 / 3))
    }
}

/// Looks at the broad side of a build, and from higher up the flatter it is.
fn flattering_direction(size: DVec3) -> DVec3 {
    let flatness = 1.0 - (size.y / size.x.min(size.z)).min(1.0);
    let (pitch, yaw) =
        ((22.0 + 20.0 * flatness).to_radians(), if size.z > 1.5 * size.x { 58.0_f64 } else { 32.0 }.to_radians());
    -DVec3::new(yaw.sin() * pitch.cos(), pitch.sin(), yaw.cos() * pitch.cos())
}
