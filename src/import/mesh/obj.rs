//! Wavefront OBJ, with its MTL files.

use std::cell::RefCell;
use std::collections::HashMap;

use glam::{Vec2, Vec3, Vec4};
use tobj::{LoadError, Material};

use super::parts::{Collector, Submesh};
use crate::colour;
use crate::import::allowance::Allowance;
use crate::import::error::{Outcome, refuse, require};
use crate::import::limits;
use crate::import::store::text;
use crate::model::Vertex;

pub fn read(bytes: &[u8], collector: &mut Collector) -> Outcome<()> {
    let source = lines(bytes);
    // Counted first, because the parser takes many times a statement's length in memory.
    let shapes = source.lines().filter(|line| !line.trim_start().starts_with(['v', '#', 's']));
    let words = shapes.flat_map(str::split_whitespace).count();
    require!(words <= 8 * limits::TRIANGLES, "it has more than {} triangles", limits::TRIANGLES);

    let source = with_even_colours(source);

    // The parser's callback can neither change anything nor fail in words of its own.
    let shared = RefCell::new((collector, Ok(())));
    let loaded = tobj::load_obj_buf(&mut source.as_bytes(), &tobj::GPU_LOAD_OPTIONS, |path| {
        let (collector, outcome) = &mut *shared.borrow_mut();
        let library = collector.neighbour(&path.to_string_lossy(), limits::TEXT_BYTES);
        let library = library.and_then(|asset| Ok(asset.map(|asset| asset.decode(parse_materials)).transpose()?));
        library.map_err(|error| *outcome = Err(error)).ok().flatten().ok_or(LoadError::OpenFileFailed)
    });
    let (collector, outcome) = shared.into_inner();
    outcome?;
    let (models, materials) = loaded.map_err(|cause| format!("it is not a valid OBJ file: {cause}"))?;
    let materials = materials.unwrap_or_default();

    // They are in sRGB, and some exporters count to 255.
    let is_bytes =
        models.iter().flat_map(|model| &model.mesh.vertex_color).any(|&channel| (2.0..=255.0).contains(&channel));
    let light = |channel: f32| colour::to_linear((if is_bytes { channel } else { channel * 255.0 }).round() as u8);

    let mut textures = HashMap::new();
    for tobj::Model { mesh, .. } in models {
        let colours =
            Vec::from_iter(mesh.vertex_color.as_chunks().0.iter().map(|rgb: &[_; 3]| Vec3::from(rgb.map(light))));
        let material = mesh.material_id.and_then(|id| materials.get(id));
        let texture = match textures.get(&mesh.material_id) {
            Some(&known) => known,
            None if material.is_none() && !colours.is_empty() => collector.add_texture(None, Vec4::ONE)?,
            None => add_material(material, collector)?,
        };
        textures.insert(mesh.material_id, texture);
        // OBJ's v runs upwards.
        let uvs = mesh.texcoords.as_chunks().0.iter().map(|&[u, v]| Vec2::new(u, 1.0 - v));
        let corners = mesh.positions.as_chunks().0.iter().zip(uvs.chain(std::iter::repeat(Vec2::ZERO)));
        let vertices = corners.map(|(&position, uv)| Vertex { position: position.into(), uv }).collect();
        let triangles = mesh.indices.as_chunks().0.to_vec();
        collector.add_part(Submesh { vertices, colours, triangles, texture, ..Submesh::default() })?;
    }
    Ok(())
}

/// Whether text has a line that only an OBJ file would.
pub fn has_vertex(bytes: &[u8]) -> bool {
    let is_position = |words: Vec<&str>| words.len() >= 3 && words.iter().all(|word| word.parse::<f32>().is_ok());
    let text = lines(bytes);
    !text.contains('\0')
        && text.lines().any(|line| vertex_words(line).is_some_and(|words| is_position(words.take(3).collect())))
}

fn vertex_words(line: &str) -> Option<impl Iterator<Item = &str>> {
    let mut words = line.split_ascii_whitespace();
    (words.next()? == "v").then(|| words.take_while(|word| !word.starts_with('#')))
}

/// The parser takes a colour for every vertex or for none, and no alpha. Here one that lacks it is white, on any scale.
fn with_even_colours(source: String) -> String {
    let mut lengths = source.lines().filter_map(vertex_words).map(Iterator::count);
    let first = lengths.next();
    if first <= Some(6) && lengths.all(|length| Some(length) == first || length.max(first.unwrap_or(0)) < 6) {
        return source;
    }
    let mut even = String::with_capacity(source.len());
    for line in source.lines() {
        match vertex_words(line).map(|words| Vec::from_iter(words.take(6))) {
            Some(words) if words.len() == 6 => even.extend(["v ", &words.join(" "), "\n"]),
            Some(words) if words.len() >= 3 => even.extend(["v ", &words[..3].join(" "), " inf inf inf\n"]),
            _ => even.extend([line, "\n"]),
        }
    }
    even
}

/// Text whose lines all end in a line feed, since some exporters on the Mac end them in a lone return.
fn lines(bytes: &[u8]) -> String {
    text(bytes).replace("\r\n", "\n").replace('\r', "\n")
}

fn parse_materials(bytes: &[u8], allowance: &Allowance) -> Outcome<(Vec<Material>, HashMap<String, usize>)> {
    // The parser panics on a colour of fewer than three numbers, so it sees only the statements that are used.
    let mut source = String::new();
    for (number, line) in (1..).zip(lines(bytes).lines()) {
        match Vec::from_iter(line.split_whitespace().take(4))[..] {
            ["Kd", grey] => source += &format!("Kd {grey} {grey} {grey}\n"),
            ["Kd"] | ["Kd", _, _] => refuse!("line {number}: a colour needs one number or three"),
            ["newmtl" | "Kd" | "d" | "map_Kd", ..] => source.extend([line, "\n"]),
            _ => {}
        }
    }
    // A list that grows may have room for as many again.
    allowance.spend(source.matches("newmtl").count() * 2 * size_of::<Material>() + 16 * bytes.len())?;
    Ok(tobj::load_mtl_buf(&mut source.as_bytes()).map_err(|cause| format!("it is not a valid MTL file: {cause}"))?)
}

fn add_material(material: Option<&Material>, collector: &mut Collector) -> Outcome<usize> {
    let Some(material) = material else { return collector.add_texture(None, Vec4::new(0.6, 0.6, 0.6, 1.0)) };
    // Options such as `-s 1 1 1` may come before the name.
    let name = material.diffuse_texture.as_deref();
    let name = name.and_then(|name| if name.starts_with('-') { name.split_whitespace().last() } else { Some(name) });
    let image = name.map(|name| collector.image(name)).transpose()?.flatten();
    // Exporters leave a grey or black colour beside a texture, which editors then ignore.
    let colour = material.diffuse.filter(|_| image.is_none()).map_or(Vec3::ONE, Vec3::from);
    collector.add_texture(image, colour.extend(material.dissolve.unwrap_or(1.0)))
}
