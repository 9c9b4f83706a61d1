//! The ways to make a material. They are here because a device trusts the code that it is given.

use std::sync::Arc;

use crate::error::{Result, ensure};
use crate::frame::BlockMaterial;
use crate::sprite::{MaterialId, Materials};

const MAGIC: u32 = 0x0723_0203;
const HEADER_BYTES: usize = 20;

impl Materials {
    /// Registers a fragment shader that was compiled with [`Self::GLSL_HEADER`].
    ///
    /// # Errors
    ///
    /// If it is not SPIR-V.
    ///
    /// # Safety
    ///
    /// Anything that begins like SPIR-V goes to the driver unchecked. It must be a valid fragment shader for
    /// Vulkan 1.3 with the entry point `main`, need no optional feature, declare no input, output, resource or
    /// specialisation constant beyond the header's, index nothing out of range, and end.
    pub unsafe fn add_spirv(&mut self, spirv: &[u8]) -> Result<MaterialId> {
        check(spirv)?;
        self.insert(spirv)
    }

    /// Compiles and registers a fragment shader that has `#include "sprite.glsl"`.
    ///
    /// # Errors
    ///
    /// With the compiler's messages, under `name`.
    ///
    /// # Safety
    ///
    /// What it compiles to must be as [`Self::add_spirv`] asks.
    #[cfg(feature = "shaderc")]
    pub unsafe fn add_glsl(&mut self, name: &str, source: &str) -> Result<MaterialId> {
        self.insert(&compile(name, source, ("sprite.glsl", Self::GLSL_HEADER), 0)?)
    }
}

impl BlockMaterial {
    /// A material from its [variants](Self::VARIANTS), compiled with this version's [`Self::GLSL_HEADER`].
    ///
    /// # Errors
    ///
    /// If one is not SPIR-V.
    ///
    /// # Safety
    ///
    /// As for [`Materials::add_spirv`].
    pub unsafe fn from_spirv(variants: [&[u8]; Self::VARIANTS]) -> Result<Self> {
        variants.into_iter().try_for_each(check)?;
        Ok(Self { spirv: Arc::new(variants.map(Box::from)), parameters: [0.0; 4] })
    }

    /// Compiles a fragment shader that has `#include "block.glsl"` and defines `block_material`.
    ///
    /// # Errors
    ///
    /// With the compiler's messages, under `name`.
    ///
    /// # Safety
    ///
    /// What it compiles to must be as [`Self::from_spirv`] asks.
    #[cfg(feature = "shaderc")]
    pub unsafe fn from_glsl(name: &str, source: &str) -> Result<Self> {
        let variant = |number| compile(name, source, ("block.glsl", Self::GLSL_HEADER), number);
        let variants = (0..Self::VARIANTS).map(variant).collect::<Result<Vec<_>>>()?;
        // SAFETY: the caller's promise.
        unsafe { Self::from_spirv(std::array::from_fn(|number| &variants[number][..])) }
    }
}

fn check(spirv: &[u8]) -> Result<()> {
    let whole = spirv.len() > HEADER_BYTES && spirv.len().is_multiple_of(4);
    ensure!(whole && spirv.starts_with(&MAGIC.to_le_bytes()), Invalid, "the material is not SPIR-V");
    Ok(())
}

/// `header` is the name and text of the one file that the source may include.
#[cfg(feature = "shaderc")]
fn compile(name: &str, source: &str, (header, text): (&str, &str), variant: usize) -> Result<Vec<u8>> {
    // The compiler's wrapper panics on these.
    ensure!(!name.contains('\0') && !source.contains('\0'), Invalid, "the material {name:?} has a null character");
    let compile = || {
        let mut options = shaderc::CompileOptions::new()?;
        options.set_target_env(shaderc::TargetEnv::Vulkan, shaderc::EnvVersion::Vulkan1_2 as u32);
        options.add_macro_definition("BLOCK_VARIANT", Some(&variant.to_string()));
        options.set_include_callback(|wanted, _, _, _| {
            let found = || shaderc::ResolvedInclude { resolved_name: header.into(), content: text.into() };
            (wanted == header).then(found).ok_or_else(|| format!("a material can include only {header}"))
        });
        let (compiler, kind) = (shaderc::Compiler::new()?, shaderc::ShaderKind::Fragment);
        compiler.compile_into_spirv(source, kind, name, "main", Some(&options))
    };
    let spirv = compile().map_err(|error| crate::Error::Invalid(format!("a material does not compile: {error}")))?;
    Ok(spirv.as_binary_u8().to_vec())
}
