// Smooth light. Each instance points to a cell for each block that it spans, and a cell holds the light at its
// four corners, so light never breaks a merged face. A corner's bytes are the square roots of red, green and blue
// block light and of sky light, all with ambient occlusion.

layout(constant_id = OPTION_LIGHTING) const uint LIGHTING = LIGHTING_NONE;
const bool SMOOTH = LIGHTING == LIGHTING_SMOOTH;

layout(binding = BINDING_LIGHT_CELLS) readonly buffer LightCells { uvec4 light_cells[]; };

// The linear light at a point of an instance's cells, in blocks from their least corner. `last` is the last cell.
vec3 light_at(uint pointer, ivec2 last, vec2 point, vec3 daylight) {
    ivec2 cell = clamp(ivec2(point), ivec2(0), last);
    uint offset = GET(pointer, POINTER_UNIFORM) != 0 ? 0 : cell.y * (last.x + 1) + cell.x;
    uvec4 corners = light_cells[GET(pointer, POINTER_CELL) + offset];
    // Two channels to a word, blended with eight-bit weights.
    const uint LANES = 0x00ff00ffu;
    uvec2 along = uvec2(ivec2(clamp(point - vec2(cell), 0.0, 1.0) * 256.0 + 0.5));
    uvec4 left = uvec4(corners.xz, corners.xz >> 8) & LANES, right = uvec4(corners.yw, corners.yw >> 8) & LANES;
    uvec4 rows = left * (256 - along.x) + right * along.x + 0x00800080u >> 8 & LANES;
    uvec2 blend = rows.xz * (256 - along.y) + rows.yw * along.y;
    vec4 light = vec4(ivec4(blend & 0xffffu, blend >> 16));
    light *= light * (BYTE_SQUARED / 65536.0);
    // Lamps add nothing where the sun already gives full light.
    return mix(light.rgb, vec3(1), light.a * daylight);
}

// The colour of full sky light on a surface.
vec3 daylight_on(vec3 normal) {
    return view.sky_light.rgb + view.sun_light.rgb * min(2.0 * max(dot(normal, view.sun.xyz), 0.0), 1.0);
}
