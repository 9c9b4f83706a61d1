#version 450
#define COARSE
#include "faces.glsl"
