// What lies behind the blocks, and what fog fades them into.

layout(constant_id = OPTION_SKY) const bool SKY = false;

const vec3 HORIZON = vec3(0.62, 0.76, 0.93);
const vec3 ZENITH = vec3(0.13, 0.33, 0.82);
const vec3 NADIR = vec3(0.40, 0.54, 0.76);

// Linear and premultiplied. `height` is the y of a unit direction.
vec4 background(float height) {
    if (!SKY) return view.background;
    float haze = 1.0 - abs(height);
    return vec4(mix(height > 0.0 ? ZENITH : NADIR, HORIZON, haze * haze * haze), 1.0);
}
