// Each sample's translucent surfaces, as a linked list in no order. Sprite materials read them too, so this
// includes nothing.

#ifndef LIST_ACCESS_
#define LIST_ACCESS_ readonly
#endif

layout(binding = 16) LIST_ACCESS_ buffer ListHeads_ {
    // May pass the capacity, which tells the host how much was wanted.
    uint list_count_;
    uint list_capacity_;
    // What `list_index_` would make of the band's first pixel.
    uint list_first_pixel_;
    uint list_width_;
    // Zero if there are no lists in this frame.
    uint list_samples_;
    uint list_heads_[];
};
// The next node or zero, the depth's bits, and the premultiplied linear colour as four halves.
layout(binding = 17) LIST_ACCESS_ buffer ListNodes_ { uvec4 list_nodes_[]; };

uint list_index_(uint sample_number) {
    uvec2 pixel = uvec2(gl_FragCoord.xy);
    return (pixel.y * list_width_ + pixel.x - list_first_pixel_) * list_samples_ + sample_number;
}

// Nearer first. Colour and then place settle ties, so that the order of drawing never shows.
bool list_precedes_(uvec4 a, uvec4 b) {
    return a.y != b.y ? a.y > b.y : a.z != b.z ? a.z > b.z : a.w != b.w ? a.w > b.w : a.x > b.x;
}

vec4 list_colour_(uvec4 node) { return vec4(unpackHalf2x16(node.z), unpackHalf2x16(node.w)); }

// The blend of a sample's surfaces that are nearer than a depth. Lists are short, so each walk picks the next two.
vec4 list_blend_(uint sample_number, float depth) {
    // A helper lane may lie outside the band, where there is no head to read.
    uint head = 0;
    if (!gl_HelperInvocation) head = list_heads_[list_index_(sample_number)];
    vec4 blend = vec4(0);
    uvec4 last = uvec4(~0u);
    bool more = head != 0;
    while (more) {
        uvec4 nearest = uvec4(0), second = uvec4(0);
        uint left = 0;
        for (uint at = head; at != 0;) {
            uvec4 node = list_nodes_[at];
            at = node.x;
            if (node.y > floatBitsToUint(depth) && list_precedes_(last, node)) {
                left++;
                bool leads = list_precedes_(node, nearest);
                if (list_precedes_(node, second)) second = leads ? nearest : node;
                if (leads) nearest = node;
            }
        }
        blend += list_colour_(nearest) * (1.0 - blend.a);
        blend += list_colour_(second) * (1.0 - blend.a);
        last = second;
        more = left > 2 && blend.a < 0.9995;
    }
    return blend;
}
