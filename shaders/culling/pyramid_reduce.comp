#version 450
// A further level, for large pictures, from the one before.

#include "culling/pyramid.glsl"

layout(push_constant) uniform Dispatch { int level; };

float finer(ivec2 texel) { return imageLoad(pyramid, origin(level - 1) + min(texel, last_texel(level - 1))).r; }

void main() {
    ivec2 texel = ivec2(gl_GlobalInvocationID.xy), first = 2 * texel;
    store(level, texel, least(vec4(finer(first), finer(first + ivec2(1, 0)), finer(first + ivec2(0, 1)), finer(first + 1))));
}
