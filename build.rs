//! Provides the SPIR-V: compiled from `shaders` with the `shaderc` feature, else the committed copy if it is fresh.

use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

const COMMITTED: &str = "shaders/spirv";
const HASH_FILE: &str = "sources.hash";
/// Set by `scripts/shaders`, to overwrite the committed SPIR-V.
const UPDATE: &str = "ASHVOX_UPDATE_SPIRV";

/// Each SPIR-V module's name, its source in `shaders`, and the macros that it defines.
const MODULES: &[(&str, &str, &[&str])] = &[
    ("ranges.comp", "culling/ranges.comp", &[]),
    ("cull_segments.comp", "culling/segments.comp", &[]),
    ("cull_instances.comp", "culling/instances.comp", &[]),
    ("draws.comp", "culling/draws.comp", &[]),
    ("pyramid_base.comp", "culling/pyramid_base.comp", &[]),
    ("pyramid_base_multisampled.comp", "culling/pyramid_base.comp", &["MULTISAMPLED"]),
    ("pyramid_reduce.comp", "culling/pyramid_reduce.comp", &[]),
    ("face.vert", "blocks/face.vert", &[]),
    ("face_exact.vert", "blocks/face.vert", &["EXACT"]),
    ("mesh.vert", "blocks/mesh.vert", &[]),
    ("mesh_exact.vert", "blocks/mesh.vert", &["EXACT"]),
    ("point.vert", "blocks/point.vert", &["EXACT", "POINT"]),
    ("point_translucent.vert", "blocks/point.vert", &["EXACT"]),
    ("solid.frag", "blocks/surface.frag", &["SOLID"]),
    ("cutout.frag", "blocks/surface.frag", &[]),
    ("exact.frag", "blocks/surface.frag", &["EXACT"]),
    ("exact_depth.frag", "blocks/surface.frag", &["EXACT", "WRITES_DEPTH"]),
    ("point.frag", "blocks/surface.frag", &["EXACT", "WRITES_DEPTH", "POINT"]),
    ("data.frag", "blocks/surface.frag", &["EXACT", "WRITES_DEPTH", "DATA"]),
    ("translucent.frag", "blocks/surface.frag", &["EXACT", "TRANSLUCENT"]),
    ("caster.frag", "blocks/caster.frag", &[]),
    ("sort.comp", "translucency/sort.comp", &[]),
    ("blend.vert", "translucency/blend.vert", &[]),
    ("blend.frag", "translucency/blend.frag", &[]),
    ("sky.vert", "sky/sky.vert", &[]),
    ("sky.frag", "sky/sky.frag", &[]),
    ("ground.frag", "sky/ground.frag", &[]),
    ("film.comp", "stills/film.comp", &[]),
    ("sprite.vert", "sprites/sprite.vert", &[]),
    ("sprite.frag", "sprites/sprite.frag", &[]),
    ("line.vert", "sprites/line.vert", &[]),
    ("line.frag", "sprites/line.frag", &[]),
    ("decal.vert", "sprites/shape.vert", &[]),
    ("decal.frag", "sprites/decal.frag", &[]),
    ("decal_front.frag", "sprites/decal.frag", &["FRONT"]),
    ("triangle.vert", "sprites/shape.vert", &["IN_PIXELS"]),
    ("triangle.frag", "sprites/triangle.frag", &[]),
    ("overlay.frag", "sprites/overlay.frag", &[]),
];

/// Each shader's path within `shaders`, and its text.
type Sources = Vec<(String, String)>;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=shaders");
    println!("cargo::rerun-if-env-changed={UPDATE}");
    let mut sources = layouts();
    read_sources("", &mut sources)?;
    sources.sort();
    for header in ["block.glsl", "sprite.glsl"] {
        fs::write(Path::new(&env::var("OUT_DIR")?).join(header), expand(header, &sources)?)?;
    }
    let folder = spirv_folder(&sources)?;
    println!("cargo::rustc-env=ASHVOX_SPIRV={}", std::path::absolute(folder)?.display());
    Ok(())
}

/// `folder` is empty or ends in a slash.
fn read_sources(folder: &str, sources: &mut Sources) -> Result<(), Box<dyn Error>> {
    for entry in fs::read_dir(Path::new("shaders").join(folder))? {
        let entry = entry?;
        let name = format!("{folder}{}", entry.file_name().display());
        if entry.path().is_dir() {
            read_sources(&format!("{name}/"), sources)?;
        } else if [".vert", ".frag", ".comp", ".glsl"].iter().any(|ending| name.ends_with(ending)) {
            // Git may have changed the line ends.
            sources.push((name, fs::read_to_string(entry.path())?.replace('\r', "")));
        }
    }
    Ok(())
}

fn text_of<'a>(name: &str, sources: &'a Sources) -> Result<&'a str, String> {
    sources
        .iter()
        .find(|(found, _)| found == name)
        .map(|(_, text)| &**text)
        .ok_or(format!("there is no shaders/{name}"))
}

