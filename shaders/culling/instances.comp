#version 450
// One invocation for each work item: appends its instances that are to be drawn to the world instance buffer.

#define COPY_VIEW
#include "culling/tests.glsl"

// A word for each instance, then their batches, their light pointers, and for each history a bit for each instance
// that passed the last test.
layout(binding = BINDING_INSTANCES) buffer Instances { uint words[]; };
layout(binding = BINDING_RECORDS) writeonly buffer Records { Record records[]; };
layout(binding = BINDING_RECORD_LIGHTS) writeonly buffer RecordLights { uint record_lights[]; };

layout(constant_id = OPTION_LIGHTING) const uint LIGHTING = LIGHTING_NONE;
layout(constant_id = OPTION_BIOMES) const bool BIOMES = false;
layout(constant_id = OPTION_POINTS) const bool POINTS = false;
layout(constant_id = OPTION_MODELS) const bool MODELS = true;

// What a work item needs of its segment.
struct Holder {
    uint slot;
    uint light;
    // In blocks, and from the camera's chunk.
    ivec3 corner;
    ivec3 cell_size;
};

// Of a face on its cells' boundary: its least corner from the eye, and its size along its tangents.
vec3 face_corner(uint word, uint run, Holder holder) {
    return vec3(holder.corner + (first_cell(word) + ivec3(run == 1, run == 3, run == 5)) * holder.cell_size) - view.eye.xyz;
}
vec2 face_size(uint word, uint run, Holder holder) {
    return vec2(ivec2(last_cell(word)) + 1) * to_face(vec3(holder.cell_size), axis_of(run)).xy;
}

// The footprint of an instance, and whether it can face the eye.
Footprint project_instance(uint word, uint run, Holder holder, out bool faces) {
    uint padding = GET(word, RESIDENT_PADDING), axis = axis_of(run);
    if (MODELS && padding != 0) {
        vec3 scale = vec3(holder.cell_size), corner = vec3(holder.corner + first_cell(word) * holder.cell_size) - view.eye.xyz;
        vec3 extent = run == MESH_RUN ? vec3(1) : from_face(vec3(ivec2(last_cell(word)) + 1, 1), axis);
        float margin = float(padding - 1) + BOX_MARGIN;
        vec3 least = corner - margin * scale, greatest = corner + (extent + margin) * scale;
        faces = run == MESH_RUN || can_face_eye(run, least, greatest);
        return bound_small_box(least, greatest);
    }
    vec3 corner = face_corner(word, run, holder);
    faces = faces_eye(run, to_face(corner, axis).z);
    return project_face(corner, face_size(word, run, holder), axis);
}

// Whether an instance can show in this frame. `seen` is whether the next frame starts with it.
bool passes(uint word, uint run, Holder holder, out bool seen, out bool is_point) {
    bool faces;
    Footprint footprint = project_instance(word, run, holder, faces);
    vec2 span = last_pixel(footprint) - first_pixel(footprint);
    bool is_small = !footprint.too_near && max(span.x, span.y) < float(MAX_POINT_SIZE);
    is_point = POINTS && culling.uses_points != 0 && GET(word, RESIDENT_NEVER_A_POINT) == 0 && is_small;
    seen = true;
    if (PHASE == PHASE_ALL) return true;

    // One that misses every sample still counts as seen, since a moment later it will have one.
    seen = faces && in_picture(footprint) && !is_occluded(footprint);
    // Both phases make this test. Rounding can make them disagree only over an instance that really has no sample.
    if (SAMPLES == 1) return seen && (footprint.too_near || min(span.x, span.y) >= 0.0);
    bool is_tiny = !footprint.too_near && max(span.x, span.y) <= 1.0 && GET(word, RESIDENT_PADDING) == 0;
    return seen && (!is_tiny || meets_a_sample(face_corner(word, run, holder), face_size(word, run, holder), axis_of(run), first_pixel(footprint)));
}

uint half_word(uint start, uint index) { return words[start + index / 2] >> 16 * (index & 1) & 0xffffu; }

void append(uint index, uint word, Holder holder, bool is_point) {
    uint paired = culling.batches_paired;
    uint batch = words[culling.batches_start + (index >> paired)] >> 16 * (index & paired) & ~0u >> 16 * paired;
    uint place = atomicAdd(cursors[4 * batch + uint(is_point)], is_point ? -1 : 1) - uint(is_point);
    records[place] = Record(word, holder.slot);
    if (LIGHTING != LIGHTING_SMOOTH && !BIOMES) return;
    // A page from before the registry's first biome has no pointers, and nothing tinted.
    bool has_pointers = LIGHTING == LIGHTING_SMOOTH || culling.pointers_start != 0;
    record_lights[place] = (has_pointers ? half_word(culling.pointers_start, index) : 0) + PUT(holder.light, POINTER_WORD);
}

void cull(WorkItem item) {
    uint slot = BODY ? enter_body(item.slot) : item.slot;
    ivec3 chunk = ivec3(segments[slot].x, segments[slot].y, segments[slot].z), size = cell_size(segments[slot].level);
    Holder holder = Holder(item.slot, segments[slot].light, chunk_corner(chunk, size), size);
    uint first = GET(item.instances, WORK_FIRST), whole = (2u << GET(item.instances, WORK_LAST)) - 1;
    // The group's seen bits may lie across two words, which other groups share.
    uint at = culling.seen_start + first / 32, shift = first % 32;
    uint was_seen = (words[at] >> shift | words[at + 1] << 1 << 31 - shift) & whole, now_seen = 0;
    uint drawn = PHASE == PHASE_NEW && GET(item.instances, WORK_SEEN) != 0 ? was_seen : 0;

    uint shown = 0, points = 0;
    for (uint left = PHASE == PHASE_SEEN ? was_seen : whole; left != 0; left &= left - 1) {
        uint bit = left & -left, index = first + bitCount(bit - 1), word = words[index];
        bool seen, is_point;
        bool shows = passes(word, GET(item.instances, WORK_RUN), holder, seen, is_point);
        now_seen |= seen ? bit : 0;
        shown |= shows ? bit : 0;
        points |= is_point ? bit : 0;
        if (!TESTS_OCCLUSION && shows) append(index, word, holder, is_point);
    }
    // Few are newly seen, so a loop of their own spares most turns of the first.
    for (uint left = TESTS_OCCLUSION ? shown & ~drawn : 0; left != 0; left &= left - 1) {
        uint bit = left & -left, index = first + bitCount(bit - 1), word = words[index];
        append(index, word, holder, (points & bit) != 0);
    }
    if (PHASE != PHASE_NEW) return;
    uint changed = was_seen ^ now_seen, low = changed << shift, high = changed >> 1 >> 31 - shift;
    if (low != 0) atomicXor(words[at], low);
    if (high != 0) atomicXor(words[at + 1], high);
}

void main() {
    copy_uniforms();
    uint items = head.items;
    for (uint number = gl_GlobalInvocationID.x; number < items; number += MAX_WORKGROUPS * WORKGROUP_SIZE) {
        cull(work[culling.work_start + number]);
    }
}
