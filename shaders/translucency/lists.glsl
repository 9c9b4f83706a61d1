// Each pixel's translucent surfaces, as a linked list. Sprite materials include this, so its names end in `_`.

#include "list_layout.glsl"

#ifndef LIST_ACCESS_
#define LIST_ACCESS_ readonly
#endif

layout(binding = BINDING_LIST_HEADS) LIST_ACCESS_ buffer ListHeads_ {
    ListHeader list_counters_;
    // The tiles' flags, the lists of tiles to sort and to blend, and then a head for each pixel of the band.
    uint list_words_[];
};
layout(binding = BINDING_LIST_NODES) LIST_ACCESS_ buffer ListNodes_ { ListNode list_nodes_[]; };

// For the fields that no shader changes. A copy is read once, and not again after every store. A sprite that is not among
// blocks has only a stand-in for the buffer, and must read none of it.
#ifdef LIST_MAY_BE_ABSENT_
#define list_ list_counters_
#else
ListHeader list_ = list_counters_;
#endif

// From the corner of the band.
ivec2 list_pixel_(vec2 point) { return ivec2(point) - ivec2(list_.x, list_.y); }

bool list_has_(ivec2 pixel) { return all(lessThan(uvec2(pixel), uvec2(list_.width, list_.height))); }

uint list_head_at_(ivec2 pixel) { return list_.heads_start + pixel.y * list_.width + pixel.x; }

// The node of a head or a link. Zero is the end.
uint list_node_(uint link) { return bitfieldExtract(link, LINK_NODE.x, LINK_NODE.y); }
uint list_tag_(uint link) { return bitfieldExtract(link, LINK_TAG.x, LINK_TAG.y); }
uint list_link_(uint node, uint tag) { return bitfieldInsert(node, tag, LINK_TAG.x, LINK_TAG.y); }

// Heads are tagged with their band's epoch, which saves clearing them for each.
uint list_first_(uint head) { return list_tag_(head) == list_.epoch ? list_node_(head) : 0; }

// The blend of a sample's surfaces that are nearer than a depth, once the lists are sorted. `alike` has a bit for each
// sample that has the same surfaces.
vec4 list_blend_(ivec2 pixel, uint sample_number, float depth, out uint alike) {
    vec4 blend = vec4(0);
    alike = ~0u;
    uint at = 0;
    if (list_has_(pixel)) at = list_first_(list_words_[list_head_at_(pixel)]);
    while (at != 0) {
        ListNode node = list_nodes_[at];
        uint coverage = list_tag_(node.link);
        bool covers = (coverage >> sample_number & 1) != 0 && node.depth > depth;
        alike &= covers ? coverage : ~coverage;
        if (covers) blend += vec4(unpackHalf2x16(node.red_green), unpackHalf2x16(node.blue_alpha)) * (1.0 - blend.a);
        at = blend.a < 0.9995 ? list_node_(node.link) : 0;
    }
    return blend;
}
