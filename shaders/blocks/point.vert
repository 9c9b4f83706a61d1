#version 450
// For software drivers alone, where each vertex and primitive costs as much as dozens of pixels: a face of a few
// pixels as one point that covers them. The fragment shader finds its edges.

#include "blocks/face.glsl"
#include "common/footprint.glsl"

void main() {
    Face face = fetch_face();
    uint axis = axis_of(face.facing);
#ifdef POINT
    point_rays = rays_on(axis);
#endif
    Footprint footprint = project_face(from_face(face.low, axis), face.high.xy - face.low.xy, axis);
    vec2 first = first_pixel(footprint), span = last_pixel(footprint) - first;
    gl_PointSize = max(max(span.x, span.y), 0.0) + 1.0;

    // Where the square is larger than the face, it is moved to touch the fewest of the 4x4 blocks that are shaded.
    first = clamp(floor(first * 0.25) * 4.0, min(first + span + 1.0 - gl_PointSize, first), first);

    // A device may drop a point whose centre is outside the picture, but need not drop one outside the depth range.
    // So a point with no pixel is moved right out of the picture.
    bool shows = min(span.x, span.y) >= 0.0 && faces_eye(face.facing, face.low.z);
    vec2 centre = shows ? min(first + 0.5 * gl_PointSize, view.size - 0.5) : vec2(-MAX_POINT_SIZE);
    gl_Position = vec4(2.0 * centre / view.size - 1.0, clamp(footprint.nearest * 1.0001, 0.0, 1.0), 1.0);
}
