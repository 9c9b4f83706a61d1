// Included by `layout/mod.rs` as Rust and by `build.rs` as GLSL.

shared! {
    constants {
        CHUNK_SIDE: int = 16;
        /// Model positions and face texture coordinates are fixed point, so that faces which meet do so exactly.
        UNITS_PER_BLOCK: int = 4096;
        NEAR_PLANE: float = 0.1;
        /// Keeps texture coordinates this far inside a face, in blocks.
        TEXTURE_INSET: float = 0.0005;
        /// How many blocks a model may stick out of its own cell.
        MAX_REACH: int = 6;
        /// Culling grows boxes by this many blocks, so that they hold overlays that are lifted off a cell's side.
        BOX_MARGIN: float = 0.004;
        /// A segment's instances are sorted into a run for each facing, then one for meshes.
        MESH_RUN: uint = 6;
        RUNS: uint = 7;
        /// A hardware instance covers `4^n` records, for `n` up to this.
        MAX_COPIES_LOG4: uint = 3;
        /// The index buffer starts with one index for each record of a hardware instance, for drawing points.
        POINT_FIRST_INDEX: uint = 0;
        /// Where points are used, a face that spans at most this many pixels each way is drawn as one.
        MAX_POINT_SIZE: int = 6;
        /// The size of a `VkDrawIndexedIndirectCommand`.
        DRAW_WORDS: uint = 5;
        /// The shade of a surface that lighting leaves alone.
        FULL_SHADE: uint = 250;
        /// What is left of the light on surfaces that face east or west, north or south, and down.
        SHADE_X: float = 0.6;
        SHADE_Z: float = 0.8;
        SHADE_DOWN: float = 0.5;
        /// Smooth lighting raises the shade to this power, which is the game's contrast: it shades in sRGB.
        SMOOTH_CONTRAST: float = 2.25;
        /// A surface takes all of the sun once the cosine between them is one over this.
        SUN_GAIN: float = 2.5;
        /// How many blocks from its casters a shadow on the ground ends.
        LONGEST_SHADOW: float = 1024.0;
        /// The length of `ShadowMaps::cascades`.
        MAX_CASCADES: int = 16;
        /// A body's segment is less than so many chunks from its anchor.
        MAX_BODY_CHUNK: int = 512;
        /// The instances that one culling work item covers.
        GROUP_SIZE: uint = 8;
        WORKGROUP_SIZE: uint = 64;
        /// The most workgroups along one axis that every device allows.
        MAX_WORKGROUPS: uint = 65535;
        /// The side of the depth pyramid's workgroups.
        PYRAMID_TILE: uint = 8;
        /// The levels that its first pass writes: two by each invocation, and one for each halving of the workgroup.
        PYRAMID_BASE_LEVELS: int = 5;
        /// A texel of the pyramid's finest level spans two to the power of this many pixels.
        PYRAMID_SHIFT: uint = 2;
        /// The greatest render distance. Model units from the camera's chunk must fit an `int`.
        MAX_DISTANCE: uint = 8192;
        /// How many views keep a history of what they saw. Further views share those, which costs only time.
        HISTORIES: uint = 4;

        // What a culling pass keeps of all that is in range.
        /// What passed the last frame's occlusion test.
        PHASE_SEEN: uint = 0;
        /// What passes against the depth pyramid, and was not kept by the phase before. It updates the history.
        PHASE_NEW: uint = 1;
        /// What passes against the depth pyramid: for translucent surfaces and bodies, which have no history.
        PHASE_VISIBLE: uint = 2;
        /// Everything: culling is off.
        PHASE_ALL: uint = 3;
        /// What is in the frustum, hidden or not: for shadow maps.
        PHASE_IN_VIEW: uint = 4;

        // The words of a data view's pixel, which are all zero where the ray meets nothing. The cell is packed by the
        // `CELL_` fields, the normal is three signed fractions of 16 bits, and the depth is a float, in blocks. For a body
        // the depth is negative, and the low bytes of the cell in its shape share their bits with those of its number.
        DATA_CELL_XY: uint = 0;
        DATA_CELL_Z_NORMAL_Z: uint = 1;
        DATA_NORMAL_XY: uint = 2;
        DATA_DEPTH: uint = 3;

        // Descriptor bindings.
        BINDING_VIEW: uint = 0;
        BINDING_MODELS: uint = 1;
        BINDING_ATLAS: uint = 2;
        BINDING_PYRAMID: uint = 3;
        BINDING_PYRAMID_OUT: uint = 4;
        BINDING_DEPTH: uint = 5;
        BINDING_SEGMENTS: uint = 6;
        BINDING_INSTANCES: uint = 7;
        BINDING_WORK: uint = 8;
        BINDING_RECORDS: uint = 9;
        BINDING_CURSORS: uint = 10;
        BINDING_RANGES: uint = 11;
        BINDING_COMMANDS: uint = 12;
        BINDING_COUNTS: uint = 13;
        BINDING_RECORD_LIGHTS: uint = 14;
        BINDING_LIGHT: uint = 15;
        BINDING_SHADOW_MAPS: uint = 19;
        /// As `BINDING_DEPTH`, for a view with one sample.
        BINDING_PLAIN_DEPTH: uint = 20;

        // Specialisation constants.
        OPTION_PHASE: uint = 0;
        OPTION_SAMPLES: uint = 1;
        OPTION_ORTHOGRAPHIC: uint = 2;
        OPTION_CUTOUT: uint = 3;
        OPTION_BEST_FILTER: uint = 4;
        /// Whether the shader can draw fog. How much there is, if any, is in `View::fog`.
        OPTION_FOG: uint = 5;
        OPTION_SKY: uint = 6;
        OPTION_POINTS: uint = 7;
        OPTION_LIGHTING: uint = 8;
        OPTION_NIGHT: uint = 9;
        OPTION_BIOMES: uint = 10;
        OPTION_MESH: uint = 11;
        /// Whether the view shows what surfaces are and where, in place of their colour.
        OPTION_DATA: uint = 12;
        /// Whether any block has a part that is not a face on its cell's boundary.
        OPTION_MODELS: uint = 13;
        OPTION_OVERHANGS: uint = 14;
        OPTION_DRAW_COUNT: uint = 15;
        OPTION_BODY: uint = 16;
        OPTION_SHADOWS: uint = 17;
        OPTION_TRANSLUCENT: uint = 18;
        OPTIONS: uint = 19;

        SHADOWS_NONE: uint = 0;
        SHADOWS_OF_BLOCKS: uint = 1;
        SHADOWS_OF_BODIES_TOO: uint = 2;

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
        /// Zero for a face on its cells' boundary. Otherwise its bounding box is that of its cells, grown on every side
        /// by one block less than this.
        SHAPE_PADDING = 23..26;
        SHAPE_TRANSLUCENT = 26..27;
        /// Meshes, overhangs and translucent faces are always drawn as triangles.
        SHAPE_NEVER_A_POINT = 27..28;
        /// For baking light: whether the part is at full brightness, and whether corners leave it undarkened.
        SHAPE_GLOWS = 28..29;
        SHAPE_UNOCCLUDED = 29..30;
        /// Zero, or one more than the `BiomeTint` that colours the part.
        SHAPE_TINT = 30..32;

        // A light pointer. A resident one has 16 bits and counts words from its segment's first; a record's counts
        // from its page's first.
        POINTER_VARIES_ACROSS = 0..1;
        POINTER_VARIES_UP = 1..2;
        /// Whether green and blue differ from red, and so follow it.
        POINTER_COLOURED = 2..3;
        /// Whether the first word is a biome's tint.
        POINTER_TINTED = 3..4;
        POINTER_WORD = 4..32;

        // An extracted instance's part: which of its batch's faces it is, and the batch.
        PART_FACE = 0..8;
        PART_BATCH = 8..31;

        // A resident instance's word, which starts with the cell and size of its shape. Its batch is stored apart.
        RESIDENT_PLACE = 0..20;
        RESIDENT_FACE = 20..28;
        /// The size and the face. A sloping mesh has each top corner's sixteenths here instead, less one.
        RESIDENT_EXTENT = 12..28;
        RESIDENT_PADDING = 28..31;
        RESIDENT_NEVER_A_POINT = 31..32;

        // A packed box. Each corner is three coordinates in the chunk, each plus `MAX_REACH`.
        BOX_LEAST = 0..15;
        BOX_GREATEST = 15..30;
        CORNER_X = 0..5;
        CORNER_Y = 5..10;
        CORNER_Z = 10..15;

        // A segment that the host lists for culling, with a bit for each run that may be in view.
        LISTED_SLOT = 0..24;
        LISTED_RUNS = 24..31;

        // `BodySegment::style`.
        /// In sRGB. A data view has the body's number here.
        BODY_TINT = 0..24;
        BODY_IN_FRONT = 24..25;
        /// Whether it is so small that the light at its middle serves for all of it.
        BODY_EVENLY_LIT = 25..26;
        // `BodySegment::chunk`, each plus `MAX_BODY_CHUNK`.
        BODY_CHUNK_X = 0..10;
        BODY_CHUNK_Y = 10..20;
        BODY_CHUNK_Z = 20..30;

        // `WorkItem::instances`.
        WORK_FIRST = 0..24;
        WORK_LAST = 24..27;
        WORK_RUN = 27..30;
        /// Whether the run passed the last occlusion test, without which its instances' seen bits are stale.
        WORK_SEEN = 30..31;

        // Two words for a data view: the low bits of a cell from the camera's chunk, and an instance's size.
        CELL_X = 0..16;
        CELL_Y = 16..32;
        CELL_Z = 0..16;
        CELL_SIZE = 16..24;

        // `Paint::tile`.
        TILE_X = 0..12;
        TILE_Y = 12..24;
        TILE_PAGE = 24..32;
        // `Paint::style`.
        /// The texture's size less one.
        STYLE_WIDTH = 0..11;
        STYLE_HEIGHT = 11..22;
        /// Whether it is a face of closed leaves, which stand for many crowns in a coarse level.
        STYLE_CANOPY = 22..23;
        /// For a translucent surface instead: whether it is water, or a fluid like it.
        STYLE_WATER = 22..23;
        /// Whether the direction that it faces darkens it, which a body's shaders work out anew.
        STYLE_SHADED = 23..24;
        /// Decides between overhangs that share a plane. Vertex shaders put it in place of the size.
        STYLE_RANK = 0..6;
        STYLE_LAST_LEVEL = 24..28;
        // For faces only.
        STYLE_FACE = 28..31;
        STYLE_TRANSPOSED = 31..32;
        // For meshes only.
        STYLE_REPEATS = 31..32;
        /// Whether the vertices at the cell's top take their height from the record, as a fluid's do.
        STYLE_SLOPES = 30..31;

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
        /// Up to `GROUP_SIZE` instances of one run.
        WorkItem {
            instances: uint,
            /// As [`Record::slot`].
            slot: uint,
        }

        /// An instance in the world instance buffer.
        Record {
            /// As it is resident.
            word: uint,
            /// Its segment's, which says where it is and at which scale. For a body, the index of its [`BodySegment`].
            slot: uint,
        }

        /// One segment of a body's shape, as the host lists it for a view.
        BodySegment {
            /// From the eye: the body's anchor, which is the least corner of a chunk of its shape.
            x: float,
            y: float,
            z: float,
            slot: uint,
            /// A quaternion whose length is the scale along z.
            rotation: vec4,
            scale_x: float,
            scale_y: float,
            style: uint,
            /// The segment's, from the anchor's.
            chunk: uint,
        }

        /// Where a surface's texture is in the atlas, and what multiplies it.
        Paint {
            tile: uint,
            style: uint,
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

        /// Resident instances of one chunk that are culled together. A free slot is all zeros.
        Segment {
            /// The chunk's position among those of its level.
            x: int,
            y: int,
            z: int,
            /// Its cells are two to the power of this many blocks wide.
            level: uint,
            /// The packed box around all its runs.
            bounds: uint,
            /// Its first instance and its first word of light in the page.
            first: uint,
            light: uint,
            /// A byte for each history, with a bit for each run that passed the last occlusion test. Culling writes it.
            seen: uint,
            /// Where each run starts, counted from `first`, and where the last one ends.
            starts: uint[8],
            boxes: uint[7],
        }

        /// The head of a page's work list: a `VkDispatchIndirectCommand`, then the number of items.
        WorkHead {
            x: uint,
            y: uint,
            z: uint,
            items: uint,
        }

        /// The range of the world instance buffer that one page's instances of one batch may fill, and the geometry
        /// that its draws repeat. Triangles fill it from the front, and points from the back.
        BatchRange {
            batch: uint,
            first: uint,
            end: uint,
            first_index: uint,
            indices_per_copy: uint,
            vertex_offset: uint,
            copies_log2: uint,
            /// What a step of one record adds to the vertex offset.
            slot_stride: uint,
            /// The word at which its multi-draw of triangles starts, then that of points, or zero for none.
            commands: uint[2],
            /// The word of the first one's count, which the second's follows.
            counter: uint,
            /// Its first draw in each, on a device that takes no count.
            place: uint,
        }

        /// The push constants of the culling passes over one page.
        Culling {
            /// From the first range: in words, or for bodies in [`BodySegment`]s.
            first_listed: uint,
            end_listed: uint,
            first_range: uint,
            end_range: uint,
            /// Nonzero if the ranges start empty.
            rewinds: uint,
            /// Nonzero if these surfaces' small faces are drawn as points.
            uses_points: uint,
            /// The page's first work item.
            work_start: uint,
            /// `PHASE_NEW` takes only the chunks whose middles are between these distances ahead.
            near: float,
            far: float,
            /// The rows of the viewport that are drawn.
            top: float,
            bottom: float,
            /// The first bit of the view's byte in `Segment::seen`.
            history_shift: int,
            /// The words of the page's instances at which their batches, light pointers and the view's seen bits begin.
            batches_start: uint,
            pointers_start: uint,
            seen_start: uint,
            /// One if two batch numbers share a word, else zero.
            batches_paired: uint,
        }

        /// What a view drew of one batch range.
        Drawn {
            front: uint,
            back: uint,
            draws: uint,
        }

        /// Where points, from the eye, lie in a view's shadow maps. Those are flat along the axis that is nearest to the
        /// light, and coordinates are in the order of the faces on that axis.
        ShadowMaps {
            /// For each: how the first two coordinates change with the third along a ray of light, then the eye's texel.
            cascades: vec4[16],
            /// Depth is `third * x + y`.
            depth: vec2,
            /// In blocks. It doubles from each cascade to the next.
            first_texel: float,
            /// The square of one over the distance at which the first cascade ends, or zero if it never does.
            first_reach: float,
            last_cascade: int,
            axis: uint,
            /// One over a map's side.
            step: float,
            /// The layer of the first cascade's map of bodies.
            body_layer: float,
            /// Maps with texels up to this size are known to hold every roof.
            trusted_texel: float,
            /// The share of sky light that a still finds with these maps.
            traced_sky: float,
            /// Nonzero if the light is a sample of the sky.
            samples_sky: uint,
            unused: uint,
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
            /// The direction of the sun, which is zero if there is none, then how much of the stars shows.
            sun: vec4,
            /// The direction that `sun_light` comes from, then how high that is, from 0 to 1.
            light: vec4,
            zenith: vec4,
            horizon: vec4,
            /// What the sun adds to the sky around it.
            glow: vec4,
            /// Sky light on every surface, and the extra on those that face the sun.
            sky_light: vec4,
            sun_light: vec4,
            /// Linear, with straight alpha.
            ground: vec4,
            /// From the eye, the box around all that casts a shadow. Then the ground's height from the eye, and one over
            /// the brightness that the ground has in the open.
            casters_least: vec4,
            casters_greatest: vec4,
            shadows: ShadowMaps,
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
            /// The size of a texel of the block atlas, in its texture coordinates.
            atlas_texel: vec2,
            /// A step of the grid that the rasteriser snaps corners to, in blocks at depth one.
            grid_step: float,
            /// An orthographic view's depth is one less this times the distance ahead.
            depth_scale: float,
            /// Level `n` of the depth pyramid starts at `x = pyramid_width - (pyramid_width >> n)`.
            pyramid_width: int,
            pyramid_levels: int,
            /// The seconds that animations have run for, wrapped after an hour.
            time: float,
            /// As `Settings::min_light`.
            min_light: float,
            unused: vec2,
        }
    }
}
