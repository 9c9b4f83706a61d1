#version 450
#define DOT
#include "faces.glsl"
