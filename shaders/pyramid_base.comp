#version 450
// The finest level, from 4x4 pixels. Those beyond the viewport's edge can only make it more cautious.

#include "pyramid_base.glsl"

layout(binding = BINDING_DEPTH) uniform sampler2D depth;

float farthest(ivec2 texel) {
    vec2 corner = view.origin + vec2(texel << PYRAMID_SHIFT), size = vec2(textureSize(depth, 0));
    vec2 near = (corner + 1.0) / size, far = (corner + 3.0) / size;
    return least(min(min(textureGather(depth, near), textureGather(depth, vec2(far.x, near.y))),
                     min(textureGather(depth, vec2(near.x, far.y)), textureGather(depth, far))));
}
