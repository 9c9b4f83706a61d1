#version 450
// A corner of a decal or, with IN_PIXELS, of a triangle on the screen. It feeds `sprite.glsl` as a sprite would.

#include "sprite_layout.glsl"

layout(push_constant) uniform Push { ShapeDraw draw; };
layout(binding = BINDING_RECORDS) readonly buffer Records { ShapeVertex vertices[]; };

layout(location = 0) out vec2 uv;
layout(location = 1) flat out vec4 tint;
layout(location = 2) flat out uint frame;
layout(location = 3) flat out ivec4 region;
layout(location = 4) flat out uvec2 state;
#ifdef IN_PIXELS
layout(location = 5) out vec4 colour;
layout(location = 6) flat out uint wrap;
#endif

void main() {
    ShapeVertex vertex = vertices[gl_VertexIndex];
    gl_Position = vertex.position;
#ifdef IN_PIXELS
    gl_Position.xy = vertex.position.xy * draw.clip_per_pixel - 1.0;
    colour = unpackUnorm4x8(vertex.colour);
    wrap = draw.wrap;
#endif
    uv = vertex.uv;
    tint = vec4(1);
    frame = 0;
    region = draw.region;
    state = uvec2(0);
}
