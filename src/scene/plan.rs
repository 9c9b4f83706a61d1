//! Lays a view's share of the instances out in the world instance buffer.
//!
//! Each batch gets room for all its instances that are in the frustum and may face the eye, so culling appends to it in
//! one pass and cannot overflow. If the buffer is too small for that, the view is drawn in several fills of it.

use std::ops::Range;

use super::bodies::BodyList;
use super::census::{InView, listed};
use super::frustum::Frustum;
use super::page::Page;
use crate::atlas::Opacity;
use crate::extract::Summary;
use crate::layout::*;
use crate::registry::{Batch, Geometry, Pass, Shape};
use crate::sizing::Room;

/// Each range has a draw for its whole hardware instances and one for the rest.
const DRAWS_PER_RANGE: u32 = 2;
/// The least `maxDrawIndirectCount` of any device.
const MAX_DRAWS: u32 = 65535;

/// How a view draws its batches.
#[derive(Clone, Copy)]
pub struct Style<'a> {
    pub geometry: &'a Geometry,
    /// By batch, the number of its material. Empty if all have the built-in one, which is zero.
    pub materials: &'a [u32],
    /// For solid surfaces, and for translucent ones.
    pub uses_points: [bool; 2],
    /// Whether translucent surfaces are drawn apart from the others.
    pub blends: bool,
}

/// Where a view's instances come from.
#[derive(Clone, Copy)]
pub struct Sources<'a> {
    pub pages: &'a [Page],
    pub frustum: &'a Frustum,
    /// The pages of shapes, and the view's segments of them.
    pub shapes: &'a [Page],
    pub bodies: &'a BodyList,
}

/// The draws of consecutive ranges that share a pipeline.
#[derive(Clone, Copy)]
pub struct MultiDraw {
    pub pass: Pass,
    pub material: u32,
    /// As in [`BatchRange`].
    pub commands: [u32; 2],
    pub counter: u32,
    /// Of triangles, and as many of points.
    pub draws: u32,
}

/// The part of a fill that comes from one page.
#[derive(Clone, Default)]
pub struct Share {
    pub page: usize,
    /// If the page is one of shapes: the solid and the translucent segments that the share takes of the [`BodyList`].
    pub bodies: Option<[Range<usize>; 2]>,
    /// The solid and the translucent segments to cull: in [`Plan::listed`], or among those of the fill's bodies.
    pub listed: [Range<usize>; 2],
    pub work_start: u32,
    /// The solid ones and the translucent ones, counted from the fill's first.
    pub ranges: [Range<u32>; 2],
    /// In [`Plan::multi_draws`].
    pub multi_draws: Range<usize>,
    room: Room,
}

/// What is in the buffer at one time.
#[derive(Clone)]
pub struct Fill {
    pub shares: Range<usize>,
    pub ranges: Range<usize>,
    pub listed: Range<usize>,
    pub body_segments: usize,
}

impl Fill {
    /// The device gets its ranges, its listed segments and then, from this index, its bodies' segments.
    pub fn first_body_segment(&self) -> usize {
        (self.ranges.len() * size_of::<BatchRange>() + 4 * self.listed.len()).div_ceil(size_of::<BodySegment>())
    }
}

/// Its lists are kept from frame to frame, so that a still one allocates nothing.
#[derive(Default)]
pub struct Plan {
    pub fills: Vec<Fill>,
    pub shares: Vec<Share>,
    pub ranges: Vec<BatchRange>,
    pub multi_draws: Vec<MultiDraw>,
    /// Segments, as `LISTED_SLOT` and `LISTED_RUNS`.
    pub listed: Vec<u32>,
    clusters: Vec<InView>,
    /// For each share that is not yet in a fill, the instances of each batch.
    tallies: Vec<u32>,
    /// Where each of those ranges starts.
    starts: Vec<u32>,
}

impl Plan {
    pub fn clear(&mut self) {
        self.fills.clear();
        self.shares.clear();
        self.ranges.clear();
        self.multi_draws.clear();
        self.listed.clear();
        self.tallies.clear();
    }

