#version 450
// One invocation a work item: appends those of its instances that are to be drawn to the world instance buffer.

#define COPY_VIEW
#include "cull.glsl"

layout(local_size_x = WORKGROUP_SIZE) in;
layout(binding = BINDING_INSTANCES) buffer Instances { Instance instances[]; };
layout(binding = BINDING_VISIBLE) writeonly buffer Visible { uvec2 visible[]; };
layout(binding = BINDING_CURSORS) buffer Cursors { uint cursors[]; };
layout(binding = BINDING_LIGHT_POINTERS) buffer Pointers { LightPointers pointers[]; };

layout(constant_id = OPTION_LIGHTING) const uint LIGHTING = LIGHTING_NONE;
layout(constant_id = OPTION_BIOMES) const bool BIOMES = false;
layout(constant_id = OPTION_DOTS) const bool DOTS = false;

// The footprint of an instance, and whether it can face the eye.
Footprint project_instance(uint shape, ivec3 cell, out bool faces) {
    uint run = GET(shape, SHAPE_RUN), slack = GET(shape, SHAPE_SLACK), axis = axis_of(run);
    vec2 size = run == MESH_RUN ? vec2(1) : vec2(ivec2(GET(shape, SHAPE_WIDTH), GET(shape, SHAPE_HEIGHT)) + 1);
    vec3 corner = vec3(cell) - view.eye.xyz;
    if (slack != 0) {
        vec3 least = corner - float(slack - 1), greatest = corner + from_face(vec3(size, 1), axis) + float(slack - 1);
        faces = run == MESH_RUN || can_face_eye(run, least, greatest);
        return project_box(least, greatest);
    }
    corner = vec3(cell + ivec3(run == 1, run == 3, run == 5)) - view.eye.xyz;
    faces = faces_eye(run, to_face(corner, axis).z);
    return project_face(corner, size, axis);
}

// Whether to draw an instance in this phase. In `PHASE_NEW` it also notes what the next frame starts with.
bool passes(uint index, uint shape, ivec3 cell, bool run_was_seen, out bool is_dot) {
    bool was_seen = GET(shape, SHAPE_SEEN) != 0;
    if (PHASE == PHASE_SEEN && !was_seen) return false;

    bool faces;
    Footprint footprint = project_instance(shape, cell, faces);
    vec2 span = last_pixel(footprint) - first_pixel(footprint);
    is_dot = DOTS && GET(shape, SHAPE_NEVER_A_DOT) == 0 && !footprint.too_near && max(span.x, span.y) < float(DOT_SIZE);
    if (PHASE == PHASE_ALL) return true;

    bool in_picture = all(lessThanEqual(vec4(footprint.least, 0, 0), vec4(view.size, footprint.greatest)));
    bool seen = faces && (footprint.too_near || in_picture);
    // Both phases make this test. Rounding can part them only over an instance that really has no sample.
    bool has_a_sample = seen && (SAMPLES > 1 || footprint.too_near || min(span.x, span.y) >= 0.0);
    if (PHASE == PHASE_SEEN) return has_a_sample;

    // One that misses every sample is still seen: a moment later it will have one.
    seen = seen && !is_occluded(footprint);
    if (seen != was_seen) instances[index].shape = shape ^ PUT(1, SHAPE_SEEN);
    return seen && has_a_sample && !(was_seen && run_was_seen);
}

void append(uint index, Instance instance, ivec3 cell, bool is_dot) {
    uint extent = PUT(GET(instance.shape, SHAPE_SIZE), VISIBLE_SIZE) | PUT(GET(instance.part, PART_FACE), VISIBLE_FACE);
    uint cursor = atomicAdd(cursors[2 * GET(instance.part, PART_BATCH) + uint(is_dot)], is_dot ? -1 : 1);
    if (LIGHTING == LIGHTING_SMOOTH || BIOMES) pointers[cursor - uint(is_dot)].visible = pointers[index].resident;
    visible[cursor - uint(is_dot)] = uvec2(PUT(cell.x, VISIBLE_X) | PUT(cell.y, VISIBLE_Y), PUT(cell.z, VISIBLE_Z) | extent);
}

void main() {
    view = stored_view;
    uint items = head.items;
    for (uint number = gl_GlobalInvocationID.x; number < items; number += MAX_WORKGROUPS * WORKGROUP_SIZE) {
        uvec2 item = work[number];
        int chunk_z = GET_SIGNED(item.x, WORK_Z_HIGH) << WORK_Z_LOW.y | int(GET(item.y, WORK_Z_LOW));
        ivec3 origin = ivec3(GET_SIGNED(item.y, WORK_X), GET_SIGNED(item.y, WORK_Y), chunk_z) * 16;
        uint first = GET(item.x, WORK_FIRST), last = first + GET(item.x, WORK_LAST);
        for (uint index = first; index <= last; index++) {
            Instance instance = instances[index];
            ivec3 cell = origin + ivec3(GET(instance.shape, SHAPE_X), GET(instance.shape, SHAPE_Y), GET(instance.shape, SHAPE_Z));
            bool is_dot;
            if (passes(index, instance.shape, cell, GET(item.x, WORK_SEEN) != 0, is_dot)) append(index, instance, cell, is_dot);
        }
    }
}
