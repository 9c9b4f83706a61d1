#version 450
// A corner of an axis-aligned rectangle, grown a little: `faces.glsl` decides exactly which pixels it has.

#include "record.glsl"

layout(binding = BINDING_MODELS) readonly buffer Models { ModelFace faces[]; };

// From the eye: the least and greatest corner along the tangents.
layout(location = 0) flat out vec4 edges;
// The texture coordinates at the least corner, and their change over one block, along the tangents.
layout(location = 1) flat out vec4 mapping;
// The paint, then the bits of the plane's position from the eye.
layout(location = 2) flat out uvec4 paint_and_plane;

// Bounds the growth of a face that is seen almost edge on.
const float MAX_SLANT = 16384.0;

ivec2 unpair(uint word) { return ivec2(int(word) << 16, int(word)) >> 16; }
ivec3 units_from_face(ivec3 v, uint axis) { return axis == 0 ? v.zyx : axis == 1 ? v.xzy : v; }

void main() {
    uvec2 record = visible[(gl_InstanceIndex << 2 * MAX_COPIES_LOG4) + GET(gl_VertexIndex, FACE_INDEX_SLOT)];
    ModelFace model = faces[GET(gl_VertexIndex, FACE_INDEX_BASE) + GET(record.y, VISIBLE_FACE)];
    uint face = GET(model.paint.size, TILE_FACE), axis = axis_of(face);

    ivec2 least = unpair(model.least), greatest = unpair(model.greatest);
    ivec2 stretch = ivec2(GET(record.y, VISIBLE_WIDTH), GET(record.y, VISIBLE_HEIGHT)) * UNITS_PER_BLOCK;
    ivec3 origin = record_origin(record);
    vec3 low = to_face(from_eye(origin + units_from_face(ivec3(least, model.plane), axis)), axis);
    vec3 high = to_face(from_eye(origin + units_from_face(ivec3(greatest + stretch, model.plane), axis)), axis);

    // East, up and north are mirrored, which keeps every facing anticlockwise.
    bvec2 at_high = bvec2((gl_VertexIndex & 1) != (0x1a >> face & 1), (gl_VertexIndex & 2) != 0);
    vec3 corner = vec3(mix(low.xy, high.xy, at_high), low.z);

    // An edge must move further in its plane to move as far on the screen, the more slantwise it is seen.
    vec3 sight = abs(ORTHOGRAPHIC ? to_face(view.forward.xyz, axis) : corner);
    float margin = view.margin * (ORTHOGRAPHIC ? 1.0 : sight.x + sight.y + sight.z);
    vec2 growth = margin * min(1.0 + sight.xy / max(sight.z, 1e-20), MAX_SLANT);
    corner.xy += mix(-growth, growth, at_high);
    gl_Position = view.clip_from_eye * vec4(from_face(corner, axis), 1.0);

    vec4 uv = vec4(unpair(model.least_uv), unpair(model.greatest_uv));
    if (GET(model.paint.size, TILE_TRANSPOSED) != 0) uv = uv.yxwz;
    edges = vec4(low.xy, high.xy);
    mapping = vec4(uv.xy / float(UNITS_PER_BLOCK), (uv.zw - uv.xy) / vec2(greatest - least));
    paint_and_plane = uvec4(model.paint.tile, model.paint.size, model.paint.colour, floatBitsToUint(low.z));
}
