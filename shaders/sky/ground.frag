#version 450
// An endless level ground. Where its colour is clear, only the shadow on it shows.

#include "common/view.glsl"
#include "common/background.glsl"
#include "common/sunlight.glsl"

layout(location = 0) out vec4 colour;

const vec3 UP = vec3(0, 1, 0);
// The sine of the angle below the horizon within which it fades into the background.
const float HAZE = 0.06;

// The maps hold only the rays of light that meet the casters' box.
bool can_be_shadowed(vec3 point) {
    vec3 a = (view.casters_least.xyz - point) / (view.light.xyz + 1e-12), b = (view.casters_greatest.xyz - point) / (view.light.xyz + 1e-12);
    vec3 enters = min(a, b), leaves = max(a, b);
    return max(max(enters.x, enters.y), max(enters.z, 0.0)) <= min(min(leaves.x, leaves.y), min(leaves.z, LONGEST_SHADOW));
}

void main() {
    vec3 ray = ray_through(gl_FragCoord.xy, rays_on(2));
    vec3 origin = ORTHOGRAPHIC ? ray : vec3(0), direction = ORTHOGRAPHIC ? view.forward.xyz : ray;
    float ahead = (view.casters_least.w - origin.y) / direction.y;
    if (direction.y >= 0.0 || !ORTHOGRAPHIC && ahead <= NEAR_PLANE) discard;
    // It loses a tie with a block's face.
    gl_FragDepth = clamp((ORTHOGRAPHIC ? 1.0 - view.depth_scale * ahead : NEAR_PLANE / ahead) * (1.0 - 1e-6), 1e-30, 1.0);

    vec3 point = origin + direction * ahead, sun = SHADOWS ? view.sun_light.rgb * sun_share(UP, 1.0) : vec3(0);
    vec3 lost = SHADOWS && can_be_shadowed(point) ? sun * (1.0 - unshadowed(point, to_face(UP, view.shadows.axis), 1.0)) : vec3(0);
    vec3 light = mix(daylight_on(UP, 1.0) + sun - lost, vec3(1), view.min_light);
    float shadow = dot(lost, vec3(1)) * view.casters_greatest.w;
    colour = mix(vec4(0, 0, 0, shadow), with_fog(vec4(view.ground.rgb * light, 1.0), point), view.ground.a);
    colour *= smoothstep(0.0, HAZE, -normalize(direction).y);
}
