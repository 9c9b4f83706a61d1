//! Provides the SPIR-V: compiled from `shaders` with the `shaderc` feature, else the committed copy if it is fresh.

use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

const COMMITTED: &str = "shaders/spirv";
const HASH_FILE: &str = "sources.hash";
/// Set by `scripts/shaders`, to overwrite the committed SPIR-V.
const UPDATE: &str = "ASHVOX_UPDATE_SPIRV";

/// Each shader's file name and text.
type Sources = Vec<(String, String)>;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=shaders");
    println!("cargo::rerun-if-env-changed={UPDATE}");
    let mut sources = layouts();
    for path in fs::read_dir("shaders")?.map(|entry| entry.map(|entry| entry.path())) {
        let path = path?;
        if is_stage(&path) || path.extension().is_some_and(|extension| extension == "glsl") {
            // Git may have changed the line ends.
            let text = fs::read_to_string(&path)?.replace('\r', "");
            sources.push((path.file_name().unwrap_or_default().to_string_lossy().into_owned(), text));
        }
    }
    sources.sort();
    fs::write(Path::new(&env::var("OUT_DIR")?).join("block.glsl"), expand("block.glsl", &sources)?)?;
    let folder = spirv_folder(&sources)?;
    println!("cargo::rustc-env=ASHVOX_SPIRV={}", std::path::absolute(folder)?.display());
    Ok(())
}

fn is_stage(path: &Path) -> bool {
    path.extension().is_some_and(|extension| ["vert", "frag", "comp"].iter().any(|stage| extension == *stage))
}

/// A shader's text, with that of each file that it includes in the include's place.
fn expand(name: &str, sources: &Sources) -> Result<String, Box<dyn Error>> {
    let (_, text) = sources.iter().find(|(found, _)| found == name).ok_or(format!("there is no shaders/{name}"))?;
    let line = |line: &str| match line.strip_prefix("#include ") {
        Some(included) => expand(included.trim_matches('"'), sources),
        None => Ok(format!("{line}\n")),
    };
    text.lines().map(line).collect()
}

/// FNV-1a of the sources, since versions of the compiler give different bytes for the same ones.
fn hash(sources: &Sources) -> String {
    let bytes = sources.iter().flat_map(|(name, text)| name.bytes().chain(text.bytes()));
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
    let folder = if env::var_os(UPDATE).is_some() { COMMITTED.into() } else { PathBuf::from(env::var("OUT_DIR")?) };
    let compiler = shaderc::Compiler::new()?;
    // Not optimised: drivers do that, and a test needs the names to check struct layouts.
    let mut options = shaderc::CompileOptions::new()?;
    options.set_target_env(shaderc::TargetEnv::Vulkan, shaderc::EnvVersion::Vulkan1_2 as u32);
    options.set_warnings_as_errors();
    options.set_include_callback(|wanted, _, _, _| {
        let (name, text) = sources.iter().find(|(name, _)| name == wanted).ok_or("no such file in shaders")?;
        Ok(shaderc::ResolvedInclude { resolved_name: name.clone(), content: text.clone() })
    });
    for (name, text) in sources.iter().filter(|(name, _)| is_stage(Path::new(name))) {
        let kind = match &name[name.len() - 4..] {
            "vert" => shaderc::ShaderKind::Vertex,
            "frag" => shaderc::ShaderKind::Fragment,
            _ => shaderc::ShaderKind::Compute,
        };
        match compiler.compile_into_spirv(text, kind, name, "main", Some(&options)) {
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
    include!("src/layout/sprites.rs");
    vec![("layout.glsl".to_owned(), blocks), ("sprite_layout.glsl".to_owned(), glsl)]
}
