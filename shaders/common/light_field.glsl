// The world's light where bodies and billboards are. `scene/light_field.rs` describes the words.

#include "field_layout.glsl"

layout(binding = BINDING_LIGHT_FIELD) readonly buffer LightField { uint field_words[]; };

// What the hash table has for a chunk. Where it has nothing, there is open sky.
uint field_entry(ivec3 chunk) {
    uvec3 mixed = uvec3(chunk) * uvec3(FIELD_HASH_X, FIELD_HASH_Y, FIELD_HASH_Z);
    uint place = (mixed.x + mixed.y + mixed.z) >> 8, mask = field_words[0], entry = 0;
    for (bool more = true; more;) {
        uint at = 4 * (1 + (place & mask));
        entry = field_words[at + 3];
        more = entry != 0 && uvec3(field_words[at], field_words[at + 1], field_words[at + 2]) != uvec3(chunk);
        place += uint(more);
    }
    return entry != 0 ? entry : FIELD_IS_EVEN | FIELD_OPEN_SKY;
}

// The square roots of red, green and blue lamp light, and of sky light.
vec4 field_roots(uint cell) { return vec4(ivec4(uvec4(cell) >> uvec4(0, 4, 8, 12) & 15u)) * (1.0 / 15.0); }

// Blends the open cells around a point, which is in blocks from the corner of a chunk.
vec4 field_at(ivec3 origin, vec3 point) {
    const float SIDE = float(FIELD_SIDE - 2);
    vec3 chunk = floor(point * (1.0 / SIDE));
    uint entry = field_entry(origin + ivec3(chunk));
    if (entry >= FIELD_IS_EVEN) return field_roots(entry);
    // Among the middles of the cells, of which there is one more on every side.
    vec3 place = clamp(point - chunk * SIDE, 0.0, SIDE) + 0.5, past = fract(place);
    vec4 sum = vec4(0);
    float total = 1e-6;
    for (int corner = 0; corner < 8; corner++) {
        ivec3 step = ivec3(corner) >> ivec3(0, 1, 2) & 1, cell = ivec3(place) + step;
        int index = (cell.y * FIELD_SIDE + cell.z) * FIELD_SIDE + cell.x;
        uint found = field_words[entry + (index >> 1)] >> 16 * (index & 1) & 0xffffu;
        vec3 weights = mix(1.0 - past, past, vec3(step)) + 1e-2;
        float weight = found == FIELD_SOLID ? 0.0 : weights.x * weights.y * weights.z;
        sum += weight * field_roots(found);
        total += weight;
    }
    return sum / total;
}

// The linear light that the world's sky and lamps add to the least light at such a point, given the colour of full sky
// light. Then the square root of the share of sky light.
vec4 added_light(ivec3 origin, vec3 point, float least, vec3 daylight) {
    vec4 roots = field_at(origin, point);
    vec3 lamps = max(roots.rgb * roots.rgb - least, 0.0) / max(1.0 - least, 1e-6);
    return vec4(1.0 - (1.0 - lamps) * (1.0 - roots.a * roots.a * daylight), roots.a);
}
