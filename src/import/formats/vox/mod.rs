//! MagicaVoxel scenes.

mod camera;
mod file;

use glam::{DAffine3, DMat3, DVec3, IVec3};

pub use self::file::is_slab;
use self::file::{File, Model};
use crate::import::error::{Outcome, require};
use crate::import::limits;
use crate::import::structure::Structure;
use crate::registry::BlockId;

const Z_UP_TO_Y_UP: DAffine3 =
    DAffine3 { matrix3: DMat3::from_cols(DVec3::X, DVec3::NEG_Z, DVec3::Y), translation: DVec3::ZERO };

/// One use of a model. Every number here is a whole or a half, so the arithmetic is exact.
struct Instance<'a> {
    model: &'a Model<'a>,
    /// From a cell of the model to the least corner of its cell in the scene.
    to_scene: DAffine3,
}

impl<'a> Instance<'a> {
    fn new(model: &'a Model<'a>, transform: DAffine3) -> Self {
        let pivot = DAffine3::from_translation(0.5 - (model.size / 2).as_dvec3());
        Self { model, to_scene: DAffine3::from_translation(DVec3::splat(-0.5)) * transform * pivot }
    }

    /// Two opposite corners of the filled cells.
    fn corners(&self) -> impl Iterator<Item = DVec3> {
        self.model.corners.into_iter().flatten().map(|corner| self.to_scene.transform_point3(corner.as_dvec3()))
    }

    /// The filled cells, shifted to where they are known to have positions. The model's origin may have none.
    fn blocks(&self, shift: DVec3) -> impl Iterator<Item = (IVec3, BlockId)> {
        let [east, north, up] = [0, 1, 2].map(|axis| self.to_scene.matrix3.col(axis).as_ivec3());
        let origin = (self.to_scene.translation + shift).as_i64vec3().as_ivec3();
        self.model.voxels.iter().filter(|voxel| voxel[3] != 0).map(move |&[x, y, z, index]| {
            let offset = east * i32::from(x) + north * i32::from(y) + up * i32::from(z);
            (origin.wrapping_add(offset), BlockId(index.into()))
        })
    }
}

/// A depth-first walk of what is visible.
struct Walk<'a> {
    file: &'a File<'a>,
    instances: Vec<Instance<'a>>,
    visits: usize,
}

impl Walk<'_> {
    fn visit(&mut self, id: u32, parent: DAffine3, depth: usize) -> Outcome<()> {
        self.visits += 1;
        require!(depth <= limits::DEPTH, "its scene graph has a cycle, or is more than {} deep", limits::DEPTH);
        require!(self.visits <= limits::SCENE_NODES, "it uses more than {} nodes", limits::SCENE_NODES);
        let node = self.file.nodes.get(&id).ok_or_else(|| format!("its scene graph lacks the node {id}"))?;
        if node.hidden || node.layer.is_some_and(|layer| self.file.hidden_layers.contains(&layer)) {
            return Ok(());
        }
        let transform = parent * node.transform;
        if let Some(index) = node.model {
            let model = self.file.models.get(index as usize).ok_or_else(|| format!("it lacks the model {index}"))?;
            self.instances.push(Instance::new(model, transform));
        }
        node.children.iter().try_for_each(|&child| self.visit(u32::from_le_bytes(child), transform, depth + 1))
    }
}

pub fn read(bytes: &[u8], structure: &mut Structure) -> Outcome<()> {
    let file = File::parse(bytes)?;
    let mut walk = Walk { file: &file, instances: Vec::new(), visits: 0 };
    if file.nodes.is_empty() {
        // Without a scene graph, further models are frames of an animation.
        walk.instances.push(Instance::new(&file.models[0], Z_UP_TO_Y_UP));
    } else {
        walk.visit(0, Z_UP_TO_Y_UP, 0)?;
    }
    let voxels = walk.instances.iter().map(|instance| instance.model.voxels.len()).fold(0, usize::saturating_add);
    require!(voxels <= limits::VOXELS, "it places more than {} voxels", limits::VOXELS);

    for (index, &material) in file.materials.iter().enumerate().skip(1) {
        structure.add_material(&index.to_string(), material)?;
    }
    let corners = walk.instances.iter().flat_map(Instance::corners);
    let (min, max) = corners.fold((DVec3::MAX, DVec3::MIN), |(min, max), cell| (min.min(cell), max.max(cell)));
    let whole = structure.place(glam::I64Vec3::ZERO, (max - min + 1.0).as_i64vec3())?;
    let shift = whole.min.as_dvec3() - min;
    let to_world = DAffine3::from_translation(shift) * Z_UP_TO_Y_UP;
    let cameras = file.cameras.iter().filter_map(|(&slot, camera)| Some((slot, camera::read(camera, to_world)?)));
    structure.cameras = cameras.collect();
    structure.scatter(walk.instances.iter().flat_map(|instance| instance.blocks(shift)))
}
