//! The shapes that rays and moving boxes meet.

mod boxes;

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use glam::{DVec3, IVec3, Vec2, Vec3};
use rustc_hash::FxHashMap;

use super::{BlockId, ModelId, Registry};
use crate::geom::{Face, cross_box, cross_triangle};
use crate::layout::UNITS_PER_BLOCK;
use crate::model::{Model, Quad, Rectangle, Vertex, to_units};

/// How far outside a region a triangle may be met, so that rounding does not lose one that lies on its side.
const REGION_MARGIN: f64 = 1e-9;

/// A model's surfaces, without their textures.
#[derive(Debug, Default)]
struct Facets {
    rectangles: Vec<Rectangle>,
    /// Of meshes and slanted quads.
    triangles: Vec<[Vec3; 3]>,
}

impl Facets {
    fn of(model: &Model) -> Self {
        let mut facets = Self::default();
        for quad in &model.quads {
            let corners = quad.corners.map(|corner| Vertex { uv: Vec2::ZERO, ..corner });
            match Rectangle::of(&Quad { corners, ..*quad }) {
                Some(rectangle) => facets.rectangles.push(rectangle),
                None => facets.add_triangles(&corners, &[[0, 1, 2], [2, 3, 0]]),
            }
        }
        model.meshes.iter().for_each(|mesh| facets.add_triangles(&mesh.vertices, &mesh.triangles));
        facets
    }

    fn add_triangles(&mut self, vertices: &[Vertex], triangles: &[[u32; 3]]) {
        let corner = |index: u32| to_blocks(to_units(vertices[index as usize].position));
        let has_area = |&[a, b, c]: &[Vec3; 3]| (b - a).cross(c - a) != Vec3::ZERO;
        self.triangles.extend(triangles.iter().map(|triangle| triangle.map(corner)).filter(has_area));
    }

    fn box_around_triangles(&self) -> Option<[Vec3; 2]> {
        let corners = self.triangles.as_flattened().iter().map(|&corner| [corner; 2]);
        corners.reduce(|[min, max], [corner, _]| [min.min(corner), max.max(corner)])
    }
}

#[derive(Debug)]
struct Boxes {
    list: Vec<[Vec3; 2]>,
    /// So many, at the start, come from rectangles. The others only stand in for triangles.
    exact: usize,
}

/// The shape of one variant of a block.
#[derive(Debug, Default)]
pub struct Collider {
    models: Vec<Arc<Facets>>,
    /// Worked out on first use, since most blocks of a large registry are never touched.
    boxes: OnceLock<Boxes>,
}

impl Collider {
    pub fn is_empty(&self) -> bool {
        self.models.is_empty()
    }

    /// As for [`Registry::block_boxes`].
    pub fn boxes(&self) -> &[[Vec3; 2]] {
        &self.sorted_boxes().list
    }

    /// Where a ray in the space of the block's cell first meets the part of the shape that is inside a box, and on
    /// which side. The distance is in lengths of `direction`, and zero from inside a solid part.
    pub fn meet_ray(&self, origin: DVec3, direction: DVec3, [min, max]: [DVec3; 2]) -> Option<(f64, Face)> {
        let Boxes { list, exact } = self.sorted_boxes();
        let boxes = list[..*exact].iter().filter_map(|&corners| {
            let [low, high] = clip(corners, [min, max])?;
            cross_box(origin, direction, low, high).map(|(distance, face, _)| (distance, face))
        });
        let triangles = self.models.iter().flat_map(|model| &model.triangles).filter_map(|triangle| {
            let (distance, normal) = cross_triangle(origin, direction, triangle.map(Vec3::as_dvec3))?;
            let point = origin + direction * distance;
            let is_within = point.abs_diff_eq(point.clamp(min, max), REGION_MARGIN * (1.0 + distance));
            is_within.then(|| (distance, Face::nearest(normal.as_vec3())))
        });
        boxes.chain(triangles).min_by(|a, b| a.0.total_cmp(&b.0))
    }

    /// The parts of its boxes that are inside its cell.
    pub fn boxes_in_cell(&self) -> impl Iterator<Item = [DVec3; 2]> {
        self.boxes().iter().filter_map(|&corners| clip(corners, [DVec3::ZERO, DVec3::ONE]))
    }

    fn sorted_boxes(&self) -> &Boxes {
        self.boxes.get_or_init(|| {
            let rectangles: Vec<_> = self.models.iter().flat_map(|model| &model.rectangles).copied().collect();
            let mut list: Vec<_> = boxes::enclosed(&rectangles).iter().map(|ends| ends.map(to_blocks)).collect();
            let exact = list.len();
            list.extend(self.models.iter().filter_map(|model| model.box_around_triangles()));
            Boxes { list, exact }
        })
    }
}

/// Lets the blocks that have the same models share one collider.
#[derive(Default)]
pub struct Colliders {
    facets: FxHashMap<(Option<ModelId>, IVec3), Arc<Facets>>,
    by_models: FxHashMap<(Vec<Option<ModelId>>, IVec3), Arc<Collider>>,
}

impl Colliders {
    /// `model` gives each model, moved by `shift`.
    pub fn of<'a>(
        &mut self,
        ids: impl Iterator<Item = Option<ModelId>>,
        shift: IVec3,
        model: impl Fn(Option<ModelId>) -> Cow<'a, Model>,
    ) -> Arc<Collider> {
        let collider = self.by_models.entry((ids.collect(), shift)).or_insert_with_key(|(ids, _)| {
            let make = |id| Arc::new(Facets::of(&model(id)));
            let models = ids.iter().map(|&id| self.facets.entry((id, shift)).or_insert_with(|| make(id)).clone());
            Arc::new(Collider { models: models.collect(), boxes: OnceLock::new() })
        });
        collider.clone()
    }
}

impl Registry {
    /// The boxes that a block is made of, each as its least and greatest corner relative to the cell: two for stairs,
    /// and a post and rails for a fence.
    ///
    /// A sheet, such as a ladder, is a box with no thickness. A model's meshes and slanted quads, as of a plant, share
    /// one box around them. A fluid has none. For a block with variants these are the first one's, and
    /// [`World::block_boxes`](crate::World::block_boxes) has those of the one that is drawn.
    pub fn block_boxes(&self, block: BlockId) -> &[[Vec3; 2]] {
        let looks = self.looks();
        looks.blocks.get(block.index()).map_or(&[], |found| looks.looks[found.variants.start].collider.boxes())
    }

    /// The shape that one of this registry's blocks is drawn with at a position.
    pub(crate) fn collider(&self, block: BlockId, position: IVec3) -> &Collider {
        &self.looks().look(block, || position).collider
    }
}

fn to_blocks(units: IVec3) -> Vec3 {
    units.as_vec3() / UNITS_PER_BLOCK as f32
}

/// The part of a box that is inside another. One that only touches it from outside has none.
fn clip(corners: [Vec3; 2], [min, max]: [DVec3; 2]) -> Option<[DVec3; 2]> {
    let [low, high] = corners.map(Vec3::as_dvec3);
    let (from, to) = (low.max(min), high.min(max));
    (from.cmplt(to) | from.cmpeq(to) & low.cmpeq(high)).all().then_some([from, to])
}
