// Calls a user's material. The shader that includes this sets `material_spot_` first.

struct MaterialSpot_ {
    uvec3 paint;
    vec2 uv;
    vec2 uv_right;
    vec2 uv_down;
    float factor;
    vec3 normal;
} material_spot_;

vec4 block_texture(vec2 uv) {
    vec3 tint = bytes_of(material_spot_.paint.z).rgb;
    vec4 texel = sample_tile(material_spot_.paint.xy, uv, material_spot_.uv_right, material_spot_.uv_down, material_spot_.factor);
    return vec4(texel.rgb * tint * tint * BYTE_SQUARED, texel.a);
}

vec4 apply_material_(vec4 colour, vec3 light, vec3 from_eye) {
    vec3 position = mod(vec3((view.chunk.xyz & 255) * 16) + view.eye.xyz + from_eye, 4096.0);
    return block_material(BlockPoint(colour, light, material_spot_.uv, material_spot_.normal, position, from_eye, view.time));
}
