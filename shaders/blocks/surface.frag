#version 450
#include "blocks/surface.glsl"
