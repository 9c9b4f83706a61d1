#version 450
// A line has a width, so at one depth across it, half would sink into the face that it lies on. Each pixel comes forward
// to where such a face would be.

#include "sprites/among_blocks.glsl"
#define VARYING in
#include "sprites/line.glsl"

layout(location = 0) out vec4 blended;

// A face that is not axis-aligned is unknown, and is cleared up to this slope.
const float ANY_SLOPE = 2.0;
// The most that an axis-aligned one brings a line forward, in blocks, so that no line shows through a block.
const float MOST_LIFT = 0.5;

void main() {
    float along = clamp(place.x, 0.0, course.z), depth = mix(course.x, course.y, along / max(course.z, 1e-3));
    vec2 aside = place - vec2(along, 0);
    // The corner of a square of that half side.
    float slip = sqrt(2.0) * course.w;
    float on_planes = max(dot(slopes.xy, aside) + length(slopes.xy) * slip, dot(slopes.zw, aside) + length(slopes.zw) * slip);
    float per_pixel = depth_scales.x * depth + depth_scales.y, per_block = depth_scales.z * depth * depth + depth_scales.w;
    depth = min(depth + max(ANY_SLOPE * (length(aside) + slip) * per_pixel, min(on_planes, MOST_LIFT * per_block)), 1.0);
    gl_FragDepth = depth;
    blended = sprite_among_blocks_(colour, depth);
}
