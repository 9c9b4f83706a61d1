// Exact edges: a face keeps the samples whose ray meets its rectangle, as a ray cast through the grid of blocks would.
//
// A ray crosses each axis-aligned plane at one distance, which is computed alike for every face that has an edge
// in that plane. Comparing those distances gives each sample to exactly one of the faces that meet there, however
// they were merged: no crack at a T-junction, no overlap, and so no picture that depends on the order of drawing.

struct Crossing {
    vec3 direction;
    // One over the direction's part along the normal.
    float pace;
    // Where the ray meets the face's plane, from the eye and as a distance along the view.
    vec3 point;
    float ahead;
    bool on_face;
};

// From the world's axes to the face's order, in a body's shape if it is a body's.
vec3 on_face(vec3 v, uint axis) { return to_face(into_shape(pose(), v), axis); }

// The ray through a point of the framebuffer against the face. Vectors are in the order of `to_face`.
Crossing cross_face(vec2 point, mat3 rays, uint axis) {
    vec3 ray = ray_through(point, rays);
    vec3 origin = ORTHOGRAPHIC ? ray : vec3(0), direction = ORTHOGRAPHIC ? on_face(view.forward.xyz, axis) : ray;
    // The term is lost in rounding, unless it stands in for a zero.
    precise vec3 pace = 1.0 / (direction + 1e-20);
    precise float ahead = (uintBitsToFloat(details.y) - origin.z) * pace.z;
    precise vec4 at_edges = (edges - origin.xyxy) * pace.xyxy;

    // Where two crossings tie, the one on the lesser axis comes first. The next float up turns `<` into `<=`.
    vec2 limit = uintBitsToFloat(floatBitsToUint(ahead) + (uvec2(axis + 1, axis) >> 1));
    bvec4 before = lessThan(at_edges, limit.xyxy);
    return Crossing(direction, pace.z, origin + direction * ahead, ahead, all(notEqual(before.xy, before.zw)));
}

Spot cast_rays() {
    uint axis = axis_of(GET(details.x, STYLE_FACE));
#ifdef POINT
    mat3 rays = point_rays;
#else
    mat3 rays = mat3(on_face(view.ray_right.xyz, axis), on_face(view.ray_down.xyz, axis), on_face(view.ray_corner.xyz, axis));
#endif
    Spot spot;
    Crossing hit = cross_face(gl_FragCoord.xy, rays, axis);
    spot.coverage = SAMPLES > 1 ? 0 : int(hit.on_face);
    for (int number = 0; SAMPLES > 1 && number < SAMPLES; number++) {
        spot.coverage |= int(cross_face(floor(gl_FragCoord.xy) + 0.5 + sample_offset(number), rays, axis).on_face) << number;
    }
    spot.depth = squeezed(pose(), ORTHOGRAPHIC ? 1.0 - view.depth_scale * hit.ahead : NEAR_PLANE / hit.ahead, 1.0);

    spot.in_cells = clamp(hit.point.xy - edges.xy, vec2(TEXTURE_INSET), edges.zw - edges.xy - TEXTURE_INSET);
    // The pixel's centre may be off the face, and deep in the shadow of the block beside it.
    spot.position = into_world(pose(), from_face(vec3(SHADOWS ? edges.xy + spot.in_cells : hit.point.xy, hit.point.z), axis));
    spot.uv = mapping.xy + mapping.zw * spot.in_cells;
    // The derivatives in closed form, since `dFdx` would have to wait for the division. Edge on, they are all but infinite.
    vec2 scale = mapping.zw * clamp(ORTHOGRAPHIC ? hit.pace : hit.pace * hit.ahead, -1e12, 1e12);
    spot.right = scale * (rays[0].xy * hit.direction.z - hit.direction.xy * rays[0].z);
    spot.down = scale * (rays[1].xy * hit.direction.z - hit.direction.xy * rays[1].z);
    if (GET(details.x, STYLE_TRANSPOSED) != 0) {
        spot.uv = spot.uv.yx;
        spot.right = spot.right.yx;
        spot.down = spot.down.yx;
    }
#ifndef POINT
    spot.in_cells = spot.in_cells * light_mapping.xy + light_mapping.zw;
#endif
    return spot;
}
