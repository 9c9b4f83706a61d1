// What the vertex shaders share: reading the world instance buffer, and handing on a surface's paint.

#include "common/view.glsl"
#include "blocks/light.glsl"
#define DIRECTION out
#include "blocks/varyings.glsl"

layout(binding = BINDING_RECORDS) readonly buffer Records { Record records[]; };
layout(binding = BINDING_SEGMENTS) readonly buffer Segments { Segment segments[]; };
layout(binding = BINDING_RECORD_LIGHTS) readonly buffer RecordLights { uint record_lights[]; };

layout(constant_id = OPTION_BIOMES) const bool BIOMES = false;
layout(constant_id = OPTION_DATA) const bool DATA_VIEW = false;

layout(constant_id = OPTION_BEST_FILTER) const bool BEST_FILTER = false;

// Sets the tile and the tint, where a biome's colour may replace the paint's. Returns the record's light pointer.
uint hand_on_paint(Paint paint, uint index) {
    vec2 corner = vec2(ivec2(GET(paint.tile, TILE_X), GET(paint.tile, TILE_Y)));
    vec2 size = vec2(ivec2(GET(paint.style, STYLE_WIDTH), GET(paint.style, STYLE_HEIGHT)) + 1);
    // A little less than the size keeps rounding from reaching the next tile.
    tile = BEST_FILTER ? vec4(corner, size) * view.atlas_texel.xyxy : vec4(corner, size - 1.0 / 512.0);
    tile_levels = vec4(size, ivec2(GET(paint.tile, TILE_PAGE), GET(paint.style, STYLE_LAST_LEVEL)));
    uint pointer = SMOOTH || BIOMES ? record_lights[index] : 0, colour = paint.colour;
    if (BIOMES && GET(pointer, POINTER_TINTED) != 0) {
        colour = light_words[GET(pointer, POINTER_WORD)];
        pointer += PUT(1, POINTER_WORD);
    }
    float shade = LIGHTING == LIGHTING_NONE ? 1.0 : float(int(paint.colour >> 24)) * (1.0 / float(FULL_SHADE));
    tint = vec4(from_roots(bytes_of(colour).rgb), 1.0) * shade;
    return pointer;
}

// Where a record is, in blocks.
struct Placement {
    // Its least corner, from the camera's chunk.
    ivec3 corner;
    ivec3 cell_size;
};

Placement placement_of(Record record) {
    ivec3 size = cell_size(segments[record.slot].level);
    ivec3 chunk = ivec3(segments[record.slot].x, segments[record.slot].y, segments[record.slot].z);
    return Placement(chunk_corner(chunk, size) + first_cell(record.word) * size, size);
}

// Of a point of its model. The sum is of integers, so that faces which meet get the very same coordinate.
vec3 from_eye(Placement placement, ivec3 units) {
    ivec3 sum = placement.corner * UNITS_PER_BLOCK + units * placement.cell_size;
    precise vec3 offset = vec3(sum) * (1.0 / float(UNITS_PER_BLOCK)) - view.eye.xyz;
    return offset;
}

// What a data view needs of a record.
uvec2 cells_of(Record record, Placement placement) {
    return pack_cell(placement.corner) | uvec2(0, PUT(GET(record.word, SHAPE_SIZE), CELL_SIZE));
}

// The style with the record's rank in place of the size. Two cells share a rank only if they are a multiple of four
// apart on every axis.
uint with_rank(uint style, Record record) {
    ivec3 cell = first_cell(record.word) & 3;
    return bitfieldInsert(style, uint(cell.x | cell.y << 2 | cell.z << 4), STYLE_RANK.x, STYLE_RANK.y);
}
