//! Triangles, against a rasteriser on the CPU that blends sRGB values as egui's own back ends do.

use ashvox::atlas::{Atlases, Placement};
use ashvox::glam::{DVec2, DVec3, DVec4, IVec2, Vec2};
use ashvox::image::RgbaImage;
use ashvox::sprite::{Layer, Paint, Triangles, Vertex2d, Wrap};
use ashvox::{Background, Error, Frame, Headless, Settings};
use fastrand::Rng;

use crate::support::*;

const SIZE: [u32; 2] = [96, 64];
const QUAD: [u32; 6] = [0, 1, 2, 2, 1, 3];
/// A pixel centre this near the edge of a triangle or a crisp texel may fall on either side of it.
const DOUBT: f64 = 1.0 / 64.0;

type Mesh = (Paint, Vec<Vertex2d>, Vec<u32>);

fn values(bytes: [u8; 4]) -> DVec4 {
    DVec4::from(bytes.map(f64::from)) / 255.0
}

fn rectangle(paint: Paint, [min, max]: [[f32; 2]; 2], colour: [u8; 4]) -> Mesh {
    let corner = |uv| Vertex2d { position: Vec2::from(min) * (1.0 - uv) + Vec2::from(max) * uv, uv, colour };
    (paint, [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE].map(corner).into(), QUAD.into())
}

fn gathered(meshes: &[Mesh]) -> Triangles {
    let mut triangles = Triangles::new();
    for (paint, vertices, indices) in meshes {
        triangles.add(*paint, vertices.iter().copied(), indices).unwrap();
    }
    triangles
}

/// `None` on the edge of a crisp texel.
fn sample(image: &RgbaImage, paint: &Paint, uv: DVec2) -> Option<DVec4> {
    let size = IVec2::new(image.width() as i32, image.height() as i32);
    let texel = |at: IVec2| {
        let (repeated, is_odd) = (at.rem_euclid(size), (at.div_euclid(size) & 1).cmpeq(IVec2::ONE));
        let at = match paint.wrap {
            Wrap::Clamp => at.clamp(IVec2::ZERO, size - 1),
            Wrap::Repeat => repeated,
            Wrap::Mirror => IVec2::select(is_odd, size - 1 - repeated, repeated),
        };
        let straight = values(image[(at.x as u32, at.y as u32)].0);
        straight.with_w(1.0) * straight.w
    };
    let point = uv * size.as_dvec2();
    if !paint.smooth {
        return ((point - point.round()).abs().min_element() > DOUBT).then(|| texel(point.floor().as_ivec2()));
    }
    let (first, past) = ((point - 0.5).floor().as_ivec2(), (point - 0.5).fract_gl());
    let row = |y| texel(first + IVec2::new(0, y)).lerp(texel(first + IVec2::new(1, y)), past.x);
    Some(row(0).lerp(row(1), past.y))
}

/// The colour of a pixel, unless it is in doubt.
fn paint_pixel(meshes: &[Mesh], images: &[RgbaImage], point: DVec2, background: [u8; 4]) -> Option<DVec4> {
    let mut colour = values(background);
    for ((paint, vertices, indices), image) in meshes.iter().zip(images) {
        let [min, max] = paint.clip.map(|corner| corner.round().as_dvec2());
        for triangle in indices.as_chunks::<3>().0.iter().filter(|_| point.cmpgt(min).all() && point.cmplt(max).all()) {
            let corners = triangle.map(|index| vertices[index as usize]);
            let [a, b, c] = corners.map(|corner| corner.position.as_dvec2() - point);
            let areas = DVec3::new(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b));
            let sides = DVec3::new(b.distance(c), c.distance(a), a.distance(b));
            let (weights, inset) =
                (areas / areas.element_sum(), (areas / sides * areas.element_sum().signum()).min_element());
            if inset.abs() < DOUBT {
                return None;
            } else if inset > 0.0 {
                let uv = (0..3).map(|at| corners[at].uv.as_dvec2() * weights[at]).sum();
                let tint: DVec4 = (0..3).map(|at| values(corners[at].colour) * weights[at]).sum();
                let source = sample(image, paint, uv)? * tint;
                colour = (source + colour * (1.0 - source.w)).min(DVec4::ONE);
            }
        }
    }
    Some(colour)
}

