#version 450
// One invocation for each batch range: turns the records that a phase appended into indirect draws. It also empties
// the work list.

#include "culling/tests.glsl"

// Whether the device reads the number of draws from a buffer. If not, each has a fixed place, empty or not.
layout(constant_id = OPTION_DRAW_COUNT) const bool DRAW_COUNT = false;

// Read by the host.
layout(binding = BINDING_COUNTS) buffer Counts { Drawn counts[]; };

// Writes the draw of `instances` hardware instances of `copies` records each, from record `start`. Returns one unless
// it is empty. `side` is one for points, and `number` is its place among the range's two.
uint write_draw(BatchRange range, uint side, uint number, uint start, uint copies, uint instances) {
    bool is_empty = copies == 0 || instances == 0;
    if (DRAW_COUNT && is_empty) return 0;
    uint place = DRAW_COUNT ? atomicAdd(commands[range.counter + side], 1) : range.place + number;
    uint slot = bitfieldExtract(start, 0, int(range.copies_log2));
    uint draw[DRAW_WORDS] = {
        copies * (side == 0 ? range.indices_per_copy : 1),
        is_empty ? 0 : instances,
        side == 0 ? range.first_index : POINT_FIRST_INDEX,
        range.vertex_offset + slot * range.slot_stride,
        start >> range.copies_log2,
    };
    for (uint word = 0; word < DRAW_WORDS; word++) commands[range.commands[side] + DRAW_WORDS * place + word] = draw[word];
    return uint(!is_empty);
}

// Draws the records from `start` to `end`: whole hardware instances, and then the rest.
uint write_draws(BatchRange range, uint side, uint start, uint end) {
    uint copies = 1u << range.copies_log2, rest = (end - start) & (copies - 1);
    return write_draw(range, side, 0, start, copies, (end - start) >> range.copies_log2) + write_draw(range, side, 1, end - rest, rest, 1);
}

void main() {
    if (gl_GlobalInvocationID.x == 0) head = WorkHead(0, 1, 1, 0);
    uint index = culling.first_range + gl_GlobalInvocationID.x;
    if (index >= culling.end_range) return;
    BatchRange range = ranges[index];
    uint at = 4 * range.batch, front = cursors[at], back = cursors[at + 1];
    uint drawn_front = cursors[at + 2], drawn_back = cursors[at + 3];
    uint draws = write_draws(range, 0, drawn_front, front);
    if (range.commands[1] != 0) draws += write_draws(range, 1, back, drawn_back);
    if (draws == 0) return;
    cursors[at + 2] = front;
    cursors[at + 3] = back;
    Drawn before = counts[index];
    counts[index] = Drawn(before.front + front - drawn_front, before.back + drawn_back - back, before.draws + draws);
}
