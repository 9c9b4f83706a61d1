#version 450
// Adds an exposure to the sum of a still, or with the last one writes their mean.

#include "common/srgb.glsl"

layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) uniform sampler2D exposure;
layout(binding = 1, rgba32f) uniform image2D sum;
// As an sRGB attachment would hold it.
layout(binding = 2, rgba8) writeonly uniform image2D picture;
layout(push_constant) uniform Push { uint number, count; };

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, imageSize(sum)))) return;
    vec4 light = texelFetch(exposure, pixel, 0);
    if (number > 0) light += imageLoad(sum, pixel);
    if (number + 1 < count) {
        imageStore(sum, pixel, light);
    } else {
        light = clamp(light / float(count), 0.0, 1.0);
        imageStore(picture, pixel, vec4(to_srgb(light.rgb), light.a));
    }
}
