//! The fragment shaders that users bring for blocks.

use std::fmt;
use std::sync::Arc;

/// A fragment shader that colours the surfaces of some block types, given to
/// [`Frame::with_materials`](crate::Frame::with_materials).
///
/// It needs no device. Clones share the shader, and dropping the last lets renderers drop their pipelines.
#[derive(Clone)]
pub struct BlockMaterial {
    pub(crate) spirv: Arc<[Box<[u8]>; Self::VARIANTS]>,
    /// The shader's `block_parameters`, which are zero at first.
    pub parameters: [f32; 4],
}

impl BlockMaterial {
    /// The text of `block.glsl`, which a material includes. Its top declares what the shader can read and call.
    pub const GLSL_HEADER: &str = include_str!(concat!(env!("OUT_DIR"), "/block.glsl"));

    /// A material is compiled this many times, with `BLOCK_VARIANT` defined as 0, 1 and so on.
    pub const VARIANTS: usize = 4;

    /// Whether both draw alike.
    pub(crate) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.spirv, &other.spirv) && self.parameters == other.parameters
    }
}

impl fmt::Debug for BlockMaterial {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("BlockMaterial").field("parameters", &self.parameters).finish_non_exhaustive()
    }
}
