// What lies behind the blocks, and what fog fades them into.

layout(constant_id = OPTION_SKY) const bool SKY = false;
layout(constant_id = OPTION_FOG) const bool FOG = false;

// How much of the horizon's colour is left straight down.
const float NADIR = 0.7;

// `scale` makes the direction a unit vector.
vec3 sky_colour(vec3 direction, float scale) {
    float low = 1.0 - abs(direction.y) * scale, glow = clamp(dot(direction, view.sun.xyz) * scale, 0.0, 1.0);
    float clear = 1.0 - low * low * low, zenith = direction.y > 0.0 ? clear : 0.0;
    float horizon = 1.0 - clear * (direction.y > 0.0 ? 1.0 : 1.0 - NADIR);
    glow *= glow;
    return view.zenith.rgb * zenith + view.horizon.rgb * horizon + view.glow.rgb * (glow * glow * (1.15 - clear));
}

// Linear and premultiplied.
vec4 background(vec3 direction, float scale) { return SKY ? vec4(sky_colour(direction, scale), 1.0) : view.background; }

// Where there is no fog, its factor is zero, so fog that comes and goes needs no other pipeline.
vec4 with_fog(vec4 surface, vec3 from_eye) {
    if (!FOG) return surface;
    float squared = dot(from_eye, from_eye), nearness = inversesqrt(squared);
    float fog = clamp(squared * nearness * view.fog.x + view.fog.y, 0.0, 1.0);
    return mix(surface, ORTHOGRAPHIC ? background(view.forward.xyz, 1.0) : background(from_eye, nearness), fog * fog);
}
