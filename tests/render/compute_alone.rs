//! What the culling passes give, whether or not anything is rasterised. With subgroups of 16, lavapipe cannot.

use ashvox::{BlockId, Bounds, Camera};

use crate::oracle::{OPAQUE_CUBES, empty_world};
use crate::support::Studio;

#[test]
fn every_face_reaches_the_range_of_its_type() {
    let (mut world, mut random) = (empty_world(), fastrand::Rng::with_seed(1));
    // No two blocks touch, so each has six faces of its own.
    for cell in Bounds::new([-12; 3], [12; 3]).cells() {
        world.set_block(cell * 2, BlockId(random.u16(..=OPAQUE_CUBES))).unwrap();
    }
    let (mut studio, blocks) = (Studio::new([96, 64]), world.counts());
    let mut faces_drawn = |culling| {
        studio.settings.culling = culling;
        studio.shoot(&world, Camera::look_at([70.5; 3], [0.0; 3]));
        let mut faces = vec![0; blocks.len()];
        let ranges = studio.target.renderer().type_ranges();
        ranges.iter().for_each(|range| faces[range.block.index()] += u64::from(range.count));
        faces
    };
    assert_eq!(faces_drawn(false), blocks.iter().map(|blocks| 6 * blocks).collect::<Vec<_>>());
    // Half of them face away.
    let culled = faces_drawn(true);
    assert!(
        culled.iter().zip(&blocks).all(|(&faces, &blocks)| (blocks.min(1)..=3 * blocks).contains(&faces)),
        "{culled:?}"
    );
}
