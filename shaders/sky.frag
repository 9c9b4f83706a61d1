#version 450

#include "common.glsl"
#include "background.glsl"

layout(location = 0) out vec4 colour;

void main() {
    vec3 origin, direction;
    pixel_ray(gl_FragCoord.xy, origin, direction);
    colour = background(normalize(direction).y);
}
