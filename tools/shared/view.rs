//! The flags that say how a world is seen.

use anyhow::Result;
use ashvox::glam::{DVec3, UVec2};
use ashvox::{Background, Detail, Edges, Filter, Fog, Gpu, GpuOptions, Headless, Lighting, Settings};

use super::placed::Places;
use super::sunlight::Sunlight;
use super::values::{self, one_of};
use super::{device, refuse_if};

const USUAL_SIZE: UVec2 = UVec2::new(1280, 720);

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Style {
    Perspective,
    /// Orthographic, from above the south-east corner
    Isometric,
    /// Orthographic, straight down, north at the top
    Top,
}

/// Keeps the rooms of a build readable, though it may have no lamp.
const PREVIEW_LIGHT: f32 = 0.2;

#[derive(Clone, clap::Args)]
pub struct Light {
    /// None: texture colours unchanged. Flat: a shade for each direction. Smooth: occlusion and light too
    #[arg(long, default_value = "smooth")]
    #[arg(value_parser = one_of(&[("none", Lighting::None), ("flat", Lighting::Flat), ("smooth", Lighting::Smooth)]))]
    pub lighting: Lighting,
    /// The time of day, from 0 to 24 [default: 10; where `render` chooses the camera, a sun from the side]
    #[arg(long, value_name = "HOURS", value_parser = values::within(0.0_f32..=24.0))]
    pub time: Option<f32>,
    /// The light in the darkest place, from 0 to 1 [default: 0.2; 0.02 in the demo's landscape]
    #[arg(long, value_name = "LIGHT", value_parser = values::within(0.0_f32..=1.0))]
    pub min_light: Option<f32>,
}

impl Light {
    pub fn check(&self) -> Result<()> {
        refuse_if(self.min_light.is_some() && self.lighting != Lighting::Smooth, "--min-light needs --lighting smooth")
    }

    pub fn settings(&self) -> Settings {
        let mut settings = Settings::default();
        settings.lighting = self.lighting;
        settings.time_of_day = self.time.unwrap_or(settings.time_of_day);
        settings.min_light = self.min_light.unwrap_or(PREVIEW_LIGHT);
        settings
    }
}

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "View")]
pub struct View {
    /// Picture size [default: 1280x720]
    #[arg(id = "size", long, value_name = "WxH", value_parser = values::size)]
    pub given_size: Option<UVec2>,
    /// Camera position [default: frames most of the world's blocks]
    #[arg(long, value_name = "X,Y,Z", value_parser = values::point, allow_hyphen_values = true)]
    pub eye: Option<DVec3>,
    /// What the camera looks at [default: the middle of the world]
    #[arg(long, value_name = "X,Y,Z", value_parser = values::point, allow_hyphen_values = true)]
    pub target: Option<DVec3>,
    /// Vertical field of view [default: 70; 30 where `render` chooses the camera]
    #[arg(long, value_name = "DEG", value_parser = values::fov)]
    pub fov: Option<f64>,
    /// The projection, and the direction from which the world is framed
    #[arg(long = "view", value_name = "VIEW", default_value = "perspective")]
    pub style: Style,
    /// Chunk render distance, up to 8192 [default: all of a file]
    #[arg(long, value_name = "CRD", value_parser = clap::value_parser!(u32).range(..=i64::from(Settings::default().distance)))]
    pub distance: Option<u32>,
    /// The most pixels that a coarse cell may span [default: 1; 4 in the demo; full for `bench` and --data]
    #[arg(long, value_name = "PX|full", value_parser = values::detail)]
    pub detail: Option<Detail>,
    #[command(flatten)]
    pub light: Light,
    #[command(flatten)]
    pub sunlight: Sunlight,
    /// Distance fog [default: on where the distance cuts the world off]
    #[arg(long, value_parser = one_of(&[("on", Fog::On), ("off", Fog::Off)]))]
    fog: Option<Fog>,
    /// What is behind the blocks
    #[arg(long, value_name = "RRGGBB|sky|transparent", default_value = "sky", value_parser = values::background)]
    pub background: Background,
    /// Fast: the nearest mip level. Best: blended mips and anisotropy [default: best; fast in a software window]
    #[arg(long, value_parser = one_of(&[("fast", Filter::Fast), ("best", Filter::Best)]))]
    pub filter: Option<Filter>,
    /// Exact: each sample as a ray cast gives it. Fast: by the rasteriser [default: exact; fast for `bench` and in a window]
    #[arg(long, value_parser = one_of(&[("exact", Edges::Exact), ("fast", Edges::Fast)]))]
    pub edges: Option<Edges>,
    /// Samples per pixel [default: 4 if the budget holds them; 1 for `bench`, and for a window on a software driver]
    #[arg(long, value_name = "N", value_parser = values::samples)]
    pub msaa: Option<u32>,
    /// Whether hidden geometry is skipped; with exact edges the picture is the same
    #[arg(long, default_value = "on", value_parser = one_of(&[("on", true), ("off", false)]), action = clap::ArgAction::Set)]
    culling: bool,
    #[command(flatten)]
    pub places: Places,

