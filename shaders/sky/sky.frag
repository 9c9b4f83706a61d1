#version 450
// The sky, with the sun, and at night the moon and stars.

#include "common/view.glsl"
#include "common/background.glsl"

layout(constant_id = OPTION_NIGHT) const bool NIGHT = false;

layout(location = 0) out vec4 colour;

// The cosines of the angles at which a disc's edge begins and ends.
const vec2 DISC = vec2(0.99925, 0.99905);
const float STAR_GRID = 190.0;

float stars(vec3 direction) {
    uvec3 cell = uvec3(ivec3(floor(direction * STAR_GRID))) * uvec3(0x9e3779b9u, 0x85ebca6bu, 0xc2b2ae35u);
    uint bits = cell.x ^ cell.y ^ cell.z;
    bits = (bits ^ bits >> 15) * 0x2c1b3c6du;
    float brightness = max(float(bits >> 20) - 4060.0, 0.0) / 36.0;
    return brightness * max(1.0 - 2.0 * length(fract(direction * STAR_GRID) - 0.5), 0.0);
}

void main() {
    vec3 direction = normalize(ORTHOGRAPHIC ? view.forward.xyz : ray_through(gl_FragCoord.xy, rays_on(2)));
    colour = background(direction, 1.0);
    float sunward = dot(direction, view.sun.xyz), above_horizon = clamp(direction.y * 30.0, 0.0, 1.0);
    float disc = clamp((abs(sunward) - DISC.y) / (DISC.x - DISC.y), 0.0, 1.0);
    vec3 lights = (sunward > 0.0 ? vec3(1.0, 0.9, 0.6) : vec3(0.6, 0.65, 0.75) * view.sun.w) * disc;
    if (NIGHT) lights += stars(direction) * view.sun.w;
    colour.rgb += lights * above_horizon;
}
