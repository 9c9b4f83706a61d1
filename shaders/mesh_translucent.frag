#version 450
#define TRANSLUCENT
#include "mesh.glsl"
