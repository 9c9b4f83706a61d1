#version 450
// Compile with: glslc triangle.vert -o triangle.vert.spv

layout(push_constant) uniform Push { vec4 corners[3]; };

void main() { gl_Position = corners[gl_VertexIndex]; }
