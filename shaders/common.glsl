// What every block shader starts from.

#include "layout.glsl"

#define GET(word, field) bitfieldExtract(uint(word), field.x, field.y)
#define GET_SIGNED(word, field) bitfieldExtract(int(word), field.x, field.y)
#define PUT(value, field) bitfieldInsert(0u, uint(value), field.x, field.y)

layout(constant_id = OPTION_SAMPLES) const int SAMPLES = 1;
layout(constant_id = OPTION_ORTHOGRAPHIC) const bool ORTHOGRAPHIC = false;
layout(constant_id = OPTION_RAYS_VARY) const bool RAYS_VARY = false;

#ifdef COPY_VIEW
// For shaders that loop, which start with `view = stored_view`: software drivers would load it on every turn.
layout(binding = BINDING_VIEW) uniform ViewBlock { View stored_view; };
View view;
#else
layout(binding = BINDING_VIEW) uniform ViewBlock { View view; };
#endif

// From 0 to 255. `unpackUnorm4x8` costs a software driver four divisions.
vec4 bytes_of(uint word) { return vec4(ivec4(uvec4(word) >> uvec4(0, 8, 16, 24) & 255u)); }
const float BYTE_SQUARED = 1.0 / (255.0 * 255.0);

// Faces are numbered west, east, down, up, north, south.
uint axis_of(uint face) { return face >> 1; }
bool is_positive(uint face) { return (face & 1) != 0; }

// Reorders x, y, z to a face's first tangent, second tangent and normal.
vec3 to_face(vec3 v, uint axis) { return axis == 0 ? v.zyx : axis == 1 ? v.xzy : v; }
// Each of those orders is its own inverse.
vec3 from_face(vec3 v, uint axis) { return to_face(v, axis); }

// Whether a face, in a plane at this position from the eye, turns its front to it.
bool faces_eye(uint face, float plane) {
    float towards = ORTHOGRAPHIC ? to_face(view.forward.xyz, axis_of(face)).z : plane;
    return is_positive(face) ? towards < 0.0 : towards > 0.0;
}

// The steps of a ray for one pixel right and down, and its value at the framebuffer's corner, in a face's order.
mat3 rays_on(uint axis) {
    return mat3(to_face(view.ray_right.xyz, axis), to_face(view.ray_down.xyz, axis), to_face(view.ray_corner.xyz, axis));
}

// A perspective ray's direction, which advances by one in depth, or an orthographic ray's origin from the eye.
// `precise` makes every pipeline compute the very same bits.
vec3 ray_through(vec2 point, mat3 rays) {
    precise vec3 ray = rays[2] + rays[0] * point.x + rays[1] * point.y;
    return ray;
}

// Of a record of the world instance buffer, from the camera's chunk.
ivec3 record_cell(uvec2 record) {
    return ivec3(GET_SIGNED(record.x, VISIBLE_X), GET_SIGNED(record.x, VISIBLE_Y), GET_SIGNED(record.y, VISIBLE_Z));
}
