#version 450
// A cut-out in a shadow map. Opaque casters need no fragment shader.

#include "common/view.glsl"
#define DIRECTION in
#include "blocks/varyings.glsl"
#include "blocks/tile.glsl"

void main() {
    if (sample_tile(outer_uv, dFdx(outer_uv), dFdy(outer_uv)).a < 0.5) discard;
}
