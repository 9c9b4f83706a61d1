//! Lines and decals, against rays cast on the CPU.

use ashvox::atlas::Atlases;
use ashvox::glam::{DVec2, DVec3, DVec4, IVec3, Vec3};
use ashvox::sprite::{Layer, Marks, Sheet, Stroke, UvRect};
use ashvox::*;
use fastrand::Rng;

use crate::compositor::{light, srgb};
use crate::support::*;

const SIZE: [u32; 2] = [200, 150];
const FAR_OUT: IVec3 = IVec3::new(30_000_000, 0, -30_000_000);
const STONE: [u8; 4] = [90, 160, 230, 255];
const GLASS: [u8; 4] = [40, 220, 120, 110];
const STAIR: [[Vec3; 2]; 2] =
    [[Vec3::ZERO, Vec3::new(1.0, 0.5, 1.0)], [Vec3::new(0.0, 0.5, 0.0), Vec3::new(1.0, 1.0, 0.5)]];
const CUBE: [[Vec3; 2]; 1] = [[Vec3::ZERO, Vec3::ONE]];
/// How far the rasteriser may move an edge, in pixels.
const DOUBT: f64 = 0.08;

/// An empty world, and its stone, stair and glass.
fn empty_world() -> (World, [BlockId; 3]) {
    let mut blocks = RegistryBuilder::new();
    let [stone, glass] = [STONE, GLASS].map(|colour| blocks.add_colour(colour));
    let stair = blocks.add_model(STAIR.iter().fold(Model::new(), |model, &[min, max]| model.cuboid(min, max))).unwrap();
    let kinds = [("stone", Block::cube(stone)), ("stair", Block::new(stair, [stone])), ("glass", Block::cube(glass))];
    let ids = kinds.map(|(name, block)| blocks.add_block(name, block).unwrap());
    (World::new(&blocks.finish().unwrap()), ids)
}

/// Cubes and stairs on a floor, all relative to an origin.
struct Yard {
    world: World,
    origin: DVec3,
    cells: Vec<(IVec3, &'static [[Vec3; 2]])>,
}

/// Where a ray meets a box.
struct Met {
    depth: f64,
    point: DVec3,
    normal: DVec3,
    /// Its index, unless it is the floor.
    cell: Option<usize>,
}

impl Yard {
    fn new(origin: IVec3) -> Self {
        let ((mut world, [stone, stair, _]), mut random) = (empty_world(), Rng::with_seed(4));
        world.fill(Bounds::new(origin + IVec3::new(-9, -1, -9), origin + IVec3::new(8, -1, 8)), stone).unwrap();
        let mut cells = Vec::new();
        for cell in Bounds::new([-3, 0, -3], [2, 1, 2]).cells().filter(|_| random.u8(..5) == 0) {
            let (block, boxes) = if cells.len() % 2 == 0 { (stair, &STAIR[..]) } else { (stone, &CUBE[..]) };
            world.set_block(origin + cell, block).unwrap();
            cells.push((cell, boxes));
        }
        Self { world, origin: origin.as_dvec3(), cells }
    }

