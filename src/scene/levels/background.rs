//! Loads nodes for frames that do not wait: the most urgent first, and a little in each frame.

use super::pressure::Pressure;
use super::{Levels, Room};
use crate::frame::{Detail, Frame};
use crate::geom::chunk_at;
use crate::scene::Request;
use crate::world::World;

/// The most nodes that are extracted in the background or wait to be placed, for each thread.
const JOBS_PER_THREAD: usize = 16;
/// Bounds the calling thread's work in a frame that does not wait.
const UPLOAD_BYTES_PER_FRAME: u64 = 448 << 10;

impl Levels {
    pub(super) fn load_in_background(&mut self, world: &World, request: Request, room: &mut Room, light: Option<u8>) {
        self.extracted.extend(self.workers.finished());
        room.upload_bytes = room.upload_bytes.min(UPLOAD_BYTES_PER_FRAME);
        let is_overfull = self.place(room, false).is_some();
        if is_overfull {
            self.pressure.raise();
            self.residents.cancel_jobs();
        }
        let showing = || request.views.list.iter().filter(|frame| frame.world.is_some());
        let pixels = showing()
            .filter_map(|frame| if let Detail::Pixels(pixels) = frame.settings.detail { Some(pixels) } else { None });
        let reach = |frame: &Frame| frame.chunks_in_range().farthest(chunk_at(frame.camera.eye)) + 1;
        self.allowed = self.pressure.allows(pixels.fold(f32::MAX, f32::min), showing().map(reach).max().unwrap_or(0));

        let was_held_back = self.choose(request, room, Pressure::has_room(room.used()), is_overfull);
        self.is_complete = self.residents.wishes.is_empty() && self.residents.under_way == 0;
        if self.is_complete && was_held_back {
            self.pressure.raise();
            self.is_complete = false;
        } else if self.is_complete {
            self.is_complete = !self.pressure.relax(room.used());
        }

        let threads =
            self.workers.pool.as_ref().map_or_else(rayon::current_num_threads, |pool| pool.current_num_threads());
        let wishes = &mut self.residents.wishes;
        let count =
            (JOBS_PER_THREAD * threads).saturating_sub(self.workers.busy + self.extracted.len()).min(wishes.len());
        if (1..wishes.len()).contains(&count) {
            wishes.select_nth_unstable_by(count, |a, b| b.urgency.total_cmp(&a.urgency));
        }
        let nodes: Vec<_> = wishes[..count].iter().map(|wish| wish.node).collect();
        let jobs: Vec<_> = nodes.into_iter().map(|node| self.job(node, light)).collect();
        self.workers.start(world.registry(), jobs.into_iter());
    }
}
