// Where boxes, given relative to the eye, lie on the screen.

// Allows for rounding, in pixels.
const float PIXEL_TOLERANCE = 1.0 / 64.0;

// A box on the screen.
struct Footprint {
    vec2 least;
    vec2 greatest;
    float nearest;
    // If the box reaches the near plane, the rest means nothing.
    bool too_near;
};

// The footprint of the parallelogram from a corner along two sides, all in clip space.
Footprint project_rectangle(vec4 corner, vec4 across, vec4 up) {
    vec4 a = corner, b = corner + across, c = corner + up, d = b + up;
    vec4 w = vec4(a.w, b.w, c.w, d.w), z = vec4(a.z, b.z, c.z, d.z);
    vec4 x = vec4(a.x, b.x, c.x, d.x) / w, y = vec4(a.y, b.y, c.y, d.y) / w, depth = z / w;
    vec2 least = min(min(vec2(x.x, y.x), vec2(x.y, y.y)), min(vec2(x.z, y.z), vec2(x.w, y.w)));
    vec2 greatest = max(max(vec2(x.x, y.x), vec2(x.y, y.y)), max(vec2(x.z, y.z), vec2(x.w, y.w)));
    vec2 half_size = view.size * 0.5;
    return Footprint(least * half_size + (half_size - PIXEL_TOLERANCE), greatest * half_size + (half_size + PIXEL_TOLERANCE),
                     max(max(depth.x, depth.y), max(depth.z, depth.w)), any(greaterThanEqual(z, w)));
}

Footprint project_box(vec3 least, vec3 greatest) {
    vec3 size = greatest - least;
    vec4 corner = view.clip_from_eye * vec4(least, 1.0);
    vec4 across = view.clip_from_eye[0] * size.x, up = view.clip_from_eye[1] * size.y;
    Footprint a = project_rectangle(corner, across, up);
    Footprint b = project_rectangle(corner + view.clip_from_eye[2] * size.z, across, up);
    return Footprint(min(a.least, b.least), max(a.greatest, b.greatest), max(a.nearest, b.nearest), a.too_near || b.too_near);
}

// A footprint around that of a box, at a quarter of the work. It is tight unless the box is near for its size.
Footprint bound_small_box(vec3 least, vec3 greatest) {
    vec3 half_box = 0.5 * (greatest - least);
    vec4 middle = view.clip_from_eye * vec4(least + half_box, 1.0);
    mat4 rows = transpose(view.clip_from_eye);
    vec3 centre = middle.xyz / middle.w;
    // A point's offset from the centre is linear in the point, but for the division by its own w.
    vec3 reach = half_box * mat3(abs(rows[0].xyz - centre.x * rows[3].xyz), abs(rows[1].xyz - centre.y * rows[3].xyz),
                                 abs(rows[2].xyz - centre.z * rows[3].xyz));
    float least_w = middle.w - dot(abs(rows[3].xyz), half_box);
    reach /= least_w;
    vec2 half_size = view.size * 0.5, pixel = centre.xy * half_size + half_size, pixels = reach.xy * half_size + PIXEL_TOLERANCE;
    return Footprint(pixel - pixels, pixel + pixels, centre.z + reach.z, least_w <= 1e-3 || centre.z + reach.z >= 1.0);
}

// How far a sample can be from its pixel's centre.
float sample_reach() { return SAMPLES > 1 ? 7.0 / 16.0 : 0.0; }

// The first and last pixel of the picture that can have a sample in the footprint.
vec2 first_pixel(Footprint footprint) { return max(ceil(footprint.least - (0.5 + sample_reach())), 0.0); }
vec2 last_pixel(Footprint footprint) { return min(floor(footprint.greatest - (0.5 - sample_reach())), view.size - 1.0); }

// The footprint of a face, whose box is flat along the axis.
Footprint project_face(vec3 least, vec2 size, uint axis) {
    vec4 across = axis == 0 ? view.clip_from_eye[2] : view.clip_from_eye[0];
    vec4 up = axis == 1 ? view.clip_from_eye[2] : view.clip_from_eye[1];
    return project_rectangle(view.clip_from_eye * vec4(least, 1.0), across * size.x, up * size.y);
}

// Whether a face of at most 2x2 pixels, from `first` on, may cover a sample. Slanted slivers mostly miss them all.
bool meets_a_sample(vec3 least, vec2 size, uint axis, vec2 first) {
    vec4 corner = view.clip_from_eye * vec4(least, 1.0);
    vec4 across = (axis == 0 ? view.clip_from_eye[2] : view.clip_from_eye[0]) * size.x;
    vec4 up = (axis == 1 ? view.clip_from_eye[2] : view.clip_from_eye[1]) * size.y;
    vec4 b = corner + across, c = corner + up, d = b + up;
    vec2 half_size = view.size * 0.5, start = corner.xy / corner.w * half_size;
    vec2 u = b.xy / b.w * half_size - start, v = c.xy / c.w * half_size - start;
    // It is taken for a parallelogram, which grows by as much as perspective makes it differ from one.
    vec2 tolerance = abs(d.xy / d.w * half_size - start - u - v) + PIXEL_TOLERANCE;
    mat2 to_sides = mat2(v.y, -u.y, -v.x, u.x);
    vec2 reach = 0.5 * abs(determinant(to_sides)) + mat2(abs(to_sides[0]), abs(to_sides[1])) * tolerance;
    vec2 from_middle = to_sides * (first + 0.5 - (start + half_size + 0.5 * (u + v)));
    bool meets = false;
    for (int number = 0; number < SAMPLES; number++) {
        vec2 in_first = from_middle + to_sides * sample_offset(number);
        vec4 x = in_first.x + vec4(0, to_sides[0].x, to_sides[1].x, to_sides[0].x + to_sides[1].x);
        vec4 y = in_first.y + vec4(0, to_sides[0].y, to_sides[1].y, to_sides[0].y + to_sides[1].y);
        meets = meets || any(lessThanEqual(max(abs(x) - reach.x, abs(y) - reach.y), vec4(0)));
    }
    return meets;
}
