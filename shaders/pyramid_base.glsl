// The first levels in one pass, since a pass for each would spend longer on barriers than on texels.

#include "pyramid.glsl"

// Of the pixels under a texel of the finest level. The includer defines it.
float farthest(ivec2 texel);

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