    /// Counts what may be in view, and returns the room that one fill would need.
    pub fn survey(&mut self, Sources { pages, frustum, shapes, bodies }: Sources, batches: usize) -> Room {
        self.clear();
        for (index, page) in pages.iter().enumerate() {
            self.open_share(index, false, batches);
            let tally = &mut self.tallies[index * batches..];
            page.census.find(frustum, &mut self.clusters);
            let runs = page.census.tally(&self.clusters, tally);
            let records = tally.iter().copied().map(u64::from).sum();
            let share = &mut self.shares[index];
            share.room = Room::for_instances(records, runs, in_use(tally));
            share.listed = [false, true].map(|translucent| {
                let start = self.listed.len();
                page.census.list(&self.clusters, translucent, &mut self.listed);
                start..self.listed.len()
            });
        }
        for (index, (page, lists)) in shapes.iter().zip(&bodies.0).enumerate() {
            self.open_share(index, true, batches);
            let (start, mut records, mut runs) = (self.tallies.len() - batches, 0, 0);
            let uses = lists.iter().flat_map(|listed| listed.uses.iter().zip(&page.slots));
            for (&uses, segment) in uses.filter(|&(&uses, _)| uses > 0) {
                for found in &segment.counts {
                    // A tally that overflows is too large for one fill, and is not used.
                    let tally = &mut self.tallies[start + found.batch as usize];
                    *tally = tally.saturating_add(uses.saturating_mul(found.count.into()));
                }
                records += u64::from(uses) * u64::from(segment.instances());
                runs += u64::from(uses * segment.runs().count_ones());
            }
            let (share, taken) =
                (self.shares.last_mut().expect("one is open"), lists.each_ref().map(|listed| 0..listed.segments.len()));
            let body_segments = (taken[0].len() + taken[1].len()) as u64;
            share.room = Room { body_segments, ..Room::for_instances(records, runs, in_use(&self.tallies[start..])) };
            share.bodies = Some(taken);
        }
        self.open_room()
    }

    /// Makes fills of at most `room`, after a survey. It must hold any one segment.
    pub fn lay_out(&mut self, Sources { pages, frustum, shapes, bodies }: Sources, style: Style, room: Room) {
        if !room.holds(self.open_room()) {
            self.clear();
            pages.iter().enumerate().for_each(|(index, page)| self.add_by_segments(index, page, frustum, style, room));
            for (index, (page, lists)) in shapes.iter().zip(&bodies.0).enumerate() {
                self.open_share(index, true, style.geometry.batches.len());
                for (kind, listed) in lists.iter().enumerate() {
                    for (number, body) in listed.segments.iter().enumerate() {
                        let segment = &page.slots[body.slot as usize];
                        let share = self.add_segment(segment, segment.runs(), 1, style, room);
                        let taken = &mut share.bodies.get_or_insert_default()[kind];
                        *taken = number - taken.len()..number + 1;
                    }
                }
            }
        }
        self.close_fill(style);
    }

