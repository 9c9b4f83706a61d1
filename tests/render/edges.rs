//! Fast edges stay close to the ray cast, and headless pictures are exact unless they ask for them.

use ashvox::{Camera, Edges, Projection};

use crate::oracle::{ALL, OPAQUE, camera_in, random_world, trace};
use crate::support::{Studio, differing};

const SIZE: [u32; 2] = [320, 200];

#[test]
fn fast_edges_leave_at_most_three_pixels_in_a_thousand_off_the_ray_cast() {
    let mut studio = Studio::new(SIZE);
    studio.settings.edges = Edges::Fast;
    for (seed, kinds) in [(40, OPAQUE), (41, OPAQUE), (42, ALL)] {
        let (world, mut random) = (random_world(seed, kinds, 30), fastrand::Rng::with_seed(seed));
        for shot in 0..4 {
            let mut camera = camera_in(&world, &mut random, 25.0 + 20.0 * f64::from(shot));
            if shot == 3 {
                camera = camera.with_projection(Projection::Orthographic { height: 1.0 }).framing(world.bounds(), 1.6);
            }
            let wrong = differing(&studio.shoot(&world, camera), &trace(&world, camera, SIZE), 2);
            assert!(wrong as u32 <= SIZE[0] * SIZE[1] * 3 / 1000, "{wrong} pixels differ: seed {seed}, shot {shot}");
        }
    }
}

#[test]
fn a_headless_picture_has_exact_edges_by_default() {
    let (world, mut studio) = (random_world(43, OPAQUE, 30), Studio::new(SIZE));
    let [by_default, exact] = [Edges::default(), Edges::Exact].map(|edges| {
        studio.settings.edges = edges;
        studio.shoot(&world, Camera::look_at([41.3, 22.1, 37.7], [0.0; 3]))
    });
    assert_eq!(differing(&by_default, &exact, 0), 0);
}
