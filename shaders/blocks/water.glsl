// Water that is seen from above darkens with depth, and mirrors the sky at a slant.

// With several samples it is a stand-in, which is not read.
layout(binding = BINDING_PLAIN_DEPTH) uniform sampler2D plain_opaque_depth;

// The blocks of depth that hide half of the bottom.
const float HALF_DEPTH = 4.0;
// What is left of the colour where there is no bottom.
const float DEEP = 0.4;
// Land is not mirrored, and would be missed in a perfect mirror.
const float MOST_MIRRORED = 0.7;

// How far ahead the opaque surface behind the pixel is.
float bottom_ahead() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    float depth = SAMPLES > 1 ? 1.0 : texelFetch(plain_opaque_depth, pixel, 0).r;
    for (int number = 0; SAMPLES > 1 && number < SAMPLES; number++) depth = min(depth, texelFetch(opaque_depth, pixel, number).r);
    return ORTHOGRAPHIC ? (1.0 - depth) / view.depth_scale : NEAR_PLANE / max(depth, 1e-12);
}

// Takes a lit colour with straight alpha, and returns a premultiplied one.
vec4 water_from_above(vec4 surface, vec3 from_eye, Lit lit) {
    vec3 sight = ORTHOGRAPHIC ? view.forward.xyz : normalize(from_eye), mirrored = vec3(sight.x, abs(sight.y), sight.z);
    float way = max(bottom_ahead() - dot(from_eye, view.forward.xyz), 0.0) / dot(sight, view.forward.xyz);
    vec4 water = mix(vec4(DEEP * surface.rgb, 1.0), vec4(surface.rgb, 1.0) * surface.a, exp2(way * mirrored.y * (-1.0 / HALF_DEPTH)));

    // Schlick's approximation.
    float slant = 1.0 - mirrored.y, squared = slant * slant, mirror = MOST_MIRRORED * (0.02 + 0.98 * squared * squared * slant);
    float glitter = view.shadows.samples_sky != 0 ? 0.0 : 6.0 * lit.sun * exp2(200.0 * (dot(mirrored, view.light.xyz) - 1.0));
    return mix(water, vec4(sky_colour(mirrored, 1.0) + glitter * view.sun_light.rgb, 1.0), mirror * lit.sky_root * lit.sky_root);
}
