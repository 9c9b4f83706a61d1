//! glTF 2.0, as .gltf or .glb.

use std::collections::HashMap;

use glam::{Affine2, Mat4, Vec2, Vec3, Vec4};
use gltf::accessor::{DataType, Dimensions};
use gltf::material::AlphaMode;
use gltf::mesh::Mode;
use gltf::{Accessor, Document, Glb, Material, Node, Primitive, Semantic, buffer};
use image::RgbaImage;

use super::parts::{Collector, Submesh};
use crate::import::error::{Outcome, require};
use crate::import::{json, limits, picture};
use crate::model::Vertex;

const GLB_HEADER: usize = 12;
/// Vertices and indices read for one file, each counted as often as it is used.
const ITEMS: usize = limits::TRIANGLES * 256;

struct Reader<'a, 'b> {
    document: &'a Document,
    buffers: Vec<Vec<u8>>,
    collector: &'a mut Collector<'b>,
    /// By material.
    textures: HashMap<Option<usize>, usize>,
    visits: usize,
    items: usize,
}

pub fn read(bytes: &[u8], collector: &mut Collector) -> Outcome<()> {
    let (text, mut blob) = match bytes.strip_prefix(b"glTF") {
        Some(rest) => {
            let length = rest.get(4..8).ok_or("it is cut short")?;
            let length = u32::from_le_bytes(length.try_into()?) as usize;
            require!((GLB_HEADER..=bytes.len()).contains(&length), "it is cut short, or lies about its length");
            Glb::from_slice(bytes).map(|glb| (glb.json, glb.bin))?
        }
        None => (bytes.into(), None),
    };
    let document = validate(json::parse(&text, &collector.store.allowance)?)?;
    let (mut buffers, mut total) = (Vec::new(), 0);
    for buffer in document.buffers() {
        let data = match buffer.source() {
            buffer::Source::Bin => blob.take().ok_or("it lacks its binary chunk")?.into_owned(),
            buffer::Source::Uri(uri) => {
                fetch(uri, collector)?.ok_or_else(|| format!("its buffer {uri:?} is missing"))?
            }
        };
        total += data.len() as u64;
        require!(total <= limits::ASSET_BYTES, "its buffers hold more than {} bytes", limits::ASSET_BYTES);
        buffers.push(data);
    }
    let scene = document.default_scene().or_else(|| document.scenes().next()).ok_or("it has no scene")?;
    let mut reader = Reader { document: &document, buffers, collector, textures: HashMap::new(), visits: 0, items: 0 };
    scene.nodes().try_for_each(|node| reader.visit(&node, Mat4::IDENTITY, 0))
}

fn validate(root: gltf::json::Root) -> Outcome<Document> {
    // The crate's validation looks accessors up before it checks their indices.
    let primitives = root.meshes.iter().flat_map(|mesh| &mesh.primitives);
    let mut accessors = primitives.flat_map(|primitive| primitive.attributes.values());
    require!(accessors.all(|index| index.value() < root.accessors.len()), "a mesh names an accessor that is missing");
    Ok(Document::from_json(root)?)
}

/// The data that a URI holds, or the file that it names.
fn fetch(uri: &str, collector: &mut Collector) -> Outcome<Option<Vec<u8>>> {
    if uri.starts_with("data:") {
        return Ok(Some(buffer::Data::from_source(buffer::Source::Uri(uri), None)?.0));
    }
    Ok(collector.neighbour(&urlencoding::decode(uri)?, limits::ASSET_BYTES)?.map(|asset| asset.bytes))
}

impl Reader<'_, '_> {
    fn visit(&mut self, node: &Node, parent: Mat4, depth: usize) -> Outcome<()> {
        self.visits += 1 + node.mesh().map_or(0, |mesh| mesh.primitives().len());
        require!(depth <= limits::DEPTH, "its nodes form a cycle, or are more than {} deep", limits::DEPTH);
        require!(self.visits <= limits::SCENE_NODES, "it uses more than {} nodes", limits::SCENE_NODES);
        let transform = parent * Mat4::from_cols_array_2d(&node.transform().matrix());
        for primitive in node.mesh().iter().flat_map(|mesh| mesh.primitives()) {
            self.add(&primitive, transform)?;
        }
        node.children().try_for_each(|child| self.visit(&child, transform, depth + 1))
    }

    /// The crate's readers trust an accessor's type, count and stride.
    fn check(&mut self, accessor: Option<Accessor>, shape: Dimensions, types: &[DataType]) -> Outcome<()> {
        let Some(accessor) = accessor else { return Ok(()) };
        let (mut views, mut counts, mut offsets) = (Vec::from_iter(accessor.view()), vec![accessor.count()], vec![]);
        if let Some(sparse) = accessor.sparse() {
            views.extend([sparse.indices().view(), sparse.values().view()]);
            counts.push(sparse.count());
            offsets.extend([sparse.indices().offset(), sparse.values().offset()]);
        }
        offsets.extend(views.iter().flat_map(|view| [view.offset(), view.length()]).chain([accessor.offset()]));
        self.items = self.items.saturating_add(accessor.count());
        require!(self.items <= ITEMS, "it has more than {ITEMS} vertices and indices");
        let is_sound = accessor.dimensions() == shape
            && types.contains(&accessor.data_type())
            && counts.iter().all(|count| (1..=3 * limits::TRIANGLES).contains(count))
            && offsets.iter().all(|&offset| offset as u64 <= limits::ASSET_BYTES)
            && views.iter().all(|view| view.stride().is_none_or(|stride| stride >= accessor.size()));
        require!(is_sound, "accessor {} has a wrong type or stride, or too many or no elements", accessor.index());
        Ok(())
    }

