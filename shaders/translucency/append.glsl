// Adds a translucent surface to its pixel's list: one node, however many samples it covers.

#define LIST_ACCESS_
#include "translucency/lists.glsl"

// Without this, a hidden surface would be listed before it failed the depth test.
layout(early_fragment_tests) in;
// The depth of the opaque surfaces. With one sample it is a stand-in, which is not read.
layout(binding = BINDING_DEPTH) uniform sampler2DMS opaque_depth;

const uint TILE_BLENDS = 1, TILE_HAS_EDGES = 2, TILE_SORTS = 4;

// Puts a tile on the lists that it is not yet on. Where no surface has an edge, one draw blends all its samples.
void flag_tile(ivec2 pixel, uint flags) {
    uvec2 at = uvec2(pixel) / LIST_TILE;
    uint index = at.y * list_.tiles_across + at.x, item = PUT(at.x, LIST_TILE_X) | PUT(at.y, LIST_TILE_Y);
    if ((list_words_[index] & flags) == flags) return;
    flags &= ~atomicOr(list_words_[index], flags);
    if ((flags & TILE_SORTS) != 0) list_words_[list_.sort_start + atomicAdd(list_counters_.tiles_to_sort, 1)] = item;
    uint first = (flags & TILE_BLENDS) != 0 ? 0 : 1, end = (flags & TILE_HAS_EDGES) != 0 ? SAMPLES : 1;
    for (uint number = first; number < end; number++) {
        list_words_[list_.blend_start + atomicAdd(list_counters_.tiles_to_blend, 1)] = item | PUT(number, LIST_TILE_SAMPLE);
    }
}

// Returns the samples to blend at once. There are some only if the lists are full: out of order beats lost.
int append_to_list(vec4 colour, float depth, int coverage) {
    vec2 slope = vec2(dFdx(depth), dFdy(depth));
    ivec2 pixel = list_pixel_(gl_FragCoord.xy);
    coverage = gl_HelperInvocation || !list_has_(pixel) ? 0 : coverage & (MESH ? gl_SampleMaskIn[0] : (1 << SAMPLES) - 1);
    if (SAMPLES > 1) {
        // The mask that comes in still has the samples that failed the depth test.
        vec2 offsets = vec2(0);
        for (int number = 0; number < SAMPLES; number++) {
            bool is_in_front = depth + dot(slope, sample_offset(number)) > texelFetch(opaque_depth, ivec2(gl_FragCoord.xy), number).r;
            coverage &= ~(int(!is_in_front) << number);
            offsets += (coverage >> number & 1) != 0 ? sample_offset(number) : vec2(0);
        }
        // The pixel's centre may be off the surface, and the middle of its samples is not.
        depth += dot(slope, offsets) / float(max(bitCount(coverage), 1));
    }
    // Both triangles of a face find all its samples. The one with the first lists them, so the diagonal is no edge.
    if ((coverage & -coverage & gl_SampleMaskIn[0]) == 0) return 0;

    uint node = atomicAdd(list_counters_.nodes, 1);
    if (node >= list_.capacity) return coverage;
    uint next = list_first_(atomicExchange(list_words_[list_head_at_(pixel)], list_link_(node, list_.epoch)));
    list_nodes_[node] = ListNode(list_link_(next, coverage), depth, packHalf2x16(colour.rg), packHalf2x16(colour.ba));
    flag_tile(pixel, TILE_BLENDS | (bitCount(coverage) < SAMPLES ? TILE_HAS_EDGES : 0) | (next != 0 ? TILE_SORTS : 0));
    return 0;
}
