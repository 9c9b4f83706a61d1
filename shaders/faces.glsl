// Keeps the samples whose ray meets the rectangle, as a ray cast through the grid of blocks would.
//
// A ray crosses each axis-aligned plane at one distance, which is computed alike for every face that has an edge
// in that plane. Comparing those distances gives each sample to exactly one of the faces that meet there, however
// they were merged: no crack at a T-junction, no overlap, and so no picture that depends on the order of drawing.

#ifdef DATA
#include "data.glsl"
#else
#include "surface.glsl"
#endif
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

struct Crossing {
    vec3 direction;
    // One over the direction's part along the normal.
    float pace;
    // Where the ray meets the face's plane, from the eye and as a depth.
    vec3 point;
    float ahead;
    bool on_face;
};

// The ray through a point of the framebuffer against the face. Vectors are in the order of `to_face`.
Crossing cross_face(vec2 point, mat3 rays, uint axis) {
    vec3 ray = ray_through(point, rays);
    vec3 origin = ORTHOGRAPHIC ? ray : vec3(0), direction = ORTHOGRAPHIC ? to_face(view.forward.xyz, axis) : ray;
    // The term is lost in rounding, unless it stands in for a zero.
    precise vec3 pace = 1.0 / (direction + 1e-20);
    precise float ahead = (uintBitsToFloat(paint_and_plane.w) - origin.z) * pace.z;
    precise vec4 at_edges = (edges - origin.xyxy) * pace.xyxy;

    // Where two crossings tie, the one on the lesser axis comes first. The next float up turns `<` into `<=`.
    vec2 limit = uintBitsToFloat(floatBitsToUint(ahead) + (uvec2(axis + 1, axis) >> 1));
    bvec4 before = lessThan(at_edges, limit.xyxy);
    return Crossing(direction, pace.z, origin + direction * ahead, ahead, all(notEqual(before.xy, before.zw)));
}

vec2 sample_position(int number) {
    return floor(gl_FragCoord.xy) + 0.5 + (SAMPLES > 1 ? SAMPLE_OFFSETS[max(SAMPLES - 2, 0) + number] / 16.0 : vec2(0));
}

void main() {
    uint axis = axis_of(GET(paint_and_plane.y, TILE_FACE));
    mat3 rays = RAYS_VARY ? face_rays : rays_on(axis);
#ifdef TRANSLUCENT
    Crossing hit = cross_face(sample_position(gl_SampleID), rays, axis);
#else
    Crossing hit = cross_face(gl_FragCoord.xy, rays, axis);
#endif
    int mask = int(hit.on_face);
#ifdef MULTISAMPLED
    mask = 0;
    for (int number = 0; number < SAMPLES; number++) {
        mask |= int(cross_face(sample_position(number), rays, axis).on_face) << number;
    }
#endif
    float depth = ORTHOGRAPHIC ? 1.0 - view.depth_scale * hit.ahead : NEAR_PLANE / hit.ahead;

    vec2 point = clamp(hit.point.xy - edges.xy, vec2(INSET), edges.zw - edges.xy - INSET);
    vec2 uv = mapping.xy + mapping.zw * point;
    // A pixel's steps in the plane, short of a common factor: `dFdx` would have to wait for the division.
    vec2 uv_right = mapping.zw * (rays[0].xy * hit.direction.z - hit.direction.xy * rays[0].z);
    vec2 uv_down = mapping.zw * (rays[1].xy * hit.direction.z - hit.direction.xy * rays[1].z);
    float factor = ORTHOGRAPHIC ? hit.pace : hit.pace * hit.ahead;
    if (GET(paint_and_plane.y, TILE_TRANSPOSED) != 0) {
        uv = uv.yx;
        uv_right = uv_right.yx;
        uv_down = uv_down.yx;
    }
#ifdef TRANSLUCENT
    if (!hit.on_face) discard;
#else
    // Unlike `discard`, a mask lets a software driver skip the blending of pixels that are hidden.
    gl_SampleMask[0] = mask;
#endif

    vec4 texel = sample_tile(paint_and_plane.xy, uv, uv_right, uv_down, factor);
    vec3 normal = from_face(vec3(0, 0, -sign(hit.direction.z)), axis);
#ifdef MATERIAL
    material_spot_ = MaterialSpot_(paint_and_plane.xyz, uv, uv_right, uv_down, factor, normal);
#endif
#ifdef DATA
    ivec2 last = ivec2(GET(lighting.y, VISIBLE_WIDTH), GET(lighting.y, VISIBLE_HEIGHT));
    vec2 within = clamp(floor(point + uintBitsToFloat(lighting.zw)), vec2(0), vec2(last));
    describe(texel, record_cell(lighting.xy) + ivec3(from_face(vec3(within, 0), axis)), normal, hit.ahead);
#else
    vec3 light = vec3(1);
#ifdef COARSE
    // Depth from corners that were snapped to a coarse grid is far out on a face that is seen edge on.
    gl_FragDepth = depth;
#endif
#ifdef DOT
    gl_FragDepth = min(depth, gl_FragCoord.z);
#else
    if (SMOOTH) {
        ivec2 last = ivec2(GET(lighting.y, VISIBLE_WIDTH), GET(lighting.y, VISIBLE_HEIGHT));
        vec3 daylight = bytes_of(lighting.y).xyw;
        light = light_at(lighting.x, last, point + uintBitsToFloat(lighting.zw), daylight * daylight * BYTE_SQUARED);
    }
#endif
    shade(texel, paint_and_plane.z, light, from_face(hit.point, axis), depth);
#endif
}
