//! The flags for the sun, its shadows and the sky that it stands in.

use anyhow::Result;
use ashvox::glam::Vec3;
use ashvox::import::Imported;
use ashvox::{Dimension, Lighting, Settings};

use super::refuse_if;
use super::values::{self, one_of};

const DIMENSIONS: &[(&str, Dimension)] =
    &[("overworld", Dimension::Overworld), ("nether", Dimension::Nether), ("end", Dimension::End)];

#[derive(Clone, clap::Args)]
pub struct Sunlight {
    /// Shadows of the sun and the moon, with smooth lighting [default: on; off for `bench`, and for the demo on a software driver]
    #[arg(long, value_parser = one_of(&[("on", true), ("off", false)]))]
    pub shadows: Option<bool>,
    /// The direction towards the sun [default: from --time]
    #[arg(long, value_name = "X,Y,Z", value_parser = values::direction, allow_hyphen_values = true)]
    pub sun: Option<Vec3>,
    /// Whose sky, fog and light to use [default: that of the save's folder]
    #[arg(long, value_parser = one_of(DIMENSIONS))]
    pub dimension: Option<Dimension>,
}

impl Sunlight {
    pub fn check(&self, lighting: Lighting) -> Result<()> {
        refuse_if(self.shadows == Some(true) && lighting != Lighting::Smooth, "--shadows on needs --lighting smooth")
    }

    pub fn apply(&self, settings: Settings) -> Settings {
        settings
            .with_shadows(self.shadows == Some(true))
            .with_sun(self.sun)
            .with_dimension(self.dimension.unwrap_or_default())
    }
}

/// `None` for a file that is of no dimension with a sky of its own.
pub fn dimension_of(imported: &Imported) -> Option<Dimension> {
    match imported.dimension.as_deref()? {
        "minecraft:the_nether" => Some(Dimension::Nether),
        "minecraft:the_end" => Some(Dimension::End),
        _ => None,
    }
}
