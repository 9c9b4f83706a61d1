// What a face's vertex shader hands to its fragment shader. `DIRECTION` is `in` or `out`.

// From the eye: the least and greatest corner along the tangents.
layout(location = 0) flat DIRECTION vec4 edges;
// The texture coordinates at the least corner, and their change over one block, along the tangents.
layout(location = 1) flat DIRECTION vec4 mapping;
// The paint, then the bits of the plane's position from the eye.
layout(location = 2) flat DIRECTION uvec4 paint_and_plane;
// With `RAYS_VARY`: `rays_on` the face.
layout(location = 3) flat DIRECTION mat3 face_rays;
#ifndef DOT
// The light pointer; the roots of the daylight's colour, around the record's size in the third byte; and the bits
// of the face's least corner within its cell. A data view has the record in place of the first two.
layout(location = 6) flat DIRECTION uvec4 lighting;
#endif
