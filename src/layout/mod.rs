//! Every struct, bit field and constant that a shader sees. `build.rs` turns the files beside this one into
//! GLSL.

/// A run of bits in a word.
#[derive(Clone, Copy)]
pub struct Field {
    first: u32,
    width: u32,
}

impl Field {
    /// One more than the greatest value.
    pub const fn limit(self) -> u32 {
        1 << self.width
    }

    pub const fn put(self, value: u32) -> u32 {
        debug_assert!(value < self.limit());
        value << self.first
    }

    pub const fn get(self, word: u32) -> u32 {
        word >> self.first & (self.limit() - 1)
    }
}

/// Two signed 16-bit values in a word, the first in the low half.
pub fn pair(values: glam::IVec2) -> u32 {
    u32::from(values.x as u16) | u32::from(values.y as u16) << 16
}

/// The inverse of [`pair`].
pub fn unpair(word: u32) -> glam::IVec2 {
    glam::IVec2::new((word as i16).into(), word as i32 >> 16)
}

/// GLSL's names for the types that `shared.rs` may use.
#[allow(non_camel_case_types)]
mod glsl {
    pub type int = i32;
    pub type uint = u32;
    pub type float = f32;
    pub type vec2 = [f32; 2];
    pub type vec4 = [f32; 4];
    pub type ivec4 = [i32; 4];
    pub type mat4 = [f32; 16];
}
use glsl::*;

macro_rules! constants {
    ($($(#[$doc:meta])* $name:ident: $kind:ident = $value:expr;)*) => {
        $($(#[$doc])* #[allow(dead_code, reason = "some are for shaders alone")] pub const $name: $kind = $value;)*
    };
}

macro_rules! fields {
    ($($(#[$doc:meta])* $name:ident = $first:literal..$end:literal;)*) => {
        $($(#[$doc])* #[allow(dead_code, reason = "some are for shaders alone")]
        pub const $name: Field = Field { first: $first, width: $end - $first };)*
    };
}

macro_rules! field_type {
    ($kind:ident) => {
        $kind
    };
    ($kind:ident $length:literal) => {
        [$kind; $length]
    };
}

macro_rules! structs {
    ($($(#[$doc:meta])* $name:ident {
        $($(#[$field_doc:meta])* $field:ident: $kind:ident $([$length:literal])?,)*
    })*) => {
        $($(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
        #[repr(C)]
        pub struct $name {
            $($(#[$field_doc])* pub $field: field_type!($kind $($length)?),)*
        })*

        /// Each struct's name, size and field offsets.
        #[cfg(test)]
        pub const STRUCTS: &[(&str, usize, &[usize])] =
            &[$((stringify!($name), size_of::<$name>(), &[$(std::mem::offset_of!($name, $field)),*])),*];
    };
}

macro_rules! shared {
    ($($section:ident { $($body:tt)* })*) => { $($section! { $($body)* })* };
}

include!("shared.rs");

/// A rectangle of merged faces, or one part of a model, as extraction makes it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Instance {
    pub shape: u32,
    pub part: u32,
}

impl Instance {
    /// What the device keeps of it, besides its batch.
    pub fn resident_word(self) -> u32 {
        RESIDENT_PLACE.get(self.shape)
            | RESIDENT_FACE.put(PART_FACE.get(self.part))
            | RESIDENT_PADDING.put(SHAPE_PADDING.get(self.shape))
            | RESIDENT_NEVER_A_POINT.put(SHAPE_NEVER_A_POINT.get(self.shape))
    }
}

pub mod field {
    use super::glsl::*;

    include!("field.rs");
}

pub mod lists {
    use super::Field;
    use super::glsl::*;

    include!("lists.rs");
}

pub mod sprites {
    use super::glsl::*;

    include!("sprites.rs");
}

#[cfg(test)]
mod tests;
