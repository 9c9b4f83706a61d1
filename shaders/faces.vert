#version 450
// A corner of a face, which is grown a little so that rounding cannot lose it a sample.

#include "face_record.glsl"

// Bounds the growth of a face that is seen almost edge on.
const float MAX_SLANT = 16384.0;

void main() {
    vec3 low, high;
    uint face = fetch_face(low, high), axis = axis_of(face);

    // East, up and north are mirrored, which keeps every facing anticlockwise.
    bvec2 at_high = bvec2((gl_VertexIndex & 1) != (0x1a >> face & 1), (gl_VertexIndex & 2) != 0);
    vec3 corner = vec3(mix(low.xy, high.xy, at_high), low.z);

    // An edge must move further in its plane to move as far on the screen, the more slantwise it is seen.
    vec3 sight = abs(ORTHOGRAPHIC ? to_face(view.forward.xyz, axis) : corner);
    float margin = view.margin * (ORTHOGRAPHIC ? 1.0 : sight.x + sight.y + sight.z);
    vec2 growth = margin * min(1.0 + sight.xy / max(sight.z, 1e-20), MAX_SLANT);
    corner.xy += mix(-growth, growth, at_high);
    gl_Position = view.clip_from_eye * vec4(from_face(corner, axis), 1.0);
}
