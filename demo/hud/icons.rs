//! The hotbar's pictures of blocks, each made when it first shows.

use std::collections::HashMap;

use anyhow::Result;
use ashvox::atlas::{Atlases, ImageId};
use ashvox::image::RgbaImage;
use ashvox::{
    Background, BlockId, Bounds, Camera, Frame, Gpu, Headless, Lighting, Projection, Registry, World, builtin,
};

const SIDE: u32 = 48;

#[derive(Default)]
pub struct Icons {
    images: HashMap<BlockId, ImageId>,
    /// Draws the blocks of files, whose looks only the registry knows.
    studio: Option<Headless>,
}

impl Icons {
    pub fn get(&mut self, block: BlockId, registry: &Registry, gpu: &Gpu, atlases: &mut Atlases) -> Result<ImageId> {
        if let Some(&image) = self.images.get(&block) {
            return Ok(image);
        }
        let state = registry.name(block).unwrap_or_default();
        // Under a tight budget the studio may find no memory, and a stand-in is better than no game.
        let photograph = (!builtin::is_own(state)).then(|| self.photograph(block, registry, gpu).ok()).flatten();
        let image = atlases.add(photograph.unwrap_or_else(|| builtin::icon(state)))?;
        self.images.insert(block, image);
        Ok(image)
    }

    fn photograph(&mut self, block: BlockId, registry: &Registry, gpu: &Gpu) -> ashvox::Result<RgbaImage> {
        let mut world = World::new(registry);
        world.set_block([0; 3], block)?;
        let camera =
            Camera::look_at([1.0, 0.8, 1.0], [0.0; 3]).with_projection(Projection::Orthographic { height: 1.0 });
        let mut frame = Frame::new(&world, camera.framing(Bounds::new([0; 3], [0; 3]), 1.0));
        (frame.settings.background, frame.settings.lighting) = (Background::Colour([0; 4]), Lighting::Flat);
        let studio = self.studio.take().map_or_else(|| Headless::new(gpu, [SIDE; 2]), Ok)?;
        self.studio.insert(studio).render(&frame)
    }
}
