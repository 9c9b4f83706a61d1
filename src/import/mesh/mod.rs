//! Triangle meshes as block models.

mod gltf;
mod obj;
mod parts;

use std::path::Path;

use glam::{Affine3A, Vec3};
use image::RgbaImage;

use self::parts::{Collector, Submesh};
use super::error::{Error, blaming, require};
use super::limits;
use super::store::{self, Store, extension};
use crate::model::{Model, Surface, Vertex};
use crate::registry::{Block, RegistryBuilder};

pub const EXTENSIONS: [&str; 3] = ["glb", "gltf", "obj"];

/// A glTF, GLB or OBJ file's triangles, with each material's base colour as a texture.
#[derive(Clone, Debug)]
pub struct Mesh {
    parts: Vec<Submesh>,
    pub(super) textures: Vec<RgbaImage>,
    unresolved: Vec<String>,
}

impl Mesh {
    /// Reads a mesh and the files that it names, which must be in its folder or below.
    ///
    /// # Errors
    /// If it or a file that it names is damaged or past a limit, if a buffer is missing, or if it has no triangles.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let (mut store, name) = Store::around(path.as_ref(), &store::allowance())?;
        Self::read(&mut store, &name)?.ok_or_else(|| Error::new(path.as_ref(), "it does not exist"))
    }

    pub(super) fn read(store: &mut Store, name: &str) -> Result<Option<Self>, Error> {
        let Some(asset) = store.read(name, limits::ASSET_BYTES)? else { return Ok(None) };
        blaming(&asset.path, || {
            let mut collector = Collector::new(store, name);
            let read = if extension(&asset.path) == "obj" { obj::read } else { gltf::read };
            read(&asset.bytes, &mut collector)?;
            let Collector { parts, textures, missing, .. } = collector;
            require!(!parts.is_empty(), "it has no triangles");
            Ok(Some(Self { parts, textures, unresolved: missing.into_iter().collect() }))
        })
    }

    /// The number of triangles.
    pub fn triangles(&self) -> usize {
        self.parts.iter().map(|part| part.triangles.len()).sum()
    }

    /// The least and the greatest corner, in the file's own units.
    pub fn bounds(&self) -> [Vec3; 2] {
        let positions = self.parts.iter().flat_map(|part| &part.vertices).map(|vertex| vertex.position);
        positions.fold([Vec3::MAX, Vec3::MIN], |[min, max], position| [min.min(position), max.max(position)])
    }

    /// The textures and material libraries that the file names but that are missing, as `file NAME`.
    pub fn unresolved(&self) -> &[String] {
        &self.unresolved
    }

    /// What puts the mesh into a block's cell. One that lies in the unit cube stays. Any other is centred on the
    /// cell's floor, and shrunk if it does not fit.
    pub fn fit(&self) -> Affine3A {
        const SLACK: f32 = 1e-3;
        let [min, max] = self.bounds();
        if min.min_element() >= -SLACK && max.max_element() <= 1.0 + SLACK {
            return Affine3A::IDENTITY;
        }
        let scale = Affine3A::from_scale(Vec3::splat((max - min).max_element().max(1.0).recip()));
        let foot = min.midpoint(max).with_y(min.y);
        Affine3A::from_translation(Vec3::new(0.5, 0.0, 0.5)) * scale * Affine3A::from_translation(-foot)
    }

    /// Adds the mesh, moved by a transform such as [`Self::fit`], and its textures to a builder.
    ///
    /// # Errors
    /// Those of [`RegistryBuilder::add_texture`] and [`RegistryBuilder::add_model`].
    pub fn block(&self, builder: &mut RegistryBuilder, transform: Affine3A) -> crate::Result<Block> {
        let textures = self.textures.iter().map(|image| builder.add_texture(image.clone()));
        let textures = textures.collect::<crate::Result<Vec<_>>>()?;
        Ok(Block::new(builder.add_model(self.model(transform))?, textures))
    }

    pub(super) fn model(&self, transform: Affine3A) -> Model {
        self.parts.iter().fold(Model::new(), |model, part| {
            let moved = |vertex: &Vertex| Vertex { position: transform.transform_point3(vertex.position), ..*vertex };
            let backs = part.triangles.iter().filter(|_| part.two_sided).map(|&[a, b, c]| [c, b, a]);
            let triangles = part.triangles.iter().copied().chain(backs).collect();
            let surface = Surface { slot: part.texture, tinted: false, ..Surface::default() };
            model.mesh(part.vertices.iter().map(moved).collect(), triangles, surface)
        })
    }
}
