// What lies behind the blocks, and what fog fades them into.

layout(constant_id = OPTION_SKY) const bool SKY = false;

// How much of the horizon's colour is left straight down.
const float NADIR = 0.7;

// Linear and premultiplied. `scale` makes the direction a unit vector.
vec4 background(vec3 direction, float scale) {
    if (!SKY) return view.background;
    float low = 1.0 - abs(direction.y) * scale, glow = clamp(dot(direction, view.sun.xyz) * scale, 0.0, 1.0);
    float clear = 1.0 - low * low * low, zenith = direction.y > 0.0 ? clear : 0.0;
    float horizon = 1.0 - clear * (direction.y > 0.0 ? 1.0 : 1.0 - NADIR);
    glow *= glow;
    return vec4(view.zenith.rgb * zenith + view.horizon.rgb * horizon + view.glow.rgb * (glow * glow * (1.15 - clear)), 1.0);
}
