//! Frames allocate nothing.

use ashvox::atlas::Atlases;
use ashvox::sprite::{Batcher, Blend, Layer, Sprite, Submission};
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
