//! The chunked instance buffer: a few pages that are added and freed whole, and never copied.
//!
//! A page keeps its format when the registry grows. A chunk that needs light pointers or wide batch numbers goes to a
//! page that has them, and any other to any page.

use super::page::{Location, Page};
use crate::sizing::{Limits, Load, PageFormat, PageSize};

/// Spares a small or streaming world a string of tiny pages.
fn at_least_a_small_page(load: Load) -> Load {
    let light_words = if load.light_words > 0 { 1 << 15 } else { 0 };
    load.max(Load { instances: 1 << 14, segments: 1 << 8, light_words, wide_segments: 0 })
}

/// The device memory that the pages may take.
#[derive(Clone, Copy, Debug)]
pub struct Allowance {
    pub limits: Limits,
    pub bytes: u64,
    /// How much of that is held by freed pages that frames in flight still read.
    pub retiring: u64,
}

impl Allowance {
    /// What pages leave unused, so that a small change in other memory neither frees one nor asks for more.
    pub fn slack(self) -> u64 {
        self.bytes / 32
    }

    /// Edits may pass a frame's share of uploads by borrowing what the pages leave. Returns the allowance that is left,
    /// and the bytes that may be uploaded. `retiring` replaces its own.
    pub fn lend(self, pages: &Pages, retiring: u64, edit_bytes: u64, upload_bytes: u64) -> (Self, u64) {
        let spare = self.bytes.saturating_sub(pages.bytes() + retiring);
        let borrowed = edit_bytes.saturating_sub(upload_bytes).min(spare / 2);
        // Staging blocks double in size.
        (Self { retiring: retiring + 2 * borrowed, ..self }, upload_bytes + borrowed)
    }
}

/// Why a chunk has no place.
pub enum NoRoom {
    /// There will be room once freed pages are really gone.
    Yet,
    AtAll,
}

#[derive(PartialEq)]
pub enum Retry {
    Now,
    Later,
}

#[derive(Default)]
pub struct Pages {
    pub list: Vec<Page>,
    next_id: u64,
    /// Whether a limit kept the newest page from holding all that was known to be coming.
    fell_short: bool,
    /// Their bytes when they last grew, or the least since then at which a page began to drain.
    last_peak: u64,
}

impl Pages {
    pub fn bytes(&self) -> u64 {
        self.list.iter().map(|page| page.size.bytes()).sum()
    }

    pub fn used(&self) -> Load {
        self.list.iter().fold(Load::default(), |sum, page| sum.plus(page.used))
    }

    pub fn instance_bytes(&self) -> u64 {
        self.list.iter().map(|page| page.instances * page.size.format.instance_bytes()).sum()
    }

    /// The memory that is in use, apart from free room.
    pub fn used_bytes(&self) -> u64 {
        self.list.iter().map(|page| PageSize { capacity: page.used, ..page.size }.bytes()).sum()
    }

    pub fn instances(&self) -> u64 {
        self.list.iter().map(|page| page.instances).sum()
    }

    /// The page to add for a chunk when `coming` more is known to follow. Pages grow by half of what there is,
    /// so there are few, and a world that arrives all at once gets a page that just suits it.
    fn next_size(
        held: Load,
        chunk: Load,
        coming: Load,
        format: PageFormat,
        limits: Limits,
        room: u64,
    ) -> Option<PageSize> {
        let wanted = at_least_a_small_page(coming.plus(chunk).scaled(33, 32).max(held.scaled(1, 2)));
        PageSize::choose(wanted, chunk, format.suiting(wanted), limits, room)
    }

    /// Finds or adds a page with room for a chunk, and returns its index. `coming` is asked only to size a page.
    pub fn make_room(
        &mut self,
        chunk: Load,
        coming: impl FnOnce() -> Load,
        format: PageFormat,
        allowance: Allowance,
    ) -> Result<usize, NoRoom> {
        if let Some(index) = self.list.iter().position(|page| page.has_room(chunk)) {
            return Ok(index);
        }
        let staying = self.list.iter().filter(|page| !page.draining);
        let held = staying.fold(Load::default(), |sum, page| sum.plus(page.size.capacity));
        let room = (allowance.bytes - allowance.slack()).saturating_sub(self.bytes());
        let coming = coming();
        // The rest of a world that arrived all at once is no sign that more will come.
        let held = if self.fell_short { Load::default() } else { held };
        let size = Self::next_size(held, chunk, coming, format, allowance.limits, room);
        let size = size.ok_or(NoRoom::AtAll)?;
        if size.bytes() + allowance.retiring > room {
            return Err(NoRoom::Yet);
        }
        self.fell_short = size.capacity.max(coming.plus(chunk)) != size.capacity;
        self.next_id += 1;
        self.list.push(Page::new(self.next_id, size));
        if !self.list.iter().any(|page| page.draining) {
            self.last_peak = self.bytes();
        }
        Ok(self.list.len() - 1)
    }

    /// After [`NoRoom::AtAll`]: whether another try may find room without anything being given up, now or in a later
    /// frame.
    pub fn may_have_room(&mut self) -> Option<Retry> {
        if self.list.iter_mut().fold(false, |any, page| std::mem::take(&mut page.draining) | any) {
            return Some(Retry::Now);
        }
        // An empty page that is too small is freed at the frame's end, and a larger one can follow.
        self.list.iter().any(|page| page.used.instances == 0).then_some(Retry::Later)
    }

    pub fn remove(&mut self, location: Location) {
        if let Some(page) = self.list.iter_mut().find(|page| page.id == location.page) {
            page.remove(location);
        }
    }

    /// Marks the largest page for emptying if most of the memory is unused and its chunks can move elsewhere.
    pub fn start_draining(&mut self, allowance: Allowance) -> Option<u64> {
        // A new page would be at least as wide as the newest, so an older format could start a move that gains nothing.
        let (bytes, format) = (self.bytes(), self.list.last()?.size.format);
        // Until a page that has just drained is freed, the pages seem too large by its size, and the moves would not end.
        if self.list.iter().any(|page| page.draining) {
            return None;
        }
        let ample = PageSize { capacity: at_least_a_small_page(self.used().scaled(3, 2)), format }.bytes();
        // Pages that are shrinking go on to a closer fit, for as long as each move gains something. Otherwise what is
        // left would depend on the order in which chunks once arrived.
        let most = if bytes < self.last_peak { ample + ample / 2 } else { 2 * ample };
        let worthwhile = bytes > most && bytes + ample <= allowance.bytes;
        let page = self.list.iter_mut().max_by_key(|page| page.size.bytes()).filter(|_| worthwhile)?;
        (page.draining, self.last_peak) = (true, bytes.min(self.last_peak));
        Some(page.id)
    }
}
