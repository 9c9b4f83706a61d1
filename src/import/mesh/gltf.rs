//! glTF 2.0, as .gltf or .glb.

use std::collections::{BTreeMap, HashMap};

use glam::{Affine2, Mat4, Quat, Vec2, Vec3, Vec4};
use gltf::accessor::{DataType, Dimensions, Item, Iter};
use gltf::material::AlphaMode;
use gltf::mesh::Mode;
use gltf::{Accessor, Document, Glb, Material, Node, Primitive, Semantic, buffer};
use image::RgbaImage;
use serde::Deserialize;
use serde_json::Value;

use super::extensions;
use super::parts::{Collector, Submesh};
use crate::import::error::{Outcome, require};
use crate::import::{json, limits, picture};
use crate::model::Vertex;

const GLB_HEADER: usize = 12;
const SHORT: &str = "an accessor reaches past the end of its buffer";
/// Vertex colours' alpha goes into a copy of the texture, so it has only a few levels above none.
const ALPHA_STEPS: u8 = 16;
/// A material that gives this much light is drawn at full brightness.
const GLOWS_FROM: f32 = 0.5;
/// Vertices and indices read for one file, each counted as often as it is used.
const ITEMS: usize = limits::TRIANGLES * 256;

struct Reader<'a, 'b> {
    document: &'a Document,
    /// For the extensions that the crate does not know.
    raw: &'a Value,
    buffers: Vec<Vec<u8>>,
    collector: &'a mut Collector<'b>,
    /// By material, and by the alpha that vertex colours add.
    textures: HashMap<(Option<usize>, u8), usize>,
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
    let mut raw = json::parse(&text, &collector.store.allowance)?;
    extensions::lower(&mut raw)?;
    let document = validate(Deserialize::deserialize(&raw)?)?;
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
    let mut reader =
        Reader { document: &document, raw: &raw, buffers, collector, textures: HashMap::new(), visits: 0, items: 0 };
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
        let instances = self.instances(node)?;
        self.visits += instances.len() * (1 + node.mesh().map_or(0, |mesh| mesh.primitives().len()));
        require!(depth <= limits::DEPTH, "its nodes form a cycle, or are more than {} deep", limits::DEPTH);
        require!(self.visits <= limits::SCENE_NODES, "it uses more than {} nodes", limits::SCENE_NODES);
        let transform = parent * Mat4::from_cols_array_2d(&node.transform().matrix());
        for primitive in node.mesh().iter().flat_map(|mesh| mesh.primitives()) {
            instances.iter().try_for_each(|&instance| self.add(&primitive, transform * instance))?;
        }
        node.children().try_for_each(|child| self.visit(&child, transform, depth + 1))
    }

    /// Where a node shows its mesh: once, unless it has `EXT_mesh_gpu_instancing`.
    fn instances(&mut self, node: &Node) -> Outcome<Vec<Mat4>> {
        let attributes = &self.raw["nodes"][node.index()]["extensions"]["EXT_mesh_gpu_instancing"]["attributes"];
        let mut read = |name: &str, shape| {
            let accessor = attributes[name].as_u64().map(|index| self.document.accessors().nth(index as usize));
            self.vectors(
                accessor.map(|found| found.ok_or("a node names an accessor that is missing")).transpose()?,
                &[shape],
            )
        };
        let (places, turns, scales) = (
            read("TRANSLATION", Dimensions::Vec3)?,
            read("ROTATION", Dimensions::Vec4)?,
            read("SCALE", Dimensions::Vec3)?,
        );
        let instance = |index: usize| {
            let turn = turns.get(index).and_then(|turn| turn.try_normalize()).map_or(Quat::IDENTITY, Quat::from_vec4);
            let [scale, place] =
                [(&scales, Vec4::ONE), (&places, Vec4::ZERO)].map(|(list, usual)| *list.get(index).unwrap_or(&usual));
            Mat4::from_scale_rotation_translation(scale.truncate(), turn, place.truncate())
        };
        Ok((0..places.len().max(turns.len()).max(scales.len()).max(1)).map(instance).collect())
    }

    /// An accessor's elements, filled up with ones. They may be integers, as `KHR_mesh_quantization` allows.
    fn vectors(&mut self, accessor: Option<Accessor>, shapes: &[Dimensions]) -> Outcome<Vec<Vec4>> {
        use DataType::{F32, I8, I16, U8, U16};
        let Some(accessor) = accessor else { return Ok(Vec::new()) };
        self.check(&accessor, shapes, &[F32, I8, I16, U8, U16])?;
        let (elements, full) = match accessor.data_type() {
            I8 => (self.elements::<i8>(&accessor), 127.0),
            U8 => (self.elements::<u8>(&accessor), 255.0),
            I16 => (self.elements::<i16>(&accessor), 32_767.0),
            U16 => (self.elements::<u16>(&accessor), 65_535.0),
            _ => (self.elements::<f32>(&accessor), 1.0),
        };
        let (is_normalized, length) = (accessor.normalized() && full > 1.0, accessor.dimensions().multiplicity());
        let scaled = |element: Vec4| if is_normalized { (element / full).max(Vec4::NEG_ONE) } else { element };
        let is_given = Vec4::new(0.0, 1.0, 2.0, 3.0).cmplt(Vec4::splat(length as f32));
        Ok(elements
            .ok_or(SHORT)?
            .into_iter()
            .map(|element| Vec4::select(is_given, scaled(element), Vec4::ONE))
            .collect())
    }

    fn elements<T: Item + Copy + Into<f32>>(&self, accessor: &Accessor) -> Option<Vec<Vec4>> {
        fn widen<T: Item + Copy + Into<f32>, const N: usize>(items: Iter<[T; N]>, count: usize) -> Vec<Vec4>
        where
            [T; N]: Item,
        {
            items
                .take(count)
                .map(|item| Vec4::from(std::array::from_fn(|index| item[index.min(N - 1)].into())))
                .collect()
        }
        let data = |buffer: buffer::Buffer| self.buffers.get(buffer.index()).map(Vec::as_slice);
        let (count, accessor) = (accessor.count(), accessor.clone());
        Some(match accessor.dimensions() {
            Dimensions::Vec2 => widen::<T, 2>(Iter::new(accessor, data)?, count),
            Dimensions::Vec3 => widen::<T, 3>(Iter::new(accessor, data)?, count),
            _ => widen::<T, 4>(Iter::new(accessor, data)?, count),
        })
    }

    /// The crate's readers trust an accessor's type, count and stride.
    fn check(&mut self, accessor: &Accessor, shapes: &[Dimensions], types: &[DataType]) -> Outcome<()> {
        let (mut views, mut counts, mut offsets) = (Vec::from_iter(accessor.view()), vec![accessor.count()], vec![]);
        if let Some(sparse) = accessor.sparse() {
            views.extend([sparse.indices().view(), sparse.values().view()]);
            counts.push(sparse.count());
            offsets.extend([sparse.indices().offset(), sparse.values().offset()]);
        }
        offsets.extend(views.iter().flat_map(|view| [view.offset(), view.length()]).chain([accessor.offset()]));
        self.items = self.items.saturating_add(accessor.count());
        require!(self.items <= ITEMS, "it has more than {ITEMS} vertices and indices");
        let is_sound = shapes.contains(&accessor.dimensions())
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
        let positions = self.vectors(primitive.get(&Semantic::Positions), &[Dimensions::Vec3])?;
        let uvs = self.vectors(set.and_then(|set| primitive.get(&Semantic::TexCoords(set))), &[Dimensions::Vec2])?;
        let colours = self.vectors(primitive.get(&Semantic::Colors(0)), &[Dimensions::Vec3, Dimensions::Vec4])?;
        let uvs =
            uvs.iter().map(|uv| mapping.transform_point2(Vec2::new(uv.x, uv.y))).chain(std::iter::repeat(Vec2::ZERO));
        let positions = positions.iter().map(|position| transform.transform_point3(position.truncate()));
        let vertices: Vec<_> = positions.zip(uvs).map(|(position, uv)| Vertex { position, uv }).collect();
        let indices: Vec<u32> = match primitive.indices() {
            Some(accessor) => {
                self.check(&accessor, &[Dimensions::Scalar], &[DataType::U8, DataType::U16, DataType::U32])?;
                let data = primitive.reader(|buffer| self.buffers.get(buffer.index()).map(Vec::as_slice));
                data.read_indices().ok_or(SHORT)?.into_u32().take(3 * limits::TRIANGLES).collect()
            }
            None => (0..vertices.len() as u32).collect(),
        };
        let mut triangles = triangles(primitive.mode(), &indices);
        if transform.determinant() < 0.0 {
            triangles.iter_mut().for_each(|triangle| triangle.reverse());
        }
        let extensions = material.index().map_or(&Value::Null, |index| &self.raw["materials"][index]["extensions"]);
        let strength = extensions["KHR_materials_emissive_strength"]["emissiveStrength"].as_f64().unwrap_or(1.0);
        // With a texture, only parts of it give light.
        let emission =
            Vec3::from(material.emissive_factor()) * strength as f32 * f32::from(material.emissive_texture().is_none());
        let glows = emission.max_element() >= GLOWS_FROM;
        let is_unlit = glows || extensions["KHR_materials_unlit"].is_object();
        let part = Submesh {
            vertices,
            colours: colours.iter().map(|colour| colour.truncate()).collect(),
            two_sided: material.double_sided(),
            is_unlit,
            glows,
            ..Submesh::default()
        };
        for (alpha, triangles) in by_alpha(triangles, &colours, &material) {
            self.items += part.vertices.len();
            let texture = self.texture(&material, alpha, emission)?;
            self.collector.add_part(Submesh { triangles, texture, ..part.clone() })?;
        }
        Ok(())
    }

    fn texture(&mut self, material: &Material, alpha: u8, emission: Vec3) -> Outcome<usize> {
        if let Some(&known) = self.textures.get(&(material.index(), alpha)) {
            return Ok(known);
        }
        let surface = material.pbr_metallic_roughness();
        let source =
            surface.base_color_texture().map(|info| self.document.as_json().textures[info.texture().index()].source);
        let mut image = source.map(|source| self.image(source.value())).transpose()?.flatten();
        let base = Vec4::from(surface.base_color_factor());
        let lit = base.truncate() + if image.is_none() { emission } else { Vec3::ZERO };
        let mut colour = (lit / lit.max_element().max(1.0)).extend(base.w * f32::from(alpha) / f32::from(ALPHA_STEPS));
        if material.alpha_mode() != AlphaMode::Blend {
            let is_masked = material.alpha_mode() == AlphaMode::Mask;
            let cutoff = if is_masked { material.alpha_cutoff().unwrap_or(0.5) * 255.0 } else { f32::MIN };
            for pixel in image.iter_mut().flat_map(|image| image.pixels_mut()) {
                pixel[3] = if f32::from(pixel[3]) * colour.w >= cutoff { 255 } else { 0 };
            }
            colour.w = 1.0;
        }
        let texture = self.collector.add_texture(image, colour)?;
        Ok(*self.textures.entry((material.index(), alpha)).or_insert(texture))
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

/// The triangles that can be seen, by the mean alpha of their vertex colours.
fn by_alpha(triangles: Vec<[u32; 3]>, colours: &[Vec4], material: &Material) -> BTreeMap<u8, Vec<[u32; 3]>> {
    if colours.is_empty() || material.alpha_mode() == AlphaMode::Opaque {
        return [(ALPHA_STEPS, triangles)].into();
    }
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for triangle in triangles {
        let mean = triangle.iter().filter_map(|&index| Some(colours.get(index as usize)?.w)).sum::<f32>() / 3.0;
        if material.alpha_mode() == AlphaMode::Blend || mean >= material.alpha_cutoff().unwrap_or(0.5) {
            groups.entry((mean.min(1.0) * f32::from(ALPHA_STEPS)).round() as u8).or_default().push(triangle);
        }
    }
    groups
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
