//! What the mesh readers share: the files beside a mesh, and the triangles and textures that they collect.

use std::collections::BTreeSet;

use glam::{Vec3, Vec4};
use image::{Rgba, RgbaImage};

use crate::import::error::{Outcome, plain_text, require};
use crate::import::store::{self, Asset, Store};
use crate::import::{limits, picture};
use crate::model::Vertex;

/// Triangles with one texture.
#[derive(Clone, Debug, Default)]
pub struct Submesh {
    pub vertices: Vec<Vertex>,
    /// In linear light, for each vertex or for none. They multiply the texture.
    pub colours: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
    pub texture: usize,
    pub two_sided: bool,
    /// Whether the direction that it faces leaves its brightness alone.
    pub is_unlit: bool,
    pub glows: bool,
}

pub struct Collector<'a> {
    pub store: &'a mut Store,
    /// The mesh's folder within the store, with a closing slash unless it is the root.
    folder: &'a str,
    triangles: usize,
    pub parts: Vec<Submesh>,
    pub textures: Vec<RgbaImage>,
    pub missing: BTreeSet<String>,
}

impl<'a> Collector<'a> {
    pub fn new(store: &'a mut Store, mesh: &'a str) -> Self {
        let folder = mesh.trim_end_matches(|character| character != '/');
        let (triangles, parts, textures, missing) = Default::default();
        Self { store, folder, triangles, parts, textures, missing }
    }

    /// A file that the mesh names. Exporters often write a path from the artist's machine, which is not followed:
    /// a file of that name beside the mesh stands in.
    pub fn neighbour(&mut self, path: &str, limit: u64) -> Outcome<Option<Asset>> {
        limits::check_name(path)?;
        let places = [path, path.rsplit(['/', '\\']).next().unwrap_or(path)];
        for name in places.iter().filter_map(|place| store::normalise(&format!("{}{place}", self.folder))) {
            if let Some(asset) = self.store.read(&name, limit)? {
                return Ok(Some(asset));
            }
        }
        self.missing.insert(plain_text(&format!("file {}{path}", self.folder)).into());
        Ok(None)
    }

    pub fn image(&mut self, path: &str) -> Outcome<Option<RgbaImage>> {
        Ok(self.neighbour(path, limits::ASSET_BYTES)?.map(|asset| asset.decode(picture::decode)).transpose()?)
    }

    /// Adds a material's texture: an image, or white, multiplied by a linear colour.
    pub fn add_texture(&mut self, image: Option<RgbaImage>, colour: Vec4) -> Outcome<usize> {
        let image = picture::fit(image.unwrap_or_else(|| RgbaImage::from_pixel(1, 1, Rgba([255; 4]))));
        let tint = colour.with_w(1.0) * colour.w;
        self.textures.push(if tint == Vec4::ONE { image } else { picture::composite(&[(image, tint)]) });
        Ok(self.textures.len() - 1)
    }

    /// Adds triangles, keeping only the vertices that they use.
    pub fn add_part(&mut self, mut part: Submesh) -> Outcome<()> {
        self.triangles += part.triangles.len();
        require!(self.triangles <= limits::TRIANGLES, "it has more than {} triangles", limits::TRIANGLES);
        let (all, colours) = (std::mem::take(&mut part.vertices), std::mem::take(&mut part.colours));
        require!(colours.is_empty() || colours.len() >= all.len(), "only some of a mesh's vertices have a colour");
        let mut numbers = vec![None; all.len()];
        for index in part.triangles.as_flattened_mut() {
            let vertex = *all.get(*index as usize).ok_or("a triangle names a vertex that does not exist")?;
            require!(vertex.position.is_finite() && vertex.uv.is_finite(), "a vertex is not a finite number");
            let colour = colours.get(*index as usize).map(|colour| colour.max(Vec3::ZERO).min(Vec3::ONE));
            *index = *numbers[*index as usize].get_or_insert_with(|| {
                part.vertices.push(vertex);
                part.colours.extend(colour);
                part.vertices.len() as u32 - 1
            });
        }
        self.store.allowance.spend(
            size_of_val(&part.vertices[..]) + size_of_val(&part.colours[..]) + size_of_val(&part.triangles[..]),
        )?;
        self.parts.extend((!part.triangles.is_empty()).then_some(part));
        Ok(())
    }
}
