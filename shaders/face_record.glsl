// Fetches an axis-aligned rectangle and hands it to `faces.glsl`, which decides exactly which samples it has.

#include "record.glsl"

layout(binding = BINDING_MODELS) readonly buffer Models { ModelFace faces[]; };

// From the eye: the least and greatest corner along the tangents.
layout(location = 0) flat out vec4 edges;
// The texture coordinates at the least corner, and their change over one block, along the tangents.
layout(location = 1) flat out vec4 mapping;
// The paint, then the bits of the plane's position from the eye.
layout(location = 2) flat out uvec4 paint_and_plane;

ivec2 unpair(uint word) { return ivec2(int(word) << 16, int(word)) >> 16; }
ivec3 units_from_face(ivec3 v, uint axis) { return axis == 0 ? v.zyx : axis == 1 ? v.xzy : v; }

// Returns the facing. The corners are from the eye, in the order of `to_face`.
uint fetch_face(out vec3 low, out vec3 high) {
    uvec2 record = visible[(gl_InstanceIndex << 2 * MAX_COPIES_LOG4) + GET(gl_VertexIndex, FACE_INDEX_SLOT)];
    ModelFace model = faces[GET(gl_VertexIndex, FACE_INDEX_BASE) + GET(record.y, VISIBLE_FACE)];
    uint face = GET(model.paint.size, TILE_FACE), axis = axis_of(face);

    ivec2 least = unpair(model.least), greatest = unpair(model.greatest);
    ivec2 stretch = ivec2(GET(record.y, VISIBLE_WIDTH), GET(record.y, VISIBLE_HEIGHT)) * UNITS_PER_BLOCK;
    ivec3 origin = record_origin(record);
    low = to_face(from_eye(origin + units_from_face(ivec3(least, model.plane), axis)), axis);
    high = to_face(from_eye(origin + units_from_face(ivec3(greatest + stretch, model.plane), axis)), axis);

    vec4 uv = vec4(unpair(model.least_uv), unpair(model.greatest_uv));
    if (GET(model.paint.size, TILE_TRANSPOSED) != 0) uv = uv.yxwz;
    edges = vec4(low.xy, high.xy);
    mapping = vec4(uv.xy / float(UNITS_PER_BLOCK), (uv.zw - uv.xy) / vec2(greatest - least));
    paint_and_plane = uvec4(model.paint.tile, model.paint.size, model.paint.colour, floatBitsToUint(low.z));
    return face;
}
