#version 450
// What a decal multiplies the picture by. That dims the translucent blocks in front too, which FRONT makes up for.

#include "sprite.glsl"

void main() {
    vec4 texel = sprite_sample(fract(sprite_uv)), front;
    vec3 taken = sprite_front_(gl_FragCoord.z, front) ? texel.a - texel.rgb : vec3(0);
#ifdef FRONT
    sprite_colour_ = vec4(front.rgb * taken, 0);
#else
    sprite_colour_ = vec4(1.0 - taken, 1);
#endif
}
