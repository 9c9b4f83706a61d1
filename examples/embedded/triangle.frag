#version 450
// Compile with: glslc triangle.frag -o triangle.frag.spv

layout(location = 0) out vec4 colour;

void main() { colour = vec4(1, 0, 0, 1); }
