#version 450
// One invocation for each batch range: readies it for a round of culling.

#include "culling/tests.glsl"

void main() {
    uint index = culling.first_range + gl_GlobalInvocationID.x;
    if (index >= culling.end_range) return;
    uint counter = ranges[index].counter;
    commands[counter] = 0;
    commands[counter + 1] = 0;
    if (culling.rewinds == 0) return;
    uint cursor = 4 * ranges[index].batch, first = ranges[index].first, end = ranges[index].end;
    for (uint word = 0; word < 4; word++) cursors[cursor + word] = word % 2 == 0 ? first : end;
}
