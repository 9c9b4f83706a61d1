// Fetches an axis-aligned rectangle, and sets the varyings that are the same all over it.

#include "blocks/record.glsl"

layout(binding = BINDING_MODELS) readonly buffer Models { ModelFace faces[]; };

struct Face {
    uint facing;
    // Its corners from the eye, in the order of `to_face`.
    vec3 low;
    vec3 high;
    // As `mapping`. It is by the block, so a coarse cell repeats its texture.
    vec4 texture_mapping;
    // In cells: its least corner within its first one, and its size.
    vec2 start;
    vec2 size;
    // Its last cell, and as `LightGrid::scale`.
    uvec2 last;
    vec2 light_scale;
    bool transposed;
    Pose pose;
};

ivec2 unpair(uint word) { return ivec2(int(word) << 16, int(word)) >> 16; }
ivec3 units_from_face(ivec3 v, uint axis) { return axis == 0 ? v.zyx : axis == 1 ? v.xzy : v; }

// Seen at a slant, a wood shows the shaded sides of its crowns. Cells that are wider than a crown have too few sides, so
// their tops darken instead. The constants are fitted to pictures at full detail.
float canopy_shade(vec3 from_eye, int cell_width) {
    const float CROWN_WIDTH = 4.0, STRENGTH = 0.66, MOST = 0.42;
    vec3 sight = ORTHOGRAPHIC ? view.forward.xyz : from_eye;
    float slant = dot(sight.xz, sight.xz) / dot(sight, sight);
    return 1.0 - clamp(STRENGTH * slant * (1.0 - CROWN_WIDTH / float(cell_width)), 0.0, MOST);
}

Face fetch_face() {
    uint index = (gl_InstanceIndex << 2 * MAX_COPIES_LOG4) + GET(gl_VertexIndex, FACE_INDEX_SLOT);
    Record record = records[index];
    ModelFace model = faces[GET(gl_VertexIndex, FACE_INDEX_BASE) + GET(record.word, RESIDENT_FACE)];
    Face face;
    face.facing = GET(model.paint.style, STYLE_FACE);
    uint axis = axis_of(face.facing);

    ivec2 least = unpair(model.least), greatest = unpair(model.greatest);
    face.last = last_cell(record.word);
    ivec2 stretch = ivec2(face.last) * UNITS_PER_BLOCK;
    Placement placement = placement_of(record);
    face.pose = placement.pose;
    face.low = to_face(from_eye(placement, units_from_face(ivec3(least, model.plane), axis)), axis);
    face.high = to_face(from_eye(placement, units_from_face(ivec3(greatest + stretch, model.plane), axis)), axis);
    face.start = vec2(least) * (1.0 / float(UNITS_PER_BLOCK));
    face.size = vec2(greatest + stretch - least) * (1.0 / float(UNITS_PER_BLOCK));
    face.transposed = GET(model.paint.style, STYLE_TRANSPOSED) != 0;
    vec4 uv = vec4(unpair(model.least_uv), unpair(model.greatest_uv));
    if (face.transposed) uv = uv.yxwz;
    face.texture_mapping = vec4(uv.xy * (1.0 / float(UNITS_PER_BLOCK)), (uv.zw - uv.xy) / vec2(greatest - least));

    uint pointer = hand_on_paint(model.paint, index);
    vec3 normal = BODY ? turned(face.pose.turn, normal_of(face.facing)) : normal_of(face.facing);
    hand_on_pose(face.pose);
    if (BODY) tint *= shade_on(model.paint.style, normal);
    vec3 sky = daylight_on(normal, tint.a);
    vec4 towards_sun = vec4(to_face(normal, view.shadows.axis), sun_share(normal, tint.a));
    if (LIGHTING != LIGHTING_NONE && is_canopy(model.paint) && normal.y > 0.5) {
        tint.rgb *= canopy_shade(from_face(face.low, axis), placement.cell_size.x);
    }
    LightGrid light = light_grid(pointer, face.last);
    face.light_scale = SMOOTH ? light.scale : vec2(0);
    details = uvec4(with_rank(model.paint.style, record), floatBitsToUint(face.low.z), DATA_VIEW ? cells_of(record, placement) : light.words);
#ifdef POINT
    // The light at its middle serves for all of a face this small.
    vec4 even = SMOOTH ? light_of(pointer, face.last, face.start + 0.5 * face.size, sky) : vec4(1);
    vec3 middle = from_face(0.5 * (face.low + face.high), axis);
    tint.rgb *= SHADOWS ? with_sun(even, towards_sun.w * unshadowed(middle, towards_sun.xyz, even.a), tint.a) : even.rgb;
#else
    vec4 outside = SMOOTH && is_evenly_lit(face.pose) ? light_around(placement, sky) : vec4(sky, 1);
    daylight = SMOOTH ? vec4(outside.rgb, light.row) : vec4(0);
    if (SMOOTH && BODY) sky_root = outside.a;
    if (SHADOWS) sunward = towards_sun;
#endif
#ifdef EXACT
    edges = vec4(face.low.xy, face.high.xy);
    mapping = face.texture_mapping;
#endif
#if defined(EXACT) && !defined(POINT)
    // A model that leaves its cells has their light stretched over it.
    vec2 first = within_cells(face.start, face.last), last = within_cells(face.start + face.size, face.last);
    outer_uv = vec2(0);
    coordinates = position = vec4(0);
    light_mapping = DATA_VIEW ? vec4(1, 1, face.start) : vec4((last - first) / (face.high.xy - face.low.xy), first) * face.light_scale.xyxy;
#endif
    return face;
}
