#version 450
// One invocation a resident batch: turns the records that a phase appended into indirect draws, and
// empties the work list.

#include "cull.glsl"

layout(local_size_x = WORKGROUP_SIZE) in;
layout(binding = BINDING_CURSORS) buffer Cursors { uvec2 cursors[]; };
layout(binding = BINDING_RANGES) buffer Ranges { BatchRange ranges[]; };
layout(binding = BINDING_COMMANDS) writeonly buffer Commands { DrawCommand commands[]; };
// Read by the host.
layout(binding = BINDING_COUNTS) writeonly buffer Counts { Drawn counts[]; };

// Draws hardware instances of `copies` records each, from record `start`.
DrawCommand draw(BatchRange range, uint start, uint copies, uint instances) {
    uint slot = bitfieldExtract(start, 0, int(range.copies_log2));
    return DrawCommand(copies * range.indices_per_copy, copies == 0 ? 0 : instances, range.first_index,
                       range.vertex_offset + slot * range.slot_stride, start >> range.copies_log2);
}

// Writes the two commands that draw the records from `start` to `end`. Returns how many are not empty.
uint write_draws(uint place, BatchRange range, uint start, uint end) {
    uint copies = 1u << range.copies_log2, whole = (end - start) >> range.copies_log2, rest = (end - start) & (copies - 1);
    commands[2 * place] = draw(range, start, copies, whole);
    commands[2 * place + 1] = draw(range, end - rest, rest, 1);
    return uint(whole > 0) + uint(rest > 0);
}

void rewind(uint index, BatchRange range) {
    cursors[range.batch] = uvec2(range.first, range.end);
    ranges[index].front = range.first;
    ranges[index].back = range.end;
    ranges[index].draws = 0;
}

void main() {
    uint index = gl_GlobalInvocationID.x;
    if (index >= culling.count) return;
    if (index == 0) head = WorkHead(0, 1, 1, 0);
    BatchRange range = ranges[index];
    if (PHASE == PHASE_RESET) {
        rewind(index, range);
        return;
    }

    // Translucent surfaces hide nothing, so those of every phase are drawn together at the end.
    if (index >= culling.first_deferred) return;

    uvec2 cursor = cursors[range.batch];
    BatchRange dots = range;
    dots.first_index = DOT_FIRST_INDEX;
    dots.indices_per_copy = 1;
    uint draws = write_draws(index, range, range.front, cursor.x) + write_draws(culling.count + index, dots, cursor.y, range.back);
    ranges[index].front = cursor.x;
    ranges[index].back = cursor.y;
    counts[index] = Drawn(cursor.x - range.first, range.end - cursor.y, range.draws + draws);
    ranges[index].draws = range.draws + draws;
    if (culling.is_last != 0) rewind(index, range);
}
