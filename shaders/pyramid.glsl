// Writes one level of the depth pyramid. The includer defines `farthest`.

#include "common.glsl"

layout(local_size_x = PYRAMID_TILE, local_size_y = PYRAMID_TILE) in;
layout(push_constant) uniform Dispatch { int level; };
layout(binding = BINDING_PYRAMID_OUT, r32f) uniform image2D pyramid;

ivec2 last_texel(int of_level) { return ivec2(view.size) - 1 >> int(PYRAMID_SHIFT) + of_level; }
ivec2 origin(int of_level) { return ivec2(view.pyramid_width - (view.pyramid_width >> of_level), 0); }

float least(vec4 depths) { return min(min(depths.x, depths.y), min(depths.z, depths.w)); }

float farthest(ivec2 texel);

void main() {
    ivec2 texel = ivec2(gl_GlobalInvocationID.xy);
    if (all(lessThanEqual(texel, last_texel(level)))) imageStore(pyramid, origin(level) + texel, vec4(farthest(texel)));
}
