//! The project's own versions of the parent models that packs expect the game to have.

use std::ops::Add;

use super::model::{Axis, Element, ElementFace, ModelFile, Rotation, TextureName};
use crate::builtin::FACE_NAMES;
use crate::geom::Face::{self, Down, East, North, South, Up, West};

const ENDS: &[Face] = &[Down, Up];
const SIDES: &[Face] = &[West, East, North, South];
const ALONG_X: &[Face] = &[West, East];
const ALONG_Z: &[Face] = &[North, South];

/// The parent with an id such as `minecraft:block/cube_all`.
pub fn model(id: &str) -> Option<ModelFile> {
    let name = id.strip_prefix("minecraft:block/")?;
    if matches!(name, "block" | "thin_block") {
        return Some(ModelFile::default());
    }
    let name = name.strip_prefix("template_").unwrap_or(name);
    let Shape(elements) = [cube, building_block, opening, plant, fitting].iter().find_map(|family| family(name))?;
    let defaults: &[_] = match name {
        "orientable" => &[("bottom", "#top")],
        "flower_pot_cross" | "tinted_flower_pot_cross" => &[("flowerpot", "block/flower_pot"), ("dirt", "block/dirt")],
        _ => &[],
    };
    let textures = defaults.iter().map(|&(variable, id)| (variable.into(), TextureName::Plain(id.into()))).collect();
    // Plants and torches are lit evenly.
    let ambientocclusion = Some(elements.iter().all(|element| element.shade != Some(false)));
    Some(ModelFile { elements: Some(elements), textures, ambientocclusion, ..ModelFile::default() })
}

fn cube(name: &str) -> Option<Shape> {
    let all = |variable| cuboid([0, 0, 0, 16, 16, 16], variable);
    Some(match name {
        "cube" | "cube_mirrored" | "cube_directional" => {
            Face::ALL.into_iter().fold(all(""), |cube, face| cube.with(&[face], FACE_NAMES[face.index()]))
        }
        "cube_all" | "cube_mirrored_all" | "cube_north_west_mirrored_all" => all("all"),
        "leaves" => all("all").tinted(),
        "glazed_terracotta" => all("pattern"),
        "single_face" => all("texture").only(&[North]),
        "cube_top" => all("side").with(&[Up], "top"),
        "cube_bottom_top" => layer([0, 0, 0, 16, 16, 16]),
        "orientable" | "orientable_with_bottom" => layer([0, 0, 0, 16, 16, 16]).with(&[North], "front"),
        "orientable_vertical" => all("side").with(&[Up], "front"),
        "cube_column_uv_locked_x" => all("side").with(ALONG_X, "end"),
        "cube_column_uv_locked_z" => all("side").with(ALONG_Z, "end"),
        _ if name.starts_with("cube_column") => all("side").with(ENDS, "end"),
        _ => return None,
    })
}

fn building_block(name: &str) -> Option<Shape> {
    let slab = || layer([0, 0, 0, 16, 8, 16]);
    let step = |corners| layer(corners).without(&[Down]);
    let rail = |y| cuboid([7, y, 0, 9, y + 3, 9], "texture");
    Some(match name {
        "slab" => slab(),
        "slab_top" => layer([0, 8, 0, 16, 16, 16]),
        "stairs" => slab() + step([8, 8, 0, 16, 16, 16]),
        "outer_stairs" => slab() + step([8, 8, 8, 16, 16, 16]),
        "inner_stairs" => slab() + step([8, 8, 0, 16, 16, 16]) + step([0, 8, 8, 8, 16, 16]).without(&[East]),
        "fence_post" => cuboid([6, 0, 6, 10, 16, 10], "texture"),
        "fence_side" => (rail(6) + rail(12)).without(&[South]),
        "wall_post" => cuboid([4, 0, 4, 12, 16, 12], "wall"),
        "wall_side" => cuboid([5, 0, 0, 11, 14, 8], "wall").without(&[South]),
        "wall_side_tall" => cuboid([5, 0, 0, 11, 16, 8], "wall").without(&[South]),
        "carpet" => cuboid([0, 0, 0, 16, 1, 16], "wool"),
        "farmland" => cuboid([0, 0, 0, 16, 15, 16], "dirt").with(&[Up], "top"),
        _ => return None,
    })
}

