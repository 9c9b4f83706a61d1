#version 450
// The first levels in one pass, since a pass for each would spend longer on barriers than on texels.

#include "culling/pyramid.glsl"

#ifdef MULTISAMPLED
layout(binding = BINDING_DEPTH) uniform sampler2DMS depth;

// Of every sample of the 4x4 pixels under a texel of the finest level.
float farthest(ivec2 texel) {
    float result = 1.0;
    for (int index = 0; index < 16; index++) {
        ivec2 pixel = ivec2(view.origin) + min((texel << PYRAMID_SHIFT) + ivec2(index & 3, index >> 2), ivec2(view.size) - 1);
        for (int number = 0; number < SAMPLES; number++) result = min(result, texelFetch(depth, pixel, number).r);
    }
    return result;
}
#else
layout(binding = BINDING_DEPTH) uniform sampler2D depth;

// Of the 4x4 pixels under a texel of the finest level. Those beyond the viewport can only make it more cautious.
float farthest(ivec2 texel) {
    vec2 corner = view.origin + vec2(texel << PYRAMID_SHIFT), size = vec2(textureSize(depth, 0));
    vec2 near = (corner + 1.0) / size, far = (corner + 3.0) / size;
    return least(min(min(textureGather(depth, near), textureGather(depth, vec2(far.x, near.y))),
                     min(textureGather(depth, vec2(near.x, far.y)), textureGather(depth, far))));
}
#endif

shared float tile[PYRAMID_TILE][PYRAMID_TILE];

void main() {
    ivec2 texel = ivec2(gl_GlobalInvocationID.xy), local = ivec2(gl_LocalInvocationID.xy), last = last_texel(0);
    float depth = 1.0;
    for (int corner = 0; corner < 4; corner++) {
        ivec2 finest = min(2 * texel + ivec2(corner & 1, corner >> 1), last);
        float found = farthest(finest);
        if (all(equal(finest >> 1, texel))) imageStore(pyramid, finest, vec4(found));
        depth = min(depth, found);
    }
    store(1, texel, depth);

    // Each step leaves a texel of the next level with the first invocation of those under it.
    for (int level = 2; level < PYRAMID_BASE_LEVELS; level++) {
        tile[local.y][local.x] = depth;
        barrier();
        int step = 1 << level - 2;
        if ((local.x | local.y) % (2 * step) == 0) {
            ivec2 next = local + step;
            depth = least(vec4(depth, tile[local.y][next.x], tile[next.y][local.x], tile[next.y][next.x]));
            store(level, texel >> level - 1, depth);
        }
        barrier();
    }
}
