//! What a frame shows.

use crate::geom::Camera;
use crate::settings::Settings;
use crate::world::World;

/// Everything that one picture shows.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Frame<'a> {
    /// The blocks, if there are any.
    pub world: Option<&'a World>,
    /// The viewpoint.
    pub camera: Camera,
    /// How it is drawn.
    pub settings: Settings,
}

impl<'a> Frame<'a> {
    /// A view of a world, with the default settings.
    pub fn new(world: &'a World, camera: Camera) -> Self {
        Self { world: Some(world), ..Self::without_blocks(camera) }
    }

    /// A frame that shows no world.
    pub fn without_blocks(camera: Camera) -> Self {
        Self { world: None, camera, settings: Settings::default() }
    }

    /// The same frame with other settings.
    pub fn with_settings(self, settings: Settings) -> Self {
        Self { settings, ..self }
    }
}
