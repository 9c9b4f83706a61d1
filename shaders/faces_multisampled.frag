#version 450
#define MULTISAMPLED
#include "faces.glsl"
