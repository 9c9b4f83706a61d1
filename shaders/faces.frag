#version 450
#include "faces.glsl"
