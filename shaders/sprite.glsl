// What a sprite material starts from. `build.rs` expands its include, so any compiler can take it.

#extension GL_EXT_samplerless_texture_functions : require
#include "sprites/among_blocks.glsl"

// Triangles filter their texels in another space than linear light, and can repeat their image.
#ifndef SPRITE_ENCODE_
#define SPRITE_WRAP_(texel) (texel)
#define SPRITE_ENCODE_(light) (light)
#endif

// From (0, 0) at the sprite's top left to (1, 1) at its bottom right.
layout(location = 0) in vec2 sprite_uv;
// In linear light, multiplied by its alpha.
layout(location = 1) flat in vec4 sprite_tint;
layout(location = 2) flat in uint sprite_frame;
// The layer's `parameters`.
layout(push_constant) uniform SpriteParameters { vec4 sprite_parameters; };

// The first texel of the sprite's UV rectangle on its atlas, and the rectangle's size, negative where it is flipped.
layout(location = 3) flat in ivec4 sprite_region_;
// Which of the bound atlases, and whether the sprite is additive.
layout(location = 4) flat in uvec2 sprite_state_;
layout(location = 0) out vec4 sprite_colour_;

layout(constant_id = 0) const uint SPRITE_ATLASES_ = 1;
layout(constant_id = 1) const bool SPRITE_SMOOTH_ = false;
layout(binding = 0) uniform texture2D sprite_atlases_[SPRITE_ATLASES_];

// A texel of the sprite's UV rectangle, in linear light and multiplied by its alpha. Past the rectangle's edge it is
// the edge's, so a neighbour on the atlas never bleeds in.
vec4 sprite_texel(ivec2 texel) {
    ivec2 size = sprite_region_.zw;
    ivec2 at = sprite_region_.xy + sign(size) * clamp(SPRITE_WRAP_(texel), ivec2(0), max(abs(size) - 1, 0));
    vec4 found = vec4(0);
    // Without descriptor indexing, an index must be a constant. Those past the array are specialised away.
    #define SPRITE_1_(i) \
        if ((i) < SPRITE_ATLASES_ && (SPRITE_ATLASES_ == 1 || sprite_state_.x == (i))) \
            found = texelFetch(sprite_atlases_[(i) % SPRITE_ATLASES_], at, 0);
    #define SPRITE_4_(i) SPRITE_1_(i) SPRITE_1_(i + 1) SPRITE_1_(i + 2) SPRITE_1_(i + 3)
    #define SPRITE_16_(i) if (sprite_state_.x >> 4 == i >> 4) { \
        SPRITE_4_(i) SPRITE_4_(i + 4) SPRITE_4_(i + 8) SPRITE_4_(i + 12) }
    SPRITE_16_(0u) SPRITE_16_(16u) SPRITE_16_(32u) SPRITE_16_(48u)
    return size.x == 0 ? vec4(0) : vec4(SPRITE_ENCODE_(found.rgb) * found.a, found.a);
}

// The sprite's image at a point, filtered as the layer asks.
vec4 sprite_sample(vec2 uv) {
    vec2 point = uv * vec2(abs(sprite_region_.zw));
    if (!SPRITE_SMOOTH_) return sprite_texel(ivec2(floor(point)));
    vec2 first = floor(point - 0.5), past = point - 0.5 - first;
    vec4 sum = vec4(0);
    for (int tap = 0; tap < 4; tap++) {
        ivec2 offset = ivec2(tap & 1, tap >> 1);
        vec2 weight = mix(1.0 - past, past, vec2(offset));
        sum += sprite_texel(ivec2(first) + offset) * weight.x * weight.y;
    }
    return sum;
}

// Blends a linear colour, multiplied by its alpha, into the picture. Light that covers nothing is added, so both
// blend modes share one pipeline.
void sprite_output(vec4 colour) {
    sprite_colour_ = sprite_among_blocks_(vec4(colour.rgb, sprite_state_.y != 0 ? 0.0 : colour.a), gl_FragCoord.z);
}
