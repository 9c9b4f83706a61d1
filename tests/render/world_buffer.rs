//! The one world instance buffer, and the draws that read it.

use ashvox::{BlockId, Camera, GpuOptions, Limits};

use crate::oracle::{self, ALL, OPAQUE, random_world, trace};
use crate::support::{GRAZING_PIXELS, Studio, differing};

const SIZE: [u32; 2] = [160, 100];

fn camera() -> Camera {
    Camera::look_at([70.3, 51.1, 64.7], [0.0; 3])
}

#[test]
fn the_world_instance_buffer_is_sorted_by_type() {
    let (mut world, mut studio) = (oracle::empty_world(), Studio::new([320, 180]));
    for (x, id) in [(-6, 3), (-4, 1), (-2, 3), (2, 2), (4, 3), (6, 1)] {
        world.set_block([x, 0, 0], BlockId(id)).unwrap();
    }
    // Each shows its top, its south face and one side.
    studio.shoot(&world, Camera::look_at([0.5, 4.0, 9.0], [0.5, 0.0, 0.0]));
    let ranges = studio.target.renderer().type_ranges();
    assert!(
        ranges.windows(2).all(|pair| pair[0].block <= pair[1].block && pair[0].first + pair[0].count <= pair[1].first)
    );
    let of = |id| ranges.iter().filter(|range| range.block == BlockId(id)).map(|range| range.count).sum::<u32>();
    assert_eq!([of(1), of(2), of(3)], [6, 3, 9]);
}

#[test]
fn several_pages_share_one_fill_that_is_sorted_by_type() {
    let world = random_world(9, OPAQUE, 40);
    let limits = Limits { max_memory_allocation_size: 384 << 10, ..Limits::NONE };
    let mut studio = Studio::with(SIZE, 1, GpuOptions { limits, ..GpuOptions::default() });
    let camera = Camera::look_at([45.3, 30.1, 44.7], [60.0, 0.0, 0.0]);
    studio.shoot(&world, camera);
    let (statistics, ranges) = (studio.target.renderer().statistics(), studio.target.renderer().type_ranges());
    assert!(statistics.pages > 1 && statistics.fills == 1 && ranges.len() >= OPAQUE.into(), "{statistics:?}");
    assert!(
        ranges.windows(2).all(|pair| pair[0].block <= pair[1].block && pair[0].first + pair[0].count <= pair[1].first)
    );
    assert_eq!(ranges.iter().map(|range| u64::from(range.count)).sum::<u64>(), statistics.drawn_instances);
}

#[test]
fn a_view_that_overflows_the_buffer_takes_more_fills_and_loses_nothing() {
    // A chunk of the last kind would not fit a page.
    let world = random_world(12, ALL - 1, 56);
    let limits = Limits { max_storage_buffer_range: 96 << 10, ..Limits::NONE };
    let (mut studio, expected) =
        (Studio::with(SIZE, 1, GpuOptions { limits, ..GpuOptions::default() }), trace(&world, camera(), SIZE));
    for culling in [true, true, false] {
        studio.settings.culling = culling;
        assert!(differing(&studio.shoot(&world, camera()), &expected, 2) <= GRAZING_PIXELS);
        assert!(studio.target.renderer().statistics().fills > 1);
    }
}

#[test]
fn a_device_without_a_draw_count_draws_the_same_picture() {
    let world = random_world(13, ALL, 30);
    let mut studios =
        [None, Some(false)].map(|draw_count| Studio::with(SIZE, 1, GpuOptions { draw_count, ..GpuOptions::default() }));
    for turn in [0.0, 0.05, 0.4] {
        let camera = Camera { direction: camera().direction.rotate_y(turn), ..camera() };
        let [counted, fixed] = studios.each_mut().map(|studio| studio.shoot(&world, camera));
        assert_eq!(differing(&counted, &fixed, 0), 0);
        assert!(differing(&fixed, &trace(&world, camera, SIZE), 2) <= GRAZING_PIXELS);
    }
}
