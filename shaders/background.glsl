// What lies behind the blocks, and what fog fades them into.

layout(constant_id = OPTION_SKY) const bool SKY = false;

// Linear and premultiplied. The direction is a unit vector.
vec4 background(vec3 direction) {
    if (!SKY) return view.background;
    float haze = 1.0 - abs(direction.y), glow = max(dot(direction, view.sun.xyz), 0.0);
    haze *= haze * haze;
    glow *= glow;
    vec3 clear = direction.y > 0.0 ? view.zenith.rgb : view.horizon.rgb * view.horizon.a;
    return vec4(mix(clear, view.horizon.rgb, haze) + view.glow.rgb * (glow * glow * (0.15 + haze)), 1.0);
}
