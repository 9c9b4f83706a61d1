//! Real frames, drawn under the validation layer and compared with a ray cast or with what a fault would spoil.

mod bodies;
mod body_light;
mod compute_alone;
mod data;
mod edges;
mod embedding;
mod exact;
mod fluids;
mod formats;
mod grid;
mod host;
mod light;
mod materials;
mod models;
mod oracle;
mod overhangs;
mod shadows;
mod shaping;
mod support;
mod textures;
mod tiles;
mod translucency;
mod views;
mod world_buffer;
