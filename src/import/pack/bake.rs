//! Turns a model's elements into quads, placed as a blockstate asks.

use std::collections::HashMap;

use glam::{Affine3A, Mat3, Vec2, Vec3};

use super::blockstate::ModelUse;
use super::model::{Element, ElementFace, ModelFile, Rotation, TextureName};
use crate::builtin::face_named;
use crate::geom::Face;
use crate::import::error::Outcome;
use crate::model::{Model, Surface, Vertex};
use crate::registry::GLOWS_FROM;

/// The most textures that are composited into one.
const MAX_LAYERS: usize = 4;

/// One texture of a face.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Layer {
    /// The texture's id, or the variable that no model sets.
    pub texture: String,
    pub tinted: bool,
    /// Whether it is drawn as translucent, though it may have only holes.
    pub blends: bool,
}

/// Which quads that lie exactly over others become layers of their textures.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Merge {
    All,
    /// For a block whose tint depends on where it is, and so cannot be part of a texture.
    Untinted,
}

/// A model, and the layers that make the texture of each of its slots.
pub struct Baked {
    pub model: Model,
    pub slots: Vec<Vec<Layer>>,
}

struct Quad {
    corners: [Vertex; 4],
    surface: Surface,
    layers: Vec<Layer>,
}

pub fn bake(file: &ModelFile, placement: &ModelUse, merge: Merge) -> Outcome<Baked> {
    let elements = file.elements.as_deref().unwrap_or_default();
    let (turn, occluded) = (turn(placement), file.ambientocclusion.unwrap_or(true));
    let (mut quads, mut topmost) = (Vec::<Quad>::new(), HashMap::<_, usize>::new());
    for element in elements {
        let shaded_as = element.shade_direction_override.as_deref().and_then(face_named);
        // Nothing darkens what faces up.
        let shaded = shaded_as.map_or(element.shade != Some(false), |face| face != Face::Up);
        let (shaded_as, glows) = (shaded_as.filter(|_| shaded), element.light_emission >= GLOWS_FROM.into());
        for (face, side) in element.faces.iter().filter_map(|(name, side)| Some((face_named(name)?, side))) {
            let corners = corners(element, face, side, turn, placement.uvlock);
            let [a, b, c, _] = corners.map(|corner| corner.position);
            if (b - a).cross(c - a) == Vec3::ZERO {
                continue;
            }
            let texture = file.texture(&side.texture);
            let unset = || format!("#{}", side.texture.trim_start_matches('#'));
            let layer = Layer {
                texture: texture.map_or_else(unset, |texture| texture.name().to_owned()),
                tinted: side.tintindex.is_some_and(|index| index >= 0),
                blends: texture.is_some_and(TextureName::is_forced_translucent),
            };
            let cull = side.cullface.as_deref().and_then(face_named).map(|face| turned(turn, face));
            // An overlay becomes a layer of the quad below it, which lets a grass block be a plain cube.
            let merges = |layer: &Layer| merge == Merge::All || !layer.tinted;
            let place = (corners.map(bits), cull, shaded, shaded_as, glows);
            match topmost.get(&place).map(|&index| &mut quads[index]) {
                Some(below) if below.layers.len() < MAX_LAYERS && below.layers.iter().chain([&layer]).all(merges) => {
                    below.layers.push(layer);
                }
                _ => {
                    topmost.insert(place, quads.len());
                    let surface = Surface { cull, shaded, shaded_as, glows, occluded, ..Surface::default() };
                    quads.push(Quad { corners, surface, layers: vec![layer] });
                }
            }
        }
    }

    let (mut model, mut slots, mut slot_of) = (Model::new(), Vec::new(), HashMap::new());
    for Quad { corners, surface, mut layers } in quads {
        // The renderer tints a lone texture, so that blocks of every tint can share it.
        let tinted = layers.len() == 1 && std::mem::take(&mut layers[0].tinted);
        let slot = *slot_of.entry(layers).or_insert_with_key(|layers| {
            slots.push(layers.clone());
            slots.len() - 1
        });
        model = model.quad(corners, Surface { slot, tinted, ..surface });
    }
    model.check()?;
    Ok(Baked { model, slots })
}

