// The colour of a point of a block's surface.

#include "common.glsl"
#include "background.glsl"

layout(constant_id = OPTION_CUTOUT) const bool CUTOUT = false;
layout(constant_id = OPTION_BEST_FILTER) const bool BEST_FILTER = false;
layout(constant_id = OPTION_FOG) const bool FOG = false;
layout(constant_id = OPTION_LIGHTING) const uint LIGHTING = 0;

// Takes the nearest texel, and blends mip levels only with `BEST_FILTER`.
layout(binding = BINDING_ATLAS) uniform sampler2DArray atlas;

layout(location = 0) out vec4 colour;

const float MAX_TAPS = 4.0;

// Samples a repeating tile. The hardware's own choice of level and its anisotropy would stray into other tiles.
vec4 sample_tile(uvec3 paint, vec2 uv, vec2 uv_right, vec2 uv_down) {
    vec2 corner = vec2(GET(paint.x, TILE_X), GET(paint.x, TILE_Y));
    vec2 last = vec2(GET(paint.y, TILE_X), GET(paint.y, TILE_Y)), size = last + 1.0;
    vec2 scale = 1.0 / vec2(textureSize(atlas, 0));
    float page = float(GET(paint.x, TILE_PAGE)), last_level = float(GET(paint.y, TILE_LAST_LEVEL));
    #define TAP(at, level) textureLod(atlas, vec3((corner + min(floor(fract(at) * size), last) + 0.5) * scale, page), level)

    vec2 lengths = vec2(dot(uv_right * size, uv_right * size), dot(uv_down * size, uv_down * size));
    float major = max(lengths.x, lengths.y);
    if (!BEST_FILTER) {
        // Rounds half the logarithm, by the exponent's bits.
        int level = clamp((floatBitsToInt(major) >> 23) - 126 >> 1, 0, int(last_level));
        return texelFetch(atlas, ivec3(ivec2(corner + min(fract(uv) * size, last)) >> level, page), level);
    }

    // Taps along the longer side of the pixel's footprint, each as wide as the shorter.
    float taps = clamp(round(sqrt(major / max(min(lengths.x, lengths.y), 1.0))), 1.0, MAX_TAPS);
    float level = min(0.5 * log2(major / (taps * taps)), last_level);
    vec2 stride = (lengths.x > lengths.y ? uv_right : uv_down) / taps;
    vec4 sum = vec4(0);
    for (float tap = 0.5 - 0.5 * taps; tap < 0.5 * taps; tap++) sum += TAP(uv + stride * tap, level);
    return sum / taps;
}

// `position` is relative to the eye.
void shade(uvec3 paint, vec4 texel, vec3 position) {
    if (CUTOUT && texel.a < 0.5) discard;
    vec4 factors = unpackUnorm4x8(paint.z);
    float light = LIGHTING == 0 ? 1.0 : factors.a * (255.0 / float(FULL_SHADE));
    colour = vec4(texel.rgb * factors.rgb * factors.rgb * light, 1.0);
    if (FOG) {
        float distance = length(position), fog = clamp(distance * view.fog.x + view.fog.y, 0.0, 1.0);
        colour = mix(colour, background(ORTHOGRAPHIC ? view.forward.y : position.y / distance), fog * fog);
    }
}
