// What a block material starts from. `build.rs` expands its includes, so any compiler can take it.
//
// The material defines `block_material`. Only the names that begin with `block_` or `Block` are for it to use.

#define MATERIAL

// A point of a block's surface.
struct BlockPoint {
    // The texture times the tint, in linear light, with the texture's alpha.
    vec4 colour;
    // The light that falls on it, linear.
    vec3 light;
    // From (0, 0) at the texture's top left to (1, 1). It runs on across merged faces, so take its `fract`.
    vec2 uv;
    // The unit normal of the side that is seen.
    vec3 normal;
    // In the world, modulo 4096.
    vec3 position;
    vec3 from_eye;
    // `Settings::time`, modulo an hour.
    float time;
};

// The material's `parameters`.
layout(push_constant) uniform BlockParameters { vec4 block_parameters; };

// The surface's texture times its tint, at other coordinates. It repeats.
vec4 block_texture(vec2 uv);

// Returns the linear colour, before fog. Its alpha counts if the block's texture is a cutout or translucent.
vec4 block_material(BlockPoint point);

#if BLOCK_VARIANT > 0
#define EXACT
#endif
#if BLOCK_VARIANT == 2
#define WRITES_DEPTH
#elif BLOCK_VARIANT == 3
#define TRANSLUCENT
#endif

#include "blocks/surface.glsl"
