#version 450
// One invocation a chunk: lists the instances of its runs that may be visible, in groups.

#define COPY_VIEW
#include "cull.glsl"

layout(local_size_x = WORKGROUP_SIZE) in;
layout(binding = BINDING_CHUNKS) buffer Chunks { ChunkEntry chunks[]; };

vec3 unpack_corner(uint corner) {
    return vec3(ivec3(GET(corner, CORNER_X), GET(corner, CORNER_Y), GET(corner, CORNER_Z)) - MAX_REACH);
}

bool box_passes(uint box, vec3 origin, uint run) {
    // What the last frame saw is nearly all still in view, and its instances are tested anyway.
    if (PHASE != PHASE_NEW) return true;
    vec3 least = origin + unpack_corner(GET(box, BOX_LEAST)), greatest = origin + unpack_corner(GET(box, BOX_GREATEST));
    if (run < MESH_RUN && !can_face_eye(run, least, greatest) || !in_frustum(least, greatest)) return false;
    return !is_occluded(project_box(least, greatest));
}

void list(uint first, uint end, ivec3 chunk, uint flags) {
    uint groups = (end - first + GROUP_SIZE - 1) / GROUP_SIZE;
    uint item = atomicAdd(head.items, groups);
    uint workgroups = (item + groups + WORKGROUP_SIZE - 1) / WORKGROUP_SIZE;
    atomicMax(head.x, min(workgroups, MAX_WORKGROUPS));

    uint corner_xy = PUT(chunk.x * 16, VISIBLE_X) | PUT(chunk.y * 16, VISIBLE_Y);
    for (; first < end; first += GROUP_SIZE) {
        uint instances = flags | PUT(first, WORK_FIRST) | PUT(min(end - first, GROUP_SIZE) - 1, WORK_LAST);
        work[item++] = WorkItem(instances, corner_xy, chunk.z * 16);
    }
}

void main() {
    view = stored_view;
    uint slot = gl_GlobalInvocationID.x;
    if (slot >= culling.count) return;
    uint histories = chunks[slot].seen, was_seen = bitfieldExtract(histories, culling.history_shift, 8);
    if (PHASE == PHASE_SEEN && was_seen == 0) return;

    ivec4 place = chunks[slot].place;
    ivec3 chunk = place.xyz - view.chunk.xyz;
    bool in_range = clamp(place.xyz, view.range_least.xyz, view.range_greatest.xyz) == place.xyz && view.range_least.w == 0;
    vec3 origin = vec3(chunk) * 16.0 - view.eye.xyz;
    float ahead = dot(origin + 8.0, view.forward.xyz);
    if (PHASE == PHASE_NEW && (ahead < culling.near || ahead >= culling.far)) return;

    uint seen = 0;
    if (place.w != 0 && in_range && box_passes(uint(place.w), origin, MESH_RUN)) {
        uint first = chunks[slot].first, start = 0;
        for (uint run = 0; run < RUNS; run++) {
            uint end = chunks[slot].ends[run];
            bool run_was_seen = (was_seen >> run & 1) != 0;
            if (end > start && (PHASE != PHASE_SEEN || run_was_seen) && box_passes(chunks[slot].boxes[run], origin, run)) {
                seen |= 1u << run;
                list(first + start, first + end, chunk, PUT(run, WORK_RUN) | PUT(run_was_seen, WORK_SEEN));
            }
            start = end;
        }
    }
    if (PHASE == PHASE_NEW && seen != was_seen) chunks[slot].seen = bitfieldInsert(histories, seen, culling.history_shift, 8);
}
