#version 450
// One invocation a resident batch: turns the records that a phase appended into indirect draws.

#include "cull.glsl"

layout(local_size_x = WORKGROUP_SIZE) in;
layout(push_constant) uniform Dispatch { uint range_count; };
layout(binding = BINDING_CURSORS) buffer Cursors { uint cursors[]; };
layout(binding = BINDING_RANGES) buffer Ranges { BatchRange ranges[]; };
layout(binding = BINDING_COMMANDS) writeonly buffer Commands { DrawCommand commands[]; };
// Read by the host.
layout(binding = BINDING_COUNTS) writeonly buffer Counts { uvec2 counts[]; };

// Draws hardware instances of `copies` records each, from record `start`.
DrawCommand draw(BatchRange range, uint start, uint copies, uint instances) {
    uint slot = bitfieldExtract(start, 0, int(range.copies_log2));
    return DrawCommand(copies * range.indices_per_copy, copies == 0 ? 0 : instances, range.first_index,
                       range.vertex_offset + slot * range.slot_stride, start >> range.copies_log2);
}

void main() {
    uint index = gl_GlobalInvocationID.x;
    if (index >= range_count) return;
    BatchRange range = ranges[index];
    if (PHASE == PHASE_RESET) {
        if (index == 0) {
            heads[0] = WorkHead(0, 1, 1, 0);
            heads[1] = WorkHead(0, 1, 1, 0);
        }
        cursors[range.batch] = range.first;
        ranges[index].drawn = range.first;
        return;
    }

    uint end = cursors[range.batch], copies = 1u << range.copies_log2;
    uint whole = (end - range.drawn) >> range.copies_log2, rest = (end - range.drawn) & (copies - 1);
    commands[2 * index] = draw(range, range.drawn, copies, whole);
    commands[2 * index + 1] = draw(range, end - rest, rest, 1);
    ranges[index].drawn = end;
    uint draws = uint(whole > 0) + uint(rest > 0);
    counts[HEAD * range_count + index] = uvec2(end - range.drawn, draws);
}