/// Panes, doors, trapdoors and gates.
fn opening(name: &str) -> Option<Shape> {
    let pane = |corners| cuboid(corners, "edge").with(ALONG_X, "pane");
    let post = || cuboid([7, 0, 7, 9, 16, 9], "pane");
    Some(match name.strip_prefix("orientable_").unwrap_or(name) {
        "glass_pane_post" => post().with(ENDS, "edge").only(ENDS),
        "glass_pane_side" => pane([7, 0, 0, 9, 16, 7]).without(&[South]),
        "glass_pane_side_alt" => pane([7, 0, 9, 9, 16, 16]).without(&[North]),
        "glass_pane_noside" => post().only(&[North]),
        "glass_pane_noside_alt" => post().only(&[East]),
        "trapdoor_bottom" => cuboid([0, 0, 0, 16, 3, 16], "texture"),
        "trapdoor_top" => cuboid([0, 13, 0, 16, 16, 16], "texture"),
        "trapdoor_open" => cuboid([0, 0, 13, 16, 16, 16], "texture"),
        _ if name.starts_with("door_bottom") => door(name, "bottom"),
        _ if name.starts_with("door_top") => door(name, "top"),
        _ if name.starts_with("fence_gate") => gate(if name.contains("wall") { 2 } else { 5 }, name.ends_with("open")),
        _ => return None,
    })
}

/// The hinges of both broad faces are at the same edge, so one of them is mirrored.
fn door(name: &str, half: &str) -> Shape {
    let is_right = name.contains("right") || name.ends_with("_rh");
    let mirrored = if is_right == name.ends_with("open") { East } else { West };
    cuboid([0, 0, 0, 3, 16, 16], half).uv(&[mirrored], [16, 0, 0, 16])
}

fn gate(y: i8, is_open: bool) -> Shape {
    let bar =
        |[west, north, east, south]: [i8; 4], from, to| cuboid([west, y + from, north, east, y + to, south], "texture");
    let wing = |post, rails, stile| bar(post, 0, 11) + bar(rails, 1, 4) + bar(rails, 7, 10) + bar(stile, 1, 10);
    if is_open {
        wing([0, 7, 2, 9], [0, 9, 2, 13], [0, 13, 2, 15]) + wing([14, 7, 16, 9], [14, 9, 16, 13], [14, 13, 16, 15])
    } else {
        wing([0, 7, 2, 9], [2, 7, 6, 9], [6, 7, 8, 9]) + wing([14, 7, 16, 9], [10, 7, 14, 9], [8, 7, 10, 9])
    }
}

fn plant(name: &str) -> Option<Shape> {
    let sheets = |corners, variable| cuboid(corners, variable).uv(SIDES, [0, 0, 16, 16]).unshaded();
    let cross = |variable, inset: i8, foot| {
        let along = |[west, north, east, south]: [i8; 4]| sheets([west, foot, north, east, 16, south], variable);
        (along([inset, 8, 16 - inset, 8]) + along([8, inset, 8, 16 - inset])).tilted(Axis::Y, 45.0, [8, 8, 8], true)
    };
    let rows = |variable, y: i8| {
        let pair = |at| sheets([at, y, 0, at, y + 16, 16], variable) + sheets([0, y, at, 16, y + 16, at], variable);
        pair(4) + pair(12)
    };
    let pot = || cuboid([5, 0, 5, 11, 6, 11], "flowerpot").with(&[Up], "dirt");
    Some(match name {
        "cross" | "cross_emissive" | "pointed_dripstone" => cross("cross", 1, 0),
        "tinted_cross" => cross("cross", 1, 0).tinted(),
        "crop" => rows("crop", -1),
        "seagrass" => rows("texture", 0),
        "flower_pot_cross" => pot() + cross("plant", 3, 4),
        "tinted_flower_pot_cross" => pot() + cross("plant", 3, 4).tinted(),
        _ => return None,
    })
}

