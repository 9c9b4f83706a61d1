#version 450

#include "surface.glsl"

layout(location = 0) in vec2 uv;
layout(location = 1) in vec3 position;
layout(location = 2) flat in uvec3 paint;

void main() {
    // At a triangle's edge the coordinates overshoot, which must not wrap round to the texture's other side.
    vec2 at = GET(paint.y, TILE_REPEATS) != 0 ? uv : clamp(uv, 0.0, 0.9999);
    shade(paint, sample_tile(paint, at, dFdx(uv), dFdy(uv)), position);
}
