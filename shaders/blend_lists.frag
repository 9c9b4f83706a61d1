#version 450
// Lays each sample's translucent surfaces over the opaque picture.

#include "lists.glsl"

layout(location = 0) out vec4 colour;

void main() {
    colour = list_blend_(gl_SampleID, 0.0);
    if (colour.a == 0.0) discard;
}