    fn add(&mut self, primitive: &Primitive, transform: Mat4) -> Outcome<()> {
        let material = primitive.material();
        let info = material.pbr_metallic_roughness().base_color_texture();
        let mapping = info.as_ref().and_then(|info| info.texture_transform());
        let set = mapping.as_ref().and_then(|mapping| mapping.tex_coord()).or(info.map(|info| info.tex_coord()));
        let mapping = mapping.map_or(Affine2::IDENTITY, |mapping| {
            Affine2::from_scale_angle_translation(mapping.scale().into(), -mapping.rotation(), mapping.offset().into())
        });
        use DataType::{F32, U8, U16, U32};
        self.check(primitive.get(&Semantic::Positions), Dimensions::Vec3, &[F32])?;
        self.check(set.and_then(|set| primitive.get(&Semantic::TexCoords(set))), Dimensions::Vec2, &[F32, U8, U16])?;
        self.check(primitive.indices(), Dimensions::Scalar, &[U8, U16, U32])?;

        let short = "an accessor reaches past the end of its buffer";
        let data = primitive.reader(|buffer| self.buffers.get(buffer.index()).map(Vec::as_slice));
        let uvs = set.and_then(|set| data.read_tex_coords(set)).into_iter().flat_map(|uvs| uvs.into_f32());
        let uvs = uvs.map(|uv| mapping.transform_point2(uv.into())).chain(std::iter::repeat(Vec2::ZERO));
        let positions = data.read_positions().ok_or(short)?.take(3 * limits::TRIANGLES);
        let positions = positions.map(|position| transform.transform_point3(Vec3::from(position)));
        let vertices: Vec<_> = positions.zip(uvs).map(|(position, uv)| Vertex { position, uv }).collect();
        let indices: Vec<u32> = match primitive.indices() {
            Some(_) => data.read_indices().ok_or(short)?.into_u32().take(3 * limits::TRIANGLES).collect(),
            None => (0..vertices.len() as u32).collect(),
        };
        let mut triangles = triangles(primitive.mode(), &indices);
        if transform.determinant() < 0.0 {
            triangles.iter_mut().for_each(|triangle| triangle.reverse());
        }
        let texture = self.texture(&material)?;
        self.collector.add_part(Submesh { vertices, triangles, texture, two_sided: material.double_sided() })
    }

    fn texture(&mut self, material: &Material) -> Outcome<usize> {
        if let Some(&known) = self.textures.get(&material.index()) {
            return Ok(known);
        }
        let surface = material.pbr_metallic_roughness();
        let source =
            surface.base_color_texture().map(|info| self.document.as_json().textures[info.texture().index()].source);
        let mut image = source.map(|source| self.image(source.value())).transpose()?.flatten();
        let mut colour = Vec4::from(surface.base_color_factor());
        if material.alpha_mode() != AlphaMode::Blend {
            let is_masked = material.alpha_mode() == AlphaMode::Mask;
            let cutoff = if is_masked { material.alpha_cutoff().unwrap_or(0.5) * 255.0 } else { f32::MIN };
            for pixel in image.iter_mut().flat_map(|image| image.pixels_mut()) {
                pixel[3] = if f32::from(pixel[3]) * colour.w >= cutoff { 255 } else { 0 };
            }
            colour.w = 1.0;
        }
        let texture = self.collector.add_texture(image, colour)?;
        Ok(*self.textures.entry(material.index()).or_insert(texture))
    }

    fn image(&mut self, index: usize) -> Outcome<Option<RgbaImage>> {
        let image = self.document.as_json().images.get(index).ok_or("a texture has no image")?;
        let bytes = match (image.buffer_view.and_then(|view| self.document.views().nth(view.value())), &image.uri) {
            (Some(view), _) => {
                let data = self.buffers[view.buffer().index()].get(view.offset()..);
                let data = data.and_then(|data| data.get(..view.length()));
                Some(data.ok_or("an image reaches past the end of its buffer")?.to_vec())
            }
            (None, uri) => fetch(uri.as_deref().ok_or("an image has no data")?, self.collector)?,
        };
        let allowance = &self.collector.store.allowance;
        // Many materials may share one image, which is copied and decoded for each.
        let decode = |bytes: Vec<u8>| allowance.spend(bytes.len()).map(|()| picture::decode(&bytes, allowance))?;
        Ok(bytes.map(decode).transpose().map_err(|cause| format!("image {index}: {cause}"))?)
    }
}

fn triangles(mode: Mode, indices: &[u32]) -> Vec<[u32; 3]> {
    let runs = indices.windows(3);
    match mode {
        Mode::Triangles => indices.as_chunks().0.to_vec(),
        Mode::TriangleStrip => {
            runs.enumerate().map(|(number, run)| [run[0], run[1 + number % 2], run[2 - number % 2]]).collect()
        }
        Mode::TriangleFan => runs.map(|run| [indices[0], run[1], run[2]]).collect(),
        Mode::Points | Mode::Lines | Mode::LineLoop | Mode::LineStrip => Vec::new(),
    }
}
