#version 450
// A corner of a tile that has translucent surfaces to blend.

#include "common/view.glsl"
#include "translucency/lists.glsl"

layout(location = 0) flat out uint sample_number;

void main() {
    uint item = list_words_[list_.blend_start + gl_InstanceIndex];
    uvec2 corner = uvec2(GET(item, LIST_TILE_X), GET(item, LIST_TILE_Y)) + (uvec2(0x2c, 0x1a) >> gl_VertexIndex & 1);
    vec2 pixel = vec2(min(corner * LIST_TILE, uvec2(list_.width, list_.height)) + uvec2(list_.x, list_.y));
    gl_Position = vec4(2.0 * (pixel - view.origin) / view.size - 1.0, 0.0, 1.0);
    sample_number = GET(item, LIST_TILE_SAMPLE);
}
