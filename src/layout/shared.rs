// Included by `layout/mod.rs` as Rust and by `build.rs` as GLSL.

shared! {
    constants {
        /// Model positions and face texture coordinates are fixed point, so that faces which meet do so exactly.
        UNITS_PER_BLOCK: int = 4096;
        NEAR_PLANE: float = 0.1;
        /// How many blocks a model may stick out of its own cell.
        MAX_REACH: int = 6;
        /// A chunk's instances are sorted into a run for each facing, then one for meshes.
        MESH_RUN: uint = 6;
        RUNS: uint = 7;
        /// A hardware instance covers `4^n` records, for `n` up to this.
        MAX_COPIES_LOG4: uint = 3;
        /// The index buffer starts with one index for each slot, which draws faces as points.
        DOT_FIRST_INDEX: uint = 0;
        /// The shade of a surface that lighting leaves alone.
        FULL_SHADE: uint = 250;
        /// The instances that one culling work item covers.
        GROUP_SIZE: uint = 8;
        WORKGROUP_SIZE: uint = 64;
        /// A face that spans at most this many pixels each way is drawn as one point instead of two triangles.
        DOT_SIZE: int = 6;
        /// The most workgroups along one axis that every device allows.
        MAX_WORKGROUPS: uint = 65535;
        /// The side of the depth pyramid's workgroups.
        PYRAMID_TILE: uint = 8;
        /// The levels of its first pass: an invocation makes two, and each halving of the tile another.
        PYRAMID_BASE_LEVELS: int = 5;
        /// A texel of the pyramid's finest level spans two to the power of this many pixels.
        PYRAMID_SHIFT: uint = 2;
        /// Culled instances hold 16-bit positions relative to the camera's chunk.
        MAX_DISTANCE: uint = 2047;

        /// How many views remember what they saw. Further ones share a memory, which costs only time.
        HISTORIES: uint = 4;

        // What a culling pass does.
        /// Rewinds the cursors after an upload. Otherwise a view's last pass has done that.
        PHASE_RESET: uint = 0;
        /// Keeps what passed the last frame's occlusion test.
        PHASE_SEEN: uint = 1;
        /// Tests everything against the depth pyramid, and keeps what the phase before did not.
        PHASE_NEW: uint = 2;
        /// Keeps everything in range: culling is off.
        PHASE_ALL: uint = 3;

        // Descriptor bindings.
        BINDING_VIEW: uint = 0;
        BINDING_MODELS: uint = 1;
        BINDING_ATLAS: uint = 2;
        BINDING_PYRAMID: uint = 3;
        BINDING_PYRAMID_OUT: uint = 4;
        BINDING_DEPTH: uint = 5;
        BINDING_CHUNKS: uint = 6;
        BINDING_INSTANCES: uint = 7;
        BINDING_WORK: uint = 8;
        BINDING_VISIBLE: uint = 9;
        BINDING_CURSORS: uint = 10;
        BINDING_RANGES: uint = 11;
        BINDING_COMMANDS: uint = 12;
        BINDING_COUNTS: uint = 13;
        BINDING_LIGHT_POINTERS: uint = 14;
        BINDING_LIGHT_CELLS: uint = 15;
        // `lists.glsl`, which users compile into sprite materials, spells these out.
        BINDING_LIST_HEADS: uint = 16;
        BINDING_LIST_NODES: uint = 17;

        // Specialisation constants.
        OPTION_PHASE: uint = 0;
        OPTION_SAMPLES: uint = 1;
        OPTION_ORTHOGRAPHIC: uint = 2;
        OPTION_CUTOUT: uint = 3;
        OPTION_BEST_FILTER: uint = 4;
        OPTION_FOG: uint = 5;
        OPTION_SKY: uint = 6;
        OPTION_DOTS: uint = 7;
        OPTION_LIGHTING: uint = 8;
        OPTION_NIGHT: uint = 9;
        OPTION_BIOMES: uint = 10;
        /// Whether vertex shaders hand the rays on, for a driver whose fragment shaders are slow to read uniforms.
        OPTION_RAYS_VARY: uint = 11;
        /// Whether the view shows what surfaces are and where, in place of their colour.
        OPTION_DATA: uint = 12;
        /// Whether any block has a part that is not a face on its cell's boundary.
        OPTION_MODELS: uint = 13;
        OPTIONS: uint = 14;

        LIGHTING_NONE: uint = 0;
        LIGHTING_FLAT: uint = 1;
        LIGHTING_SMOOTH: uint = 2;
    }

    fields {
        // An extracted instance's shape: the least cell in the chunk, and the size less one along the face's tangents.
        SHAPE_X = 0..4;
        SHAPE_Y = 4..8;
        SHAPE_Z = 8..12;
        SHAPE_WIDTH = 12..16;
        SHAPE_HEIGHT = 16..20;
        SHAPE_SIZE = 12..20;
        SHAPE_RUN = 20..23;
        /// Zero for a face on its cells' boundary, else one more than the blocks that the part sticks out of them.
        SHAPE_SLACK = 23..26;
        /// Meshes and translucent faces are always drawn as triangles.
        SHAPE_NEVER_A_DOT = 27..28;
        /// For baking light: whether the part is at full brightness, and whether corners leave it undarkened.
        SHAPE_GLOWS = 28..29;
        SHAPE_UNOCCLUDED = 29..30;
        /// Zero, or one more than the `BiomeTint` that colours the part.
        SHAPE_TINT = 30..32;

        // A light pointer: the instance's first light cell, and whether that one serves for all.
        POINTER_CELL = 0..23;
        POINTER_UNIFORM = 31..32;
        /// Whether the cell before that holds the instance's biome tint.
        POINTER_TINTED = 30..31;

        // An extracted instance's part.
        PART_FACE = 0..8;
        PART_BATCH = 8..31;

        // A resident instance's word, which starts with the cell and size of its shape. Its batch lies apart.
        RESIDENT_PLACE = 0..20;
        RESIDENT_FACE = 20..28;
        /// The size and the face.
        RESIDENT_EXTENT = 12..28;
        RESIDENT_SLACK = 28..31;
        RESIDENT_NEVER_A_DOT = 31..32;

        // The halves of a packed box: three coordinates of five bits, each plus `MAX_REACH`.
        BOX_LEAST = 0..15;
        BOX_GREATEST = 15..30;
        CORNER_X = 0..5;
        CORNER_Y = 5..10;
        CORNER_Z = 10..15;

        // `WorkItem::instances`.
        WORK_FIRST = 0..24;
        WORK_LAST = 24..27;
        WORK_RUN = 27..30;
        /// Whether the run was drawn from in `PHASE_SEEN`, without which its instances' seen bits are stale.
        WORK_SEEN = 30..31;

        // The two words of a record in the world instance buffer. Its cell is relative to the camera's chunk.
        VISIBLE_X = 0..16;
        VISIBLE_Y = 16..32;
        VISIBLE_Z = 0..16;
        VISIBLE_SIZE = 16..24;
        VISIBLE_WIDTH = 16..20;
        VISIBLE_HEIGHT = 20..24;
        VISIBLE_FACE = 24..32;
        /// The size and the face. A sloping mesh has each top corner's sixteenths here instead, less one.
        VISIBLE_EXTENT = 16..32;

        // `Paint::tile` and `Paint::size`.
        TILE_X = 0..12;
        TILE_Y = 12..24;
        TILE_PAGE = 24..32;
        TILE_LAST_LEVEL = 24..28;
        // `Paint::size`, for faces only.
        TILE_FACE = 28..31;
        TILE_TRANSPOSED = 31..32;
        // `Paint::size`, for meshes only.
        TILE_REPEATS = 31..32;
        /// Whether the vertices at the cell's top take their height from the record, as a fluid's do.
        TILE_SLOPES = 30..31;

        // `gl_VertexIndex`, the sum of an index and the draw's vertex offset. `SLOT` picks a record within the
        // hardware instance, and has a spare bit so that a draw can start anywhere.
        FACE_INDEX_CORNER = 0..2;
        FACE_INDEX_SLOT = 2..9;
        FACE_INDEX_BASE = 9..31;
        MESH_INDEX_SLOT = 0..7;
        MESH_INDEX_VERTEX = 7..29;
        MESH_INDEX_COPIES_LOG4 = 29..31;
    }

    structs {
        /// Up to `GROUP_SIZE` instances of one run. Its chunk's corner is as a record's cell.
        WorkItem {
            instances: uint,
            corner_xy: uint,
            corner_z: int,
        }

        /// The light pointers of the resident instance and of the world instance buffer's record at one index.
        LightPointers {
            resident: uint,
            visible: uint,
        }

        /// Where a surface's texture is in the atlas, and what multiplies it.
        Paint {
            tile: uint,
            /// The width and height less one, as `TILE_X` and `TILE_Y`.
            size: uint,
            /// Bytes: the square roots of the tint's linear red, green and blue, then the shade.
            colour: uint,
        }

        /// An entry of the shared vertex buffer: an axis-aligned rectangle, as two opposite corners.
        ModelFace {
            least: uint,
            greatest: uint,
            plane: int,
            least_uv: uint,
            greatest_uv: uint,
            paint: Paint,
        }

        /// An entry of the shared vertex buffer: a vertex of any other geometry.
        ModelVertex {
            x: int,
            y: int,
            z: int,
            u: float,
            v: float,
            paint: Paint,
        }

        /// A resident chunk. Its runs follow one another from `first`. A free slot is all zeros.
        ChunkEntry {
            /// The chunk's position, then its packed box.
            place: ivec4,
            first: uint,
            /// In a byte for each history, a bit for each run that passed the last occlusion test. Only the culling shader writes it.
            seen: uint,
            /// Where each run ends, counted from `first`.
            ends: uint[7],
            boxes: uint[7],
        }

        /// The head of a work list: a `VkDispatchIndirectCommand`, then the number of items.
        WorkHead {
            x: uint,
            y: uint,
            z: uint,
            items: uint,
        }

        /// A batch's range of the world instance buffer, and the geometry that its draws repeat. Records that are
        /// drawn as triangles fill it from the front, and those drawn as points from the back.
        BatchRange {
            batch: uint,
            first: uint,
            end: uint,
            /// How far the frame has come from each side, and in how many draws. Only the draws shader writes them.
            front: uint,
            back: uint,
            draws: uint,
            first_index: uint,
            indices_per_copy: uint,
            vertex_offset: uint,
            copies_log2: uint,
            /// What a step of one record adds to the vertex offset.
            slot_stride: uint,
        }

        /// The push constants of the culling passes.
        Culling {
            /// The chunk slots or batch ranges to go through.
            count: uint,
            /// Ranges from this one on keep their records for a later pass to draw.
            first_deferred: uint,
            /// Nonzero in a view's last phase.
            is_last: uint,
            /// `PHASE_NEW` takes only the chunks whose middles are between these distances ahead.
            near: float,
            far: float,
            /// The first bit of the view's byte in `ChunkEntry::seen`.
            history_shift: int,
            /// The words of the instances' section at which their batches begin, and the view's bits of what it saw.
            batches_start: uint,
            seen_start: uint,
            /// One if two batch numbers share a word, else zero.
            batches_paired: uint,
        }

        /// What a frame drew of one batch.
        Drawn {
            front: uint,
            back: uint,
            draws: uint,
        }

        /// A `VkDrawIndexedIndirectCommand`.
        DrawCommand {
            index_count: uint,
            instance_count: uint,
            first_index: uint,
            vertex_offset: uint,
            first_instance: uint,
        }

        /// The frame's camera and settings. Positions are relative to the least corner of the camera's chunk.
        View {
            clip_from_eye: mat4,
            eye: vec4,
            forward: vec4,
            /// A perspective ray's direction, or an orthographic ray's origin, at the attachments' top left, and its
            /// steps for one pixel right and down.
            ray_corner: vec4,
            ray_right: vec4,
            ray_down: vec4,
            /// Linear and premultiplied.
            background: vec4,
            /// The direction of the sun, then how much of the stars shows.
            sun: vec4,
            zenith: vec4,
            /// Its alpha is how much of it is left straight down.
            horizon: vec4,
            /// What the sun adds to the sky around it.
            glow: vec4,
            /// Sky light on every surface, and the extra on those that face the sun.
            sky_light: vec4,
            sun_light: vec4,
            /// The camera's chunk.
            chunk: ivec4,
            /// The least and greatest chunk that is drawn.
            range_least: ivec4,
            range_greatest: ivec4,
            /// The viewport.
            origin: vec2,
            size: vec2,
            /// Fog is `clamp(distance * x + y, 0, 1)`.
            fog: vec2,
            /// How far a face must grow to cover its pixels in spite of the rasteriser's rounding, at depth one.
            margin: float,
            /// An orthographic view's depth is one less this times the distance ahead.
            depth_scale: float,
            /// Level `n` of the depth pyramid starts at `x = pyramid_width - (pyramid_width >> n)`.
            pyramid_width: int,
            pyramid_levels: int,
            /// The seconds that animations have run for, wrapped after an hour.
            time: float,
            unused: float,
        }
    }
}
