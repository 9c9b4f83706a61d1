//! Frames allocate nothing.

use ashvox::atlas::Atlases;
use ashvox::glam::{Vec2, Vec3};
use ashvox::sprite::{Batcher, Blend, Layer, Marks, Paint, Sprite, Stroke, Submission, Triangles, UvRect, Vertex2d};
use ashvox::{Frame, Gpu, GpuOptions, Headless};
use fastrand::Rng;

use crate::counting::allocations;
use crate::support::*;

#[test]
fn a_batcher_allocates_nothing_from_its_first_frame_to_its_thousandth() {
    let random = &mut Rng::with_seed(1);
    let images = noisy_images(random, &mut Atlases::new(), 30);
    let mut batcher = None;
    assert!(allocations(|| batcher = Batcher::new(512).ok()) > 0);
    let (mut batcher, mut room) = (batcher.unwrap(), vec![0; 64 * 512]);
    let frames = || {
        for _ in 0..1000 {
            batcher.begin();
            for _ in 0..random.usize(..=512) {
                batcher.add(random_sprite(random, &images, !0)).unwrap();
            }
            batcher.build().unwrap().write_instances(Submission::Exact, &mut room);
        }
    };
    assert_eq!(allocations(frames), 0);
}

#[test]
fn a_thousand_frames_on_the_device_allocate_nothing() {
    let (random, mut atlases) = (&mut Rng::with_seed(2), Atlases::new());
    let images = noisy_images(random, &mut atlases, 70);
    let mut target = Headless::new(&Gpu::new(&GpuOptions::default()).unwrap(), [8, 8]).unwrap();
    let mut batcher = Batcher::new(images.len()).unwrap();
    let mut frame = |_| {
        batcher.begin();
        // The places and the order change from frame to frame, and the groups do not.
        for (image, blend) in images.chunks(1).zip([Blend::Alpha, Blend::Additive].into_iter().cycle()) {
            batcher.add(Sprite { blend, ..random_sprite(random, image, !0) }).unwrap();
        }
        let exact = Layer::screen(batcher.build().unwrap());
        target
            .submit(&Frame::of_sprites(&atlases, &[exact, Layer { submission: Submission::Grouped, ..exact }]))
            .unwrap();
    };
    (0..5).for_each(&mut frame);
    assert_eq!(allocations(|| (0..1000).for_each(frame)), 0);
}

#[test]
fn frames_of_marks_and_triangles_allocate_nothing() {
    let (random, mut atlases) = (&mut Rng::with_seed(3), Atlases::new());
    let images = noisy_images(random, &mut atlases, 3);
    let mut target = Headless::new(&Gpu::new(&GpuOptions::default()).unwrap(), [8, 8]).unwrap();
    let (mut marks, mut triangles) = (Marks::new(), Triangles::new());
    let stair = [[Vec3::ZERO, Vec3::new(1.0, 0.5, 1.0)], [Vec3::ZERO, Vec3::new(1.0, 1.0, 0.5)]];
    let mut frame = |_| {
        marks.clear();
        triangles.clear();
        for &image in &images {
            let origin = [1.0 + random.f64(), -3.0, -9.0];
            marks.outline(origin, &stair, Stroke { colour: RED, width: 1.0 }).unwrap();
            marks.decal(origin, &stair, image, UvRect::WHOLE).unwrap();
            let corners = [Vec2::ZERO, Vec2::X, Vec2::Y];
            let vertices = corners.map(|uv| Vertex2d { position: uv * (4.0 + random.f32()), uv, colour: GREEN });
            triangles.add(Paint::new(image), vertices, &[0, 1, 2]).unwrap();
        }
        target.submit(&Frame::of_sprites(&atlases, &[Layer::marks(&marks), Layer::triangles(&triangles)])).unwrap();
        assert_eq!(target.renderer().sprite_statistics().draws, 2 * images.len() + 2);
    };
    (0..5).for_each(&mut frame);
    assert_eq!(allocations(|| (0..300).for_each(frame)), 0);
}
