//! When pipelines are built, and what reaches the driver of a cache that was saved.

use ashvox::{Block, Bounds, Camera, Fluid, Frame, Gpu, GpuOptions, Headless, Model, RegistryBuilder, World};
use test_driver::{Integrated, ledger};

use crate::host::Host;
use crate::stage::{SIZE, Stage, validated};

/// A device, and how many bytes of the cache its driver was given.
fn open(saved: &[u8], options: GpuOptions) -> (Gpu, usize) {
    let gpu = Gpu::new(&GpuOptions { pipeline_cache: saved.to_vec(), ..options }).unwrap();
    (gpu, ledger(|ledger| ledger.initial_cache_bytes))
}

#[test]
fn every_pipeline_goes_through_the_cache_and_the_next_device_starts_from_it() {
    let stage = Stage::new();
    let draw = |gpu: &Gpu| stage.with_frame(|frame| Headless::new(gpu, SIZE)?.render(frame)).unwrap();
    let (first, given) = open(&[], validated());
    let (expected, saved) = (draw(&first), first.pipeline_cache().unwrap());
    assert_eq!(given, 0);

    let (second, given) = open(&saved, validated());
    // The driver's own header takes 32 bytes.
    assert!(given >= 32 && draw(&second) == expected);
    assert_eq!(ledger(|ledger| ledger.uncached_pipelines), 0);
}

#[test]
fn damaged_and_foreign_bytes_never_reach_the_driver() {
    test_driver::install();
    let saved = open(&[], GpuOptions::default()).0.pipeline_cache().unwrap();
    let given = |bytes: &[u8]| open(bytes, GpuOptions::default()).1;
    for at in (0..saved.len()).step_by(3) {
        let mut damaged = saved.clone();
        damaged[at] ^= 1;
        assert_eq!([given(&damaged), given(&saved[..at])], [0, 0], "at byte {at}");
    }
    assert_eq!(given(&[&saved[..], &[0]].concat()), 0);
    assert!(given(&saved) > 0);
    ledger(|ledger| ledger.integrated = Some(Integrated::new([1 << 28, 1 << 30], None)));
    assert_eq!(given(&saved), 0);
}

#[test]
fn after_a_warm_up_no_block_hour_or_dive_builds_a_pipeline() {
    test_driver::install();
    let mut builder = RegistryBuilder::new();
    let [stone, glass] = [[120, 110, 100, 255], [20, 90, 220, 120]].map(|colour| builder.add_colour(colour));
    let cross = builder.add_model(Model::cross()).unwrap();
    let water = builder
        .add_fluid(Fluid {
            still: glass,
            flowing: glass,
            tint: [255; 3],
            biome_tint: None,
            murk: [0; 3],
            visibility: 9.0,
            glows: false,
        })
        .unwrap();
    let blocks =
        [Block::cube(stone), Block::cube(glass), Block::new(cross, [stone]), Block::invisible().holding(water, 14)];
    let blocks: Vec<_> =
        (0..).zip(blocks).map(|(name, block)| builder.add_block(&name.to_string(), block).unwrap()).collect();
    let (mut world, gpu) = (World::new(&builder.finish().unwrap()), Gpu::new(&validated()).unwrap());
    let (mut host, camera) =
        (Host::new(&gpu, SIZE.into()).unwrap(), Camera::look_at([9.5, 5.0, 10.5], [4.0, 1.0, 4.0]));
    host.renderer.warm_up(&Frame::new(&world, camera)).unwrap();
    let built = ledger(|ledger| ledger.pipelines);

    for (block, hour) in blocks.into_iter().zip([12.0, 18.0, 0.0, 6.0]) {
        world.fill(Bounds::new([0; 3], [7, 3, 7]), block).unwrap();
        for eye in [camera.eye, [4.5, 1.5, 6.5].into(), [150.0, 90.0, 150.0].into()] {
            let mut frame = Frame::new(&world, Camera::look_at(eye, [4.0, 1.0, 4.0]));
            frame.settings.time_of_day = hour;
            host.submit(&frame).unwrap();
            while !host.renderer.statistics().complete {
                host.submit(&frame).unwrap();
            }
        }
    }
    assert!(built > 0 && ledger(|ledger| ledger.pipelines) == built);
}
