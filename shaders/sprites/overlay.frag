#version 450
// Lays an overlay on the picture. The blend is in linear light, so its alpha is chosen to give what a blend of sRGB values
// would over black and over white. What is opaque is exact over anything, and black nearly so.

#include "common/srgb.glsl"
#include "sprite.glsl"

void main() {
    vec4 texel = texelFetch(sprite_atlases_[0], ivec2(sprite_uv), 0);
    vec3 over_black = to_linear(texel.rgb), over_white = to_linear(texel.rgb + (1.0 - texel.a));
    sprite_colour_ = vec4(over_black, clamp(1.0 - dot(over_white - over_black, vec3(0.2126, 0.7152, 0.0722)), 0.0, 1.0));
}
