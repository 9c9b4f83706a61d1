#version 450
// A corner of a face. Merged faces meet in T-junctions, where the rasteriser's rounding would leave cracks, so each
// grows by a little more than that rounding.

#include "blocks/face.glsl"

// In steps of the rasteriser's grid. Snapping moves an edge by up to 0.71, and of two that meet both grow. An exact
// face must reach all its samples alone, and loses nothing by reaching more.
#ifdef EXACT
const float GROWTH = 3.0;
#else
const float GROWTH = 1.0;
#endif
// Bounds the growth of a face that is seen almost edge on.
const float MAX_SLANT = 16384.0;

void main() {
    Face face = fetch_face();
    uint axis = axis_of(face.facing);

    // East, up and north are mirrored, which keeps every facing anticlockwise.
    bvec2 at_high = bvec2((gl_VertexIndex & 1) != (0x1a >> face.facing & 1), (gl_VertexIndex & 2) != 0);
    vec3 corner = vec3(mix(face.low.xy, face.high.xy, at_high), face.low.z);

    // An edge must move further in its plane to move as far on the screen, the more slantwise it is seen. Beside the
    // eye, where the depth is zero, the second term covers the rounding of the coordinates themselves.
    vec3 forward = to_face(view.forward.xyz, axis), sight = abs(ORTHOGRAPHIC ? forward : corner);
    float depth = ORTHOGRAPHIC ? 1.0 : abs(dot(corner, forward)) + 0.1 * (sight.x + sight.y + sight.z);
    vec2 slope = min(sight.xy / max(sight.z, 1e-20), MAX_SLANT);
    vec2 growth = GROWTH * view.grid_step * depth * sqrt(1.0 + slope * slope);
    corner.xy += mix(-growth, growth, at_high);
    position = vec4(from_face(corner, axis), 1.0);
    gl_Position = view.clip_from_eye * position;

#ifndef EXACT
    vec2 point = mix(vec2(TEXTURE_INSET), face.high.xy - face.low.xy - TEXTURE_INSET, at_high);
    vec2 uv = face.texture_mapping.xy + face.texture_mapping.zw * point;
    outer_uv = face.transposed ? uv.yx : uv;
    vec2 in_cells = face.start + mix(vec2(TEXTURE_INSET), face.size - TEXTURE_INSET, at_high);
    coordinates = vec4(outer_uv, within_cells(in_cells, face.last) * face.light_scale);
#endif
}
