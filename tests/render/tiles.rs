//! A picture that is drawn in tiles.

use ashvox::image::{RgbaImage, imageops};
use ashvox::{Camera, Detail, Frame, Planes, Projection, Settings};

use crate::oracle::{ALL, random_world};
use crate::support::{Studio, differing};

#[test]
fn tiles_join_to_the_whole_picture_with_its_sky_and_shadows() {
    const SIZE: [u32; 2] = [200, 130];
    let (world, mut whole, mut tiled) = (random_world(16, ALL, 14), Studio::new(SIZE), Studio::new([80, 48]));
    whole.settings = Settings::default().with_shadows(true).with_detail(Detail::Pixels(1.0));
    for projection in [Projection::Perspective { fov: 50.0 }, Projection::Orthographic { height: 40.0 }] {
        let camera = Camera::look_at([31.0, 17.0, -26.0], [0.0; 3]).with_projection(projection);
        let (frame, mut joined) =
            (Frame::new(&world, camera).with_settings(whole.settings), RgbaImage::new(SIZE[0], SIZE[1]));
        for corner in (0..9).map(|tile| [tile % 3 * 80, tile / 3 * 48]) {
            let tile = tiled.target.render(&frame.as_tile(SIZE, corner)).unwrap();
            imageops::replace(&mut joined, &tile, corner[0].into(), corner[1].into());
        }
        let wrong = differing(&joined, &whole.shoot(&world, camera), 2);
        assert!(wrong < 15, "{wrong} pixels differ with {projection:?}");
        assert!(tiled.target.start_capture(&frame.as_tile(SIZE, [0, 0]), Planes::ColourAndData).is_err());
        assert!(tiled.target.render(&frame.as_tile([0, 0], [0, 0])).is_err());
    }
}
