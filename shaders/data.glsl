// What a data view has in place of a colour: the cell as in a record, the normal in three signed
// fractions of 16 bits, and the depth in blocks.

#include "common.glsl"
#include "tile.glsl"

// Where it is not a cutout, a surface counts wherever it is not wholly clear.
layout(constant_id = OPTION_CUTOUT) const bool CUTOUT = false;

layout(location = 0) out uvec4 pixel;

// `cell` is from the camera's chunk.
void describe(vec4 texel, ivec3 cell, vec3 normal, float ahead) {
    if (CUTOUT ? texel.a < 0.5 : texel.a == 0.0) gl_SampleMask[0] = 0;
    pixel = uvec4(PUT(cell.x, VISIBLE_X) | PUT(cell.y, VISIBLE_Y), PUT(cell.z, VISIBLE_Z) | packSnorm2x16(vec2(0, normal.z)),
                  packSnorm2x16(normal.xy), floatBitsToUint(ahead));
}
