#version 450
// A level from the one before.

#include "pyramid.glsl"

float finer(ivec2 texel) { return imageLoad(pyramid, origin(level - 1) + min(texel, last_texel(level - 1))).r; }

float farthest(ivec2 texel) {
    texel *= 2;
    return least(vec4(finer(texel), finer(texel + ivec2(1, 0)), finer(texel + ivec2(0, 1)), finer(texel + 1)));
}
