#version 450
// Rings of light that run over a surface. Try: scripts/demo --material water=demo/ripples.frag

#include "block.glsl"

vec4 block_material(BlockPoint point) {
    vec2 from_centre = mod(point.position.xz, 8.0) - 4.0;
    float ring = smoothstep(0.8, 1.0, sin(5.0 * length(from_centre) - 3.0 * point.time)) * max(1.0 - length(from_centre) / 4.0, 0.0);
    vec4 colour = block_texture(point.uv + 0.05 * sin(point.position.zx + point.time));
    return vec4((colour.rgb + 0.5 * ring) * point.light, colour.a);
}
