//! Places rectangles on one page.

use glam::UVec2;
use guillotiere::{AllocId, AtlasAllocator, size2};

/// Hands out rectangles of a page.
#[derive(Clone)]
pub struct Packer(AtlasAllocator);

impl Packer {
    pub fn new(size: UVec2) -> Self {
        Self(AtlasAllocator::new(size2(size.x as i32, size.y as i32)))
    }

    pub fn lease(&mut self, size: UVec2) -> Option<Lease> {
        let allocation = self.0.allocate(size2(size.x as i32, size.y as i32))?;
        let corner = allocation.rectangle.min;
        Some(Lease { corner: UVec2::new(corner.x as u32, corner.y as u32), id: allocation.id })
    }

    pub fn release(&mut self, lease: Lease) {
        self.0.deallocate(lease.id);
    }
}

/// A rectangle that can be given back, once, to the packer that it came from.
pub struct Lease {
    pub corner: UVec2,
    id: AllocId,
}

/// The next page size to try: the shorter side doubles.
pub fn doubled(size: UVec2) -> UVec2 {
    if size.x <= size.y { size.with_x(size.x * 2) } else { size.with_y(size.y * 2) }
}
