#version 450
// The finest level, from 4x4 pixels. The sampler clamps, so the picture's size may be odd.

#include "pyramid.glsl"

layout(binding = BINDING_DEPTH) uniform sampler2D depth;

float farthest(ivec2 texel) {
    vec2 corner = vec2(texel << PYRAMID_SHIFT), near = (corner + 1.0) / view.size, far = (corner + 3.0) / view.size;
    return least(min(min(textureGather(depth, near), textureGather(depth, vec2(far.x, near.y))),
                     min(textureGather(depth, vec2(near.x, far.y)), textureGather(depth, far))));
}
