// What a line's vertex shader hands on. VARYING is `in` or `out`.

// In pixels from the line's first end: along it, and across.
layout(location = 0) VARYING vec2 place;
// The depths of its ends, its length, and `ShapeDraw::slip`.
layout(location = 1) flat VARYING vec4 course;
// As `LineRecord::slopes`, but along and across.
layout(location = 2) flat VARYING vec4 slopes;
layout(location = 3) flat VARYING vec4 colour;
layout(location = 4) flat VARYING vec4 depth_scales;
