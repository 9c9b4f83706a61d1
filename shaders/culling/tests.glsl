// The visibility tests that segments, runs and instances share. Boxes are relative to the eye.

#include "common/view.glsl"
#include "common/body.glsl"
#include "common/footprint.glsl"

layout(constant_id = OPTION_PHASE) const uint PHASE = PHASE_ALL;
const bool TESTS_OCCLUSION = PHASE == PHASE_NEW || PHASE == PHASE_VISIBLE;

layout(local_size_x = WORKGROUP_SIZE) in;
#ifdef COPY_VIEW
layout(push_constant) uniform Push { Culling stored_culling; };
Culling culling;

void copy_uniforms() {
    view = stored_view;
    culling = stored_culling;
}
#else
layout(push_constant) uniform Push { Culling culling; };
#endif

// The farthest depth under each texel, which is the least.
layout(binding = BINDING_PYRAMID) uniform sampler2D pyramid;
layout(binding = BINDING_SEGMENTS) buffer Segments { Segment segments[]; };
layout(binding = BINDING_WORK) buffer Work { WorkItem work[]; };
layout(binding = BINDING_CURSORS) buffer Cursors {
    WorkHead head;
    // By batch: the front and back cursor, then how far each has been drawn.
    uint cursors[];
};
layout(binding = BINDING_RANGES) readonly buffer Ranges { BatchRange ranges[]; };
// In the same buffer, after the ranges and the listed segments.
layout(binding = BINDING_RANGES) readonly buffer Bodies { BodySegment bodies[]; };
// Draw commands and the counts of them, as words.
layout(binding = BINDING_COMMANDS) buffer Commands { uint commands[]; };

#ifdef COPY_VIEW
// Moves the view into a body's space, so that all the tests hold there. Returns the slot of its segment.
uint enter_body(uint index) {
    BodySegment body = bodies[index];
    Pose pose = pose_of(body);
    for (int column = 0; column < 4; column++) {
        vec4 unit = mat4(1)[column], clip = stored_view.clip_from_eye * vec4(into_world(pose, unit.xyz), unit.w);
        view.clip_from_eye[column] = vec4(clip.xy, squeezed(pose, clip.z, clip.w), clip.w);
    }
    view.eye.xyz = eye_of(body, pose);
    view.forward.xyz = into_shape(pose, stored_view.forward.xyz);
    view.chunk.xyz = ivec3(segments[body.slot].x, segments[body.slot].y, segments[body.slot].z) - chunk_of(body);
    return body.slot;
}
#endif

// Allows for rounding, as a share of depth.
const float DEPTH_TOLERANCE = 1.0001;

// Whether any face of this facing within the box can turn its front to the eye.
bool can_face_eye(uint face, vec3 least, vec3 greatest) {
    return faces_eye(face, to_face(is_positive(face) ? least : greatest, axis_of(face)).z);
}

bool in_frustum(vec3 least, vec3 greatest) {
    vec4 centre = vec4(least + greatest, 2.0);
    vec3 size = greatest - least;
    mat4 rows = transpose(view.clip_from_eye);
    vec4 planes[4] = {rows[3] + rows[0], rows[3] - rows[0], rows[3] + rows[1], rows[3] - rows[1]};
    bool inside = true;
    for (int side = 0; side < 4; side++) {
        inside = inside && dot(planes[side], centre) + dot(abs(planes[side].xyz), size) >= 0.0;
    }
    return inside;
}

// Whether a footprint touches the rows that are being drawn.
bool in_picture(Footprint footprint) {
    vec4 lesser = vec4(footprint.least, 0, culling.top), greater = vec4(view.size.x, culling.bottom, footprint.greatest);
    return footprint.too_near || all(lessThanEqual(lesser, greater));
}

// Whether everything already drawn under the footprint is nearer, by the finest level at which it spans at most
// 4x4 texels, or else the coarsest.
bool is_occluded(Footprint footprint) {
    if (!TESTS_OCCLUSION || footprint.too_near) return false;
    ivec2 first = ivec2(clamp(footprint.least, vec2(0), view.size - 1.0)) >> PYRAMID_SHIFT;
    ivec2 last = ivec2(clamp(footprint.greatest, vec2(0), view.size - 1.0)) >> PYRAMID_SHIFT;
    int span = max(last.x - first.x, last.y - first.y);
    int level = min(findMSB(max(span - 1, 0) / 3) + 1, view.pyramid_levels - 1);
    ivec2 origin = ivec2(view.pyramid_width - (view.pyramid_width >> level), 0);
    first = origin + (first >> level);
    last = origin + (last >> level);

    float nearest = footprint.nearest * DEPTH_TOLERANCE;
    ivec2 texel = first;
    bool hidden = true;
    while (hidden && texel.y <= last.y) {
        hidden = texelFetch(pyramid, texel, 0).r > nearest;
        texel = texel.x < last.x ? texel + ivec2(1, 0) : ivec2(first.x, texel.y + 1);
    }
    return hidden;
}
