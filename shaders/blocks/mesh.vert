#version 450
// A vertex of geometry that is not an axis-aligned rectangle.

#include "blocks/record.glsl"

layout(binding = BINDING_MODELS) readonly buffer Models { ModelVertex vertices[]; };

void main() {
    uint first = gl_InstanceIndex << 2 * GET(gl_VertexIndex, MESH_INDEX_COPIES_LOG4);
    uint index = first + GET(gl_VertexIndex, MESH_INDEX_SLOT);
    Record record = records[index];
    Placement placement = placement_of(record);
    ModelVertex vertex = vertices[GET(gl_VertexIndex, MESH_INDEX_VERTEX)];

    ivec3 local = ivec3(vertex.x, vertex.y, vertex.z);
    if (GET(vertex.paint.style, STYLE_SLOPES) != 0 && local.y == UNITS_PER_BLOCK) {
        int corner = int(local.x > 0) + 2 * int(local.z > 0);
        local.y = int(bitfieldExtract(GET(record.word, RESIDENT_EXTENT), 4 * corner, 4) + 1) * (UNITS_PER_BLOCK / 16);
    }
    uint pointer = hand_on_paint(vertex.paint, index);
    hand_on_pose(placement.pose);
    vec3 point = into_world(placement.pose, from_eye(placement, local));
    vec4 sky = vec4(daylight_on(vec3(0, 1, 0), 1.0), 1);
    if (SMOOTH && BODY) sky = is_evenly_lit(placement.pose) ? light_around(placement, sky.rgb) : world_light(point, sky.rgb);
    vec4 light = SMOOTH ? light_of(pointer, uvec2(0), vec2(local.xz) / float(UNITS_PER_BLOCK), sky.rgb) : vec4(1);
    if (SMOOTH) sky_root = light.a * sky.a;
    details = uvec4(with_rank(vertex.paint.style, record), 0, DATA_VIEW ? cells_of(record, placement) : uvec2(0));
    daylight = vec4(0);
    outer_uv = vec2(vertex.u, vertex.v);
    coordinates = vec4(outer_uv, light.rg);
    position = vec4(point, light.b);
    gl_Position = clip_position(placement.pose, point);
#ifdef EXACT
    edges = mapping = light_mapping = vec4(0);
#endif
}
