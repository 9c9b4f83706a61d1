#version 450
// A vertex of geometry that is not an axis-aligned rectangle.

#include "record.glsl"

layout(binding = BINDING_MODELS) readonly buffer Models { ModelVertex vertices[]; };

layout(location = 0) out vec2 uv;
layout(location = 1) out vec3 position;
layout(location = 2) flat out uvec3 paint;

void main() {
    uint first = gl_InstanceIndex << 2 * GET(gl_VertexIndex, MESH_INDEX_COPIES_LOG4);
    uvec2 record = visible[first + GET(gl_VertexIndex, MESH_INDEX_SLOT)];
    ModelVertex vertex = vertices[GET(gl_VertexIndex, MESH_INDEX_VERTEX)];

    position = from_eye(record_origin(record) + ivec3(vertex.x, vertex.y, vertex.z));
    gl_Position = view.clip_from_eye * vec4(position, 1.0);
    uv = vec2(vertex.u, vertex.v);
    paint = uvec3(vertex.paint.tile, vertex.paint.size, vertex.paint.colour);
}
