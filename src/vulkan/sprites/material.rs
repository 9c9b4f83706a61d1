//! The ways to make a material. They are here because a device trusts the code that it is given.

use crate::error::{Result, ensure};
use crate::sprite::{MaterialId, Materials};

const MAGIC: u32 = 0x0723_0203;
const HEADER_BYTES: usize = 20;

impl Materials {
    /// Registers a fragment shader that was compiled with [`Self::GLSL_HEADER`].
    ///
    /// # Safety
    ///
    /// Anything that begins like SPIR-V goes to the driver unchecked. It must be a valid fragment shader for
    /// Vulkan 1.3 with the entry point `main`, need no optional feature, declare no input, output, resource or
    /// specialisation constant beyond the header's, index nothing out of range, and end.
    pub unsafe fn add_spirv(&mut self, spirv: &[u8]) -> Result<MaterialId> {
        let whole = spirv.len() > HEADER_BYTES && spirv.len().is_multiple_of(4);
        ensure!(whole && spirv.starts_with(&MAGIC.to_le_bytes()), Invalid, "the material is not SPIR-V");
        self.insert(spirv)
    }

    /// Compiles and registers a fragment shader that has `#include "sprite.glsl"`. An error has the compiler's
    /// messages, under `name`.
    ///
    /// # Safety
    ///
    /// What it compiles to must be as [`Self::add_spirv`] asks.
    #[cfg(feature = "shaderc")]
    pub unsafe fn add_glsl(&mut self, name: &str, source: &str) -> Result<MaterialId> {
        // The compiler's wrapper panics on these.
        ensure!(!name.contains('\0') && !source.contains('\0'), Invalid, "the material {name:?} has a null character");
        let compile = || {
            let mut options = shaderc::CompileOptions::new()?;
            options.set_target_env(shaderc::TargetEnv::Vulkan, shaderc::EnvVersion::Vulkan1_2 as u32);
            options.set_include_callback(|wanted, _, _, _| match wanted {
                "sprite.glsl" => {
                    Ok(shaderc::ResolvedInclude { resolved_name: wanted.into(), content: Self::GLSL_HEADER.into() })
                }
                _ => Err("a material can include only sprite.glsl".into()),
            });
            shaderc::Compiler::new()?.compile_into_spirv(
                source,
                shaderc::ShaderKind::Fragment,
                name,
                "main",
                Some(&options),
            )
        };
        let spirv =
            compile().map_err(|error| crate::Error::Invalid(format!("a material does not compile: {error}")))?;
        self.insert(spirv.as_binary_u8())
    }
}
