// The visibility tests that chunks, runs and instances share. Boxes are relative to the eye.

#include "common.glsl"

layout(constant_id = OPTION_PHASE) const uint PHASE = PHASE_ALL;

// The farthest depth under each texel, which is the least.
layout(binding = BINDING_PYRAMID) uniform sampler2D pyramid;
layout(binding = BINDING_WORK) buffer Work {
    WorkHead heads[2];
    uvec2 work[];
};
const uint HEAD = PHASE == PHASE_NEW ? 1 : 0;

// Allowances for rounding: in pixels, and as a share of depth.
const float PIXEL_SLACK = 1.0 / 64.0;
const float DEPTH_SLACK = 1.0001;

// A box on the screen.
struct Footprint {
    vec2 least;
    vec2 greatest;
    float nearest;
    // If the box reaches the near plane, the rest means nothing.
    bool too_near;
};

// Whether any face of this facing within the box can turn its front to the eye.
bool can_face_eye(uint face, vec3 least, vec3 greatest) {
    uint axis = axis_of(face);
    float towards = ORTHOGRAPHIC ? to_face(view.forward.xyz, axis).z : to_face(is_positive(face) ? least : greatest, axis).z;
    return is_positive(face) ? towards <= 0.0 : towards >= 0.0;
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

// The footprint of the parallelogram from a corner along two sides, all in clip space.
Footprint project_rectangle(vec4 corner, vec4 across, vec4 up) {
    vec4 a = corner, b = corner + across, c = corner + up, d = b + up;
    vec4 w = vec4(a.w, b.w, c.w, d.w), z = vec4(a.z, b.z, c.z, d.z);
    vec4 x = vec4(a.x, b.x, c.x, d.x) / w, y = vec4(a.y, b.y, c.y, d.y) / w, depth = z / w;
    vec2 least = min(min(vec2(x.x, y.x), vec2(x.y, y.y)), min(vec2(x.z, y.z), vec2(x.w, y.w)));
    vec2 greatest = max(max(vec2(x.x, y.x), vec2(x.y, y.y)), max(vec2(x.z, y.z), vec2(x.w, y.w)));
    vec2 half_size = view.size * 0.5;
    return Footprint(least * half_size + (half_size - PIXEL_SLACK), greatest * half_size + (half_size + PIXEL_SLACK),
                     max(max(depth.x, depth.y), max(depth.z, depth.w)), any(greaterThanEqual(z, w)));
}

Footprint project_box(vec3 least, vec3 greatest) {
    vec3 size = greatest - least;
    vec4 corner = view.clip_from_eye * vec4(least, 1.0);
    vec4 across = view.clip_from_eye[0] * size.x, up = view.clip_from_eye[1] * size.y;
    Footprint a = project_rectangle(corner, across, up);
    Footprint b = project_rectangle(corner + view.clip_from_eye[2] * size.z, across, up);
    return Footprint(min(a.least, b.least), max(a.greatest, b.greatest), max(a.nearest, b.nearest), a.too_near || b.too_near);
}

bool covers_a_sample(Footprint footprint) {
    bool spans_a_centre = all(lessThanEqual(ceil(footprint.least - 0.5), floor(footprint.greatest - 0.5)));
    return SAMPLES > 1 || footprint.too_near || spans_a_centre;
}

// Whether everything already drawn under the footprint is nearer, by at most 4x4 texels of one level.
bool is_occluded(Footprint footprint) {
    if (footprint.too_near) return false;
    ivec2 first = ivec2(clamp(footprint.least, vec2(0), view.size - 1.0)) >> PYRAMID_SHIFT;
    ivec2 last = ivec2(clamp(footprint.greatest, vec2(0), view.size - 1.0)) >> PYRAMID_SHIFT;
    int span = max(last.x - first.x, last.y - first.y);
    int level = findMSB(max(span - 1, 0) / 3) + 1;
    ivec2 origin = ivec2(view.pyramid_width - (view.pyramid_width >> level), 0);
    first = origin + (first >> level);
    last = origin + (last >> level);

    float nearest = footprint.nearest * DEPTH_SLACK;
    ivec2 texel = first;
    bool hidden = true;
    while (hidden && texel.y <= last.y) {
        hidden = texelFetch(pyramid, texel, 0).r > nearest;
        texel = texel.x < last.x ? texel + ivec2(1, 0) : ivec2(first.x, texel.y + 1);
    }
    return hidden;
}
