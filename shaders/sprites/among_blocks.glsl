// Puts what is drawn after the translucent blocks in its place among them. Sprite materials include this.

#define LIST_MAY_BE_ABSENT_
#include "translucency/lists.glsl"

layout(constant_id = 2) const bool SPRITE_AMONG_BLOCKS_ = false;

// Finds the blend of the translucent blocks that are nearer than a depth. All is drawn once for each band, so this
// returns whether the pixel's turn has come.
bool sprite_front_(float depth, out vec4 front) {
    front = vec4(0);
    if (!SPRITE_AMONG_BLOCKS_ || list_.epoch == 0) return true;
    ivec2 pixel = list_pixel_(gl_FragCoord.xy);
    uint alike;
    front = list_blend_(pixel, findLSB(gl_SampleMaskIn[0]), depth, alike);
    return list_has_(pixel);
}

// What to blend into the picture for a colour at a depth. The picture already has the translucent blocks. Those in front
// dim the colour, and what it would cover of them is put back.
vec4 sprite_among_blocks_(vec4 colour, float depth) {
    vec4 front;
    if (!SPRITE_AMONG_BLOCKS_) return colour;
    if (!sprite_front_(depth, front)) return vec4(0);
    return vec4(colour.rgb * (1.0 - front.a) + front.rgb * colour.a, colour.a);
}