    /// The translucent segments that may be in view, each with a bit for each of its runs that may.
    pub fn translucent<'a>(&'a self, pages: &'a [Page]) -> impl Iterator<Item = (&'a Summary, u32)> {
        self.shares.iter().filter(|share| share.bodies.is_none()).flat_map(|share| {
            let of_page =
                |&item: &u32| (&pages[share.page].slots[LISTED_SLOT.get(item) as usize], LISTED_RUNS.get(item));
            self.listed[share.listed[1].clone()].iter().map(of_page)
        })
    }

    fn add_by_segments(&mut self, index: usize, page: &Page, frustum: &Frustum, style: Style, room: Room) {
        self.open_share(index, false, style.geometry.batches.len());
        let of_kind =
            |translucent| (0..).zip(&page.slots).filter(move |(_, segment)| segment.is_translucent() == translucent);
        for (slot, segment) in of_kind(false).chain(of_kind(true)) {
            let of_cluster =
                frustum.sighting(segment.cluster).map_or(0, |sighting| sighting.members[usize::from(segment.member)]);
            let in_view = of_cluster & frustum.runs_in_view(segment.header.chunks()) & segment.runs();
            if in_view == 0 {
                continue;
            }
            let share = self.add_segment(segment, in_view, 0, style, room);
            let end = share.listed[1].end + 1;
            let middle = if segment.is_translucent() { share.listed[0].end } else { end };
            share.listed = [share.listed[0].start..middle, middle..end];
            self.listed.push(listed(slot, in_view));
        }
    }

    /// Counts some runs of a segment in the open share, or in the page's share of a new fill if they do not fit.
    fn add_segment(&mut self, segment: &Summary, runs: u8, body_segments: u64, style: Style, room: Room) -> &mut Share {
        let batches = style.geometry.batches.len();
        let counts = || segment.counts.iter().filter(|found| runs >> found.run & 1 == 1);
        let records = counts().map(|found| u64::from(found.count)).sum();
        // Some of its batches may have a range already. They are counted exactly below.
        let needed = Room::for_instances(records, runs.count_ones().into(), counts().count().min(batches) as u64);
        let needed = Room { body_segments, ..needed };
        if !room.holds(self.open_room().plus(needed)) {
            let page = self.shares.last().expect("one is open").page;
            self.close_fill(style);
            self.open_share(page, body_segments > 0, batches);
        }
        let (share, start) = (self.shares.last_mut().expect("one is open"), self.tallies.len() - batches);
        share.room = share.room.plus(Room { ranges: 0, ..needed });
        for found in counts() {
            let tally = &mut self.tallies[start + found.batch as usize];
            share.room.ranges += u64::from(*tally == 0);
            *tally += u32::from(found.count);
        }
        share
    }

    fn open_share(&mut self, page: usize, of_shapes: bool, batches: usize) {
        let listed = [(); 2].map(|()| self.listed.len()..self.listed.len());
        self.shares.push(Share { page, listed, bodies: of_shapes.then(Default::default), ..Share::default() });
        self.tallies.resize(self.tallies.len() + batches, 0);
    }

    fn first_open_share(&self) -> usize {
        self.fills.last().map_or(0, |fill| fill.shares.end)
    }

    fn open_room(&self) -> Room {
        self.shares[self.first_open_share()..].iter().fold(Room::default(), |sum, share| sum.plus(share.room))
    }

    /// Makes a fill of the open shares. Records ascend by batch, and so by block type, and then by page.
    fn close_fill(&mut self, style: Style) {
        let (shares, first_range) = (self.first_open_share()..self.shares.len(), self.ranges.len());
        if self.open_room().records == 0 {
            self.shares.truncate(shares.start);
            return self.tallies.clear();
        }
        let batches = style.geometry.batches.len();
        self.starts.resize(self.tallies.len(), 0);
        let mut records = 0;
        for index in (0..batches).flat_map(|batch| (batch..self.tallies.len()).step_by(batches)) {
            self.starts[index] = records;
            records += self.tallies[index];
        }
        let (mut work_items, mut words, mut body_segments) = (0, 0, 0);
        for (number, share) in shares.clone().enumerate() {
            let (start, first_draw) = (self.ranges.len(), self.multi_draws.len());
            let uses_points = style.uses_points.map(|uses| uses && self.shares[share].bodies.is_none());
            self.add_ranges(number * batches, Style { uses_points, ..style }, &mut words);
            let is_solid =
                |range: &BatchRange| style.geometry.batches[range.batch as usize].pass.opacity != Opacity::Translucent;
            let middle = start + self.ranges[start..].partition_point(|range| !style.blends || is_solid(range));
            let [start, middle, end] = [start, middle, self.ranges.len()].map(|index| (index - first_range) as u32);
            let share = &mut self.shares[share];
            (share.ranges, share.multi_draws) = ([start..middle, middle..end], first_draw..self.multi_draws.len());
            if let Some(taken) = &share.bodies {
                share.listed = taken.each_ref().map(|taken| {
                    body_segments += taken.len();
                    body_segments - taken.len()..body_segments
                });
            }
            if !style.blends {
                let [solid, translucent] = share.listed.clone();
                share.listed = [solid.start..translucent.end, translucent.end..translucent.end];
            }
            share.work_start = work_items;
            work_items += share.room.work_items as u32;
        }
        let listed = self.fills.last().map_or(0, |fill| fill.listed.end)..self.listed.len();
        self.fills.push(Fill { listed, shares, ranges: first_range..self.ranges.len(), body_segments });
        self.tallies.clear();
    }

    /// Adds a share's ranges in the order of drawing, and its multi-draws, whose commands start at `words`.
    fn add_ranges(&mut self, tally: usize, Style { geometry, materials, uses_points, .. }: Style, words: &mut u32) {
        let start = self.ranges.len();
        for &batch in &geometry.draw_order {
            let (first, count) = (self.starts[tally + batch as usize], self.tallies[tally + batch as usize]);
            self.ranges
                .extend((count > 0).then(|| range_of(batch, geometry.batches[batch as usize], first..first + count)));
        }
        let pipeline = |range: &BatchRange| {
            (geometry.batches[range.batch as usize].pass, materials.get(range.batch as usize).copied().unwrap_or(0))
        };
        let alike = self.ranges[start..].chunk_by_mut(|a, b| pipeline(a) == pipeline(b));
        for ranges in alike.flat_map(|alike| alike.chunks_mut((MAX_DRAWS / DRAWS_PER_RANGE) as usize)) {
            let ((pass, material), draws) = (pipeline(&ranges[0]), ranges.len() as u32 * DRAWS_PER_RANGE);
            let has_points = u32::from(pass.has_points(uses_points));
            let (counter, length) = (*words, draws * DRAW_WORDS);
            let commands = [counter + 2, (counter + 2 + length) * has_points];
            *words += 2 + length * (1 + has_points);
            for (range, place) in ranges.iter_mut().zip((0..).step_by(DRAWS_PER_RANGE as usize)) {
                *range = BatchRange { commands, counter, place, ..*range };
            }
            self.multi_draws.push(MultiDraw { pass, material, commands, counter, draws });
        }
    }
}

fn in_use(tallies: &[u32]) -> u64 {
    tallies.iter().filter(|&&count| count > 0).count() as u64
}

/// Short of the places of its commands.
fn range_of(batch: u32, geometry: Batch, Range { start: first, end }: Range<u32>) -> BatchRange {
    let Batch { pass, first_index, indices_per_copy, vertex_offset, copies_log4, .. } = geometry;
    let slot_stride = if pass.shape == Shape::Faces { FACE_INDEX_SLOT } else { MESH_INDEX_SLOT }.put(1);
    let copies_log2 = 2 * copies_log4;
    BatchRange {
        batch,
        first,
        end,
        first_index,
        indices_per_copy,
        vertex_offset,
        copies_log2,
        slot_stride,
        ..BatchRange::default()
    }
}
