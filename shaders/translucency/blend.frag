#version 450
// Lays a sample's translucent surfaces over the opaque picture, along with every later sample that has the same ones.

#include "translucency/lists.glsl"

layout(location = 0) flat in uint sample_number;
layout(location = 0) out vec4 colour;

void main() {
    uint alike;
    colour = list_blend_(list_pixel_(gl_FragCoord.xy), sample_number, -1.0, alike);
    gl_SampleMask[0] = colour != vec4(0) && findLSB(alike) == sample_number ? int(alike) : 0;
}
