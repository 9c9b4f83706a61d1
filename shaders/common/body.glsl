// A body is culled and drawn in its shape's own space, where its faces are still axis-aligned, so the camera moves there.

layout(constant_id = OPTION_BODY) const bool BODY = false;

struct Pose {
    // A unit quaternion.
    vec4 turn;
    vec3 scale;
    // As `BodySegment::style`.
    uint style;
};

// All of these are `precise`, as exact edges need the very same bits for every face of a body.
Pose pose_of(BodySegment body) {
    precise vec4 squares = body.rotation * body.rotation;
    precise float scale_z = sqrt((squares.x + squares.y) + (squares.z + squares.w));
    precise vec4 turn = body.rotation / scale_z;
    return Pose(turn, vec3(body.scale_x, body.scale_y, scale_z), body.style);
}

vec3 turned(vec4 turn, vec3 v) {
    precise vec3 twice = 2.0 * (turn.yzx * v.zxy - turn.zxy * v.yzx);
    precise vec3 result = v + turn.w * twice + (turn.yzx * twice.zxy - turn.zxy * twice.yzx);
    return result;
}

vec3 turned_back(vec4 turn, vec3 v) { return turned(vec4(turn.xyz, -turn.w), v); }

// For vectors. Outside a body's pipelines they change nothing.
vec3 into_shape(Pose pose, vec3 v) {
    if (!BODY) return v;
    precise vec3 result = turned_back(pose.turn, v) / pose.scale;
    return result;
}
vec3 into_world(Pose pose, vec3 v) { return BODY ? turned(pose.turn, v * pose.scale) : v; }

// The segment's chunk, from the body's anchor.
ivec3 chunk_of(BodySegment body) {
    return ivec3(GET(body.chunk, BODY_CHUNK_X), GET(body.chunk, BODY_CHUNK_Y), GET(body.chunk, BODY_CHUNK_Z)) - MAX_BODY_CHUNK;
}

// In the shape's space, from the body's anchor.
vec3 eye_of(BodySegment body, Pose pose) { return into_shape(pose, -vec3(body.x, body.y, body.z)); }

bool is_in_front(Pose pose) { return BODY && GET(pose.style, BODY_IN_FRONT) != 0; }
bool is_evenly_lit(Pose pose) { return BODY && GET(pose.style, BODY_EVENLY_LIT) != 0; }

// A body in front has its depths squeezed against the near plane, where they keep their order. An orthographic view's
// depth is linear, and has fewer bits to spare there. Any other body comes forward by the rounding of its pose, to win a
// tie with the world's blocks.
float squeezed(Pose pose, float z, float w) {
    if (!BODY) return z;
    return is_in_front(pose) ? w - (w - z) * (ORTHOGRAPHIC ? 1.0 / 64.0 : 1.0 / 1024.0) : z * (ORTHOGRAPHIC ? 1.0 + 2e-7 : 1.0 + 4e-6);
}
