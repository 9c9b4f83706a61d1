//! Wavefront OBJ, with its MTL files.

use std::cell::RefCell;
use std::collections::HashMap;

use glam::{Vec2, Vec3, Vec4};
use tobj::{LoadError, Material};

use super::parts::{Collector, Submesh};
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

    let mut textures = HashMap::new();
    for tobj::Model { mesh, .. } in models {
        let texture = match textures.get(&mesh.material_id) {
            Some(&known) => known,
            None => add_material(mesh.material_id.and_then(|id| materials.get(id)), collector)?,
        };
        textures.insert(mesh.material_id, texture);
        // OBJ's v runs upwards.
        let uvs = mesh.texcoords.as_chunks().0.iter().map(|&[u, v]| Vec2::new(u, 1.0 - v));
        let corners = mesh.positions.as_chunks().0.iter().zip(uvs.chain(std::iter::repeat(Vec2::ZERO)));
        let vertices = corners.map(|(&position, uv)| Vertex { position: position.into(), uv }).collect();
        let triangles = mesh.indices.as_chunks().0.to_vec();
        collector.add_part(Submesh { vertices, triangles, texture, two_sided: false })?;
    }
    Ok(())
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
