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
// How far turning a corner there and back can move it, as a share of its distance.
const float TURN_ROUNDING = 3e-7;

void main() {
    Face face = fetch_face();
    uint axis = axis_of(face.facing);

    // East, up and north are mirrored, which keeps every facing anticlockwise.
    bvec2 at_high = bvec2((gl_VertexIndex & 1) != (0x1a >> face.facing & 1), (gl_VertexIndex & 2) != 0);
    vec3 corner = vec3(mix(face.low.xy, face.high.xy, at_high), face.low.z);

    // An edge must move further in its plane to move as far on the screen, the more slantwise it is seen. Beside the
    // eye, where the depth is zero, the second term covers the rounding of the coordinates themselves.
    vec3 forward = to_face(BODY ? turned_back(face.pose.turn, view.forward.xyz) : view.forward.xyz, axis);
    vec3 scale = BODY ? to_face(face.pose.scale, axis) : vec3(1), sight = abs(ORTHOGRAPHIC ? forward : corner * scale);
    float depth = ORTHOGRAPHIC ? 1.0 : abs(dot(corner * scale, forward)) + 0.1 * (sight.x + sight.y + sight.z);
    float step = view.grid_step * depth;
    if (BODY) step = max(step, TURN_ROUNDING * dot(abs(corner), scale));
    vec2 slope = min(sight.xy / max(sight.z, 1e-20), MAX_SLANT);
    vec2 growth = GROWTH * step * sqrt(1.0 + slope * slope) / scale.xy;
    corner.xy += mix(-growth, growth, at_high);
    position = vec4(into_world(face.pose, from_face(corner, axis)), 1.0);
    gl_Position = clip_position(face.pose, position.xyz);

#ifndef EXACT
    vec2 point = mix(vec2(TEXTURE_INSET), face.high.xy - face.low.xy - TEXTURE_INSET, at_high);
    vec2 uv = face.texture_mapping.xy + face.texture_mapping.zw * point;
    outer_uv = face.transposed ? uv.yx : uv;
    vec2 in_cells = face.start + mix(vec2(TEXTURE_INSET), face.size - TEXTURE_INSET, at_high);
    coordinates = vec4(outer_uv, within_cells(in_cells, face.last) * face.light_scale);
#endif
}
