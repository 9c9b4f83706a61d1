//! What a frame shows.

mod atmosphere;
mod data_set;
mod daylight;
mod exposure;
mod lens;
mod material;
mod settings;

pub use atmosphere::Atmosphere;
pub use data_set::DataSet;
pub use exposure::Exposure;
pub use lens::{Lens, Tile};
pub use material::BlockMaterial;
pub use settings::{Background, Detail, Dimension, Edges, Filter, Fog, Ground, Lighting, Settings};

use glam::{DMat4, DVec3, UVec2, Vec3A};

use self::daylight::Daylight;
use crate::atlas::Atlases;
use crate::body::Body;
use crate::error::{Result, ensure};
use crate::geom::{Bounds, CHUNK_SIDE, Camera, Projection, chunk_at};
use crate::layout::MAX_DISTANCE;
use crate::registry::BlockId;
use crate::sprite::{Layer, Sprites};
use crate::world::World;

/// A rectangle of a picture, in pixels from its top left.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Viewport {
    /// Its top left corner.
    pub origin: UVec2,
    /// Its width and height.
    pub size: UVec2,
}

impl Viewport {
    pub(crate) fn whole(picture: UVec2) -> Self {
        Self { origin: UVec2::ZERO, size: picture }
    }
}

/// What a view writes for each pixel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum ViewKind {
    #[default]
    Colour,
    /// The cell, normal and depth of the nearest surface, for a [`DataSet`].
    Data,
    /// The depth alone, for a shadow map.
    Depth,
}

/// Everything that one view shows.
///
/// Targets take one, or an array of them for a split screen or a minimap. The views of one frame share their world
/// and their atlases, whose instances and textures are stored once. Each should keep its place in the array from
/// frame to frame, since what it saw last makes it fast.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
#[must_use]
pub struct Frame<'a> {
    /// The blocks, if there are any.
    pub world: Option<&'a World>,
    /// The viewpoint.
    pub camera: Camera,
    /// How it is drawn.
    pub settings: Settings,
    /// The part of the picture that it fills, if not all.
    pub viewport: Option<Viewport>,
    pub(crate) part: Option<Viewport>,
    pub(crate) tile: Option<Tile>,
    pub(crate) exposure: Option<Exposure>,
    pub(crate) sprites: Option<Sprites<'a>>,
    pub(crate) bodies: Option<&'a [Body<'a>]>,
    pub(crate) materials: &'a [(BlockId, &'a BlockMaterial)],
    pub(crate) kind: ViewKind,
}

impl<'a> Frame<'a> {
    /// A view of a world, with the default settings.
    pub fn new(world: &'a World, camera: Camera) -> Self {
        Self { world: Some(world), ..Self::without_blocks(camera) }
    }

    /// A frame that shows no world.
    pub fn without_blocks(camera: Camera) -> Self {
        Self {
            world: None,
            camera,
            settings: Settings::default(),
            viewport: None,
            part: None,
            tile: None,
            exposure: None,
            sprites: None,
            bodies: None,
            materials: &[],
            kind: ViewKind::Colour,
        }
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

    /// The same frame with these bodies among its blocks. They are given anew for each frame, and moving one costs no
    /// more than leaving it where it was.
    ///
    /// Call it from a game's first frame on, even with none, so that their pipelines are built ahead.
    pub fn with_bodies(self, bodies: &'a [Body<'a>]) -> Self {
        Self { bodies: Some(bodies), ..self }
    }

