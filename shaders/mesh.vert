#version 450
// A vertex of geometry that is not an axis-aligned rectangle.

#include "record.glsl"

layout(binding = BINDING_MODELS) readonly buffer Models { ModelVertex vertices[]; };

layout(location = 0) out vec2 uv;
layout(location = 1) out vec3 position;
layout(location = 2) flat out uvec3 paint;
layout(location = 3) out vec3 light;
layout(location = 4) flat out uvec2 placed;

void main() {
    uint first = gl_InstanceIndex << 2 * GET(gl_VertexIndex, MESH_INDEX_COPIES_LOG4);
    uint index = first + GET(gl_VertexIndex, MESH_INDEX_SLOT);
    uvec2 record = visible[index];
    ModelVertex vertex = vertices[GET(gl_VertexIndex, MESH_INDEX_VERTEX)];

    ivec3 local = ivec3(vertex.x, vertex.y, vertex.z);
    if (GET(vertex.paint.size, TILE_SLOPES) != 0 && local.y == UNITS_PER_BLOCK) {
        int corner = int(local.x > 0) + 2 * int(local.z > 0);
        local.y = int(bitfieldExtract(GET(record.y, VISIBLE_EXTENT), 4 * corner, 4) + 1) * (UNITS_PER_BLOCK / 16);
    }
    position = from_eye(record_origin(record) + local);
    gl_Position = view.clip_from_eye * vec4(position, 1.0);
    uv = vec2(vertex.u, vertex.v);
    paint = uvec3(vertex.paint.tile, vertex.paint.size, tinted(vertex.paint.colour, index));
    placed = record;
    light = vec3(1);
    if (SMOOTH) {
        light = light_at(pointers[index].visible, ivec2(0), vec2(local.xz) / float(UNITS_PER_BLOCK), daylight_on(vec3(0, 1, 0)));
    }
}