    /// The Vulkan device: its number in `ashvox devices`, or part of its name [default: a discrete one]
    #[arg(long, value_name = "DEVICE", help_heading = "Device")]
    gpu: Option<String>,
    /// Most device memory to use, such as 500MB or 2GiB [default: from the device]
    #[arg(long, value_name = "SIZE", value_parser = values::bytes, help_heading = "Device")]
    pub budget: Option<u64>,
    /// Run the Khronos validation layer with synchronization checks, and fail on an error
    #[arg(long, help_heading = "Device")]
    validate: bool,
}

impl View {
    /// Refuses flags that would have no effect.
    pub fn check(&self) -> Result<()> {
        refuse_if(self.fov.is_some() && self.style != Style::Perspective, "--fov needs --view perspective")?;
        let shows_time = self.light.lighting == Lighting::Smooth || self.background == Background::Sky;
        refuse_if(self.light.time.is_some() && !shows_time, "--time needs --lighting smooth or --background sky")?;
        refuse_if(self.sunlight.sun.is_some() && !shows_time, "--sun needs --lighting smooth or --background sky")?;
        self.sunlight.check(self.light.lighting)?;
        self.places.list()?;
        self.light.check()
    }

    pub fn with_detail(self, detail: Option<Detail>) -> Self {
        Self { detail, ..self }
    }

    pub fn has_coarse_cells(&self) -> bool {
        matches!(self.detail, Some(Detail::Pixels(pixels)) if pixels > 0.0)
    }

    pub fn gpu_options(&self) -> GpuOptions {
        GpuOptions {
            device: self.gpu.clone(),
            validate: self.validate,
            budget: self.budget,
            pipeline_cache: device::kept_pipelines(),
            ..GpuOptions::default()
        }
    }

    pub fn open_device(&self) -> ashvox::Result<Gpu> {
        Gpu::new(&self.gpu_options()).inspect(device::keep_the_heap_between_frames)
    }

    /// A target for pictures or tiles of a size, on a device of its own.
    pub fn headless(&self, size: UVec2) -> ashvox::Result<Headless> {
        let gpu = self.open_device()?;
        Headless::with_samples(&gpu, size, self.msaa.map_or_else(|| gpu.samples_that_fit(size), Ok)?)
    }

    pub fn settings(&self) -> Settings {
        let mut settings = self.sunlight.apply(self.light.settings());
        settings.distance = self.distance.unwrap_or(settings.distance);
        settings.detail = self.detail.unwrap_or_default();
        settings.fog = self.fog.unwrap_or_default();
        settings.background = self.background;
        settings.filter = self.filter.unwrap_or_default();
        settings.edges = self.edges.unwrap_or_default();
        settings.culling = self.culling;
        settings
    }

    pub fn size(&self) -> UVec2 {
        self.given_size.unwrap_or(USUAL_SIZE)
    }

    pub fn aspect(&self) -> f64 {
        f64::from(self.size().x) / f64::from(self.size().y)
    }
}
