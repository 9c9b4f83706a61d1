#version 450
// A face of a few pixels as one point that covers them: a quarter of the vertices, and half the primitives.

#define DOT
#include "face_record.glsl"
#include "footprint.glsl"

void main() {
    vec3 low, high;
    uint face = fetch_face(low, high), axis = axis_of(face);
    Footprint footprint = project_face(from_face(low, axis), high.xy - low.xy, axis);
    vec2 first = first_pixel(footprint), span = last_pixel(footprint) - first;
    gl_PointSize = max(max(span.x, span.y), 0.0) + 1.0;

    // Where the square is larger than the face, it is moved to touch the fewest of the 4x4 blocks that are shaded.
    first = clamp(floor(first * 0.25) * 4.0, min(first + span + 1.0 - gl_PointSize, first), first);

    // A device may drop a point whose centre is outside the picture. That is also how one with no pixel goes.
    vec2 centre = min(first + 0.5 * gl_PointSize, view.size - 0.5);
    bool shows = min(span.x, span.y) >= 0.0 && faces_eye(face, low.z);
    gl_Position = vec4(2.0 * centre / view.size - 1.0, shows ? min(footprint.nearest * 1.0001, 1.0) : -1.0, 1.0);
}
