// Included by `layout/mod.rs` as Rust and by `build.rs` as GLSL. Users' sprite materials see these names.

shared! {
    constants {
        BINDING_LIST_HEADS: uint = 16;
        BINDING_LIST_NODES: uint = 17;
        /// The side of the tiles that are sorted and blended only if they have translucent surfaces, in pixels.
        LIST_TILE: uint = 16;
    }

    fields {
        // A head or a link.
        LINK_NODE = 0..24;
        /// In a head, the epoch that wrote it. In a node, a bit for each sample that it covers.
        LINK_TAG = 24..32;

        // An item of the lists of tiles.
        LIST_TILE_X = 0..14;
        LIST_TILE_Y = 14..28;
        LIST_TILE_SAMPLE = 28..31;
    }

    structs {
        /// What the translucency lists of a band start with.
        ListHeader {
            /// How many nodes have been asked for, which may pass the capacity.
            nodes: uint,
            capacity: uint,
            /// Changes with each band. Zero if the view has no lists in this frame.
            epoch: uint,
            /// The band's part of the framebuffer.
            x: int,
            y: int,
            width: uint,
            height: uint,
            tiles_across: uint,
            /// The words after the header at which the lists of tiles and the heads start.
            sort_start: uint,
            blend_start: uint,
            heads_start: uint,
            /// A `VkDispatchIndirectCommand`.
            tiles_to_sort: uint,
            sort_groups: uint[2],
            /// A `VkDrawIndirectCommand`.
            tile_vertices: uint,
            tiles_to_blend: uint,
            draw_starts: uint[2],
        }

        /// A translucent surface in a pixel.
        ListNode {
            link: uint,
            depth: float,
            /// Its premultiplied linear colour, as halves.
            red_green: uint,
            blue_alpha: uint,
        }
    }
}
