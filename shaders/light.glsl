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
    vec2 along = clamp(point - vec2(cell), 0.0, 1.0);
    vec4 light = mix(mix(unpackUnorm4x8(corners.x), unpackUnorm4x8(corners.y), along.x),
                     mix(unpackUnorm4x8(corners.z), unpackUnorm4x8(corners.w), along.x), along.y);
    light *= light;
    // Lamps add nothing where the sun already gives full light.
    return mix(light.rgb, vec3(1), light.a * daylight);
}

// The colour of full sky light on a surface.
vec3 daylight_on(vec3 normal) {
    return view.sky_light.rgb + view.sun_light.rgb * min(2.0 * max(dot(normal, view.sun.xyz), 0.0), 1.0);
}
