// Included by `layout/mod.rs` as Rust and by `build.rs` as GLSL.

shared! {
    constants {
        /// Texture coordinates are fixed point.
        UV_ONE: uint = 32768;
        /// A hardware instance covers this many sprites, since devices draw tiny instances slowly.
        SPRITES_PER_INSTANCE: uint = 64;
        /// The most atlases that one draw reads, if the device allows so many.
        MAX_BOUND_ATLASES: uint = 64;

        // What lies beyond the edge of a mesh's image.
        WRAP_CLAMP: uint = 0;
        WRAP_REPEAT: uint = 1;
        WRAP_MIRROR: uint = 2;

        // Descriptor bindings. `sprite.glsl`, which users compile by itself, spells out the first.
        BINDING_ATLASES: uint = 0;
        BINDING_RECORDS: uint = 1;
        BINDING_INDICES: uint = 2;
        BINDING_TILES: uint = 3;
        BINDING_AMBIENCE: uint = 4;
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

        /// What a layer of billboards needs to find the world's light.
        Ambience {
            /// The camera's chunk, and the layer's origin from its corner.
            chunk: ivec4,
            origin: vec4,
            /// The colour of full sky light, then the least light.
            daylight: vec4,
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

        /// A corner of a triangle.
        ShapeVertex {
            /// In clip space for a decal. Otherwise x and y are in pixels.
            position: vec4,
            uv: vec2,
            colour: uint,
            padding: uint,
        }

        /// A line that has been cut to the view.
        LineRecord {
            /// In pixels, the nearer first.
            ends: vec4,
            /// For two axis-aligned planes that hold it, how their depth changes in a pixel to the right and down.
            slopes: vec4,
            /// In linear light, multiplied by its alpha.
            colour: vec4,
            depths: vec2,
            width: float,
            padding: uint,
        }

        /// The push constants of a draw of marks or triangles.
        ShapeDraw {
            /// As `sprite_region_`.
            region: ivec4,
            /// At a depth `d`, coming nearer by a pixel's width adds `x d + y` to it, and by a block `z d^2 + w`.
            depth_scales: vec4,
            clip_per_pixel: vec2,
            /// How far from a pixel's centre a face's depth may have been taken, in pixels.
            slip: float,
            /// One of `WRAP_*`.
            wrap: uint,
        }
    }
}