    fn cast(&self, camera: &Camera, pixel: DVec2) -> Option<Met> {
        let size = DVec2::from(SIZE.map(f64::from));
        let (from, direction) = camera.ray(pixel / size * 2.0 - 1.0, size.x / size.y);
        let boxes = self.cells.iter().enumerate().flat_map(|(index, &(cell, boxes))| {
            boxes.iter().map(move |corners| (corners.map(|corner| cell.as_dvec3() + corner.as_dvec3()), Some(index)))
        });
        let floor = ([DVec3::new(-9.0, -1.0, -9.0), DVec3::new(9.0, 0.0, 9.0)], None);
        let hits = boxes.chain([floor]).filter_map(|(corners, cell)| {
            let [one, other] = corners.map(|corner| (corner - from) / direction);
            let (entries, exit) = (one.min(other), one.max(other).min_element());
            let (depth, axis) = (entries.max_element(), DVec3::AXES[entries.max_position()]);
            let (point, normal) = (from + direction * depth, -axis * direction.signum());
            (depth > 0.0 && depth <= exit).then_some(Met { depth, point, normal, cell })
        });
        hits.min_by(|one, other| one.depth.total_cmp(&other.depth))
    }
}

fn unlit() -> Settings {
    Settings::default().with_lighting(Lighting::None).with_fog(Fog::Off).with_background(Background::Colour(BLACK))
}

fn cameras() -> [Camera; 4] {
    let flat = Projection::Orthographic { height: 7.0 };
    [
        Camera::look_at([4.3, 4.1, 5.2], [0.0; 3]),
        Camera::look_at([-3.7, 0.8, -4.4], [0.0, 0.3, 0.0]),
        Camera::look_at([-9.1, 8.3, 11.2], [0.0; 3]).with_projection(flat),
        Camera::look_at([12.1, 3.3, -5.2], [0.0; 3]).with_projection(flat),
    ]
}

/// Checks marks near and far out, with one sample and four, and with both kinds of edges.
///
/// `judge` gets the points of a pixel that must agree for it to be judged. It returns `None` if they do not, and else
/// the pixel's colour, or `None` for that of the picture without marks.
fn check_in_every_way(
    atlases: &Atlases,
    tolerance: u8,
    mark: impl Fn(&Yard, &Camera) -> Marks,
    mut judge: impl FnMut(&Yard, &Camera, &[DVec2]) -> Option<Option<[u8; 4]>>,
) {
    let four = [[0.375, 0.125], [0.875, 0.375], [0.125, 0.625], [0.625, 0.875]];
    let around = [[0.0; 2], [-DOUBT, -DOUBT], [DOUBT, -DOUBT], [-DOUBT, DOUBT], [DOUBT, DOUBT]].map(DVec2::from);
    let ([near, far], mut wrong) = ([IVec3::ZERO, FAR_OUT].map(Yard::new), Vec::new());
    with_target(SIZE, |gpu, _| {
        for samples in [&[[0.5; 2]][..], &four] {
            let mut target = Headless::with_samples(gpu, SIZE, samples.len() as u32).unwrap();
            let offsets: Vec<_> = samples.iter().flat_map(|&at| around.map(|by| DVec2::from(at) + by)).collect();
            for (number, camera) in cameras().into_iter().enumerate() {
                let pixels = (0..SIZE[1]).flat_map(|y| (0..SIZE[0]).map(move |x| (x, y)));
                let verdicts = pixels.filter_map(|(x, y)| {
                    let points: Vec<_> = offsets.iter().map(|&by| DVec2::new(x.into(), y.into()) + by).collect();
                    Some(((x, y), judge(&near, &camera, &points)?))
                });
                let verdicts: Vec<_> = verdicts.collect();
                let marked = verdicts.iter().filter(|(_, colour)| colour.is_some()).count();
                assert!(marked > 800, "only {marked} pixels of marks are judged");

                for (yard, edges) in [(&near, Edges::Exact), (&far, Edges::Exact), (&far, Edges::Fast)] {
                    let frame = Frame::new(&yard.world, Camera { eye: camera.eye + yard.origin, ..camera });
                    let (frame, marks) = (frame.with_settings(unlit().with_edges(edges)), mark(yard, &camera));
                    let bare = target.render(&frame).unwrap();
                    let drawn = target.render(&frame.with_sprites(atlases, &[Layer::marks(&marks)])).unwrap();
                    for &(at, colour) in &verdicts {
                        let (is, ought) = (drawn[at].0, colour.unwrap_or(bare[at].0));
                        if !is_near(is, ought, if colour.is_some() { tolerance } else { 0 }) {
                            let way = (samples.len(), number, yard.origin.x, edges);
                            wrong.push(format!("{is:?} at {at:?} is not {ought:?}, with {way:?}"));
                        }
                    }
                }
            }
        }
    });
    assert!(wrong.is_empty(), "{} pixels are wrong:\n{}", wrong.len(), wrong[..wrong.len().min(40)].join("\n"));
}

/// What all of some verdicts are, if they agree.
fn unanimous<T: PartialEq>(mut verdicts: impl Iterator<Item = Option<T>>) -> Option<T> {
    let first = verdicts.next()??;
    verdicts.all(|verdict| verdict.as_ref() == Some(&first)).then_some(first)
}

fn is_near(is: [u8; 4], ought: [u8; 4], tolerance: u8) -> bool {
    is.iter().zip(ought).all(|(is, ought)| is.abs_diff(ought) <= tolerance)
}

fn opaque(light: DVec4) -> [u8; 4] {
    [srgb(light.x), srgb(light.y), srgb(light.z), 255]
}

/// A line in a camera's picture.
struct Seen {
    line: [DVec3; 2],
    width: f64,
    /// Pixels and depth.
    ends: [(DVec2, f64); 2],
    is_flat: bool,
    /// A pixel's side, at a depth of one.
    pixel: f64,
}

impl Seen {
    fn new(camera: &Camera, line: [DVec3; 2], width: f64) -> Option<Self> {
        let (is_flat, near, height) = match camera.projection {
            Projection::Perspective { fov } => (false, Camera::NEAR, 2.0 * (fov.to_radians() / 2.0).tan()),
            Projection::Orthographic { height } => (true, 0.0, height),
        };
        let pixel = height / f64::from(SIZE[1]);
        let [from, to] = line.map(|end| DVec3::from(camera.axes().map(|axis| axis.dot(end - camera.eye))));
        let ends = [from, to].map(|end| {
            let end = if end.z < near { from.lerp(to, (near - from.z) / (to.z - from.z)) } else { end };
            (end.truncate() / pixel / if is_flat { 1.0 } else { end.z } + DVec2::from(SIZE.map(f64::from)) / 2.0, end.z)
        });
        (from.z.max(to.z) > near).then_some(Self { line, width, ends, is_flat, pixel })
    }

