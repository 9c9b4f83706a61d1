// The colour of a point of a block's surface. With `TRANSLUCENT` defined, it goes into the sample's list.

#include "common.glsl"
#include "background.glsl"
#include "light.glsl"
#include "tile.glsl"

layout(constant_id = OPTION_CUTOUT) const bool CUTOUT = false;
layout(constant_id = OPTION_FOG) const bool FOG = false;

layout(location = 0) out vec4 colour;

#ifdef MATERIAL
#include "material.glsl"
#endif

#ifdef TRANSLUCENT
#define LIST_ACCESS_
#include "lists.glsl"
// Without this, a hidden surface would be listed before it failed the depth test.
layout(early_fragment_tests) in;
#endif

// `factors` is `Paint::colour`, `light` is linear, and `position` is relative to the eye.
void shade(vec4 texel, uint factors, vec3 light, vec3 position, float depth) {
    vec4 tint = bytes_of(factors);
    if (LIGHTING != LIGHTING_NONE) light *= tint.a * (1.0 / float(FULL_SHADE));
#ifdef MATERIAL
    texel = apply_material_(vec4(texel.rgb * (tint.rgb * tint.rgb * BYTE_SQUARED), texel.a), light, position);
    texel.a = clamp(texel.a, 0.0, 1.0);
    colour = vec4(texel.rgb, 1.0);
#else
    colour = vec4(texel.rgb * (tint.rgb * tint.rgb * BYTE_SQUARED * light), 1.0);
#endif
#ifdef TRANSLUCENT
    if (texel.a == 0.0) discard;
    colour *= texel.a;
#else
    if (CUTOUT && texel.a < 0.5) gl_SampleMask[0] = 0;
#endif
    if (FOG) {
        float distance = length(position), fog = clamp(distance * view.fog.x + view.fog.y, 0.0, 1.0);
        colour = mix(colour, background(ORTHOGRAPHIC ? view.forward.xyz : position / distance), fog * fog);
    }
#ifdef TRANSLUCENT
    // When the lists are full, the surface is blended at once, out of order, which beats losing it.
    uint node = atomicAdd(list_count_, 1);
    if (node < list_capacity_) {
        uint next = atomicExchange(list_heads_[list_index_(gl_SampleID)], node);
        list_nodes_[node] = uvec4(next, floatBitsToUint(depth), packHalf2x16(colour.rg), packHalf2x16(colour.ba));
        discard;
    }
#endif
}
