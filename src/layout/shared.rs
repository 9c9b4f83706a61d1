// Included by `layout/mod.rs` as Rust and by `build.rs` as GLSL.

constants! {
    /// Model positions and face texture coordinates are fixed point, so that faces which meet do so exactly.
    UNITS_PER_BLOCK: int = 4096;
    /// How many blocks a model may stick out of its own cell.
    MAX_REACH: int = 6;
    /// A chunk's instances are sorted into a run for each facing, then one for meshes.
    MESH_RUN: uint = 6;
    RUNS: uint = 7;
    /// A hardware instance covers `4^n` records, for `n` up to this.
    MAX_COPIES_LOG4: uint = 3;
    /// The shade of a surface that lighting leaves alone.
    FULL_SHADE: uint = 250;
    /// The instances that one culling work item covers.
    GROUP_SIZE: uint = 8;
    WORKGROUP_SIZE: uint = 64;
}

fields! {
    // `Instance::shape`: the least cell in the chunk, and the size less one along the face's tangents.
    SHAPE_X = 0..4;
    SHAPE_Y = 4..8;
    SHAPE_Z = 8..12;
    SHAPE_WIDTH = 12..16;
    SHAPE_HEIGHT = 16..20;
    SHAPE_SIZE = 12..20;
    SHAPE_RUN = 20..23;
    /// Zero for a face on its cells' boundary, else one more than the blocks that the part sticks out of them.
    SHAPE_SLACK = 23..26;
    /// Whether the instance passed the last occlusion test. Only the culling shader writes it.
    SHAPE_SEEN = 26..27;

    // `Instance::part`.
    PART_FACE = 0..8;
    PART_BATCH = 8..31;

    // `Run::bounds`: three coordinates of the least corner, then three of the greatest, each plus `MAX_REACH`.
    BOUNDS_COORDINATE = 0..5;

    // `Paint::tile` and `Paint::size`.
    TILE_X = 0..12;
    TILE_Y = 12..24;
    TILE_PAGE = 24..32;
    TILE_LAST_LEVEL = 24..28;
    // `Paint::size`, for faces only.
    TILE_FACE = 28..31;
    TILE_TRANSPOSED = 31..32;

    // `gl_VertexIndex`, the sum of an index and the draw's vertex offset. `SLOT` picks a record within the
    // hardware instance, and has a spare bit so that a draw can start anywhere.
    FACE_INDEX_CORNER = 0..2;
    FACE_INDEX_SLOT = 2..9;
    FACE_INDEX_BASE = 9..31;
    MESH_INDEX_SLOT = 0..7;
    MESH_INDEX_VERTEX = 7..29;
    MESH_INDEX_COPIES_LOG4 = 29..31;
}

structs! {
    /// A resident instance: a rectangle of merged faces, or one part of a model.
    Instance {
        shape: uint,
        part: uint,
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
}
