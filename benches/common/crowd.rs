//! A crowd of sprites, as a game declares them in each frame.

use ashvox::Result;
use ashvox::atlas::{AtlasOptions, Atlases, ImageId};
use ashvox::glam::Vec2;
use ashvox::image::RgbaImage;
use ashvox::sprite::{Batcher, Blend, Sprite, Submission, isometric_depth_key};

/// What a game's simulation leaves for each thing that it shows.
pub struct Entity {
    position: Vec2,
    rotation: f32,
    depth_key: u32,
    kind: u32,
}

pub struct Scene {
    pub atlases: Atlases,
    /// An image and a blend for each group.
    kinds: Vec<(ImageId, Blend)>,
    pub entities: Vec<Entity>,
}

impl Scene {
    /// Entities of every kind lie at random on an isometric map, or have keys that are random in all their bits.
    pub fn new(sprites: usize, groups: usize, isometric: bool) -> Result<Self> {
        let (mut random, mut atlases, mut kinds) = (fastrand::Rng::with_seed(1), Atlases::new(), Vec::new());
        while kinds.len() < groups {
            let atlas = atlases.create_atlas("bench", AtlasOptions { size: [16, 16].into(), fixed: true })?;
            let image = atlases.add_to(atlas, RgbaImage::new(16, 16))?;
            kinds.extend([(image, Blend::Alpha), (image, Blend::Additive)]);
        }
        let entity = |_| {
            let position = Vec2::new(random.f32(), random.f32()) * 512.0;
            let depth_key = if isometric { isometric_depth_key(position, random.i32(0..8), 0) } else { random.u32(..) };
            Entity { position, rotation: random.f32(), depth_key, kind: random.u32(..groups as u32) }
        };
        Ok(Self { atlases, kinds, entities: (0..sprites).map(entity).collect() })
    }

    pub fn sprites(&self) -> impl Iterator<Item = Sprite> {
        self.entities.iter().map(|&Entity { position, rotation, depth_key, kind }| {
            let (image, blend) = self.kinds[kind as usize];
            Sprite { rotation, depth_key, blend, ..Sprite::new(image, position) }
        })
    }
}

#[inline(never)]
pub fn batched_frame(scene: &Scene, batcher: &mut Batcher, instances: &mut [u8]) -> Result<()> {
    batcher.begin();
    for sprite in scene.sprites() {
        batcher.add(sprite)?;
    }
    batcher.build()?.write_instances(Submission::Exact, instances);
    Ok(())
}
