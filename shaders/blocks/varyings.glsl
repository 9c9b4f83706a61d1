// What a block's vertex shader hands to its fragment shader. `DIRECTION` is `in` or `out`.

// For the fast filter, the texture's corner and size in texels. Else the middle of its first texel and a texel's size,
// in the atlas's coordinates.
layout(location = 0) flat DIRECTION vec4 tile;
// Its size in texels, its page and its last mip level.
layout(location = 1) flat DIRECTION vec4 tile_levels;
// The linear tint times the shade of the surface's direction, then that shade.
layout(location = 2) flat DIRECTION vec4 tint;
// `Paint::style`, and the bits of a face's plane from the eye. Then `cells_of` for a data view, or else `LightGrid::words`.
layout(location = 3) flat DIRECTION uvec4 details;

#ifdef EXACT
// From the eye: a face's least and greatest corner along its tangents.
layout(location = 4) flat DIRECTION vec4 edges;
// The texture coordinates at the least corner, and their change over one block, along the tangents.
layout(location = 5) flat DIRECTION vec4 mapping;
#endif

// For a body: `Pose::turn`, and the bits of the rest of its pose. Other pipelines neither write nor read them.
layout(location = 11) flat DIRECTION vec4 body_turn;
layout(location = 12) flat DIRECTION uvec4 body_rest;

#ifdef POINT
// `rays_on` the face. Lavapipe would fetch them again for every eight pixels.
layout(location = 6) flat DIRECTION mat3 point_rays;
#else
// For a face: the colour of full sky light on it, or all the light from outside on a small body; then `LightGrid::row`.
layout(location = 6) flat DIRECTION vec4 daylight;
// The texture coordinates, for their derivatives.
layout(location = 7) DIRECTION vec2 outer_uv;
// From a point that is on the surface even where the pixel's centre is not: the texture coordinates, then a face's place
// among its cells of light or a mesh's red and green light.
layout(location = 8) centroid DIRECTION vec4 coordinates;
// From the eye, then a mesh's blue light.
layout(location = 9) centroid DIRECTION vec4 position;
// The square root of the share of sky light: on a mesh, and around a small body.
layout(location = 13) DIRECTION float sky_root;
// For a face with shadows: its normal in the order of the maps' axis, then its `sun_share`.
layout(location = 14) flat DIRECTION vec4 sunward;
#ifdef EXACT
// The change of a face's place among its cells of light over one block, and the place of its least corner.
layout(location = 10) flat DIRECTION vec4 light_mapping;
#endif
#endif
