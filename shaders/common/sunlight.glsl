// The light of the sky and of the sun or moon, and the shadows in it.

layout(constant_id = OPTION_SHADOWS) const uint CASTERS = SHADOWS_NONE;
const bool SHADOWS = CASTERS != SHADOWS_NONE;

layout(binding = BINDING_SHADOW_MAPS) uniform sampler2DArray shadow_maps;

// With its shade and only the sky on it, a wall would be all but black. It gets this much more from the ground.
float bounced(float shade) { return SHADOWS ? inversesqrt(sqrt(shade)) - 1.0 : 0.0; }

// How much of `sun_light` a surface takes, before its shade. A low sun makes up for that shade, so walls glow at dusk.
float sun_share(vec3 normal, float shade) {
    float facing = max(dot(normal, view.light.xyz), 0.0);
    // Over all directions of the sky, this has the mean that `daylight_on` leaves out.
    if (SHADOWS && view.shadows.samples_sky != 0) return 4.0 * facing / max(1.0 + normal.y, 1.0);
    // By day, all three add up to white.
    return min(SUN_GAIN * facing, 1.0) * mix(1.0 / shade, max(1.0 - 0.76 * bounced(shade), 0.0), view.light.w);
}

// The colour of full sky light on a surface. Without shadows the sun is part of it, and goes wherever sky light does.
vec3 daylight_on(vec3 normal, float shade) {
    if (SHADOWS) return view.sky_light.rgb * (1.0 - view.shadows.traced_sky * min(1.0 + normal.y, 1.0));
    return view.sky_light.rgb + view.sun_light.rgb * sun_share(normal, shade);
}

// How much of the light reaches a point of a surface. `normal` is in the order of the maps' axis, and `sky_root` is the
// square root of its sky light. Where a roof may be missing from the maps, a place that has no sky light has no sun either.
float unshadowed(vec3 from_eye, vec3 normal, float sky_root) {
    // In texels: a lift that clears the rasteriser's rounding, and a slack that keeps the next face in a corner from counting.
    const float LIFT = 0.1, SLACK = 2.5;
    // Half the logarithm, rounded up, from the exponent's bits.
    int cascade = clamp((floatBitsToInt(dot(from_eye, from_eye) * view.shadows.first_reach) >> 23) - 125 >> 1, 0, view.shadows.last_cascade);
    float texel = intBitsToFloat(floatBitsToInt(view.shadows.first_texel) + (cascade << 23));
    vec4 map = view.shadows.cascades[cascade];
    vec3 point = to_face(from_eye, view.shadows.axis) + normal * (LIFT * texel);
    vec2 place = (point.xy - map.xy * point.z) / texel + map.zw - 0.5, first = floor(place), past = place - first;

    // At the corner between four texels, a sampler's rounding cannot choose others.
    vec2 corner = (first + 1.0) * view.shadows.step;
    vec4 nearest = textureGather(shadow_maps, vec3(corner, cascade));
    if (CASTERS == SHADOWS_OF_BODIES_TOO) nearest = max(nearest, textureGather(shadow_maps, vec3(corner, float(cascade) + view.shadows.body_layer)));
    nearest -= point.z * view.shadows.depth.x + view.shadows.depth.y;

    // A texel may show the surface's own plane nearer to the light than the point is. One of the four never does, and
    // unless one is clear with no allowance at all, the point is dark. So nothing leaks under a wall.
    float step_in_depth = texel * view.shadows.depth.x;
    vec2 rise = normal.xy * (-step_in_depth / (dot(normal.xy, map.xy) + normal.z));
    vec4 allowed = max(vec4(0, rise.x, rise.x, 0) + vec4(rise.yy, 0, 0) - dot(rise, past), 0.0) + SLACK * abs(step_in_depth);
    vec4 lit = step(nearest, allowed);
    vec2 rows = mix(lit.wx, lit.zy, past.x), least = min(nearest.xy, nearest.zw);
    float unroofed = texel <= view.shadows.trusted_texel ? 1.0 : min(6.0 * sky_root, 1.0);
    return min(least.x, least.y) <= 0.0 ? mix(rows.x, rows.y, past.y) * unroofed : 0.0;
}

// Adds a share of the sun to the light of lamps and sky, of which `light.a` is the `sky_root`. As with the sky, lamps
// add nothing to full light.
vec3 with_sun(vec4 light, float share, float shade) {
    vec3 sky = light.a * light.a * view.sky_light.rgb, added = sky.g * bounced(shade) + view.sun_light.rgb * share;
    return light.rgb + max(1.0 - light.rgb, 0.0) / (1.0 - sky * (1.0 - view.shadows.traced_sky)) * added;
}
