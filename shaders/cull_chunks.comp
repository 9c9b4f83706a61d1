#version 450
// One invocation a chunk: lists the instances of its runs that may be visible, in groups.

#define COPY_VIEW
#include "cull.glsl"

layout(local_size_x = WORKGROUP_SIZE) in;
layout(push_constant) uniform Push { Culling culling; };
layout(binding = BINDING_CHUNKS) buffer Chunks { ChunkEntry chunks[]; };

vec3 unpack_corner(uint corner) {
    return vec3(ivec3(GET(corner, CORNER_X), GET(corner, CORNER_Y), GET(corner, CORNER_Z)) - MAX_REACH);
}

bool box_passes(uint box, vec3 origin, uint run) {
    if (PHASE == PHASE_ALL) return true;
    vec3 least = origin + unpack_corner(GET(box, BOX_LEAST)), greatest = origin + unpack_corner(GET(box, BOX_GREATEST));
    if (run < MESH_RUN && !can_face_eye(run, least, greatest) || !in_frustum(least, greatest)) return false;
    return PHASE != PHASE_NEW || !is_occluded(project_box(least, greatest));
}

void list(uint first, uint end, ivec3 chunk, bool seen) {
    uint groups = (end - first + GROUP_SIZE - 1) / GROUP_SIZE;
    uint item = atomicAdd(head.items, groups);
    uint workgroups = (item + groups + WORKGROUP_SIZE - 1) / WORKGROUP_SIZE;
    atomicMax(head.x, min(workgroups, MAX_WORKGROUPS));

    uint flags = PUT(seen, WORK_SEEN) | PUT(chunk.z >> WORK_Z_LOW.y, WORK_Z_HIGH);
    uint place = PUT(chunk.x, WORK_X) | PUT(chunk.y, WORK_Y) | PUT(chunk.z, WORK_Z_LOW);
    for (; first < end; first += GROUP_SIZE) {
        work[item++] = uvec2(flags | PUT(first, WORK_FIRST) | PUT(min(end - first, GROUP_SIZE) - 1, WORK_LAST), place);
    }
}

void main() {
    view = stored_view;
    uint slot = gl_GlobalInvocationID.x;
    if (slot >= culling.count) return;
    uint was_seen = chunks[slot].seen;
    if (PHASE == PHASE_SEEN && was_seen == 0) return;

    ivec4 place = chunks[slot].place;
    ivec3 chunk = place.xyz - view.chunk.xyz;
    bool in_range = all(lessThanEqual(abs(chunk), ivec3(view.chunk.w)));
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
                list(first + start, first + end, chunk, run_was_seen);
            }
            start = end;
        }
    }
    if (seen != was_seen) chunks[slot].seen = seen;
}
