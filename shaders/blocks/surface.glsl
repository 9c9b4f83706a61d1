// The fragment shader of every block. With nothing defined, it leaves coverage and depth to the rasteriser.
//
//   SOLID         it never has a hole
//   EXACT         rays decide which samples a face has
//   WRITES_DEPTH  with EXACT: rays give a face's depth too
//   POINT         with both: the primitive is a point that covers the face
//   TRANSLUCENT   with EXACT: the colour goes into the pixel's list
//   DATA          with WRITES_DEPTH: it writes the `DATA_` words in place of a colour
//   MATERIAL      a user's function gives the colour

#include "common/view.glsl"
#include "common/background.glsl"
#include "common/body.glsl"
#include "blocks/light.glsl"
#define DIRECTION in
#include "blocks/varyings.glsl"
#include "blocks/tile.glsl"

layout(constant_id = OPTION_MESH) const bool MESH = false;
layout(constant_id = OPTION_CUTOUT) const bool CUTOUT = false;
layout(constant_id = OPTION_OVERHANGS) const bool OVERHANGS = false;
layout(constant_id = OPTION_FOG) const bool FOG = false;

// The point of a surface that a pixel shows.
struct Spot {
    vec2 uv;
    // The changes of `uv` over a pixel.
    vec2 right;
    vec2 down;
    // On a face: its place among its cells, as for `light_at`.
    vec2 in_cells;
    // From the eye.
    vec3 position;
    float depth;
    // A bit for each sample that is not known to miss the surface.
    int coverage;
};

Pose pose() { return BODY ? Pose(body_turn, uintBitsToFloat(body_rest.xyz), body_rest.w) : Pose(vec4(0, 0, 0, 1), vec3(1), 0); }

#ifdef EXACT
#include "blocks/exact.glsl"
#endif
#ifdef MATERIAL
#include "blocks/material.glsl"
#endif
#ifdef TRANSLUCENT
#include "translucency/append.glsl"
#endif

#ifdef DATA
layout(location = 0) out uvec4 data_pixel;
#else
layout(location = 0) out vec4 colour;
#endif
#ifdef POINT
layout(depth_less) out float gl_FragDepth;
#endif

Spot find_spot() {
#ifdef POINT
    return cast_rays();
#else
#ifdef EXACT
    if (!MESH) return cast_rays();
#endif
    vec2 uv = coordinates.xy, outer = SAMPLES > 1 ? outer_uv : uv;
    // At a triangle's edge the coordinates can overshoot, which must not wrap round to the texture's other side.
    if (MESH && GET(details.x, STYLE_REPEATS) == 0) uv = clamp(uv, 0.0, 0.9999);
    return Spot(uv, dFdx(outer), dFdy(outer), coordinates.zw, position.xyz, gl_FragCoord.z, -1);
#endif
}

// Of the side that is seen.
vec3 normal_at(Spot spot) {
    if (MESH) return normalize(cross(dFdy(spot.position), dFdx(spot.position)));
    vec3 normal = normal_of(GET(details.x, STYLE_FACE));
    return BODY ? turned(body_turn, normal) : normal;
}

vec3 light_on(Spot spot) {
#ifndef POINT
    // A mesh's vertices have no normal to shade it by.
    float shade = BODY && MESH ? shade_on(details.x, normal_at(spot)) : 1.0;
    if (MESH) return shade * (SMOOTH ? clamp(vec3(coordinates.zw, position.w), 0.0, 1.0) : vec3(1));
    vec3 sky = daylight.rgb;
    if (SMOOTH && BODY && !is_evenly_lit(pose())) sky = world_light(spot.position, sky);
    if (SMOOTH) return light_at(details.zw, daylight.w, spot.in_cells, sky);
#endif
    return vec3(1);
}

// Where there is no fog, its factor is zero, so fog that comes and goes needs no other pipeline.
vec4 with_fog(vec4 surface, vec3 from_eye) {
    if (!FOG) return surface;
    float squared = dot(from_eye, from_eye), nearness = inversesqrt(squared);
    float fog = clamp(squared * nearness * view.fog.x + view.fog.y, 0.0, 1.0);
    return mix(surface, ORTHOGRAPHIC ? background(view.forward.xyz, 1.0) : background(from_eye, nearness), fog * fog);
}

// A surface that sticks out of its cell can lie in the very plane of another block's, and whichever was drawn first
// would win the tie. So it comes forward by more than the rasteriser's rounding, and its last bits are its cell's rank.
float untied(float depth) {
    float pixels = 4.0 * view.grid_step / length(view.ray_right.xyz);
    return uintBitsToFloat((floatBitsToUint(depth + fwidth(depth) * pixels) | 63u) + 1u + GET(details.x, STYLE_RANK));
}

void main() {
    Spot spot = find_spot();
    vec4 texel = sample_tile(spot.uv, spot.right, spot.down);
    // As the pipeline's depth bias does for the rasteriser's depth.
    if (BODY) spot.depth = min(spot.depth + fwidth(spot.depth) * (1.0 / 64.0), 1.0);
#ifdef POINT
    gl_FragDepth = min(spot.depth, gl_FragCoord.z);
#elif defined(WRITES_DEPTH)
    gl_FragDepth = OVERHANGS ? mix(untied(spot.depth), spot.depth, is_in_front(pose())) : spot.depth;
#endif

#ifdef DATA
    // Where it is not a cutout, a surface counts wherever it is not wholly clear.
    gl_SampleMask[0] = (CUTOUT ? texel.a < 0.5 : texel.a == 0.0) ? 0 : spot.coverage;
    uvec2 last = last_cell(PUT(GET(details.w, CELL_SIZE), SHAPE_SIZE));
    vec3 within = vec3(clamp(floor(spot.in_cells), vec2(0), vec2(last)), 0), normal = normal_at(spot);
    uvec2 cell = pack_cell(unpack_cell(details.zw) + ivec3(MESH ? vec3(0) : from_face(within, axis_of(GET(details.x, STYLE_FACE)))));
    if (BODY) cell = cell & 0x00ff00ffu | uvec2(body_rest.w << 8 & 0xff00u | body_rest.w << 16 & 0xff000000u, body_rest.w >> 8 & 0xff00u);
    data_pixel[DATA_CELL_XY] = cell.x;
    data_pixel[DATA_CELL_Z_NORMAL_Z] = cell.y | packSnorm2x16(vec2(0, normal.z));
    data_pixel[DATA_NORMAL_XY] = packSnorm2x16(normal.xy);
    data_pixel[DATA_DEPTH] = bitfieldInsert(floatBitsToUint(dot(spot.position, view.forward.xyz)), uint(BODY), 31, 1);
#else
#ifdef MATERIAL
    texel = apply_material_(spot, texel, light_on(spot), normal_at(spot));
#else
    texel.rgb *= tint.rgb * light_on(spot);
#endif
#ifdef TRANSLUCENT
    colour = with_fog(vec4(texel.rgb, 1.0) * texel.a, spot.position);
    gl_SampleMask[0] = append_to_list(colour, spot.depth, texel.a > 0.0 ? spot.coverage : 0);
#else
    colour = with_fog(vec4(texel.rgb, 1.0), spot.position);
#ifdef EXACT
    gl_SampleMask[0] = CUTOUT && texel.a < 0.5 ? 0 : spot.coverage;
#elif !defined(SOLID)
    if (CUTOUT && texel.a < 0.5) discard;
#endif
#endif
#endif
}
