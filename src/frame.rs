//! What a frame shows.

use crate::atlas::Atlases;
use crate::error::Result;
use crate::geom::Camera;
use crate::settings::{Background, Settings};
use crate::sprite::{Layer, Sprites};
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
    pub(crate) sprites: Option<Sprites<'a>>,
}

impl<'a> Frame<'a> {
    /// A view of a world, with the default settings.
    pub fn new(world: &'a World, camera: Camera) -> Self {
        Self { world: Some(world), ..Self::without_blocks(camera) }
    }

    /// A frame that shows no world.
    pub fn without_blocks(camera: Camera) -> Self {
        Self { world: None, camera, settings: Settings::default(), sprites: None }
    }

    /// A frame of sprites alone, on black, as for a 2D game.
    pub fn of_sprites(atlases: &'a Atlases, layers: &'a [Layer<'a>]) -> Self {
        let settings = Settings { background: Background::Colour([0, 0, 0, 255]), ..Settings::default() };
        let camera = Camera::look_at([0.0; 3], [0.0, 0.0, -1.0]);
        Self::without_blocks(camera).with_settings(settings).with_sprites(atlases, layers)
    }

    /// The same frame with these sprites. Layers of billboards are drawn first, then the others, each kind in the
    /// order given.
    pub fn with_sprites(self, atlases: &'a Atlases, layers: &'a [Layer<'a>]) -> Self {
        Self { sprites: Some(Sprites { atlases, layers }), ..self }
    }

    /// The same frame with other settings.
    pub fn with_settings(self, settings: Settings) -> Self {
        Self { settings, ..self }
    }

    /// Refuses the caller's mistakes before anything is recorded, so that they cost a renderer nothing.
    pub(crate) fn check(&self) -> Result<()> {
        self.camera.check()?;
        self.settings.check()?;
        self.sprites.as_ref().map_or(Ok(()), Sprites::check)
    }
}
