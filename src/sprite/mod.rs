//! Sprites: HUDs, text, particles, billboards and whole 2D or isometric scenes, in the same frame as the blocks.
//!
//! Declare each frame's [`Sprite`]s to a [`Batcher`], build it, and hand the result to the frame as a [`Layer`]. A
//! layer can also hold [`Marks`], which are lines and decals among the blocks, or the [`Triangles`] of a user interface.
//!
//! ```no_run
//! use ashvox::atlas::Atlases;
//! use ashvox::image::{Rgba, RgbaImage};
//! use ashvox::sprite::{Batcher, Layer, Sprite};
//! use ashvox::{Frame, Gpu, GpuOptions, Headless};
//!
//! let mut atlases = Atlases::new();
//! let square = atlases.add(RgbaImage::from_pixel(32, 32, Rgba([255, 200, 0, 255])))?;
//! let mut batcher = Batcher::new(100)?;
//! batcher.add(Sprite::new(square, [320.0, 180.0]))?;
//! let layers = [Layer::screen(batcher.build()?)];
//!
//! let mut target = Headless::new(&Gpu::new(&GpuOptions::default())?, [640, 360])?;
//! target.render(&Frame::of_sprites(&atlases, &layers))?.save("sprite.png")?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod batcher;
mod batches;
mod boxes;
mod depth;
mod item;
mod layer;
mod looks;
mod marks;
mod material;
mod plan;
mod projector;
mod sheet;
mod sort;
mod space;
mod spill;
#[cfg(feature = "text")]
mod text;
mod triangles;

pub use batcher::{Batcher, PoolStatistics, Slot};
pub use batches::{Batches, Group, Submission};
pub use depth::{isometric_depth_key, view_depth_key};
pub use item::{Blend, Sprite, UvRect};
pub(crate) use layer::Sprites;
pub use layer::{Content, Layer};
pub use marks::{Marks, Stroke};
pub use material::{MaterialId, Materials};
pub use plan::SpriteStatistics;
pub(crate) use plan::{Plan, Run};
pub(crate) use projector::{Precision, Projected, Projector};
pub use sheet::Sheet;
pub use space::{Camera2d, Space};
pub(crate) use spill::Spill;
#[cfg(feature = "text")]
pub use text::{Font, Text};
pub use triangles::{Paint, Triangles, Vertex2d, Wrap};
