#version 450
#define DATA
#include "faces.glsl"