    /// The same frame with these block types coloured by these materials. Of two for one type, the later counts.
    ///
    /// A type that is only a fluid stands for that fluid wherever it is. Data sets take no notice of materials.
    pub fn with_materials(self, materials: &'a [(BlockId, &'a BlockMaterial)]) -> Self {
        Self { materials, ..self }
    }

    /// The same frame with other settings.
    pub fn with_settings(self, settings: Settings) -> Self {
        Self { settings, ..self }
    }

    /// The same frame in a part of the picture. Its sprites' screen starts at that part's top left.
    pub fn with_viewport(self, origin: impl Into<UVec2>, size: impl Into<UVec2>) -> Self {
        Self { viewport: Some(Viewport { origin: origin.into(), size: size.into() }), ..self }
    }

    /// The same frame, of which only a rectangle has to show its blocks, in pixels from the view's top left. The rest
    /// of the view is undefined.
    ///
    /// With [`Detail::Pixels`], only what that part shows is loaded. So a picture that does not fit the budget can be
    /// put together from parts, and has the same pixels.
    pub fn with_part(self, origin: impl Into<UVec2>, size: impl Into<UVec2>) -> Self {
        Self { part: Some(Viewport { origin: origin.into(), size: size.into() }), ..self }
    }

    /// The same frame as one tile of a larger picture, which may be of any size. The view shows as much as it has
    /// pixels for, from `corner` on, also beyond the picture's edge. Tiles of one size join without a seam.
    ///
    /// A tile can have neither sprites nor a data set.
    pub fn as_tile(self, picture: impl Into<UVec2>, corner: impl Into<UVec2>) -> Self {
        Self { tile: Some(Tile { picture: picture.into(), corner: corner.into() }), ..self }
    }

    /// As [`Camera::clip_from_eye`]. An orthographic view's depth grows from 16,384 blocks to hold all that is in
    /// range.
    pub fn clip_from_eye(&self, aspect: f64) -> DMat4 {
        self.camera.clip_reaching(aspect, self.reach(aspect))
    }

    /// How far ahead of the eye an orthographic view must reach, for the world and the bodies.
    pub(crate) fn reach(&self, aspect: f64) -> f64 {
        let (forward, range) = (self.camera.axes()[2], f64::from(self.settings.distance.min(MAX_DISTANCE) + 1));
        let bodies = self.bodies.filter(|_| self.is_orthographic()).unwrap_or_default().iter();
        let of_bodies =
            bodies.map(|body| (body.position - self.camera.eye).dot(forward) + body.radius()).fold(0.0, f64::max);
        self.reach_of_world(aspect).max(of_bodies.min(range * f64::from(CHUNK_SIDE) * forward.abs().element_sum()))
    }

    /// How far ahead of the eye the last ray of an orthographic view leaves the world's chunks in range.
    fn reach_of_world(&self, aspect: f64) -> f64 {
        let (Bounds { min, max }, [right, down, forward]) = (self.chunks_in_range(), self.camera.axes());
        let [least, greatest] =
            [min.as_dvec3(), max.as_dvec3() + 1.0].map(|corner| corner * f64::from(CHUNK_SIDE) - self.camera.eye);
        let half = self.camera.half_extent(aspect);
        let to_the_far_sides =
            DVec3::select(forward.cmpgt(DVec3::ZERO), greatest, -least) + right.abs() * half.x + down.abs() * half.y;
        (to_the_far_sides.max(DVec3::ONE) / forward.abs()).min_element().min(self.depths()[1])
    }

    /// Those that may hold a block.
    pub(crate) fn chunks_in_range(&self) -> Bounds {
        self.range().intersection(self.world.map_or(Bounds::EMPTY, World::extent))
    }

    /// How near and how far ahead of the eye the world's chunks in range lie.
    pub(crate) fn depths(&self) -> [f64; 2] {
        let chunks = self.chunks_in_range();
        let (forward, half) = (self.camera.axes()[2], chunks.size().as_dvec3() * f64::from(CHUNK_SIDE / 2));
        let middle = chunks.min.as_dvec3() * f64::from(CHUNK_SIDE) + half - self.camera.eye;
        [-1.0, 1.0].map(|side| {
            if chunks.is_empty() { 0.0 } else { (middle.dot(forward) + side * half.dot(forward.abs())).max(0.0) }
        })
    }

    /// The chunks that are drawn, if the budget allows.
    pub(crate) fn range(&self) -> Bounds {
        let cube = Bounds::around(chunk_at(self.camera.eye), self.settings.distance.min(MAX_DISTANCE));
        let streamed = self.world.map_or(Bounds::EMPTY, World::shown_hull);
        if self.passes_streaming() { cube } else { cube.intersection(streamed) }
    }

    /// Whether it draws beyond what the world has streamed.
    pub(crate) fn passes_streaming(&self) -> bool {
        self.settings.detail != Detail::Full
            && self.world.and_then(World::source).is_some_and(|source| source.reaches_far())
    }

    /// Whether it shows the light of a world.
    pub(crate) fn is_lit(&self) -> bool {
        self.world.is_some() && self.settings.lighting == Lighting::Smooth
    }

    pub(crate) fn is_orthographic(&self) -> bool {
        matches!(self.camera.projection, Projection::Orthographic { .. })
    }

    pub(crate) fn has_shadows(&self) -> bool {
        self.is_lit() && self.settings.shadows && self.settings.dimension != Dimension::Nether
    }

    /// In clear air.
    pub(crate) fn daylight(&self) -> Daylight {
        let day = Daylight::of(&self.settings, self.has_shadows());
        self.exposure.filter(|_| self.has_shadows()).map_or(day, |exposure| exposure.light(day))
    }

    /// As [`Layer::lit_billboards`], for each layer that has them.
    pub(crate) fn lit_billboards(&self) -> impl Iterator<Item = (DVec3, impl Iterator<Item = Vec3A>)> {
        self.sprites.into_iter().flat_map(|sprites| sprites.layers).filter_map(Layer::lit_billboards)
    }

    pub(crate) fn viewport_in(&self, picture: UVec2) -> Viewport {
        self.viewport.unwrap_or(Viewport::whole(picture))
    }
}

