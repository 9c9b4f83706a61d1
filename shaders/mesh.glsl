// A fragment of geometry that is not an axis-aligned rectangle.

#ifdef DATA
#include "data.glsl"
layout(location = 4) flat in uvec2 placed;
#else
#include "surface.glsl"
#endif

layout(location = 0) in vec2 uv;
layout(location = 1) in vec3 position;
layout(location = 2) flat in uvec3 paint;
layout(location = 3) in vec3 light;

void main() {
    // At a triangle's edge the coordinates overshoot, which must not wrap round to the texture's other side.
    vec2 at = GET(paint.y, TILE_REPEATS) != 0 ? uv : clamp(uv, 0.0, 0.9999);
    vec4 texel = sample_tile(paint.xy, at, dFdx(uv), dFdy(uv), 1.0);
#ifndef TRANSLUCENT
    gl_SampleMask[0] = -1;
#endif
    vec3 normal = normalize(cross(dFdy(position), dFdx(position)));
#ifdef MATERIAL
    material_spot_ = MaterialSpot_(paint, at, dFdx(uv), dFdy(uv), 1.0, normal);
#endif
#ifdef DATA
    describe(texel, record_cell(placed), normal, dot(position, view.forward.xyz));
#else
    shade(texel, paint.z, SMOOTH ? clamp(light, 0.0, 1.0) : vec3(1), position, gl_FragCoord.z);
#endif
}
