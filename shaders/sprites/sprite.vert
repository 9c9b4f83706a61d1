#version 450
// A corner of a sprite. The records lie as they were declared, and are drawn through a sorted list of their slots.

#include "sprite_layout.glsl"
#include "common/light_field.glsl"
#include "common/srgb.glsl"

layout(constant_id = 3) const bool LIT = false;

layout(push_constant) uniform Push { SpriteDraw draw; };
layout(binding = BINDING_RECORDS) readonly buffer Records { SpriteRecord records[]; };
layout(binding = BINDING_INDICES) readonly buffer Indices { uint words[]; };
layout(binding = BINDING_TILES) readonly buffer Tiles { SpriteTile tiles[]; };
layout(binding = BINDING_AMBIENCE) readonly buffer AmbienceBlock { Ambience ambience; };

layout(location = 0) out vec2 uv;
layout(location = 1) flat out vec4 tint;
layout(location = 2) flat out uint frame;
layout(location = 3) flat out ivec4 region;
layout(location = 4) flat out uvec2 state;

uvec2 halves(uint word) { return uvec2(word & 0xffff, word >> 16); }

void main() {
    uint place = draw.first + gl_InstanceIndex * SPRITES_PER_INSTANCE + (gl_VertexIndex >> 2);
    uint slot = words[draw.order_start + min(place, draw.end - 1)];
    SpriteRecord sprite = records[slot];
    SpriteTile tile = tiles[words[draw.looks_start + (slot >> 1)] >> 16 * (slot & 1) & 0xffff];

    // The corners of the last instance's spare sprites coincide, so they draw nothing.
    uv = place < draw.end ? vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1 & 1) : vec2(0);
    vec2 offset = (uv - sprite.anchor) * sprite.scale;
    // Vulkan promises an accurate sine only within half a turn of zero.
    const float TURN = 6.283185307;
    float angle = sprite.pose.w - TURN * round(sprite.pose.w / TURN);
    if (angle != 0.0) offset = offset * cos(angle) + vec2(-offset.y, offset.x) * sin(angle);
    gl_Position = draw.clip_from_position * vec4(sprite.pose.xyz, 1.0) + draw.right * offset.x + draw.down * offset.y;

    // The rectangle snaps to whole texels, and keeps at least one.
    ivec2 size = ivec2(halves(tile.size));
    ivec2 from = ivec2((halves(sprite.uv_min) * size + UV_ONE / 2) / UV_ONE);
    ivec2 span = ivec2((halves(sprite.uv_max) * size + UV_ONE / 2) / UV_ONE) - from;
    from = clamp(from + min(sign(span), 0), ivec2(0), max(size - 1, 0));
    region = ivec4(ivec2(halves(tile.corner)) + from, span + ivec2(equal(span, ivec2(0))) * sign(size));

    vec4 colour = unpackUnorm4x8(sprite.tint);
    tint = vec4(to_linear(colour.rgb) * colour.a, colour.a);
    // What is added to the picture is light itself.
    if (LIT && tile.additive == 0) {
        float least = ambience.daylight.w;
        vec3 added = added_light(ambience.chunk.xyz, ambience.origin.xyz + sprite.pose.xyz, least, ambience.daylight.rgb).rgb;
        tint.rgb *= mix(vec3(least), vec3(1), added);
    }
    frame = sprite.frame;
    state = uvec2(tile.atlas, tile.additive);
}
