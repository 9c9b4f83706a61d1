// The colour of a point of a block's surface. With `TRANSLUCENT` defined, it goes into the sample's list.

#include "common.glsl"
#include "background.glsl"
#include "light.glsl"

layout(constant_id = OPTION_CUTOUT) const bool CUTOUT = false;
layout(constant_id = OPTION_BEST_FILTER) const bool BEST_FILTER = false;
layout(constant_id = OPTION_FOG) const bool FOG = false;

layout(binding = BINDING_ATLAS) uniform sampler2DArray atlas;

layout(location = 0) out vec4 colour;

#ifdef TRANSLUCENT
#define LIST_ACCESS_
#include "lists.glsl"
// Without this, a hidden surface would be listed before it failed the depth test.
layout(early_fragment_tests) in;
#endif

const float MAX_TAPS = 4.0;

// The nearest texel of one level of a repeating tile, whose levels are stacked to its right.
vec4 tile_texel(uvec2 tile, vec2 uv, int level) {
    ivec2 corner = ivec2(GET(tile.x, TILE_X), GET(tile.x, TILE_Y)), last = ivec2(GET(tile.y, TILE_X), GET(tile.y, TILE_Y));
    ivec2 offset = level == 0 ? ivec2(0) : ivec2(last.x + 1, last.y - (last.y >> max(level - 1, 0)) + level - 1);
    ivec2 texel = min(ivec2(fract(uv) * vec2(last + 1)), last) >> level;
    return texelFetch(atlas, ivec3(corner + offset + texel, GET(tile.x, TILE_PAGE)), 0);
}

// The hardware's own filtering would stray into other tiles.
vec4 sample_tile(uvec2 tile, vec2 uv, vec2 uv_right, vec2 uv_down) {
    vec2 size = vec2(ivec2(GET(tile.y, TILE_X), GET(tile.y, TILE_Y)) + 1);
    int last_level = int(GET(tile.y, TILE_LAST_LEVEL));
    vec2 lengths = vec2(dot(uv_right * size, uv_right * size), dot(uv_down * size, uv_down * size));
    float major = max(lengths.x, lengths.y);
    // Rounds half the logarithm, by the exponent's bits.
    if (!BEST_FILTER) return tile_texel(tile, uv, clamp((floatBitsToInt(major) >> 23) - 126 >> 1, 0, last_level));

    // Taps along the longer side of the pixel's footprint, each as wide as the shorter and blending two levels.
    float taps = clamp(round(sqrt(major / max(min(lengths.x, lengths.y), 1.0))), 1.0, MAX_TAPS);
    float level = clamp(0.5 * log2(major / (taps * taps)), 0.0, float(last_level));
    vec2 stride = (lengths.x > lengths.y ? uv_right : uv_down) / taps;
    vec4 sum = vec4(0);
    for (float tap = 0.5 - 0.5 * taps; tap < 0.5 * taps; tap++) {
        vec2 at = uv + stride * tap;
        sum += mix(tile_texel(tile, at, int(level)), tile_texel(tile, at, min(int(level) + 1, last_level)), fract(level));
    }
    return sum / taps;
}

// `factors` is `Paint::colour`, `light` is linear, and `position` is relative to the eye.
void shade(vec4 texel, uint factors, vec3 light, vec3 position, float depth) {
    vec4 tint = bytes_of(factors);
    if (LIGHTING != LIGHTING_NONE) light *= tint.a * (1.0 / float(FULL_SHADE));
    colour = vec4(texel.rgb * (tint.rgb * tint.rgb * BYTE_SQUARED * light), 1.0);
#ifdef TRANSLUCENT
    if (texel.a == 0.0) discard;
    colour *= texel.a;
#else
    if (CUTOUT && texel.a < 0.5) gl_SampleMask[0] = 0;
#endif
    if (FOG) {
        float distance = length(position), fog = clamp(distance * view.fog.x + view.fog.y, 0.0, 1.0);
        colour = mix(colour, background(ORTHOGRAPHIC ? view.forward.xyz : position / distance), fog * fog);
    }
#ifdef TRANSLUCENT
    // When the lists are full, the surface is blended at once, out of order, which beats losing it.
    uint node = atomicAdd(list_count_, 1);
    if (node < list_capacity_) {
        uint next = atomicExchange(list_heads_[list_index_(gl_SampleID)], node);
        list_nodes_[node] = uvec4(next, floatBitsToUint(depth), packHalf2x16(colour.rg), packHalf2x16(colour.ba));
        discard;
    }
#endif
}
