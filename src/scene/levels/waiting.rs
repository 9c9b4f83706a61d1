//! Loads nodes for frames that are drawn only once all is there.

use std::time::{Duration, Instant};

use glam::UVec2;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::supply::{Order, RECENT_COLUMNS};
use super::{Levels, Room};
use crate::frame::{Detail, Frame, Tile, Viewport};
use crate::geom::{Camera, Node, chunk_at};
use crate::scene::Request;
use crate::world::World;

/// Nodes are loaded in squares of two to the power of this many a side, as they share columns.
const SQUARE_SHIFT: u32 = 3;

/// What decides the nodes that a view needs.
#[derive(Clone, Copy, PartialEq)]
struct Shot {
    camera: Camera,
    detail: Detail,
    distance: u32,
    size: UVec2,
    part: Option<Viewport>,
    tile: Option<Tile>,
}

impl Shot {
    fn of(frame @ &Frame { camera, settings, part, tile, .. }: &Frame, picture: UVec2) -> Self {
        Self {
            camera,
            detail: settings.detail,
            distance: settings.distance,
            size: frame.viewport_in(picture).size,
            part,
            tile,
        }
    }
}

/// Views that did not fit so many bytes. Their distance stays cut until one or the other changes.
#[derive(Default)]
pub struct Misfit {
    shots: Vec<Shot>,
    bytes: u64,
}

impl Levels {
    /// Loads as much as the frame can upload, nearest first. What does not fit shortens the distance.
    pub(super) fn load_now(&mut self, world: &World, request: Request, room: &mut Room, light: Option<u8>) -> Duration {
        let views = request.views;
        let shots = || views.list.iter().map(|frame| Shot::of(frame, views.picture));
        let has_more_room = self.misfit.bytes < room.allowance.bytes - room.allowance.slack();
        // A renderer that is asked what it needs all round looks each way in turn.
        if has_more_room || !request.all_round && !shots().eq(self.misfit.shots.iter().copied()) {
            self.allowed = (None, None);
        }
        self.choose(request, room, true, false);
        // A job from an earlier frame may lack an edit, or caps that this one needs. The next frame finds out.
        let has_old_jobs = self.residents.under_way > 0;
        let (mut nodes, mut time) = (self.wishes_in_squares(), Duration::ZERO);
        loop {
            if let Some(needy) = self.place(room, true) {
                let distance = |frame: &Frame| needy.chunks().nearest(chunk_at(frame.camera.eye));
                let nearest = views.list.iter().filter(|frame| frame.world.is_some()).map(distance).min().unwrap_or(0);
                self.allowed.1 = Some(nearest.min(self.allowed.1.map_or(u32::MAX, |shells| shells.saturating_sub(1))));
                self.misfit = Misfit { shots: shots().collect(), bytes: room.allowance.bytes };
                self.choose(request, room, true, false);
                nodes = self.wishes_in_squares();
            } else if self.extracted.is_empty() && !nodes.is_empty() && room.upload_bytes > 0 {
                let (began, batch) = (Instant::now(), nodes.split_off(nodes.len().saturating_sub(RECENT_COLUMNS / 3)));
                self.residents.wishes.truncate(nodes.len());
                let jobs: Vec<_> = batch.into_iter().rev().map(|node| self.job(node, light)).collect();
                // Reading the columns first spares threads from reading the same ones.
                let orders: FxHashMap<_, &Order> =
                    jobs.iter().flat_map(|job| &job.orders).map(|order| (order.node, order)).collect();
                self.workers.install(|| orders.into_par_iter().for_each(|(_, order)| drop(order.read())));
                self.extracted.extend(self.workers.run_now(world.registry(), jobs));
                time += began.elapsed();
            } else {
                self.is_complete = self.extracted.is_empty() && nodes.is_empty() && !has_old_jobs;
                return time;
            }
        }
    }

    /// The nearest last.
    fn wishes_in_squares(&self) -> Vec<Node> {
        let square = |node: Node| (node.level, (node.place >> SQUARE_SHIFT).to_array());
        let mut urgencies = FxHashMap::default();
        for wish in &self.residents.wishes {
            let urgency = urgencies.entry(square(wish.node)).or_insert(i32::MIN);
            *urgency = (wish.urgency as i32).max(*urgency);
        }
        let mut wishes: Vec<_> = self.residents.wishes.iter().map(|wish| (wish.node, wish.urgency as i32)).collect();
        wishes.sort_by_cached_key(|&(node, urgency)| {
            (urgencies[&square(node)], square(node), urgency, node.place.to_array())
        });
        wishes.into_iter().map(|(node, _)| node).collect()
    }
}
