// What the vertex shaders share: reading the world instance buffer, and handing on a surface's paint.

#include "common/view.glsl"
#include "common/body.glsl"
#include "common/srgb.glsl"
#include "blocks/light.glsl"
#define DIRECTION out
#include "blocks/varyings.glsl"

layout(binding = BINDING_RECORDS) readonly buffer Records { Record records[]; };
layout(binding = BINDING_SEGMENTS) readonly buffer Segments { Segment segments[]; };
layout(binding = BINDING_RECORD_LIGHTS) readonly buffer RecordLights { uint record_lights[]; };
layout(binding = BINDING_RANGES) readonly buffer Bodies { BodySegment bodies[]; };

layout(constant_id = OPTION_BIOMES) const bool BIOMES = false;
layout(constant_id = OPTION_DATA) const bool DATA_VIEW = false;

layout(constant_id = OPTION_BEST_FILTER) const bool BEST_FILTER = false;
layout(constant_id = OPTION_TRANSLUCENT) const bool IS_TRANSLUCENT = false;

bool is_canopy(Paint paint) { return !IS_TRANSLUCENT && GET(paint.style, STYLE_CANOPY) != 0; }

// Sets the tile and the tint, where a biome's colour may replace the paint's. Returns the record's light pointer.
uint hand_on_paint(Paint paint, uint index) {
    vec2 corner = vec2(ivec2(GET(paint.tile, TILE_X), GET(paint.tile, TILE_Y)));
    vec2 size = vec2(ivec2(GET(paint.style, STYLE_WIDTH), GET(paint.style, STYLE_HEIGHT)) + 1);
    // A little less than the size keeps rounding from reaching the next tile.
    tile = BEST_FILTER ? vec4(corner + 0.5, 1, 1) * view.atlas_texel.xyxy : vec4(corner, size - 1.0 / 512.0);
    tile_levels = vec4(size, ivec2(GET(paint.tile, TILE_PAGE), GET(paint.style, STYLE_LAST_LEVEL)));
    uint pointer = SMOOTH || BIOMES ? record_lights[index] : 0, colour = paint.colour;
    if (BIOMES && GET(pointer, POINTER_TINTED) != 0) {
        colour = light_words[GET(pointer, POINTER_WORD)];
        pointer += PUT(1, POINTER_WORD);
    }
    float shade = LIGHTING == LIGHTING_NONE || BODY ? 1.0 : float(int(paint.colour >> 24)) * (1.0 / float(FULL_SHADE));
    // A crown's side also stands for the lit tops that show through its holes.
    if (!is_canopy(paint)) shade = with_contrast(shade);
    tint = vec4(from_roots(bytes_of(colour).rgb), 1.0) * shade;
    return pointer;
}

// Where a record is, in blocks.
struct Placement {
    // Its least corner and the eye, from the camera's chunk or from a body's anchor.
    ivec3 corner;
    vec3 eye;
    ivec3 cell_size;
    // Its segment's.
    uint slot;
    Pose pose;
};

ivec3 chunk_in(uint slot) { return ivec3(segments[slot].x, segments[slot].y, segments[slot].z); }

Placement placement_of(Record record) {
    if (BODY) {
        BodySegment body = bodies[record.slot];
        Pose pose = pose_of(body);
        return Placement(chunk_of(body) * CHUNK_SIDE + first_cell(record.word), eye_of(body, pose), ivec3(1), body.slot, pose);
    }
    ivec3 size = cell_size(segments[record.slot].level);
    ivec3 corner = chunk_corner(chunk_in(record.slot), size) + first_cell(record.word) * size;
    return Placement(corner, view.eye.xyz, size, record.slot, Pose(vec4(0, 0, 0, 1), vec3(1), 0));
}

// Comes after the paint.
void hand_on_pose(Pose pose) {
    if (!BODY) return;
    body_turn = pose.turn;
    body_rest = uvec4(floatBitsToUint(pose.scale), pose.style);
    tint.rgb *= to_linear(bytes_of(pose.style).rgb * (1.0 / 255.0));
}

// The world's light takes the place of a body's sky. This is that light at the middle of the record's segment.
vec4 light_around(Placement placement, vec3 daylight) {
    uint box = segments[placement.slot].bounds;
    vec3 middle = vec3(placement.corner & -CHUNK_SIDE) + 0.5 * (unpack_corner(GET(box, BOX_LEAST)) + unpack_corner(GET(box, BOX_GREATEST)));
    return world_light(into_world(placement.pose, middle - placement.eye), daylight);
}

vec4 clip_position(Pose pose, vec3 from_eye) {
    vec4 clip = view.clip_from_eye * vec4(from_eye, 1.0);
    return vec4(clip.xy, squeezed(pose, clip.z, clip.w), clip.w);
}

// Of a point of its model, and for a body in its shape's space. The sum is of integers, so that faces which meet get the very same coordinate.
vec3 from_eye(Placement placement, ivec3 units) {
    ivec3 sum = placement.corner * UNITS_PER_BLOCK + units * placement.cell_size;
    precise vec3 offset = vec3(sum) * (1.0 / float(UNITS_PER_BLOCK)) - placement.eye;
    return offset;
}

// What a data view needs of a record.
uvec2 cells_of(Record record, Placement placement) {
    ivec3 cell = BODY ? chunk_in(placement.slot) * CHUNK_SIDE + first_cell(record.word) : placement.corner;
    return pack_cell(cell) | uvec2(0, PUT(GET(record.word, SHAPE_SIZE), CELL_SIZE));
}

// The style with the record's rank in place of the size. Two cells share a rank only if they are a multiple of four
// apart on every axis.
uint with_rank(uint style, Record record) {
    ivec3 cell = first_cell(record.word) & 3;
    return bitfieldInsert(style, uint(cell.x | cell.y << 2 | cell.z << 4), STYLE_RANK.x, STYLE_RANK.y);
}
