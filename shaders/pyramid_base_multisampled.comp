#version 450
// The finest level, from every sample of 4x4 pixels.

#include "pyramid_base.glsl"

layout(binding = BINDING_DEPTH) uniform sampler2DMS depth;

float farthest(ivec2 texel) {
    float result = 1.0;
    for (int index = 0; index < 16; index++) {
        ivec2 pixel = ivec2(view.origin) + min((texel << PYRAMID_SHIFT) + ivec2(index & 3, index >> 2), ivec2(view.size) - 1);
        for (int number = 0; number < SAMPLES; number++) result = min(result, texelFetch(depth, pixel, number).r);
    }
    return result;
}