impl AsRef<[Self]> for Frame<'_> {
    fn as_ref(&self) -> &[Self] {
        std::slice::from_ref(self)
    }
}

/// A frame's views, in which the caller has made no mistake. Those are refused before anything is recorded, so that
/// they cost a renderer nothing.
#[derive(Clone, Copy)]
pub struct Views<'a> {
    pub list: &'a [Frame<'a>],
    pub picture: UVec2,
}

impl<'a> Views<'a> {
    const MOST: usize = 64;

    pub fn check(list: &'a [Frame<'a>], picture: UVec2) -> Result<Self> {
        ensure!(
            (1..=Self::MOST).contains(&list.len()),
            Invalid,
            "a frame has 1 to {} views, not {}",
            Self::MOST,
            list.len()
        );
        for frame in list {
            frame.camera.check()?;
            frame.settings.check()?;
            let is_known = |block| frame.world.is_none_or(|world| world.registry().latest().name(block).is_some());
            if let Some((block, _)) = frame.materials.iter().find(|(block, _)| !is_known(*block)) {
                return Err(crate::Error::Invalid(format!("a material is for {block:?}, which the registry lacks")));
            }
            let has_bodies = frame.bodies.is_some_and(|bodies| !bodies.is_empty());
            ensure!(frame.world.is_some() || !has_bodies, Invalid, "bodies need a world to be in, even an empty one");
            if let Some(Tile { picture, .. }) = frame.tile {
                ensure!(picture.min_element() > 0, Invalid, "a tile's picture of {picture} has no pixels");
                ensure!(frame.sprites.is_none(), Invalid, "a tile cannot have sprites");
            }
            frame.sprites.as_ref().map_or(Ok(()), Sprites::check)?;
        }
        let worlds = list.iter().filter_map(|frame| frame.world);
        ensure!(all_the_same(worlds), Invalid, "a frame's views show different worlds: give each world its own target");
        let atlases = list.iter().filter_map(|frame| Some(frame.sprites?.atlases));
        ensure!(all_the_same(atlases), Invalid, "a frame's views have different atlases: keep their images in one set");
        Self { list, picture }.within(picture)
    }

    /// The same views in a picture of another size.
    pub fn within(self, picture: UVec2) -> Result<Self> {
        for Viewport { origin, size } in self.list.iter().map(|frame| frame.viewport_in(picture)) {
            let fits = size.min_element() > 0 && origin.saturating_add(size).cmple(picture).all();
            ensure!(fits, Invalid, "a viewport of {size} at {origin} is empty or leaves the picture of {picture}");
        }
        Ok(Self { picture, ..self })
    }

    /// Whether any view asks for levels of detail.
    pub fn use_levels(self) -> bool {
        self.list.iter().any(|frame| frame.world.is_some() && frame.settings.detail != Detail::Full)
    }

    /// Whether the world's light falls on anything but its own blocks.
    pub fn need_light_field(self) -> bool {
        self.list
            .iter()
            .any(|frame| frame.is_lit() && (frame.bodies.is_some() || frame.lit_billboards().next().is_some()))
    }

    pub fn world(self) -> Option<&'a World> {
        self.list.iter().find_map(|frame| frame.world)
    }
}

fn all_the_same<'a, T: 'a>(mut values: impl Iterator<Item = &'a T>) -> bool {
    values.next().is_none_or(|first| values.all(|value| std::ptr::eq(first, value)))
}
