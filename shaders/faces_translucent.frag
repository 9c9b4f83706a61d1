#version 450
#define TRANSLUCENT
#include "faces.glsl"
