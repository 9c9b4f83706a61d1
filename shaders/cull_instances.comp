#version 450
// One invocation an instance: appends it to its batch's range of the world instance buffer if it is to be drawn.

#include "cull.glsl"

layout(local_size_x = WORKGROUP_SIZE) in;
layout(binding = BINDING_INSTANCES) buffer Instances { Instance instances[]; };
layout(binding = BINDING_VISIBLE) writeonly buffer Visible { uvec2 visible[]; };
layout(binding = BINDING_CURSORS) buffer Cursors { uint cursors[]; };

void instance_box(uint shape, ivec3 cell, out vec3 least, out vec3 greatest) {
    uint run = GET(shape, SHAPE_RUN), slack = GET(shape, SHAPE_SLACK), axis = axis_of(run);
    vec2 size = vec2(GET(shape, SHAPE_WIDTH), GET(shape, SHAPE_HEIGHT)) + 1.0;
    float side = float(is_positive(run)), reach = float(slack) - 1.0;
    vec3 low = slack == 0 ? vec3(0, 0, side) : vec3(-reach), high = slack == 0 ? vec3(size, side) : vec3(size, 1) + reach;
    least = vec3(cell) + from_face(low, axis) - view.eye.xyz;
    greatest = vec3(cell) + from_face(high, axis) - view.eye.xyz;
}

// Whether to draw an instance in this phase. In `PHASE_NEW` it also notes what the next frame starts with.
bool passes(uint index, uint shape, ivec3 cell, bool run_was_seen) {
    if (PHASE == PHASE_ALL) return true;
    bool was_seen = GET(shape, SHAPE_SEEN) != 0;
    if (PHASE == PHASE_SEEN && !was_seen) return false;

    vec3 least, greatest;
    instance_box(shape, cell, least, greatest);
    uint run = GET(shape, SHAPE_RUN);
    bool seen = (run == MESH_RUN || can_face_eye(run, least, greatest)) && in_frustum(least, greatest);
    Footprint footprint = project_box(least, greatest);
    if (PHASE == PHASE_SEEN) {
        // Only what is really drawn may count as drawn below, whatever rounding does to the tests.
        if (seen && covers_a_sample(footprint)) return true;
        instances[index].shape = shape ^ PUT(1, SHAPE_SEEN);
        return false;
    }

    // One that misses every sample is still seen: a moment later it will cover one.
    seen = seen && !is_occluded(footprint);
    if (seen != was_seen) instances[index].shape = shape ^ PUT(1, SHAPE_SEEN);
    return seen && covers_a_sample(footprint) && !(was_seen && run_was_seen);
}

void main() {
    uint total = heads[HEAD].items * GROUP_SIZE;
    for (uint number = gl_GlobalInvocationID.x; number < total; number += MAX_WORKGROUPS * WORKGROUP_SIZE) {
        uvec2 item = work[number / GROUP_SIZE];
        if (number % GROUP_SIZE > GET(item.x, WORK_LAST)) continue;
        uint index = GET(item.x, WORK_FIRST) + number % GROUP_SIZE;
        uint shape = instances[index].shape;
        int chunk_z = GET_SIGNED(item.x, WORK_Z_HIGH) << WORK_Z_LOW.y | int(GET(item.y, WORK_Z_LOW));
        ivec3 cell = ivec3(GET_SIGNED(item.y, WORK_X), GET_SIGNED(item.y, WORK_Y), chunk_z) * 16
                   + ivec3(GET(shape, SHAPE_X), GET(shape, SHAPE_Y), GET(shape, SHAPE_Z));
        if (!passes(index, shape, cell, GET(item.x, WORK_SEEN) != 0)) continue;

        uint part = instances[index].part;
        uint extent = PUT(GET(shape, SHAPE_SIZE), VISIBLE_SIZE) | PUT(GET(part, PART_FACE), VISIBLE_FACE);
        visible[atomicAdd(cursors[GET(part, PART_BATCH)], 1)] =
            uvec2(PUT(cell.x, VISIBLE_X) | PUT(cell.y, VISIBLE_Y), PUT(cell.z, VISIBLE_Z) | extent);
    }
}
