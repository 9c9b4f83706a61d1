//! Rewrites a glTF document's extensions in terms of the core format, where that can say the same.

use serde_json::{Value, json};

use crate::import::error::{Outcome, refuse};

/// Those that a file may require, besides any of materials and lights. What a block cannot show of them is left out.
const KNOWN: [&str; 8] = [
    "EXT_mesh_gpu_instancing",
    "EXT_texture_webp",
    "KHR_animation_pointer",
    "KHR_interactivity",
    "KHR_mesh_quantization",
    "KHR_node_visibility",
    "KHR_texture_transform",
    "KHR_xmp_json_ld",
];
const KNOWN_FAMILIES: [&str; 4] = ["KHR_materials_", "KHR_lights_", "EXT_lights_", "KHR_node_"];

/// Glass that a renderer shows only by refraction still has to be seen.
const LEAST_ALPHA: f64 = 0.2;

pub fn lower(document: &mut Value) -> Outcome<()> {
    let required = document.as_object_mut().and_then(|keys| keys.remove("extensionsRequired")).unwrap_or_default();
    for name in required.as_array().into_iter().flatten().filter_map(Value::as_str) {
        if !KNOWN.contains(&name) && !KNOWN_FAMILIES.iter().any(|family| name.starts_with(family)) {
            refuse!("it needs the extension {name}, which is not supported: export it without, and uncompressed");
        }
    }
    // They are not played, and with `KHR_animation_pointer` the core format would refuse them.
    _ = document.as_object_mut().and_then(|keys| keys.remove("animations"));
    for texture in entries(document, "textures").filter(|texture| texture["source"].is_null()) {
        if let Some(source) = texture["extensions"]["EXT_texture_webp"]["source"].as_u64() {
            texture["source"] = source.into();
        }
    }
    for node in entries(document, "nodes") {
        if node["extensions"]["KHR_node_visibility"]["visible"] == false {
            *node = json!({});
        }
    }
    entries(document, "materials").for_each(lower_material);
    Ok(())
}

/// The objects in one of a document's lists.
fn entries<'a>(document: &'a mut Value, list: &str) -> impl Iterator<Item = &'a mut Value> + use<'a> {
    document.get_mut(list).and_then(Value::as_array_mut).into_iter().flatten().filter(|entry| entry.is_object())
}

fn lower_material(material: &mut Value) {
    let glossy = &material["extensions"]["KHR_materials_pbrSpecularGlossiness"];
    if glossy.is_object() {
        let keys = [("baseColorFactor", "diffuseFactor"), ("baseColorTexture", "diffuseTexture")];
        let pairs = keys.into_iter().filter_map(|(core, own)| Some((core, glossy.get(own)?.clone())));
        material["pbrMetallicRoughness"] = pairs.collect();
    }
    let transmission = &material["extensions"]["KHR_materials_transmission"];
    // With a texture, only parts of it are clear.
    let clearness =
        transmission["transmissionFactor"].as_f64().filter(|_| transmission["transmissionTexture"].is_null());
    let surface = &material["pbrMetallicRoughness"];
    if let Some(clearness) = clearness.filter(|&share| share > 0.0 && (surface.is_object() || surface.is_null())) {
        let [r, g, b, alpha] = [0, 1, 2, 3].map(|channel| surface["baseColorFactor"][channel].as_f64().unwrap_or(1.0));
        material["pbrMetallicRoughness"]["baseColorFactor"] =
            json!([r, g, b, alpha * (1.0 - clearness).max(LEAST_ALPHA)]);
        material["alphaMode"] = "BLEND".into();
    }
}
