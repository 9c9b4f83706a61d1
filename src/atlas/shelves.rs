//! Places aligned rectangles in rows, on pages that can grow without moving any.

use glam::UVec2;

#[derive(Clone, Copy)]
struct Shelf {
    page: u32,
    /// The corner of its free end.
    next: UVec2,
    height: u32,
}

#[derive(Clone, Default)]
pub struct Shelves(Vec<Shelf>);

impl Shelves {
    pub fn pages(&self) -> u32 {
        self.0.last().map_or(1, |shelf| shelf.page + 1)
    }

    /// The page and corner for a size, at a multiple of `alignment`, which is a power of two up to the height.
    pub fn place(&mut self, size: UVec2, alignment: u32, page_size: UVec2, may_add_page: bool) -> Option<(u32, UVec2)> {
        let suits = |shelf: &Shelf| {
            (size.y..2 * size.y).contains(&shelf.height)
                && shelf.next.x.next_multiple_of(alignment) + size.x <= page_size.x
        };
        let index = self.0.iter().rposition(suits).or_else(|| self.open(size, page_size, may_add_page))?;
        let shelf = &mut self.0[index];
        let corner = shelf.next.with_x(shelf.next.x.next_multiple_of(alignment));
        shelf.next.x = corner.x + size.x;
        Some((shelf.page, corner))
    }

    fn open(&mut self, size: UVec2, page_size: UVec2, may_add_page: bool) -> Option<usize> {
        let (page, bottom) = self.0.last().map_or((0, 0), |last| (last.page, last.next.y + last.height));
        // Nothing on the shelf needs a coarser alignment than its height.
        let top = bottom.next_multiple_of(1 << size.y.ilog2());
        let (page, top) = if top + size.y > page_size.y && may_add_page { (page + 1, 0) } else { (page, top) };
        (size + UVec2::Y * top).cmple(page_size).all().then(|| {
            self.0.push(Shelf { page, next: UVec2::Y * top, height: size.y });
            self.0.len() - 1
        })
    }
}