/// The greatest error of a channel, in steps of a byte.
fn worst_error(picture: &RgbaImage, atlases: &Atlases, meshes: &[Mesh], background: [u8; 4]) -> f64 {
    let images: Vec<_> = meshes.iter().map(|(paint, ..)| atlases.read(paint.image).unwrap()).collect();
    let error = |(x, y, pixel): (u32, u32, &ashvox::image::Rgba<u8>)| {
        let ought = paint_pixel(meshes, &images, DVec2::new(x.into(), y.into()) + 0.5, background)?;
        Some((values(pixel.0) - ought).abs().max_element() * 255.0)
    };
    let errors: Vec<_> = picture.enumerate_pixels().filter_map(error).collect();
    assert!(errors.len() * 4 * 10 > picture.len() * 7, "too little of the picture is compared");
    errors.into_iter().fold(0.0, f64::max)
}

fn render(target: &mut Headless, atlases: &Atlases, meshes: &[Mesh], background: [u8; 4]) -> RgbaImage {
    let settings = Settings::default().with_background(Background::Colour(background));
    target.render(&Frame::of_sprites(atlases, &[Layer::triangles(&gathered(meshes))]).with_settings(settings)).unwrap()
}

#[test]
fn meshes_are_clipped_filtered_and_blended_in_srgb_values() {
    let (random, mut atlases) = (&mut Rng::with_seed(8), Atlases::new());
    let (images, white) = (noisy_images(random, &mut atlases, 3), atlases.add(plain([1, 1], [255; 4])).unwrap());
    with_target(SIZE, |gpu, target| {
        let targets = [target, &mut Headless::with_samples(gpu, SIZE, 4).unwrap()];
        for round in 0..8 {
            // On a panel, the picture behind does not count. Without one, it is black.
            let panel = rectangle(Paint::new(white), [[0.0; 2], [96.0, 64.0]], [27, 60, 200, 255]);
            let (mut meshes, background) = if round < 4 { (vec![panel], GREEN) } else { (Vec::new(), BLACK) };
            for wrap in [Wrap::Clamp, Wrap::Repeat, Wrap::Mirror].repeat(2) {
                // Positions lie on every rasteriser's grid. Colours with more than their alpha add light.
                let mut vertex = || Vertex2d {
                    position: Vec2::new(random.i32(0..96 * 16) as f32, random.i32(0..64 * 16) as f32) / 16.0,
                    uv: Vec2::new(random.f32(), random.f32()) * 3.0 - 1.0,
                    colour: random.u32(..).to_le_bytes(),
                };
                let vertices: Vec<_> = (0..4).map(|_| vertex()).collect();
                let clip = [vertex().position / 3.0 - 10.0, vertex().position / 2.0 + 50.0];
                let paint = Paint { image: *random.choice(&images).unwrap(), clip, smooth: random.bool(), wrap };
                meshes.push((paint, vertices, QUAD.into()));
            }
            let picture = render(targets[round % 2], &atlases, &meshes, background);
            let error = worst_error(&picture, &atlases, &meshes, background);
            assert!(error < 3.0, "a channel is {error} out in round {round}");
        }
    });
}

#[test]
fn what_is_translucent_over_the_picture_is_near_a_blend_of_srgb_values() {
    let mut atlases = Atlases::new();
    let ramp = atlases.add(RgbaImage::from_fn(96, 1, |x, _| [255, 255, 255, (x * 255 / 95) as u8].into())).unwrap();
    with_target(SIZE, |_, target| {
        for grey in [0, 32, 64, 96, 128, 192, 255] {
            // A shadow, a dark panel, and the edge of white text.
            for (ink, most) in [(0, 9.0), (27, 12.0), (255, 37.0)] {
                let meshes = [rectangle(Paint::new(ramp), [[0.0; 2], [96.0, 64.0]], [ink, ink, ink, 255])];
                let background = [grey, grey, grey, 255];
                let error = worst_error(&render(target, &atlases, &meshes, background), &atlases, &meshes, background);
                assert!(error < if grey % 255 == 0 { 2.0 } else { most }, "{ink} over {grey} is {error} out");
            }
        }
    });
}

#[test]
fn a_write_uploads_only_itself_and_frames_in_flight_keep_their_own_triangles() {
    let mut atlases = Atlases::new();
    let image = atlases.add_to(Placement::Unmanaged, plain(SIZE, RED)).unwrap();
    let meshes = [rectangle(Paint::new(image), [[0.0; 2], [96.0, 64.0]], [255; 4])];
    with_target(SIZE, |_, target| {
        let (triangles, mut expected) = (gathered(&meshes), Vec::new());
        for round in 0..2 {
            atlases.write(image, [10 * round, 5], &plain([3, 2], GREEN)).unwrap();
            expected.push(atlases.read(image).unwrap());
            let layers = [Layer::triangles(&triangles)];
            target.start_capture(&Frame::of_sprites(&atlases, &layers), ashvox::Planes::Colour).unwrap();
        }
        assert_eq!(target.renderer().sprite_statistics().uploaded_bytes, 3 * 2 * 4);
        expected.iter().for_each(|expected| assert_eq!(&target.next_capture().unwrap().unwrap().picture, expected));
    });
}

