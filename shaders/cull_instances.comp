#version 450
// One invocation a work item: appends those of its instances that are to be drawn to the world instance buffer.

#define COPY_VIEW
#include "cull.glsl"

layout(local_size_x = WORKGROUP_SIZE) in;
// A word for each instance, then their batches, then for each history a bit for each that passed the last test.
layout(binding = BINDING_INSTANCES) buffer Instances { uint words[]; };
layout(binding = BINDING_VISIBLE) writeonly buffer Visible { uvec2 visible[]; };
layout(binding = BINDING_CURSORS) buffer Cursors { uint cursors[]; };
layout(binding = BINDING_LIGHT_POINTERS) buffer Pointers { LightPointers pointers[]; };

layout(constant_id = OPTION_LIGHTING) const uint LIGHTING = LIGHTING_NONE;
layout(constant_id = OPTION_BIOMES) const bool BIOMES = false;
layout(constant_id = OPTION_DOTS) const bool DOTS = false;
layout(constant_id = OPTION_MODELS) const bool MODELS = true;

// The footprint of an instance, and whether it can face the eye.
Footprint project_instance(uint word, uint run, ivec3 cell, out bool faces) {
    uint slack = GET(word, RESIDENT_SLACK), axis = axis_of(run);
    vec2 size = vec2(ivec2(GET(word, SHAPE_WIDTH), GET(word, SHAPE_HEIGHT)) + 1);
    if (MODELS && slack != 0) {
        vec3 corner = vec3(cell) - view.eye.xyz, extent = run == MESH_RUN ? vec3(1) : from_face(vec3(size, 1), axis);
        vec3 least = corner - float(slack - 1), greatest = corner + extent + float(slack - 1);
        faces = run == MESH_RUN || can_face_eye(run, least, greatest);
        return bound_small_box(least, greatest);
    }
    vec3 corner = vec3(cell + ivec3(run == 1, run == 3, run == 5)) - view.eye.xyz;
    faces = faces_eye(run, to_face(corner, axis).z);
    return project_face(corner, size, axis);
}

// Whether an instance can show in this frame. `seen` is whether the next frame starts with it.
bool passes(uint word, uint run, ivec3 cell, out bool seen, out bool is_dot) {
    bool faces;
    Footprint footprint = project_instance(word, run, cell, faces);
    vec2 span = last_pixel(footprint) - first_pixel(footprint);
    is_dot = DOTS && GET(word, RESIDENT_NEVER_A_DOT) == 0 && !footprint.too_near && max(span.x, span.y) < float(DOT_SIZE);
    seen = true;
    if (PHASE == PHASE_ALL) return true;

    bool in_picture = all(lessThanEqual(vec4(footprint.least, 0, 0), vec4(view.size, footprint.greatest)));
    // One that misses every sample is still seen: a moment later it will have one.
    seen = faces && (footprint.too_near || in_picture) && (PHASE == PHASE_SEEN || !is_occluded(footprint));
    // Both phases make this test. Rounding can part them only over an instance that really has no sample.
    return seen && (SAMPLES > 1 || footprint.too_near || min(span.x, span.y) >= 0.0);
}

void append(uint index, uint word, ivec3 cell, bool is_dot) {
    uint paired = culling.batches_paired;
    uint batch = words[culling.batches_start + (index >> paired)] >> 16 * (index & paired) & ~0u >> 16 * paired;
    uint cursor = atomicAdd(cursors[2 * batch + uint(is_dot)], is_dot ? -1 : 1) - uint(is_dot);
    if (LIGHTING == LIGHTING_SMOOTH || BIOMES) pointers[cursor].visible = pointers[index].resident;
    uint extent = PUT(GET(word, RESIDENT_EXTENT), VISIBLE_EXTENT);
    visible[cursor] = uvec2(PUT(cell.x, VISIBLE_X) | PUT(cell.y, VISIBLE_Y), PUT(cell.z, VISIBLE_Z) | extent);
}

void cull(WorkItem item) {
    ivec3 origin = ivec3(GET_SIGNED(item.corner_xy, VISIBLE_X), GET_SIGNED(item.corner_xy, VISIBLE_Y), item.corner_z);
    uint first = GET(item.instances, WORK_FIRST), whole = (2u << GET(item.instances, WORK_LAST)) - 1;
    // The group's seen bits may lie across two words, which other groups share.
    uint at = culling.seen_start + first / 32, shift = first % 32;
    uint was_seen = (words[at] >> shift | words[at + 1] << 1 << 31 - shift) & whole, now_seen = 0;
    uint drawn = PHASE == PHASE_NEW && GET(item.instances, WORK_SEEN) != 0 ? was_seen : 0;

    for (uint left = PHASE == PHASE_SEEN ? was_seen : whole; left != 0; left &= left - 1) {
        uint bit = left & -left, index = first + bitCount(bit - 1), word = words[index];
        ivec3 cell = origin + ivec3(GET(word, SHAPE_X), GET(word, SHAPE_Y), GET(word, SHAPE_Z));
        bool seen, is_dot;
        bool shows = passes(word, GET(item.instances, WORK_RUN), cell, seen, is_dot);
        if (shows && (drawn & bit) == 0) append(index, word, cell, is_dot);
        now_seen |= seen ? bit : 0;
    }
    if (PHASE != PHASE_NEW) return;
    uint changed = was_seen ^ now_seen, low = changed << shift, high = changed >> 1 >> 31 - shift;
    if (low != 0) atomicXor(words[at], low);
    if (high != 0) atomicXor(words[at + 1], high);
}

void main() {
    view = stored_view;
    uint items = head.items;
    for (uint number = gl_GlobalInvocationID.x; number < items; number += MAX_WORKGROUPS * WORKGROUP_SIZE) cull(work[number]);
}
