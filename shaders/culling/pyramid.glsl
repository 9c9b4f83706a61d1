// What the passes that write the depth pyramid share.

#include "common/view.glsl"

layout(local_size_x = PYRAMID_TILE, local_size_y = PYRAMID_TILE) in;
layout(binding = BINDING_PYRAMID_OUT, r32f) uniform image2D pyramid;

ivec2 last_texel(int level) { return ivec2(view.size) - 1 >> int(PYRAMID_SHIFT) + level; }
ivec2 origin(int level) { return ivec2(view.pyramid_width - (view.pyramid_width >> level), 0); }

float least(vec4 depths) { return min(min(depths.x, depths.y), min(depths.z, depths.w)); }

void store(int level, ivec2 texel, float depth) {
    bool exists = level < view.pyramid_levels && all(lessThanEqual(texel, last_texel(level)));
    if (exists) imageStore(pyramid, origin(level) + texel, vec4(depth));
}
