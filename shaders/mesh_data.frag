#version 450
#define DATA
#include "mesh.glsl"