    fn covers(&self, point: DVec2) -> bool {
        let [(from, _), (to, _)] = self.ends;
        let (along, offset) = ((to - from).normalize(), point - from.midpoint(to));
        offset.dot(along).abs() < (from.distance(to) + self.width) / 2.0
            && offset.perp_dot(along).abs() < self.width / 2.0
    }

    /// Whether it shows at a point that it covers. `None` where it lies so little behind a face that either will do.
    fn shows(&self, point: DVec2, met: Option<&Met>) -> Option<bool> {
        let (Some(met), [(from, near), (to, far)]) = (met, self.ends) else { return Some(true) };
        let part = ((point.floor() + 0.5 - from).dot(to - from) / from.distance_squared(to)).clamp(0.0, 1.0);
        let depth = if self.is_flat { near + (far - near) * part } else { 1.0 / ((1.0 - part) / near + part / far) };
        let behind = depth - met.depth;
        let lies_on_it = self.line.iter().all(|&end| (end - met.point).dot(met.normal).abs() < 1e-9);
        let is_level = (self.line[0] - self.line[1]).abs().min_element() == 0.0;
        let by_width = (1.5 * self.width + 4.0) * self.pixel * if self.is_flat { 1.0 } else { depth };
        if behind < 0.0 || lies_on_it && behind < 0.4 {
            Some(true)
        } else {
            (behind > by_width.max(if is_level { 0.52 } else { 0.0 })).then_some(false)
        }
    }
}

/// Each with its width.
fn lines_for(yard: &Yard, camera: &Camera) -> impl Iterator<Item = ([DVec3; 2], f32)> {
    let (mut random, mut lines) = (Rng::with_seed(5), Vec::new());
    let mut point = |y: f64| DVec3::new(random.f64() * 12.0 - 6.0, y, random.f64() * 12.0 - 6.0);
    for _ in 0..3 {
        // On the floor, through the air and the floor, and through the near plane.
        let behind = camera.eye - camera.axes()[2] + point(-4.0) / 20.0;
        lines.extend([[point(0.0), point(0.0)], [point(-1.0), point(3.0)], [behind, point(0.5)]]);
    }
    lines.push([DVec3::new(-1e7, 0.0, 3.25), DVec3::new(1e7, 0.0, 3.25)]);
    for (cell, _) in yard.cells.iter().step_by(2) {
        let corner = cell.as_dvec3() + DVec3::X;
        lines.extend([DVec3::NEG_X, DVec3::Y, DVec3::Z].map(|edge| [corner, corner + edge]));
    }
    lines.into_iter().zip([1.0, 5.0, 2.5, 3.0].into_iter().cycle())
}

#[test]
fn lines_lie_on_faces_and_edges_and_blocks_hide_them() {
    let mark = |yard: &Yard, camera: &Camera| {
        let mut marks = Marks::new();
        for ([from, to], width) in lines_for(yard, camera) {
            marks.line(yard.origin + from, yard.origin + to, Stroke { colour: RED, width }).unwrap();
        }
        marks
    };
    let (mut seen_by, mut seen, mut hidden) = (None, Vec::new(), 0);
    check_in_every_way(&Atlases::new(), 0, mark, |yard, camera, points| {
        if seen_by.replace(*camera) != Some(*camera) {
            seen = lines_for(yard, camera).filter_map(|(line, width)| Seen::new(camera, line, width.into())).collect();
        }
        let mut is_covered = false;
        let shows = unanimous(points.iter().map(|&point| {
            let covering = seen.iter().filter(|line| line.covers(point)).inspect(|_| is_covered = true);
            let verdicts: Vec<_> = covering.map(|line| line.shows(point, yard.cast(camera, point).as_ref())).collect();
            if verdicts.contains(&Some(true)) { Some(true) } else { (!verdicts.contains(&None)).then_some(false) }
        }))?;
        hidden += u32::from(is_covered && !shows);
        Some(shows.then_some(RED))
    });
    assert!(hidden > 2000, "only {hidden} pixels of hidden lines are judged");
}

#[test]
fn a_decal_multiplies_the_faces_of_its_boxes_upright_and_nothing_else() {
    let (random, mut atlases) = (&mut Rng::with_seed(6), Atlases::new());
    atlases.add(noise(random, [5, 5])).unwrap();
    let pixels = noise(random, [6, 2]);
    let image = atlases.add(pixels.clone()).unwrap();
    let sheet = Sheet::new(image, [2, 2], 0, 0).unwrap();
    // Every fourth cell has none.
    let frame_of = |index: usize| Some(index as u32 % 4).filter(|&frame| frame < 3);
    let mark = |yard: &Yard, _: &Camera| {
        let mut marks = Marks::new();
        for (index, &(cell, boxes)) in yard.cells.iter().enumerate() {
            let Some(uv) = frame_of(index).map(|frame| sheet.uv(frame).unwrap()) else { continue };
            match boxes.len() {
                1 => marks.decal_on_block(&yard.world, yard.origin.as_ivec3() + cell, image, uv).unwrap(),
                _ => marks.decal(yard.origin + cell.as_dvec3(), boxes, image, uv).unwrap(),
            }
        }
        marks
    };
    check_in_every_way(&atlases, 1, mark, |yard, camera, points| {
        let texel_of = |&Met { point, normal, cell, .. }: &Met| {
            let (frame, from_middle) = (frame_of(cell?)?, point - yard.cells[cell?].0.as_dvec3() - 0.5);
            let up = if normal.y == 0.0 { DVec3::Y } else { DVec3::NEG_Z * normal.y };
            let (is_right, is_low) = (from_middle.dot(up.cross(normal)) > 0.0, from_middle.dot(up) < 0.0);
            Some(pixels[(2 * frame + u32::from(is_right), is_low.into())].0)
        };
        // The crease between two bare faces is in doubt too, since the edge of a hidden decal can lie in it.
        let surface_at = |&point| Some(yard.cast(camera, point).map(|met| (met.cell, met.normal, texel_of(&met))));
        // The image is read at the pixel's centre.
        let texel = unanimous(points.iter().chain([&(points[0].floor() + 0.5)]).map(surface_at))?.and_then(|met| met.2);
        Some(texel.map(|texel| opaque(light(STONE) * (light(texel) + 1.0 - light(texel).w))))
    });
}

#[test]
fn marks_blend_between_the_translucent_blocks_before_and_behind_them() {
    const INK: [u8; 4] = [255, 40, 200, 170];
    let ((mut world, [stone, _, glass]), mut atlases) = (empty_world(), Atlases::new());
    for (z, block) in [(0, glass), (-3, glass), (-6, stone)] {
        world.fill(Bounds::new([-9, -9, z], [9, 9, z]), block).unwrap();
    }
    let image = atlases.add(plain([1, 1], INK)).unwrap();
    let frame = Frame::new(&world, Camera::look_at([0.8, 0.7, 4.0], [0.5, 0.5, -2.0])).with_settings(unlit());
    let over = |front, behind: DVec4| light(front) + behind * (1.0 - light(front).w);
    let panes = |count, behind| (0..count).fold(behind, |behind, _| over(GLASS, behind));
    with_target([64, 64], |gpu, target| {
        for target in [target, &mut Headless::with_samples(gpu, [64, 64], 4).unwrap()] {
            // On the near pane, on the far one, and on the stone.
            for (in_front, z) in [(0, 0), (1, -3), (2, -6)] {
                let (mut line, mut decal, face) = (Marks::new(), Marks::new(), f64::from(z + 1));
                line.line([-5.0, 0.5, face], [5.0, 0.5, face], Stroke { colour: INK, width: 8.0 }).unwrap();
                decal.decal_on_block(&world, [0, 0, z], image, UvRect::WHOLE).unwrap();
                let behind = panes(2 - in_front, light(STONE));
                for (marks, marked) in [(line, over(INK, behind)), (decal, behind * over(INK, DVec4::ONE))] {
                    let picture = target.render(&frame.with_sprites(&atlases, &[Layer::marks(&marks)])).unwrap();
                    let (is, ought) = (picture[(32, 32)].0, opaque(panes(in_front, marked)));
                    assert!(is_near(is, ought, 2), "{is:?} is not {ought:?} behind {in_front} panes");
                }
            }
        }
    });
}

#[test]
fn bands_and_viewports_change_no_mark() {
    let ((mut world, [stone, _, glass]), mut atlases, mut marks) = (empty_world(), Atlases::new(), Marks::new());
    let image = atlases.add(noise(&mut Rng::with_seed(7), [4, 4])).unwrap();
    for z in [0, -2, -4, -6] {
        world.fill(Bounds::new([-9, -9, z], [9, 9, z]), if z == -6 { stone } else { glass }).unwrap();
        let wall = [[Vec3::new(-2.0, -9.0, 0.0), Vec3::new(0.0, 9.0, 1.0)]];
        marks.decal([f64::from(z + 4), 0.0, z.into()], &wall, image, UvRect::WHOLE).unwrap();
        marks.line([-3.0, -9.0, z.into()], [2.0, 9.0, -3.0], Stroke { colour: [255, 0, 0, 128], width: 6.0 }).unwrap();
    }
    let layers = [Layer::marks(&marks)];
    let frame = Frame::new(&world, Camera::look_at([0.3, 0.2, 6.0], [0.0; 3])).with_sprites(&atlases, &layers);
    let limits = Limits { max_storage_buffer_range: 512 << 10, ..Limits::NONE };
    let small = Gpu::new(&GpuOptions { limits, validate: true, ..GpuOptions::default() }).unwrap();
    let mut banded = Headless::new(&small, [SIZE[0] + 16, SIZE[1] + 8]).unwrap();
    let picture = banded.render(&frame.with_viewport([16, 8], SIZE)).unwrap();
    assert!(banded.renderer().statistics().bands > 1);
    with_target(SIZE, |_, target| {
        let whole = target.render(&frame).unwrap();
        assert!(whole.enumerate_pixels().all(|(x, y, pixel)| is_near(picture[(x + 16, y + 8)].0, pixel.0, 1)));
    });
}

#[test]
fn the_outline_of_a_stair_is_its_silhouette_from_the_side() {
    let (atlases, mut marks) = (Atlases::new(), Marks::new());
    marks.outline([0.0; 3], &STAIR, Stroke { colour: RED, width: 2.0 }).unwrap();
    let camera = Camera::look_at([5.0, 0.5, 0.5], [0.5; 3]).with_projection(Projection::Orthographic { height: 2.0 });
    with_target([40, 40], |_, target| {
        let layers = [Layer::marks(&marks)];
        let frame = Frame::without_blocks(camera).with_settings(unlit()).with_sprites(&atlases, &layers);
        // The step is on the left, and the stair fills the pixels from 10 to 30.
        let within = |x: i32, y: i32, by: i32| x.max(y) < 30 + by && x.min(y) >= 10 - by && x.max(y) >= 20 - by;
        for (x, y, pixel) in target.render(&frame).unwrap().enumerate_pixels() {
            let is_on_it = within(x as i32, y as i32, 1) && !within(x as i32, y as i32, -1);
            assert_eq!(pixel.0, if is_on_it { RED } else { BLACK }, "at {x}, {y}");
        }
    });
}

#[test]
fn an_outline_on_a_body_is_that_of_its_boxes_where_they_then_are() {
    let (stroke, atlases) = (Stroke { colour: RED, width: 2.0 }, Atlases::new());
    let half_turn = glam::Quat::from_xyzw(0.0, 1.0, 0.0, 0.0);
    let body = Body::new(BlockId::AIR, [4.0, 0.0, 2.0]).turned(half_turn).scaled(2.0);
    let [mut posed, mut plain] = [(); 2].map(|()| Marks::new());
    posed.outline_on_body(&body, [1.0, 0.0, 0.0], &STAIR, stroke).unwrap();
    assert!(posed.outline_on_body(&body.scaled(1e20), [0.0; 3], &CUBE, stroke).is_err(), "and it adds nothing");
    let boxes = [[Vec3::ZERO, Vec3::new(2.0, 1.0, 2.0)], [Vec3::new(0.0, 1.0, 1.0), Vec3::splat(2.0)]];
    plain.outline([0.0; 3], &boxes, stroke).unwrap();
    with_target([60, 60], |_, target| {
        let [posed, plain] = [posed, plain].map(|marks| {
            let frame = Frame::without_blocks(Camera::look_at([5.0, 3.0, -1.0], [1.0; 3])).with_settings(unlit());
            target.render(&frame.with_sprites(&atlases, &[Layer::marks(&marks)])).unwrap()
        });
        assert!(posed == plain && plain.pixels().any(|pixel| pixel.0 == RED));
    });
}

#[test]
fn bad_marks_are_refused_and_add_nothing() {
    let (mut atlases, mut marks, stroke) = (Atlases::new(), Marks::new(), Stroke { colour: RED, width: 2.0 });
    let [image, canvas] = [(); 2].map(|()| atlases.add_to(atlas::Placement::Unmanaged, plain([1, 1], RED)).unwrap());
    let intricate: Vec<_> = (0..60).map(|at| [Vec3::splat(at as f32), Vec3::splat(at as f32 + 0.5)]).collect();
    assert!(matches!(marks.outline([0.0; 3], &intricate, stroke), Err(Error::Limit(_))));
    for refused in [
        marks.line([f64::NAN; 3], [0.0; 3], stroke),
        marks.line([0.0; 3], [1e300; 3], stroke),
        marks.line([0.0; 3], [1.0; 3], Stroke { width: 0.0, ..stroke }),
        marks.outline([0.0; 3], &CUBE, Stroke { width: f32::NAN, ..stroke }),
        marks.outline([0.0; 3], &[[Vec3::ONE, Vec3::ZERO]], stroke),
        marks.decal([f64::INFINITY; 3], &CUBE, image, UvRect::WHOLE),
    ] {
        assert!(matches!(refused, Err(Error::Invalid(_))));
    }
    marks.outline_block(&empty_world().0, [0, 0, -3], stroke).unwrap();
    with_target([8, 8], |_, target| {
        target.submit(&Frame::of_sprites(&atlases, &[Layer::marks(&marks)])).unwrap();
        assert_eq!(target.renderer().sprite_statistics().draws, 0);
        assert!(matches!(target.draw_into(&mut atlases, canvas, &[Layer::marks(&marks)]), Err(Error::Invalid(_))));
        marks.decal([0.0; 3], &CUBE, image, UvRect::WHOLE).unwrap();
        atlases.free(image).unwrap();
        assert!(matches!(target.submit(&Frame::of_sprites(&atlases, &[Layer::marks(&marks)])), Err(Error::Invalid(_))));
    });
}