/// Equal for equal vertices: adding zero turns -0 into 0.
fn bits(Vertex { position, uv }: Vertex) -> [u32; 5] {
    [position.x, position.y, position.z, uv.x, uv.y].map(|number| (number + 0.0).to_bits())
}

fn turned(turn: Affine3A, face: Face) -> Face {
    Face::nearest(turn.transform_vector3(face.normal().as_vec3()))
}

fn about(centre: Vec3, matrix: Mat3) -> Affine3A {
    Affine3A::from_mat3_translation(matrix, centre - matrix * centre)
}

/// Anticlockwise about x, then y, then z.
fn rotation(degrees: Vec3) -> Mat3 {
    let [x, y, z] = degrees.to_array().map(f32::to_radians);
    let matrix = Mat3::from_rotation_z(z) * Mat3::from_rotation_y(y) * Mat3::from_rotation_x(x);
    // Quarter turns must be exact for quads to stay on the grid.
    if degrees % 90.0 == Vec3::ZERO { Mat3::from_cols_array(&matrix.to_cols_array().map(f32::round)) } else { matrix }
}

/// A blockstate's quarter turns, which go clockwise about the block's centre.
pub fn turn(&ModelUse { x, y, z, .. }: &ModelUse) -> Affine3A {
    about(Vec3::splat(0.5), rotation(-(glam::IVec3::new(x, y, z) % 360).as_vec3()))
}

fn tilt(&Rotation { origin, axis, angle, x, y, z, rescale }: &Rotation) -> Affine3A {
    let matrix = rotation(axis.map_or(Vec3::new(x, y, z), |axis| Vec3::AXES[axis as usize] * angle));
    // Rescaling stretches each axis until it spans the block again, which leaves the axis of rotation alone.
    let stretch = |axis| if rescale { 1.0 / matrix.col(axis).abs().max_element() } else { 1.0 };
    about(Vec3::from(origin) / 16.0, matrix * Mat3::from_diagonal([0, 1, 2].map(stretch).into()))
}

