#version 450
// The built-in material.

#extension GL_EXT_samplerless_texture_functions : require
#include "lists.glsl"
#include "sprite.glsl"

void main() {
    sprite_output(sprite_sample(sprite_uv) * sprite_tint);
}