#[test]
fn triangles_keep_their_place_among_layers_views_and_images() {
    let mut atlases = Atlases::new();
    let (white, canvas) = (atlases.add(plain([4, 4], [255; 4])).unwrap(), plain([8, 4], BLACK));
    let canvas = atlases.add_to(Placement::Unmanaged, canvas).unwrap();
    let [under, over] = [(RED, 6.0), (GREEN, 2.0)]
        .map(|(colour, x)| gathered(&[rectangle(Paint::new(white), [[0.0; 2], [x, 4.0]], colour)]));
    let sprite = built(&[unscaled(white, [0.0; 2])]);
    let layers = [Layer::triangles(&under), Layer::screen(sprite.batches().unwrap()), Layer::triangles(&over)];
    let row = |picture: &RgbaImage, y| (0..picture.width()).map(|x| picture[(x, y)].0).collect::<Vec<_>>();
    let stripes = [[GREEN; 2], [[255; 4]; 2], [RED; 2], [BLACK; 2]].concat();
    with_target([13, 4], |gpu, target| {
        let frame = Frame::of_sprites(&atlases, &layers);
        let picture =
            target.render(&[frame.with_viewport([0, 0], [5, 4]), frame.with_viewport([5, 0], [8, 4])]).unwrap();
        assert_eq!(row(&picture, 3), [&stripes[..5], &stripes].concat());
        target.draw_into(&mut atlases, canvas, &layers).unwrap();
        assert_eq!(row(&atlases.read(canvas).unwrap(), 0), stripes);
        assert!(matches!(target.draw_into(&mut atlases, white, &layers[..1]), Err(Error::Invalid(_))));

        // The images that the triangles were put together in go once they are not used.
        let mut large = Headless::new(gpu, [512, 512]).unwrap();
        large.render(&Frame::of_sprites(&atlases, &layers[..1])).unwrap();
        let before = gpu.allocated_bytes();
        (0..125).for_each(|_| large.submit(&Frame::of_sprites(&atlases, &[])).unwrap());
        assert!(gpu.allocated_bytes() + 4 * 512 * 512 <= before);
    });
}

#[test]
fn bad_meshes_are_refused_and_add_nothing() {
    let mut atlases = Atlases::new();
    let (paint, vertices, _) =
        rectangle(Paint::new(atlases.add(plain([1, 1], RED)).unwrap()), [[0.0; 2], [8.0; 2]], [255; 4]);
    let mut triangles = Triangles::new();
    for refused in [
        triangles.add(paint, vertices.clone(), &[0, 1]),
        triangles.add(paint, vertices.clone(), &[0, 1, 4]),
        triangles.add(paint, [Vertex2d { position: Vec2::NAN, ..vertices[0] }], &[0; 3]),
        triangles.add(Paint { clip: [Vec2::NAN; 2], ..paint }, vertices.clone(), &QUAD),
    ] {
        assert!(matches!(refused, Err(Error::Invalid(_))));
    }
    triangles.add(paint, [], &[]).unwrap();
    for clip in [[Vec2::splat(6.0), Vec2::ONE], [Vec2::splat(-9.0), Vec2::NEG_ONE], [Vec2::splat(1e30); 2]] {
        triangles.add(Paint { clip, ..paint }, vertices.clone(), &QUAD).unwrap();
    }
    with_target([8, 8], |_, target| {
        let mut render = |atlases: &Atlases, triangles: &Triangles| {
            target.render(&Frame::of_sprites(atlases, &[Layer::triangles(triangles)]))
        };
        assert_eq!(render(&atlases, &triangles).unwrap(), plain([8, 8], BLACK));
        triangles.add(paint, vertices, &QUAD).unwrap();
        assert_eq!(render(&atlases, &triangles).unwrap(), plain([8, 8], RED));
        atlases.deallocate(paint.image).unwrap();
        assert_eq!(render(&atlases, &triangles).unwrap(), plain([8, 8], BLACK));
        atlases.free(paint.image).unwrap();
        assert!(matches!(render(&atlases, &triangles), Err(Error::Invalid(_))));
    });
}
