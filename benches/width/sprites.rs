//! Sprites, text and atlases.

use anyhow::Result;
use ashvox::Frame;
use ashvox::atlas::{Atlases, ImageId, Placement};
use ashvox::image::RgbaImage;
use ashvox::sprite::{Batcher, Font, Layer, Sprite, Text};
use fastrand::Rng;

use crate::crowd::{Scene, batched_frame};
use crate::drawing::target;
use crate::row::{Row, Size, Work};

/// A scene, its batcher, and room for its instances.
fn crowd(size: Size) -> Result<(Scene, Batcher, Vec<u8>)> {
    let count = size.times(5000);
    Ok((Scene::new(count, 30, true)?, Batcher::new(count)?, vec![0; 64 * count]))
}

fn batching(size: Size) -> Result<Work> {
    let (scene, mut batcher, mut room) = crowd(size)?;
    Work::new(scene.entities.len(), move || Ok(batched_frame(&scene, &mut batcher, &mut room)?))
}

fn drawing(size: Size) -> Result<Work> {
    let ((scene, mut batcher, mut room), mut target) = (crowd(size)?, target([1280, 720])?);
    batched_frame(&scene, &mut batcher, &mut room)?;
    Work::new(scene.entities.len(), move || {
        target.submit(&Frame::of_sprites(&scene.atlases, &[Layer::screen(batcher.batches()?)]))?;
        Ok(target.wait()?)
    })
}

fn text(size: Size) -> Result<Work> {
    let mut random = Rng::with_seed(1);
    let string: String =
        (1..=size.times(2000)).map(|at| if at % 80 == 0 { '\n' } else { random.alphanumeric() }).collect();
    let (mut font, mut atlases, mut batcher) = (Font::built_in(16.0)?, Atlases::new(), Batcher::new(string.len())?);
    Work::new(string.len(), move || {
        batcher.begin();
        font.add_text(&mut atlases, &mut batcher, Text::new(&string, [0.0; 2]))?;
        Ok(batcher.build().map(drop)?)
    })
}

/// Images of random sizes that come and go.
struct Churn {
    atlases: Atlases,
    images: Vec<ImageId>,
    placement: Placement,
    random: Rng,
}

impl Churn {
    fn new(count: usize, placement: Placement) -> Result<Self> {
        let mut churn = Self { atlases: Atlases::new(), images: Vec::new(), placement, random: Rng::with_seed(1) };
        (0..count).try_for_each(|_| churn.add())?;
        Ok(churn)
    }

    fn add(&mut self) -> Result<()> {
        let image = RgbaImage::new(self.random.u32(8..=48), self.random.u32(8..=48));
        self.images.push(self.atlases.add_to(self.placement, image)?);
        Ok(())
    }

    fn replace(&mut self, count: usize) -> Result<()> {
        (0..count).try_for_each(|_| {
            self.atlases.free(self.images.swap_remove(self.random.usize(..self.images.len())))?;
            self.add()
        })
    }
}

fn replacing(size: Size, placement: Placement) -> Result<Work> {
    let count = size.times(2000);
    let mut churn = Churn::new(count, placement)?;
    Work::new(count, move || churn.replace(count))
}

/// A frame in which a hundredth of the images are new, and the newest 200 are shown.
fn uploading(size: Size) -> Result<Work> {
    let count = size.times(2000);
    let (mut churn, mut target, mut batcher) =
        (Churn::new(count, Placement::Automatic)?, target([64, 64])?, Batcher::new(200)?);
    Work::new(count, move || {
        churn.replace(count / 100)?;
        batcher.begin();
        for &image in &churn.images[count - batcher.capacity()..] {
            batcher.add(Sprite::new(image, [32.0; 2]))?;
        }
        target.submit(&Frame::of_sprites(&churn.atlases, &[Layer::screen(batcher.build()?)]))?;
        Ok(target.wait()?)
    })
}

pub fn rows() -> Vec<Row> {
    vec![
        Row::new("sprites: batch", "sprites", batching),
        Row::new("sprites: a frame", "sprites", drawing),
        Row::new("sprites: text", "characters", text),
        Row::new("atlas: fill", "images", |size| {
            Work::new(size.times(2000), move || Churn::new(size.times(2000), Placement::Automatic))
        }),
        Row::new("atlas: replace all", "images", |size| replacing(size, Placement::Automatic)),
        Row::new("atlas: replace all, unmanaged", "images", |size| replacing(size, Placement::Unmanaged)),
        Row::new("atlas: replace 1% in a frame", "images", uploading),
    ]
}
