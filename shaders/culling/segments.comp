#version 450
// One invocation for each segment that the host has listed: makes work items of its runs that may be visible. The host
// has left room for the runs that it names, and no other can pass.

#define COPY_VIEW
#include "culling/tests.glsl"

// In the same buffer, after the ranges.
layout(binding = BINDING_RANGES) readonly buffer Listed { uint listed[]; };

bool box_passes(uint box, vec3 origin, vec3 size, uint run) {
    // What the last frame saw is nearly all still in view, and its instances are tested anyway.
    if (PHASE == PHASE_SEEN || PHASE == PHASE_ALL) return true;
    vec3 least = origin + (unpack_corner(GET(box, BOX_LEAST)) - BOX_MARGIN) * size;
    vec3 greatest = origin + (unpack_corner(GET(box, BOX_GREATEST)) + BOX_MARGIN) * size;
    if (run < MESH_RUN && !can_face_eye(run, least, greatest) || !in_frustum(least, greatest)) return false;
    Footprint footprint = project_box(least, greatest);
    return in_picture(footprint) && !is_occluded(footprint);
}

void list(uint first, uint end, WorkItem item) {
    uint groups = (end - first + GROUP_SIZE - 1) / GROUP_SIZE;
    uint place = atomicAdd(head.items, groups), flags = item.instances;
    atomicMax(head.x, min((place + groups + WORKGROUP_SIZE - 1) / WORKGROUP_SIZE, MAX_WORKGROUPS));
    for (; first < end; first += GROUP_SIZE) {
        item.instances = flags | PUT(first, WORK_FIRST) | PUT(min(end - first, GROUP_SIZE) - 1, WORK_LAST);
        work[culling.work_start + place++] = item;
    }
}

// `name` is as `Record::slot`.
void cull(uint slot, uint runs, uint name) {
    uint histories = segments[slot].seen, was_seen = bitfieldExtract(histories, culling.history_shift, 8);
    if (PHASE == PHASE_SEEN) runs &= was_seen;

    ivec3 position = ivec3(segments[slot].x, segments[slot].y, segments[slot].z);
    ivec3 size = cell_size(segments[slot].level), least = position * size;
    bool in_range = BODY || all(lessThanEqual(max(least, view.range_least.xyz), min(least + size - 1, view.range_greatest.xyz)));
    vec3 origin = vec3(chunk_corner(position, size)) - view.eye.xyz;
    float ahead = dot(origin + 0.5 * vec3(size * CHUNK_SIDE), view.forward.xyz);
    if (PHASE == PHASE_NEW && (ahead < culling.near || ahead >= culling.far)) return;

    uint seen = 0;
    if (!in_range || !box_passes(segments[slot].bounds, origin, vec3(size), MESH_RUN)) runs = 0;
    uint first = segments[slot].first;
    for (; runs != 0; runs &= runs - 1) {
        uint run = bitCount((runs & -runs) - 1), start = segments[slot].starts[run], end = segments[slot].starts[run + 1];
        if (end > start && box_passes(segments[slot].boxes[run], origin, vec3(size), run)) {
            seen |= 1u << run;
            uint flags = PUT(run, WORK_RUN) | PUT(was_seen >> run, WORK_SEEN);
            list(first + start, first + end, WorkItem(flags, name));
        }
    }
    if (PHASE == PHASE_NEW && seen != was_seen) segments[slot].seen = bitfieldInsert(histories, seen, culling.history_shift, 8);
}

void main() {
    copy_uniforms();
    uint index = culling.first_listed + gl_GlobalInvocationID.x;
    if (index >= culling.end_listed) return;
    uint slot = BODY ? enter_body(index) : GET(listed[index], LISTED_SLOT);
    cull(slot, BODY ? (1u << RUNS) - 1 : GET(listed[index], LISTED_RUNS), BODY ? index : slot);
}
