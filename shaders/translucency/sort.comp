#version 450
// Sorts each pixel's list, nearest first, in the tiles where some pixel has more than one node. A merge sort of the
// links takes n log n steps and no memory.

#include "common/view.glsl"
#define LIST_ACCESS_
#include "translucency/lists.glsl"

// A tile takes a workgroup for each quarter.
layout(local_size_x = LIST_TILE / 2, local_size_y = LIST_TILE / 2) in;

// Colour settles ties, so that the order of drawing never shows.
bool wins_tie(uint a, uint b) {
    uvec2 first = uvec2(list_nodes_[a].red_green, list_nodes_[a].blue_alpha);
    uvec2 second = uvec2(list_nodes_[b].red_green, list_nodes_[b].blue_alpha);
    return first.x != second.x ? first.x > second.x : first.y > second.y;
}

// A node whose link has been read and is yet to be written.
struct Held {
    uint node;
    uint link;
    float depth;
};

Held hold(uint node) { return Held(node, list_nodes_[node].link, list_nodes_[node].depth); }

void point_to(Held held, uint next) { list_nodes_[held.node].link = list_link_(next, list_tag_(held.link)); }

// Of two sorted lists that are not empty.
uint merge(uint first, uint second) {
    Held leader = hold(first), other = hold(second), tail = Held(0, 0, 0.0);
    uint head = 0;
    for (bool more = true; more;) {
        bool swaps = other.depth > leader.depth;
        if (other.depth == leader.depth) swaps = wins_tie(other.node, leader.node);
        if (swaps) {
            Held swapped = leader;
            leader = other;
            other = swapped;
        }
        if (tail.node == 0) head = leader.node;
        else if (swaps) point_to(tail, leader.node);
        tail = leader;
        more = list_node_(leader.link) != 0;
        if (more) leader = hold(list_node_(leader.link));
    }
    point_to(tail, other.node);
    return head;
}

void main() {
    uint item = list_words_[list_.sort_start + gl_WorkGroupID.x];
    uvec2 quarter = uvec2(gl_WorkGroupID.y & 1, gl_WorkGroupID.y >> 1) * gl_WorkGroupSize.xy;
    ivec2 pixel = ivec2(uvec2(GET(item, LIST_TILE_X), GET(item, LIST_TILE_Y)) * LIST_TILE + quarter + gl_LocalInvocationID.xy);
    if (!list_has_(pixel)) return;
    uint unsorted = list_first_(list_words_[list_head_at_(pixel)]);
    if (unsorted == 0 || list_node_(list_nodes_[unsorted].link) == 0) return;

    // A stack of sorted lists, whose lengths are the powers of two that make up the count.
    uint stack[LINK_NODE.y], height = 0, sorted = 0;
    for (uint count = 1; unsorted != 0; count++) {
        Held single = hold(unsorted);
        point_to(single, 0);
        sorted = unsorted;
        unsorted = list_node_(single.link);
        for (uint merges = unsorted == 0 ? height : findLSB(count); merges > 0; merges--) sorted = merge(stack[--height], sorted);
        stack[height++] = sorted;
    }
    list_words_[list_head_at_(pixel)] = list_link_(sorted, list_.epoch);
}
