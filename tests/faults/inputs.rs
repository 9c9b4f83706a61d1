//! Cameras, sizes and options at and beyond their ends.

use ashvox::ash::vk;
use ashvox::glam::DVec3;
use ashvox::{Camera, Error, Gpu, GpuOptions, Headless, Limits, Projection, Renderer, RendererOptions};

use crate::stage::{SIZE, Stage, validated};

/// Afterwards the target must draw the stage as it did before, and the layer must have been silent.
fn with_target(test: impl FnOnce(&mut Stage, &mut Headless)) {
    let mut stage = Stage::new();
    let (camera, mut target) = (stage.camera, Headless::new(&Gpu::new(&validated()).unwrap(), SIZE).unwrap());
    let expected = stage.with_frame(|frame| target.render(frame)).unwrap();
    test(&mut stage, &mut target);
    stage.camera = camera;
    assert!(stage.with_frame(|frame| target.render(frame)).unwrap() == expected);
}

#[test]
fn a_camera_with_any_number_that_is_not_finite_is_refused() {
    with_target(|stage, target| {
        let good = stage.camera;
        for bad in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY] {
            for camera in [
                Camera { eye: good.eye.with_y(bad), ..good },
                Camera { direction: good.direction.with_x(bad), ..good },
                Camera { up: good.up.with_z(bad), ..good },
                good.with_projection(Projection::Perspective { fov: bad }),
                good.with_projection(Projection::Orthographic { height: bad }),
            ] {
                stage.camera = camera;
                assert!(matches!(stage.with_frame(|frame| target.submit(frame)), Err(Error::Invalid(_))), "{camera:?}");
            }
        }
    });
}

#[test]
fn a_camera_that_looks_along_its_up_has_north_at_the_top() {
    with_target(|stage, target| {
        let mut shoot = |up| {
            stage.camera = Camera { up, ..Camera::look_at([3.1, 9.0, 5.2], [3.1, 0.0, 5.2]) };
            stage.with_frame(|frame| target.render(frame)).unwrap()
        };
        let north = shoot(DVec3::NEG_Z);
        assert!([DVec3::Y, DVec3::NEG_Y, DVec3::ZERO].into_iter().all(|up| shoot(up) == north));
        assert!(shoot(DVec3::Z) != north);
    });
}

/// Their numbers overflow or vanish in a shader, which must not then index out of range or run for ever.
#[test]
fn extreme_cameras_are_drawn_or_refused() {
    with_target(|stage, target| {
        let (good, far) = (stage.camera, f64::from(i32::MAX) - 1.0);
        let narrow_and_wide = [5e-324, 1e-30, 1e-6, 180.0 - 1e-13].map(|fov| Projection::Perspective { fov });
        let low_and_high = [5e-324, 1e-30, 1e30, f64::MAX].map(|height| Projection::Orthographic { height });
        let projected = narrow_and_wide.into_iter().chain(low_and_high).map(|view| good.with_projection(view));
        let eyes = [[far; 3], [-far; 3], [3.0, 1.0, 3.0], [0.5; 3]].map(|eye| Camera { eye: eye.into(), ..good });
        for camera in projected.chain(eyes) {
            stage.camera = camera;
            let drawn = stage.with_frame(|frame| target.render(frame)).map(drop);
            assert!(matches!(drawn, Ok(()) | Err(Error::Invalid(_))), "{camera:?} gave {drawn:?}");
        }
    });
}

#[test]
fn a_size_of_zero_or_beyond_the_device_is_refused_and_the_old_one_stays() {
    with_target(|_, target| {
        let gpu = target.renderer().gpu().clone();
        for size in [[0, 0], [0, 9], [9, 0]] {
            assert!(matches!(target.resize(size), Err(Error::Invalid(_))));
            assert!(matches!(Headless::new(&gpu, size), Err(Error::Invalid(_))));
        }
        for size in [[gpu.max_image_side() + 1, 1], [u32::MAX; 2]] {
            assert!(matches!(target.resize(size), Err(Error::Limit(_))));
        }
    });
}

