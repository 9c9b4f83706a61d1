#version 450
// A corner of the rectangle that a line covers in the picture. Each line has six vertices.

#include "sprite_layout.glsl"
#define VARYING out
#include "sprites/line.glsl"

layout(push_constant) uniform Push { ShapeDraw draw; };
layout(binding = BINDING_RECORDS) readonly buffer Records { LineRecord lines[]; };

void main() {
    LineRecord line = lines[gl_VertexIndex / 6];
    int corner = gl_VertexIndex % 6;
    vec2 span = line.ends.zw - line.ends.xy, side = vec2(0x32 >> corner & 1, 0x2c >> corner & 1);
    float reach = length(span);
    vec2 along = reach > 1e-3 ? span / reach : vec2(1, 0);
    mat2 turn = mat2(along, vec2(-along.y, along.x));

    place = (side - 0.5) * line.width + vec2(side.x * reach, 0);
    gl_Position = vec4((line.ends.xy + turn * place) * draw.clip_per_pixel - 1.0, 0.5, 1.0);
    course = vec4(reach > 1e-3 ? line.depths : line.depths.xx, reach, draw.slip);
    slopes = vec4(line.slopes.xy * turn, line.slopes.zw * turn);
    colour = line.colour;
    depth_scales = draw.depth_scales;
}
