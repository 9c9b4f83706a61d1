//! Triangle meshes as block models.

mod colours;
mod extensions;
mod gltf;
mod obj;
mod parts;

use std::path::Path;

use glam::{Affine3A, Vec3};
use image::RgbaImage;

use self::parts::{Collector, Submesh};
use super::error::{Error, blaming, require};
use super::limits;
use super::store::{self, Store, extension, text};
use crate::model::{Model, Surface};
use crate::registry::{Block, RegistryBuilder};

pub const EXTENSIONS: [&str; 3] = ["glb", "gltf", "obj"];

/// How far into a file of another name an OBJ's first vertex is sought.
const HEAD_BYTES: u64 = 1 << 14;

/// Whether a file is a mesh: by its content, or else by its extension.
pub fn is_mesh(path: &Path) -> bool {
    let Ok(head) = limits::head(path, HEAD_BYTES) else { return false };
    let is_labelled = EXTENSIONS.contains(&&*extension(path));
    let has_meshes = |json: Vec<u8>| ["\"asset\"", "\"meshes\""].iter().all(|key| text(&json).contains(key));
    match head[..] {
        [b'g', b'l', b'T', b'F', ..] => true,
        // .vox, gzip, zip and NBT.
        [b'V', b'O', b'X', b' ', ..] | [0x1f, 0x8b, ..] | [b'P', b'K', ..] | [10, 0, ..] => false,
        _ if is_labelled => true,
        _ if is_json(&head) => limits::read_file(path, limits::ASSET_BYTES).is_ok_and(has_meshes),
        _ => obj::has_vertex(&head),
    }
}

fn is_json(bytes: &[u8]) -> bool {
    text(&bytes[..bytes.len().min(HEAD_BYTES as usize)]).trim_start().starts_with(['{', '['])
}

/// A glTF, GLB or OBJ file's triangles, with each material's base colour as a texture.
#[derive(Clone, Debug)]
pub struct Mesh {
    parts: Vec<Submesh>,
    pub(super) textures: Vec<RgbaImage>,
    unresolved: Vec<String>,
}

impl Mesh {
    /// Reads a mesh, whatever its name, and the files that it names, which must be in its folder or below.
    ///
    /// # Errors
    /// If it or a file that it names is damaged or past a limit, if a buffer is missing, or if it has no triangles.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let (mut store, _) = Store::around(path, &store::allowance())?;
        let bytes = blaming(path, || limits::read_file(path, limits::ASSET_BYTES))?;
        Self::decode(path, &bytes, Collector::new(&mut store, ""))
    }

    pub(super) fn read(store: &mut Store, name: &str) -> Result<Option<Self>, Error> {
        let asset = store.read(name, limits::ASSET_BYTES)?;
        asset.map(|asset| Self::decode(&asset.path, &asset.bytes, Collector::new(store, name))).transpose()
    }

    fn decode(path: &Path, bytes: &[u8], mut collector: Collector) -> Result<Self, Error> {
        blaming(path, || {
            let read = if bytes.starts_with(b"glTF") || is_json(bytes) { gltf::read } else { obj::read };
            read(bytes, &mut collector)?;
            let Collector { parts, textures, missing, .. } = collector;
            require!(!parts.is_empty(), "it has no triangles");
            Ok(Self { parts, textures, unresolved: missing.into_iter().collect() })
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
        let triangles = self.triangles();
        let meshes = self.parts.iter().map(|part| {
            let (slot, shaded, glows) = (part.texture, !part.is_unlit, part.glows);
            let surface = Surface { slot, shaded, glows, tinted: false, ..Surface::default() };
            let mut mesh = colours::mesh(part, triangles, surface);
            mesh.vertices.iter_mut().for_each(|vertex| vertex.position = transform.transform_point3(vertex.position));
            if part.two_sided {
                mesh.triangles.extend(Vec::from_iter(mesh.triangles.iter().map(|&[a, b, c]| [c, b, a])));
                mesh.colours.extend_from_within(..);
            }
            mesh
        });
        Model { meshes: meshes.collect(), ..Model::new() }
    }
}
