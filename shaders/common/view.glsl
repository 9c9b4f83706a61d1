// What every block shader starts from: the view, and the conventions for faces.

#include "layout.glsl"

#define GET(word, field) bitfieldExtract(uint(word), field.x, field.y)
#define PUT(value, field) bitfieldInsert(0u, uint(value), field.x, field.y)

layout(constant_id = OPTION_SAMPLES) const int SAMPLES = 1;
layout(constant_id = OPTION_ORTHOGRAPHIC) const bool ORTHOGRAPHIC = false;

#ifdef COPY_VIEW
// Shaders that loop start by copying it, since a software driver would load it again on every turn.
layout(binding = BINDING_VIEW) uniform ViewBlock { View stored_view; };
View view;
#else
layout(binding = BINDING_VIEW) uniform ViewBlock { View view; };
#endif

// Vulkan's standard sample positions, from the pixel's centre.
vec2 sample_offset(int number) {
    const vec2 SIXTEENTHS[15] = {
        vec2(0, 0),
        vec2(4, 4), vec2(-4, -4),
        vec2(-2, -6), vec2(6, -2), vec2(-6, 2), vec2(2, 6),
        vec2(1, -3), vec2(-1, 3), vec2(5, 1), vec2(-3, -5), vec2(-5, 5), vec2(-7, -1), vec2(3, 7), vec2(7, -7),
    };
    return SIXTEENTHS[SAMPLES - 1 + number] / 16.0;
}

// A word's bytes, from 0 to 255. `unpackUnorm4x8` would cost a software driver four divisions.
vec4 bytes_of(uint word) { return vec4(ivec4(uvec4(word) >> uvec4(0, 8, 16, 24) & 255u)); }

// Colours are stored as the square roots of their linear values, which spends the bits where the eye needs them.
vec3 from_roots(vec3 bytes) { return bytes * bytes * (1.0 / (255.0 * 255.0)); }

// Faces are numbered west, east, down, up, north, south.
uint axis_of(uint face) { return face >> 1; }
bool is_positive(uint face) { return (face & 1) != 0; }

// Reorders x, y, z to a face's first tangent, second tangent and normal.
vec3 to_face(vec3 v, uint axis) { return axis == 0 ? v.zyx : axis == 1 ? v.xzy : v; }
// Each of those orders is its own inverse.
vec3 from_face(vec3 v, uint axis) { return to_face(v, axis); }

vec3 normal_of(uint face) { return from_face(vec3(0, 0, is_positive(face) ? 1 : -1), axis_of(face)); }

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

// In blocks. A level of detail widens its cells, and leaves their height alone.
ivec3 cell_size(uint level) { return ivec3(1 << level, 1, 1 << level); }

// In blocks from the camera's chunk, for a chunk with cells of this size.
ivec3 chunk_corner(ivec3 position, ivec3 size) { return (position * size - view.chunk.xyz) * CHUNK_SIDE; }

// An instance's least cell in its chunk, and the last that it spans along its tangents, counted from that one.
ivec3 first_cell(uint word) { return ivec3(GET(word, SHAPE_X), GET(word, SHAPE_Y), GET(word, SHAPE_Z)); }
uvec2 last_cell(uint word) { return uvec2(GET(word, SHAPE_WIDTH), GET(word, SHAPE_HEIGHT)); }

// The least or the greatest corner of a packed box, in cells of its chunk.
vec3 unpack_corner(uint corner) {
    return vec3(ivec3(GET(corner, CORNER_X), GET(corner, CORNER_Y), GET(corner, CORNER_Z)) - MAX_REACH);
}

// By the `CELL_` fields, with the size zero.
uvec2 pack_cell(ivec3 cell) { return uvec2(PUT(cell.x, CELL_X) | PUT(cell.y, CELL_Y), PUT(cell.z, CELL_Z)); }
ivec3 unpack_cell(uvec2 words) { return ivec3(GET(words.x, CELL_X), GET(words.x, CELL_Y), GET(words.y, CELL_Z)); }