/// Switches, lights and rails.
fn fitting(name: &str) -> Option<Shape> {
    let torch = |x: i8, y: i8| {
        let stick = cuboid([x, y, 7, x + 2, y + 10, 9], "torch").unshaded();
        stick.uv(SIDES, [7, 6, 9, 16]).uv(&[Up], [7, 6, 9, 8]).uv(&[Down], [7, 13, 9, 15])
    };
    let lantern = |y: i8, top: i8| {
        let link = cuboid([6, y + 9, 8, 10, top, 8], "lantern").uv(SIDES, [11, 1, 14, top - y - 8]);
        let cap = cuboid([6, y + 7, 6, 10, y + 9, 10], "lantern").uv(SIDES, [1, 0, 5, 2]).uv(ENDS, [1, 10, 5, 14]);
        link + cap + cuboid([5, y, 5, 11, y + 7, 11], "lantern").uv(SIDES, [0, 2, 6, 9]).uv(ENDS, [0, 9, 6, 15])
    };
    let rail = |y| cuboid([0, y, 0, 16, y, 16], "rail");
    Some(match name {
        "button" => cuboid([5, 0, 6, 11, 2, 10], "texture"),
        "button_pressed" => cuboid([5, 0, 6, 11, 1, 10], "texture"),
        "pressure_plate_up" | "pressure_plate_down" => cuboid([1, 0, 1, 15, 1, 15], "texture"),
        "torch" => torch(7, 0),
        "torch_wall" | "wall_torch" => torch(-1, 3).tilted(Axis::Z, -22.5, [0, 3, 8], false),
        "lantern" => lantern(0, 11),
        "hanging_lantern" => lantern(1, 16),
        "rail_flat" | "rail_curved" => rail(1),
        "rail_raised_ne" => rail(9).tilted(Axis::X, 45.0, [8, 9, 8], true),
        "rail_raised_sw" => rail(9).tilted(Axis::X, -45.0, [8, 9, 8], true),
        _ => return None,
    })
}

struct Shape(Vec<Element>);

/// A box between two corners, in sixteenths, that shows one texture variable. Sides on the cell's boundary cull.
fn cuboid(corners: [i8; 6], variable: &str) -> Shape {
    let side = |face: Face| {
        let name = FACE_NAMES[face.index()].to_owned();
        let is_flush = if face.is_positive() { corners[3 + face.axis()] == 16 } else { corners[face.axis()] == 0 };
        let cullface = is_flush.then(|| name.clone());
        (name, ElementFace { texture: variable.to_owned(), cullface, ..ElementFace::default() })
    };
    let [from, to] = [0, 3].map(|first| std::array::from_fn(|axis| corners[first + axis].into()));
    Shape(vec![Element { from, to, faces: Face::ALL.map(side).into(), ..Element::default() }])
}

/// A box with a `bottom`, a `top` and a `side`.
fn layer(corners: [i8; 6]) -> Shape {
    cuboid(corners, "side").with(&[Down], "bottom").with(&[Up], "top")
}

impl Shape {
    fn each(mut self, change: impl FnMut(&mut Element)) -> Self {
        self.0.iter_mut().for_each(change);
        self
    }

    fn on(self, faces: &[Face], change: impl Fn(&mut ElementFace)) -> Self {
        self.each(|element| {
            element.faces.iter_mut().filter(|(name, _)| is_among(name, faces)).for_each(|(_, face)| change(face));
        })
    }

    fn with(self, faces: &[Face], variable: &str) -> Self {
        self.on(faces, |face| face.texture = variable.to_owned())
    }

    fn uv(self, faces: &[Face], uv: [i8; 4]) -> Self {
        self.on(faces, |face| face.uv = Some(uv.map(f32::from)))
    }

    fn tinted(self) -> Self {
        self.on(&Face::ALL, |face| face.tintindex = Some(0))
    }

    fn only(self, faces: &[Face]) -> Self {
        self.each(|element| element.faces.retain(|name, _| is_among(name, faces)))
    }

    fn without(self, faces: &[Face]) -> Self {
        self.each(|element| element.faces.retain(|name, _| !is_among(name, faces)))
    }

    fn unshaded(self) -> Self {
        self.each(|element| element.shade = Some(false))
    }

    fn tilted(self, axis: Axis, angle: f32, origin: [i8; 3], rescale: bool) -> Self {
        let rotation =
            Rotation { axis: Some(axis), angle, origin: origin.map(f32::from), rescale, ..Rotation::default() };
        self.each(|element| element.rotation = Some(rotation.clone()))
    }
}

fn is_among(name: &str, faces: &[Face]) -> bool {
    faces.iter().any(|face| FACE_NAMES[face.index()] == name)
}

impl Add for Shape {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self([self.0, other.0].concat())
    }
}
