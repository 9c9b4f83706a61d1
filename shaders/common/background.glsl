// What lies behind the blocks, and what fog fades them into.

layout(constant_id = OPTION_SKY) const bool SKY = false;

// How much of the horizon's colour is left straight down.
const float NADIR = 0.7;

// Linear and premultiplied. The direction is a unit vector.
vec4 background(vec3 direction) {
    if (!SKY) return view.background;
    float haze = 1.0 - abs(direction.y), glow = max(dot(direction, view.sun.xyz), 0.0);
    haze *= haze * haze;
    glow *= glow;
    float clear = 1.0 - haze, zenith = direction.y > 0.0 ? clear : 0.0, horizon = haze + (clear - zenith) * NADIR;
    return vec4(view.zenith.rgb * zenith + view.horizon.rgb * horizon + view.glow.rgb * (glow * glow * (0.15 + haze)), 1.0);
}
