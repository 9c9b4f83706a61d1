//! The room that one frame has for nodes: in the pages, and in its uploads.

use crate::scene::Request;
use crate::scene::pages::{Allowance, NoRoom, Pages};
use crate::sizing::{Load, PageFormat};

pub struct Room<'a> {
    pub pages: &'a mut Pages,
    pub allowance: Allowance,
    pub upload_bytes: u64,
    format: PageFormat,
    /// The size of the pages at the frame's start.
    before: u64,
    is_crowded: bool,
}

impl<'a> Room<'a> {
    pub fn new(pages: &'a mut Pages, format: PageFormat, request: Request, before: u64) -> Self {
        Self {
            pages,
            format,
            allowance: request.allowance,
            upload_bytes: request.upload_bytes,
            before,
            is_crowded: false,
        }
    }

    /// Makes way for so many bytes of edits, and takes account of the pages that this frame has freed.
    pub fn lend(&mut self, edit_bytes: u64) {
        let freed = std::mem::replace(&mut self.before, self.pages.bytes()).saturating_sub(self.pages.bytes());
        self.is_crowded |= self.pages.bytes() + self.allowance.retiring + freed > self.allowance.bytes;
        (self.allowance, self.upload_bytes) =
            self.allowance.lend(self.pages, self.allowance.retiring + freed, edit_bytes, self.upload_bytes);
    }

    /// As [`Pages::make_room`], within the frame's uploads.
    pub fn take(&mut self, load: Load, coming: impl FnOnce() -> Load) -> Result<usize, NoRoom> {
        // Freed pages can be in the way of the memory that stages an upload.
        if self.upload_bytes == 0 || self.is_crowded {
            return Err(NoRoom::Yet);
        }
        let page = self.pages.make_room(load, coming, self.format, self.allowance)?;
        self.upload_bytes = self.upload_bytes.saturating_sub(load.upload_bytes());
        Ok(page)
    }

    /// The share of the pages' allowance that is in use.
    pub fn used(&self) -> f32 {
        self.pages.used_bytes() as f32 / self.allowance.bytes.max(1) as f32
    }
}
