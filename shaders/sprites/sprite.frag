#version 450
// The built-in material.

#include "sprite.glsl"

void main() {
    sprite_output(sprite_sample(sprite_uv) * sprite_tint);
}
