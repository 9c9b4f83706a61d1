// Reads the world instance buffer.

#include "common.glsl"

layout(binding = BINDING_VISIBLE) readonly buffer Visible { uvec2 visible[]; };

// In model units, from the camera's chunk. Integers, so that faces which meet get the very same coordinate.
ivec3 record_origin(uvec2 record) {
    ivec3 cell = ivec3(GET_SIGNED(record.x, VISIBLE_X), GET_SIGNED(record.x, VISIBLE_Y), GET_SIGNED(record.y, VISIBLE_Z));
    return cell * UNITS_PER_BLOCK;
}

vec3 from_eye(ivec3 units) {
    precise vec3 position = vec3(units) * (1.0 / float(UNITS_PER_BLOCK)) - view.eye.xyz;
    return position;
}