/// A shader's text, with that of each file that it includes in the include's place.
fn expand(name: &str, sources: &Sources) -> Result<String, Box<dyn Error>> {
    let line = |line: &str| match line.strip_prefix("#include ") {
        Some(included) => expand(included.trim_matches('"'), sources),
        None => Ok(format!("{line}\n")),
    };
    text_of(name, sources)?.lines().map(line).collect()
}

/// FNV-1a of the sources, since versions of the compiler give different bytes for the same ones.
fn hash(sources: &Sources) -> String {
    let modules = format!("{MODULES:?}");
    let bytes = sources.iter().flat_map(|(name, text)| name.bytes().chain(text.bytes())).chain(modules.bytes());
    format!(
        "{:016x}",
        bytes.fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
    )
}

#[cfg(not(feature = "shaderc"))]
fn spirv_folder(sources: &Sources) -> Result<PathBuf, Box<dyn Error>> {
    if fs::read_to_string(Path::new(COMMITTED).join(HASH_FILE)).unwrap_or_default().trim() != hash(sources) {
        println!(
            "cargo::error=the SPIR-V in {COMMITTED} is stale: run scripts/shaders, or build with --features shaderc"
        );
    }
    Ok(env::current_dir()?.join(COMMITTED))
}

#[cfg(feature = "shaderc")]
fn spirv_folder(sources: &Sources) -> Result<PathBuf, Box<dyn Error>> {
    let folder =
        if env::var_os(UPDATE).is_some() { COMMITTED.into() } else { Path::new(&env::var("OUT_DIR")?).join("spirv") };
    // A module that is no longer listed must go.
    let _ = fs::remove_dir_all(&folder);
    fs::create_dir_all(&folder)?;
    let compiler = shaderc::Compiler::new()?;
    for (name, source, macros) in MODULES {
        // Not optimised: drivers do that, and a test needs the names to check struct layouts.
        let mut options = shaderc::CompileOptions::new()?;
        options.set_target_env(shaderc::TargetEnv::Vulkan, shaderc::EnvVersion::Vulkan1_2 as u32);
        options.set_warnings_as_errors();
        options.set_include_callback(|wanted, _, _, _| {
            Ok(shaderc::ResolvedInclude { resolved_name: wanted.into(), content: text_of(wanted, sources)?.into() })
        });
        macros.iter().for_each(|name| options.add_macro_definition(name, None));
        let kind = match &name[name.len() - 4..] {
            "vert" => shaderc::ShaderKind::Vertex,
            "frag" => shaderc::ShaderKind::Fragment,
            _ => shaderc::ShaderKind::Compute,
        };
        match compiler.compile_into_spirv(text_of(source, sources)?, kind, source, "main", Some(&options)) {
            Ok(spirv) => fs::write(folder.join(format!("{name}.spv")), spirv.as_binary_u8())?,
            Err(error) => error.to_string().lines().for_each(|line| println!("cargo::error={line}")),
        }
    }
    fs::write(folder.join(HASH_FILE), hash(sources) + "\n")?;
    Ok(folder)
}

/// The shared files of `src/layout` as GLSL. A bit field is an `ivec2` of its first bit and width.
fn layouts() -> Sources {
    let mut glsl = String::new();
    macro_rules! constants {
        ($($(#[$doc:meta])* $name:ident: $kind:ident = $value:expr;)*) => {
            $(let _ = writeln!(glsl, "const {} {} = {};", stringify!($kind), stringify!($name), $value);)*
        };
    }
    macro_rules! fields {
        ($($(#[$doc:meta])* $name:ident = $first:literal..$end:literal;)*) => {
            $(let _ = writeln!(glsl, "const ivec2 {} = ivec2({}, {});", stringify!($name), $first, $end - $first);)*
        };
    }
    macro_rules! structs {
        ($($(#[$doc:meta])* $name:ident {
            $($(#[$field_doc:meta])* $field:ident: $kind:ident $([$length:literal])?,)*
        })*) => {
            $(glsl += concat!(
                "struct ", stringify!($name), " {\n",
                $(stringify!($kind), " ", stringify!($field), $("[", $length, "]",)? ";\n",)*
                "};\n",
            );)*
        };
    }
    macro_rules! shared {
    ($($section:ident { $($body:tt)* })*) => { { $($section! { $($body)* })* } };
}
    include!("src/layout/shared.rs");
    let blocks = std::mem::take(&mut glsl);
    include!("src/layout/field.rs");
    let field = std::mem::take(&mut glsl);
    include!("src/layout/lists.rs");
    let lists = std::mem::take(&mut glsl);
    include!("src/layout/sprites.rs");
    [("layout.glsl", blocks), ("field_layout.glsl", field), ("list_layout.glsl", lists), ("sprite_layout.glsl", glsl)]
        .map(|(name, text)| (name.into(), text))
        .into()
}
