// Keeps the samples whose ray meets the rectangle, as a ray cast through the grid of blocks would.
//
// A ray crosses each axis-aligned plane at one distance, which is computed alike for every face that has an edge
// in that plane. Comparing those distances gives each sample to exactly one of the faces that meet there, however
// they were merged: no crack at a T-junction, no overlap, and so no picture that depends on the order of drawing.

#include "surface.glsl"
#define DIRECTION in
#include "face_varyings.glsl"

#ifdef DOT
layout(depth_less) out float gl_FragDepth;
#endif

// Keeps texture coordinates on the face, in blocks.
const float INSET = 1.0 / 2048.0;

// The standard sample positions for 2, 4 and 8 samples, in sixteenths from the pixel's centre.
const vec2 SAMPLE_OFFSETS[14] = {
    vec2(4, 4), vec2(-4, -4),
    vec2(-2, -6), vec2(6, -2), vec2(-6, 2), vec2(2, 6),
    vec2(1, -3), vec2(-1, 3), vec2(5, 1), vec2(-3, -5), vec2(-5, 5), vec2(-7, -1), vec2(3, 7), vec2(7, -7),
};

// Whether the ray through a point of the framebuffer meets the face, and where it meets its plane.
bool meets(vec2 point, uint axis, out vec3 hit, out float at_plane) {
    vec3 origin, direction;
    pixel_ray(point, origin, direction);
    origin = to_face(origin, axis);
    direction = to_face(direction, axis);
    precise vec3 pace = 1.0 / mix(direction, vec3(1e-20), equal(direction, vec3(0)));
    precise float crossing = (uintBitsToFloat(paint_and_plane.w) - origin.z) * pace.z;
    at_plane = crossing;
    precise vec4 at_edges = (edges - origin.xyxy) * pace.xyxy;
    hit = origin + direction * at_plane;

    // Where two crossings tie, the one on the lesser axis comes first.
    bvec4 wins_ties = bvec2(axis != 0, axis == 2).xyxy;
    bvec4 before = mix(lessThan(at_edges, vec4(at_plane)), lessThanEqual(at_edges, vec4(at_plane)), wins_ties);
    return all(notEqual(before.xy, before.zw));
}

vec2 sample_position(int number) {
    return floor(gl_FragCoord.xy) + 0.5 + (SAMPLES > 1 ? SAMPLE_OFFSETS[max(SAMPLES - 2, 0) + number] / 16.0 : vec2(0));
}

void main() {
    uint axis = axis_of(GET(paint_and_plane.y, TILE_FACE));
    vec3 hit;
    float ahead;
#ifdef TRANSLUCENT
    bool covered = meets(sample_position(gl_SampleID), axis, hit, ahead);
#else
    bool covered = meets(gl_FragCoord.xy, axis, hit, ahead);
#endif
    int mask = int(covered);
#ifdef MULTISAMPLED
    mask = 0;
    for (int number = 0; number < SAMPLES; number++) {
        vec3 sample_hit;
        float sample_ahead;
        mask |= int(meets(sample_position(number), axis, sample_hit, sample_ahead)) << number;
    }
#endif
    float depth = ORTHOGRAPHIC ? 1.0 - view.depth_scale * ahead : view.depth_scale / ahead;

    vec2 point = clamp(hit.xy - edges.xy, vec2(INSET), edges.zw - edges.xy - INSET);
    vec2 uv = mapping.xy + mapping.zw * point, uv_right = mapping.zw * dFdx(hit.xy), uv_down = mapping.zw * dFdy(hit.xy);
    if (GET(paint_and_plane.y, TILE_TRANSPOSED) != 0) {
        uv = uv.yx;
        uv_right = uv_right.yx;
        uv_down = uv_down.yx;
    }
#ifdef TRANSLUCENT
    if (!covered) discard;
#else
    // Unlike `discard`, a mask lets a software driver skip the blending of pixels that are hidden.
    gl_SampleMask[0] = mask;
#endif

    vec3 light = vec3(1);
#ifdef DOT
    gl_FragDepth = min(depth, gl_FragCoord.z);
#else
    if (SMOOTH) {
        ivec2 last = ivec2(GET(lighting.y, VISIBLE_WIDTH), GET(lighting.y, VISIBLE_HEIGHT));
        vec3 daylight = bytes_of(lighting.y).xyw;
        light = light_at(lighting.x, last, point + uintBitsToFloat(lighting.zw), daylight * daylight * BYTE_SQUARED);
    }
#endif
    shade(sample_tile(paint_and_plane.xy, uv, uv_right, uv_down), paint_and_plane.z, light, from_face(hit, axis), depth);
}