#[test]
fn the_thinnest_and_longest_pictures_are_drawn() {
    with_target(|stage, target| {
        let most = target.renderer().gpu().max_image_side();
        for size in [[1, 1], [most, 1], [1, most], SIZE] {
            target.resize(size).unwrap();
            let picture = stage.with_frame(|frame| target.render(frame)).unwrap();
            assert!(picture.dimensions() == size.into() && picture.pixels().all(|pixel| pixel[3] == 255));
        }
    });
}

#[test]
fn options_that_vulkan_forbids_never_reach_it() {
    with_target(|_, target| {
        let (gpu, good) = (target.renderer().gpu(), RendererOptions::default);
        let formats = [vk::Format::UNDEFINED, vk::Format::from_raw(-7), vk::Format::BC1_RGB_SRGB_BLOCK];
        let colours = formats.map(|colour_format| RendererOptions { colour_format, ..good() });
        let depths = formats.map(|depth_format| RendererOptions { depth_format, ..good() });
        let samples = [0, 3, 64, u32::MAX].map(|samples| RendererOptions { samples, ..good() });
        for options in colours.into_iter().chain(depths).chain(samples) {
            assert!(matches!(Renderer::new(gpu, options), Err(Error::Unsupported(_))));
        }
        for frames_in_flight in [0, usize::MAX] {
            assert!(matches!(
                Renderer::new(gpu, RendererOptions { frames_in_flight, ..good() }),
                Err(Error::Invalid(_))
            ));
        }
    });
}

#[test]
fn any_limit_or_budget_gives_a_picture_or_names_the_limit() {
    let stage = Stage::new();
    for bytes in [0, 1, 100, 5000, 70_000, 300_000] {
        let none = Limits::NONE;
        for limits in [
            Limits { max_memory_allocation_size: bytes, ..none },
            Limits { max_buffer_size: bytes, ..none },
            Limits { max_storage_buffer_range: bytes, ..none },
            Limits { heap_size: bytes, ..none },
        ] {
            let gpu = Gpu::new(&GpuOptions { limits, ..validated() }).unwrap();
            let drawn = Headless::new(&gpu, SIZE).and_then(|mut target| stage.with_frame(|frame| target.render(frame)));
            assert!(matches!(drawn, Ok(_) | Err(Error::Limit(_))), "{limits:?} gave {:?}", drawn.err());
            gpu.validation_log().check().unwrap();
        }
    }
}

/// Vulkan promises 4,096 allocations and 4,000 samplers, and a program must not ask for more.
#[test]
fn targets_by_the_thousand_stay_within_what_the_device_can_count() {
    let (stage, gpu) = (Stage::new(), Gpu::new(&validated()).unwrap());
    let mut drawing = [0; 3].map(|_| Headless::new(&gpu, SIZE).unwrap());
    drawing.iter_mut().for_each(|target| drop(stage.with_frame(|frame| target.render(frame)).unwrap()));
    let targets: Vec<_> = (0..2100).map(|_| Headless::new(&gpu, [1, 1])).collect();
    for error in targets.iter().filter_map(|target| target.as_ref().err()) {
        assert!(matches!(error, Error::Limit(text) if text.contains("maxMemoryAllocationCount")), "{error}");
    }
    assert!(targets[..1000].iter().all(Result::is_ok));
    assert!(test_driver::ledger(|ledger| ledger.live()).contains(&("Sampler", 2)));
    gpu.validation_log().check().unwrap();
}

#[test]
fn targets_share_a_device_across_threads() {
    let (stage, gpu) = (Stage::new(), Gpu::new(&validated()).unwrap());
    let (stage, targets) = (&stage, [(); 3].map(|()| Headless::new(&gpu, SIZE).unwrap()));
    let pictures = std::thread::scope(|scope| {
        let draw = |mut target: Headless| scope.spawn(move || stage.with_frame(|frame| target.render(frame)));
        targets.map(draw).map(|thread| thread.join().unwrap().unwrap())
    });
    assert!(pictures.iter().all(|picture| *picture == pictures[0]));
    gpu.validation_log().check().unwrap();
}
