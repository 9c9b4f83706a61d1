// Included by `layout/mod.rs` as Rust and by `build.rs` as GLSL.

shared! {
    constants {
        /// The same for blocks and for sprites.
        BINDING_LIGHT_FIELD: uint = 18;

        // A chunk has one more cell on every side. A cell has four bits each for red, green and blue
        // lamp light and for sky light.
        FIELD_SIDE: int = 18;
        FIELD_OPEN_SKY: uint = 0xf000;
        FIELD_SOLID: uint = 0xfff0;
        /// Set in an entry that is the light of all its chunk, and not the word at which its cells start.
        FIELD_IS_EVEN: uint = 0x4000_0000;
        FIELD_HASH_X: uint = 0x1e37_79b1;
        FIELD_HASH_Y: uint = 0x05eb_ca77;
        FIELD_HASH_Z: uint = 0x42b2_ae3d;
    }
}
