// Reads the world instance buffer.

#include "common.glsl"
#include "light.glsl"

layout(binding = BINDING_VISIBLE) readonly buffer Visible { uvec2 visible[]; };
layout(binding = BINDING_LIGHT_POINTERS) readonly buffer Pointers { LightPointers pointers[]; };

layout(constant_id = OPTION_BIOMES) const bool BIOMES = false;

// `Paint::colour`, with the biome's tint if the record has one.
uint tinted(uint colour, uint index) {
    if (!BIOMES) return colour;
    uint pointer = pointers[index].visible;
    if (GET(pointer, POINTER_TINTED) == 0) return colour;
    return bitfieldInsert(colour, light_cells[GET(pointer, POINTER_CELL) - 1].x, 0, 24);
}

// In model units, from the camera's chunk. Integers, so that faces which meet get the very same coordinate.
ivec3 record_origin(uvec2 record) { return record_cell(record) * UNITS_PER_BLOCK; }

vec3 from_eye(ivec3 units) {
    precise vec3 position = vec3(units) * (1.0 / float(UNITS_PER_BLOCK)) - view.eye.xyz;
    return position;
}
