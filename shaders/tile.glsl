// Samples a texture's tile of the atlas.

layout(constant_id = OPTION_BEST_FILTER) const bool BEST_FILTER = false;

layout(binding = BINDING_ATLAS) uniform sampler2DArray atlas;

const float MAX_TAPS = 4.0;

// The nearest texel of one level of a repeating tile, whose levels are stacked to its right.
vec4 tile_texel(uvec2 tile, vec2 uv, int level) {
    ivec2 corner = ivec2(GET(tile.x, TILE_X), GET(tile.x, TILE_Y)), last = ivec2(GET(tile.y, TILE_X), GET(tile.y, TILE_Y));
    ivec2 offset = level == 0 ? ivec2(0) : ivec2(last.x + 1, last.y - (last.y >> max(level - 1, 0)) + level - 1);
    ivec2 texel = min(ivec2(fract(uv) * vec2(last + 1)), last) >> level;
    return texelFetch(atlas, ivec3(corner + offset + texel, GET(tile.x, TILE_PAGE)), 0);
}

// The hardware's own filtering would stray into other tiles. A pixel's steps are `factor` times those given.
vec4 sample_tile(uvec2 tile, vec2 uv, vec2 uv_right, vec2 uv_down, float factor) {
    vec2 size = vec2(ivec2(GET(tile.y, TILE_X), GET(tile.y, TILE_Y)) + 1);
    int last_level = int(GET(tile.y, TILE_LAST_LEVEL));
    vec2 lengths = vec2(dot(uv_right * size, uv_right * size), dot(uv_down * size, uv_down * size));
    // Edge on, the factor is all but infinite.
    if (BEST_FILTER) factor = min(abs(factor), 1e12);
    float major = max(lengths.x, lengths.y) * (factor * factor);
    // Rounds half the logarithm, by the exponent's bits.
    if (!BEST_FILTER) return tile_texel(tile, uv, clamp((floatBitsToInt(major) >> 23) - 126 >> 1, 0, last_level));

    // Taps along the longer side of the pixel's footprint, each as wide as the shorter and blending two levels.
    float taps = clamp(round(sqrt(major / max(min(lengths.x, lengths.y) * (factor * factor), 1.0))), 1.0, MAX_TAPS);
    float level = clamp(0.5 * log2(major / (taps * taps)), 0.0, float(last_level));
    vec2 stride = (lengths.x > lengths.y ? uv_right : uv_down) * (factor / taps);
    vec4 sum = vec4(0);
    for (float tap = 0.5 - 0.5 * taps; tap < 0.5 * taps; tap++) {
        vec2 at = uv + stride * tap;
        sum += mix(tile_texel(tile, at, int(level)), tile_texel(tile, at, min(int(level) + 1, last_level)), fract(level));
    }
    return sum / taps;
}
