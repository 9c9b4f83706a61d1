// Smooth light. An instance points to the light at the corners of the cells that it spans, so light never breaks a
// merged face. `extract/light.rs` describes the words.

layout(constant_id = OPTION_LIGHTING) const uint LIGHTING = LIGHTING_NONE;
const bool SMOOTH = LIGHTING == LIGHTING_SMOOTH;

#include "common/light_field.glsl"
#include "common/sunlight.glsl"

layout(binding = BINDING_LIGHT) readonly buffer Light { uint light_words[]; };

// Where an instance's light is.
struct LightGrid {
    // Its first word, and the first with green and blue. They are the same if the block light is grey.
    uvec2 words;
    // The words from one row of cells to the next.
    float row;
    // Along each tangent: one, or zero if the light does not change along it.
    vec2 scale;
};

// `last` is the instance's last cell.
LightGrid light_grid(uint pointer, uvec2 last) {
    uvec2 varies = uvec2(GET(pointer, POINTER_VARIES_ACROSS), GET(pointer, POINTER_VARIES_UP));
    uint first = GET(pointer, POINTER_WORD), row = 1 + varies.x * (last.x + 1);
    return LightGrid(uvec2(first, first + GET(pointer, POINTER_COLOURED) * row * (1 + varies.y * last.y)), float(row), vec2(varies));
}

// Two channels, blended between a cell's four corners. Where the light does not change across, the second word is
// another's, and has no weight.
vec2 blend_corners(uint word, vec4 weights) {
    vec4 left = bytes_of(light_words[word]), right = bytes_of(light_words[word + 1]);
    return left.xz * weights.x + right.xz * weights.y + left.yw * weights.z + right.yw * weights.w;
}

// The linear light at a place within the cells, which is in blocks from their least corner times `LightGrid::scale`.
// Then the square root of the share of sky light.
vec4 light_at(uvec2 words, float row, vec2 place, vec3 daylight) {
    const float PER_BYTE = 1.0 / 255.0;
    uint cell = uint(int(dot(floor(place), vec2(1, row))));
    float across = fract(place.x), upper = fract(place.y) * PER_BYTE, lower = PER_BYTE - upper;
    vec2 right = across * vec2(lower, upper);
    vec4 weights = vec4(vec2(lower, upper) - right, right).xzyw;
    vec4 roots = blend_corners(words.x + cell, weights).xxxy;
    if (words.y != words.x) roots.gb = blend_corners(words.y + cell, weights);
    // Lamps add nothing where the sun already gives full light.
    return vec4(1.0 - (1.0 - roots.rgb * roots.rgb) * (1.0 - roots.a * roots.a * daylight), roots.a);
}

// Keeps a place within an instance's cells, which a model may leave.
vec2 within_cells(vec2 place, uvec2 last) { return clamp(place, vec2(TEXTURE_INSET), vec2(last) + (1.0 - TEXTURE_INSET)); }

// The light at one place of an instance, for a vertex shader.
vec4 light_of(uint pointer, uvec2 last, vec2 place, vec3 daylight) {
    LightGrid grid = light_grid(pointer, last);
    return light_at(grid.words, grid.row, within_cells(place, last) * grid.scale, daylight);
}

// The world's light on a body, at a point from the eye.
vec4 world_light(vec3 from_eye, vec3 daylight) { return added_light(view.chunk.xyz, view.eye.xyz + from_eye, view.min_light, daylight); }

float with_contrast(float shade) { return SMOOTH ? pow(max(shade, 0.01), SMOOTH_CONTRAST) : shade; }

// How much of the light a surface of a body keeps, by the direction in which it now faces.
float shade_on(uint style, vec3 normal) {
    if (LIGHTING == LIGHTING_NONE || GET(style, STYLE_SHADED) == 0) return 1.0;
    return with_contrast(dot(vec3(SHADE_X, normal.y > 0.0 ? 1.0 : SHADE_DOWN, SHADE_Z), normal * normal));
}
