//! The fragment shaders that users bring.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use rustc_hash::FxHashMap;

use crate::error::{Error, Result};

/// Names a material. Later materials compare greater.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MaterialId(pub(super) u32);

impl MaterialId {
    /// Material 0, which multiplies the image by the tint.
    pub const BUILT_IN: Self = Self(0);
}

/// Fragment shaders for sprites, which a [`Layer`](super::Layer) is given. It needs no device; dropping it lets
/// renderers drop their pipelines.
#[derive(Clone, Default)]
pub struct Materials {
    spirv: FxHashMap<MaterialId, Arc<[u8]>>,
}

impl Materials {
    /// The text of `sprite.glsl`, which a material includes. It declares what the shader can read and call.
    pub const GLSL_HEADER: &str = include_str!(concat!(env!("OUT_DIR"), "/sprite.glsl"));

    /// A set with only the built-in material.
    pub fn new() -> Self {
        Self::default()
    }

    pub(crate) fn insert(&mut self, spirv: &[u8]) -> Result<MaterialId> {
        // No number is used twice in a process, so that a material of another set is refused.
        static LAST: AtomicU32 = AtomicU32::new(0);
        let last = LAST.try_update(Ordering::Relaxed, Ordering::Relaxed, |last| last.checked_add(1));
        let material =
            MaterialId(last.map_err(|last| Error::Limit(format!("a process has at most {last} materials")))? + 1);
        self.spirv.insert(material, spirv.into());
        Ok(material)
    }

    pub(crate) fn ids(&self) -> impl Iterator<Item = MaterialId> {
        self.spirv.keys().copied()
    }

    pub(super) fn spirv(&self, material: MaterialId) -> Option<&Arc<[u8]>> {
        self.spirv.get(&material)
    }
}

impl fmt::Debug for Materials {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_set().entries(self.spirv.keys()).finish()
    }
}
