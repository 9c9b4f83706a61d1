#version 450
#include "mesh.glsl"
