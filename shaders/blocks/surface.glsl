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

// The light on it.
struct Lit {
    vec3 light;
    // The square root of the share of sky light, and the share of the sun.
    float sky_root;
    float sun;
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
#include "blocks/water.glsl"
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

Lit light_on(Spot spot, vec3 normal) {
#ifdef POINT
    return Lit(vec3(1), 1.0, 1.0);
#else
    // A mesh's vertices have no normal to shade it by.
    float shade = BODY && MESH ? shade_on(details.x, normal) : 1.0;
    if (!SMOOTH) return Lit(vec3(shade), 1.0, 1.0);
    vec4 light;
    if (MESH) {
        light = vec4(max(vec3(coordinates.zw, position.w), 0.0), clamp(sky_root, 0.0, 1.0));
    } else {
        vec4 outside = vec4(daylight.rgb, BODY ? sky_root : 1.0);
        if (BODY && !is_evenly_lit(pose())) outside = world_light(spot.position, outside.rgb);
        light = light_at(details.zw, daylight.w, spot.in_cells, outside.rgb) * vec4(1, 1, 1, outside.a);
    }
    if (!SHADOWS) return Lit(shade * light.rgb, light.a, light.a);

    vec4 towards_sun = sunward;
    if (MESH) {
        // A leaf is lit through from behind, and takes the sun as the ground does.
        towards_sun.xyz = to_face(dot(normal, view.light.xyz) < 0.0 ? -normal : normal, view.shadows.axis);
        towards_sun.w = sun_share(GET(details.x, STYLE_SHADED) != 0 ? normal : vec3(0, 1, 0), shade * tint.a);
    }
    float sun = unshadowed(spot.position, towards_sun.xyz, light.a);
    return Lit(shade * with_sun(light, sun * towards_sun.w, shade * tint.a), light.a, sun);
#endif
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
    vec3 normal = normal_at(spot);
    Lit lit = light_on(spot, normal);
#ifdef MATERIAL
    texel = apply_material_(spot, texel, lit.light, normal);
#else
    texel.rgb *= tint.rgb * lit.light;
#endif
#ifdef TRANSLUCENT
    bool is_water = SMOOTH && GET(details.x, STYLE_WATER) != 0 && normal.y > 0.5;
    colour = with_fog(is_water ? water_from_above(texel, spot.position, lit) : vec4(texel.rgb, 1.0) * texel.a, spot.position);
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
