// Fetches an axis-aligned rectangle and hands it to `faces.glsl`, which decides exactly which samples it has.

#include "record.glsl"
#define DIRECTION out
#include "face_varyings.glsl"

layout(constant_id = OPTION_DATA) const bool DATA = false;

layout(binding = BINDING_MODELS) readonly buffer Models { ModelFace faces[]; };

ivec2 unpair(uint word) { return ivec2(int(word) << 16, int(word)) >> 16; }
ivec3 units_from_face(ivec3 v, uint axis) { return axis == 0 ? v.zyx : axis == 1 ? v.xzy : v; }

// Returns the facing. The corners are from the eye, in the order of `to_face`.
uint fetch_face(out vec3 low, out vec3 high) {
    uint index = (gl_InstanceIndex << 2 * MAX_COPIES_LOG4) + GET(gl_VertexIndex, FACE_INDEX_SLOT);
    uvec2 record = visible[index];
    ModelFace model = faces[GET(gl_VertexIndex, FACE_INDEX_BASE) + GET(record.y, VISIBLE_FACE)];
    uint face = GET(model.paint.size, TILE_FACE), axis = axis_of(face);

    ivec2 least = unpair(model.least), greatest = unpair(model.greatest);
    ivec2 last = ivec2(GET(record.y, VISIBLE_WIDTH), GET(record.y, VISIBLE_HEIGHT)), stretch = last * UNITS_PER_BLOCK;
    ivec3 origin = record_origin(record);
    low = to_face(from_eye(origin + units_from_face(ivec3(least, model.plane), axis)), axis);
    high = to_face(from_eye(origin + units_from_face(ivec3(greatest + stretch, model.plane), axis)), axis);

    vec4 uv = vec4(unpair(model.least_uv), unpair(model.greatest_uv));
    if (GET(model.paint.size, TILE_TRANSPOSED) != 0) uv = uv.yxwz;
    edges = vec4(low.xy, high.xy);
    mapping = vec4(uv.xy / float(UNITS_PER_BLOCK), (uv.zw - uv.xy) / vec2(greatest - least));
    uint colour = tinted(model.paint.colour, index);
    paint_and_plane = uvec4(model.paint.tile, model.paint.size, colour, floatBitsToUint(low.z));
    if (RAYS_VARY) face_rays = rays_on(axis);
    vec2 inset = vec2(least) / float(UNITS_PER_BLOCK);
#ifndef DOT
    if (DATA) lighting = uvec4(record, floatBitsToUint(inset));
#endif
    if (SMOOTH) {
        vec3 daylight = daylight_on(from_face(vec3(0, 0, is_positive(face) ? 1 : -1), axis));
#ifdef DOT
        // The light at its middle serves for all of a face this small, and is folded into the tint.
        vec3 light = light_at(pointers[index].visible, last, inset + 0.5 * (high.xy - low.xy), daylight);
        paint_and_plane.z = packUnorm4x8(bytes_of(colour) * vec4(sqrt(light), 1.0) * (1.0 / 255.0));
#else
        uint colour_and_size = packUnorm4x8(vec4(sqrt(daylight), 0).xywz) | PUT(GET(record.y, VISIBLE_SIZE), VISIBLE_SIZE);
        lighting = uvec4(pointers[index].visible, colour_and_size, floatBitsToUint(inset));
#endif
    }
    return face;
}
