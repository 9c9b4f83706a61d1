//! Atlases, the batcher and the drawing of sprites, through the public API.

mod allocations;
mod atlases;
mod batcher;
mod billboards;
mod compositor;
mod counting;
#[path = "../render/grid.rs"]
mod grid;
mod lifetimes;
mod marks;
mod materials;
mod pictures;
mod support;
#[cfg(feature = "text")]
mod text;
mod triangles;
