// Samples a texture's tile of the atlas. The sampler takes the nearest texels and blends mip levels. It cannot repeat a
// tile, so taps along a slanted footprint, which would stray into other tiles, are placed here. A texel is
// chosen before the corner is added, so that rounding does not depend on where the tile lies.

layout(constant_id = OPTION_BEST_FILTER) const bool BEST_FILTER = false;

layout(binding = BINDING_ATLAS) uniform sampler2DArray atlas;

const float MAX_TAPS = 4.0;

// `right` and `down` are the changes of `uv` over a pixel.
vec4 sample_tile(vec2 uv, vec2 right, vec2 down) {
    vec2 size = BEST_FILTER ? tile_levels.xy : tile.zw;
    vec2 lengths = vec2(dot(right * size, right * size), dot(down * size, down * size));
    float major = max(lengths.x, lengths.y), page = tile_levels.z, last_level = tile_levels.w;
    if (!BEST_FILTER) {
        // Half the logarithm, rounded, from the exponent's bits.
        int level = clamp((floatBitsToInt(major) >> 23) - 126 >> 1, 0, int(last_level));
        return texelFetch(atlas, ivec3(ivec2(fract(uv) * tile.zw) + ivec2(tile.xy) >> level, page), level);
    }

    // Taps along the longer side of the footprint, each as wide as the shorter.
    float taps = clamp(round(sqrt(major / max(min(lengths.x, lengths.y), 1.0))), 1.0, MAX_TAPS), share = 1.0 / taps;
    float level = clamp(0.5 * log2(major * (share * share)), 0.0, last_level);
    // A sampler may round to a 256th of a texel, which must not carry a tap into the next tile.
    float most = 1.0 - exp2(level - last_level - 8.0);
    vec2 longer = lengths.x > lengths.y ? right : down;
    vec4 sum = vec4(0);
    float offset = 0.5 * share - 0.5;
    do {
        // Lavapipe 22 gives a lane that has left a loop the values of a further turn, which must therefore add nothing.
        float weight = offset < 0.5 ? share : 0.0;
        sum += weight * textureLod(atlas, vec3(floor(min(fract(uv + longer * offset), most) * size) * tile.zw + tile.xy, page), level);
        offset += share;
    } while (offset < 0.5);
    return sum;
}