fn corners(element: &Element, face: Face, side: &ElementFace, turn: Affine3A, uvlock: bool) -> [Vertex; 4] {
    let positions = face.corners(Vec3::from(element.from) / 16.0, Vec3::from(element.to) / 16.0);
    let [first, last] = match side.uv {
        Some([left, top, right, bottom]) => [Vec2::new(left, top) / 16.0, Vec2::new(right, bottom) / 16.0],
        None => [face.project(positions[0]), face.project(positions[2])],
    };
    let mut uvs = [first, Vec2::new(first.x, last.y), last, Vec2::new(last.x, first.y)];
    uvs.rotate_left((side.rotation / 90).rem_euclid(4) as usize);
    if uvlock {
        // The texel's place on the cube's side turns with the block, and is read off the side where it lands.
        let [top_left, bottom_left, _, top_right] = face.corners(Vec3::ZERO, Vec3::ONE);
        let on_cube = |uv: Vec2| top_left + (top_right - top_left) * uv.x + (bottom_left - top_left) * uv.y;
        uvs = uvs.map(|uv| turned(turn, face).project(turn.transform_point3(on_cube(uv))));
    }
    let transform = element.rotation.as_ref().map_or(turn, |rotation| turn * tilt(rotation));
    std::array::from_fn(|index| Vertex { position: transform.transform_point3(positions[index]), uv: uvs[index] })
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::builtin::FACE_NAMES;

    fn file(elements: Value) -> ModelFile {
        let file = json!({"textures": {"a": "#b", "b": {"sprite": "arrow"}}, "elements": elements});
        serde_json::from_value(file).unwrap()
    }

    fn baked(elements: Value, placement: ModelUse) -> Baked {
        bake(&file(elements), &placement, Merge::All).unwrap()
    }

    fn step() -> Value {
        let faces: serde_json::Map<_, _> =
            FACE_NAMES.iter().map(|&name| (name.into(), json!({"texture": "#a", "cullface": name}))).collect();
        json!([{"from": [8, 8, 0], "to": [16, 16, 12], "faces": faces}])
    }

    #[test]
    fn uvlock_keeps_every_texture_upright_in_all_rotations() {
        for (x, y) in (0..16).map(|turns| (turns / 4 * 90, turns % 4 * 90)) {
            let is_upright = |uvlock| {
                let Baked { model, .. } = baked(step(), ModelUse { x, y, uvlock, ..Default::default() });
                assert_eq!(model.quads.len(), 6);
                model.quads.iter().all(|quad| {
                    quad.corners.iter().all(|corner| corner.uv == quad.surface.cull.unwrap().project(corner.position))
                })
            };
            assert!(is_upright(true), "x {x}, y {y}");
            assert_eq!(is_upright(false), (x, y) == (0, 0), "x {x}, y {y}");
        }
    }

    #[test]
    fn quarter_turns_take_north_to_east_and_down() {
        let north = |x, y| turned(turn(&ModelUse { x, y, ..Default::default() }), Face::North);
        assert_eq!([north(0, 90), north(90, 0), north(-90, 90)], [Face::East, Face::Down, Face::Up]);
    }

    #[test]
    fn rescale_grows_only_the_two_other_axes() {
        for (rescale, reach) in [(true, 0.5), (false, 0.125_f32.sqrt())] {
            let rotation = json!({"origin": [8, 8, 8], "axis": "y", "angle": 45, "rescale": rescale});
            let faces = json!({"south": {"texture": "a"}, "up": {"texture": "a"}});
            let sheet = json!([{"from": [0, 0, 8], "to": [16, 16, 8], "rotation": rotation, "faces": faces}]);
            let Baked { model, .. } = baked(sheet, ModelUse::default());
            assert_eq!(model.quads.len(), 1, "a face without area is left out");
            let [top_left, _, bottom_right, _] = model.quads[0].corners.map(|corner| corner.position);
            assert!(top_left.abs_diff_eq(Vec3::new(0.5 - reach, 1.0, 0.5 + reach), 1e-6), "{top_left}");
            assert!(bottom_right.abs_diff_eq(Vec3::new(0.5 + reach, 0.0, 0.5 - reach), 1e-6), "{bottom_right}");
        }
    }

    #[test]
    fn an_overlay_joins_the_quad_below_unless_a_biome_tints_it() {
        let cube = |face: Value| json!({"from": [0, 0, 0], "to": [16, 16, 16], "faces": {"north": face}});
        let elements = json!([cube(json!({"texture": "#a"})), cube(json!({"texture": "#unset", "tintindex": 0}))]);
        let Baked { model, slots } = baked(elements.clone(), ModelUse::default());
        assert!(model.quads.len() == 1 && !model.quads[0].surface.tinted);
        let layer = |texture: &str, tinted| Layer { texture: texture.into(), tinted, blends: false };
        assert_eq!(slots, [[layer("arrow", false), layer("#unset", true)]]);

        let Baked { model, slots } = bake(&file(elements), &ModelUse::default(), Merge::Untinted).unwrap();
        let surfaces: Vec<_> = model.quads.iter().map(|quad| (quad.surface.slot, quad.surface.tinted)).collect();
        assert_eq!(surfaces, [(0, false), (1, true)]);
        assert_eq!(slots, [[layer("arrow", false)], [layer("#unset", false)]]);
    }

    #[test]
    fn a_model_may_turn_ambient_occlusion_off() {
        for (ambientocclusion, occluded) in [(None, true), (Some(false), false)] {
            let file = ModelFile { ambientocclusion, ..file(step()) };
            let Baked { model, .. } = bake(&file, &ModelUse::default(), Merge::All).unwrap();
            assert_eq!(model.quads.iter().map(|quad| quad.surface.occluded).collect::<Vec<_>>(), [occluded; 6]);
        }
    }
}
