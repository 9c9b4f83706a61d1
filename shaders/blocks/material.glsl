// Calls a user's material.

Spot material_spot_;

vec4 tinted_(vec4 texel) { return texel * vec4(tint.rgb / tint.a, 1.0); }

vec4 block_texture(vec2 uv) { return tinted_(sample_tile(uv, material_spot_.right, material_spot_.down)); }

vec4 apply_material_(Spot spot, vec4 texel, vec3 light, vec3 normal) {
    material_spot_ = spot;
    vec3 in_world = mod(vec3(view.chunk.xyz * CHUNK_SIDE & 4095) + view.eye.xyz + spot.position, 4096.0);
    vec4 result = block_material(BlockPoint(tinted_(texel), light * tint.a, spot.uv, normal, in_world, spot.position, view.time));
    return vec4(result.rgb, clamp(result.a, 0.0, 1.0));
}
