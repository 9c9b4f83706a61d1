// The colour of a point of a block's surface. With `TRANSLUCENT` defined, it goes into the sample's list.

#include "common.glsl"
#include "background.glsl"
#include "light.glsl"

layout(constant_id = OPTION_CUTOUT) const bool CUTOUT = false;
layout(constant_id = OPTION_BEST_FILTER) const bool BEST_FILTER = false;
layout(constant_id = OPTION_FOG) const bool FOG = false;

// Takes the nearest texel, and blends mip levels.
layout(binding = BINDING_ATLAS) uniform sampler2DArray atlas;

layout(location = 0) out vec4 colour;

#ifdef TRANSLUCENT
#define LIST_ACCESS_
#include "lists.glsl"
// Without this, a hidden surface would be listed before it failed the depth test.
layout(early_fragment_tests) in;
#endif

const float MAX_TAPS = 4.0;

// Samples a repeating tile. The hardware's own choice of level and its anisotropy would stray into other tiles.
vec4 sample_tile(uvec2 tile, vec2 uv, vec2 uv_right, vec2 uv_down) {
    vec2 corner = vec2(ivec2(GET(tile.x, TILE_X), GET(tile.x, TILE_Y)));
    vec2 last = vec2(ivec2(GET(tile.y, TILE_X), GET(tile.y, TILE_Y))), size = last + 1.0;
    int page = int(GET(tile.x, TILE_PAGE)), last_level = int(GET(tile.y, TILE_LAST_LEVEL));
    vec2 lengths = vec2(dot(uv_right * size, uv_right * size), dot(uv_down * size, uv_down * size));
    float major = max(lengths.x, lengths.y);
    if (!BEST_FILTER) {
        // Rounds half the logarithm, by the exponent's bits.
        int level = clamp((floatBitsToInt(major) >> 23) - 126 >> 1, 0, last_level);
        return texelFetch(atlas, ivec3(ivec2(corner + min(fract(uv) * size, last)) >> level, page), level);
    }

    // Taps along the longer side of the pixel's footprint, each as wide as the shorter.
    float taps = clamp(round(sqrt(major / max(min(lengths.x, lengths.y), 1.0))), 1.0, MAX_TAPS);
    float level = min(0.5 * log2(major / (taps * taps)), float(last_level));
    vec2 stride = (lengths.x > lengths.y ? uv_right : uv_down) / taps, scale = 1.0 / vec2(textureSize(atlas, 0));
    vec4 sum = vec4(0);
    for (float tap = 0.5 - 0.5 * taps; tap < 0.5 * taps; tap++) {
        vec2 texel = corner + min(floor(fract(uv + stride * tap) * size), last) + 0.5;
        sum += textureLod(atlas, vec3(texel * scale, page), level);
    }
    return sum / taps;
}

// `factors` is `Paint::colour`, `light` is linear, and `position` is relative to the eye.
void shade(vec4 texel, uint factors, vec3 light, vec3 position, float depth) {
    if (CUTOUT && texel.a < 0.5) discard;
    vec4 tint = unpackUnorm4x8(factors);
    if (LIGHTING != LIGHTING_NONE) light *= tint.a * (255.0 / float(FULL_SHADE));
    colour = vec4(texel.rgb * tint.rgb * tint.rgb * light, 1.0);
#ifdef TRANSLUCENT
    if (texel.a == 0.0) discard;
    colour *= texel.a;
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
