// Included by `layout/mod.rs` as Rust and by `build.rs` as GLSL.

shared! {
    constants {
        /// Texture coordinates are fixed point.
        UV_ONE: uint = 32768;
        /// A hardware instance covers this many sprites, since devices draw tiny instances slowly.
        SPRITES_PER_INSTANCE: uint = 64;
        /// The most atlases that one draw reads, if the device allows so many.
        MAX_BOUND_ATLASES: uint = 64;

        // Descriptor bindings. `sprite.glsl`, which users compile by itself, spells out the first.
        BINDING_ATLASES: uint = 0;
        BINDING_RECORDS: uint = 1;
        BINDING_INDICES: uint = 2;
        BINDING_TILES: uint = 3;
    }

    structs {
        /// What differs from sprite to sprite, as the batcher stores it and the vertex shader reads it.
        SpriteRecord {
            /// The position, then the rotation.
            pose: vec4,
            scale: vec2,
            anchor: vec2,
            /// Two 16-bit coordinates each.
            uv_min: uint,
            uv_max: uint,
            tint: uint,
            frame: uint,
        }

        /// What the sprites of one look share.
        SpriteTile {
            /// The image's place on its atlas, in 16-bit pairs. A deallocated image has no size.
            corner: uint,
            size: uint,
            /// Which of the bound atlases.
            atlas: uint,
            additive: uint,
        }

        /// The push constants of a draw.
        SpriteDraw {
            parameters: vec4,
            clip_from_position: mat4,
            /// A unit along a sprite's width and height, in clip space.
            right: vec4,
            down: vec4,
            /// The draw's part of the order.
            first: uint,
            end: uint,
            /// Where the order and the looks begin among the instances, in words.
            order_start: uint,
            looks_start: uint,
        }
    }
}
