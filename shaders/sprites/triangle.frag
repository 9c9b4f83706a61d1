#version 450
// A triangle in an overlay, where all colours are sRGB values multiplied by their alpha.

#include "sprite_layout.glsl"
#include "common/srgb.glsl"

ivec2 wrapped(ivec2 texel);
#define SPRITE_WRAP_ wrapped
#define SPRITE_ENCODE_ to_srgb
#include "sprite.glsl"

layout(location = 5) in vec4 colour;
layout(location = 6) flat in uint wrap;

// The texel is at most one before the first, and `%` is undefined below zero.
ivec2 wrapped(ivec2 texel) {
    ivec2 size = max(sprite_region_.zw, 1), within_two = (texel + 2 * size) % (2 * size);
    return wrap == WRAP_CLAMP ? texel : wrap == WRAP_REPEAT ? within_two % size : min(within_two, 2 * size - 1 - within_two);
}

void main() {
    sprite_colour_ = sprite_sample(wrap == WRAP_CLAMP ? clamp(sprite_uv, 0.0, 1.0) : mod(sprite_uv, 2.0)) * colour;
}
