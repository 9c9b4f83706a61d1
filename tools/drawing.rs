//! Goes through a world's frames, and the tiles of each, and hands their pixels on in order.

use std::collections::VecDeque;
use std::thread;

use anyhow::{Context, Result};
use ashvox::image::{RgbaImage, imageops};
use ashvox::{Capture, Planes};
use indicatif::ProgressBar;

use crate::painter::Painter;
use crate::shared::input::{progress_bar, shown};
use crate::shared::sight::has_edge;
use crate::shared::warn;
use crate::shots::Shots;
use crate::tiles::Tiling;

const MOST_ENCODERS: usize = 8;

pub struct Drawing<'a> {
    painter: &'a mut Painter,
    shots: Shots<'a>,
    pub tiling: Tiling,
    planes: Planes,
    /// These count the tiles of all frames.
    started: usize,
    taken: usize,
    /// The least render distance that the budget has forced.
    shortest: Option<u32>,
    any_has_edge: bool,
    bar: ProgressBar,
}

impl<'a> Drawing<'a> {
    pub fn new(painter: &'a mut Painter, shots: Shots<'a>, tiling: Tiling, planes: Planes) -> Result<Self> {
        painter.reset(tiling.tile).with_context(|| shown(shots.file))?;
        let bar = progress_bar("Drawing", (shots.cameras.len() * tiling.count()) as u64);
        Ok(Self { painter, shots, tiling, planes, started: 0, taken: 0, shortest: None, any_has_edge: false, bar })
    }

    pub fn frames(&self) -> usize {
        self.shots.cameras.len()
    }

    /// Draws every frame whole, and encodes each on a thread of its own while the next are drawn.
    pub fn encode_each<Encoded: Send>(
        mut self,
        encode: impl Fn(usize, Capture) -> Result<Encoded> + Sync,
        mut write: impl FnMut(Encoded) -> Result<()>,
    ) -> Result<()> {
        let cores = thread::available_parallelism().map_or(1, usize::from).min(MOST_ENCODERS);
        // Of pictures that need tiles, one at a time is enough to hold.
        let (most, encode, frames) = (if self.tiling.is_whole() { cores } else { 0 }, &encode, self.frames());
        thread::scope(|scope| {
            let mut encoding = VecDeque::new();
            for number in 0..frames {
                let capture = self.next_whole()?;
                encoding.push_back(scope.spawn(move || encode(number, capture)));
                let room = if number + 1 < frames { most } else { 0 };
                while let Some(thread) = {
                    let must_wait = encoding.len() > room;
                    encoding.pop_front_if(|thread| must_wait || thread.is_finished())
                } {
                    write(thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?)?;
                }
            }
            Ok(())
        })
    }

    /// The next row of tiles, cut to the picture.
    pub fn next_strip(&mut self) -> Result<RgbaImage> {
        self.next_rows(1).map(|capture| capture.picture)
    }

    fn next_whole(&mut self) -> Result<Capture> {
        if self.tiling.is_whole() { self.next_tile() } else { self.next_rows(self.tiling.rows()) }
    }

    fn next_rows(&mut self, rows: usize) -> Result<Capture> {
        let tiling @ Tiling { picture, tile } = self.tiling;
        let top = tiling.corner(self.taken % tiling.count()).y;
        let mut joined = RgbaImage::new(picture.x, (rows as u32 * tile.y).min(picture.y - top));
        let mut last = None;
        for corner in (0..rows * tiling.columns()).map(|index| tiling.corner(index)) {
            imageops::replace(&mut joined, &last.insert(self.next_tile()?).picture, corner.x.into(), corner.y.into());
        }
        let mut capture = last.expect("a picture has a tile");
        capture.picture = joined;
        Ok(capture)
    }

    /// The device draws each tile while the one before is read back.
    fn next_tile(&mut self) -> Result<Capture> {
        let (total, name) = (self.frames() * self.tiling.count(), shown(self.shots.file));
        while self.started < total.min(self.taken + 2) {
            self.start_tile()?;
        }
        let capture = self.painter.take().with_context(|| name.clone())?;
        self.taken += 1;
        self.bar.inc(1);
        self.any_has_edge = self.any_has_edge || has_edge(&capture.picture);
        if self.taken == total && !self.any_has_edge {
            let bodies = self.shots.placed.bodies();
            let frame = self.shots.frame(self.frames() - 1, &bodies);
            self.shots.sight.check_plain(frame, &mut self.painter.target, &name).with_context(|| name.clone())?;
        }
        if let Some(distance) = self.shortest.filter(|_| self.taken == total) {
            warn(format_args!("{name}: the memory budget holds only a render distance of {distance}"));
        }
        Ok(capture)
    }

    fn start_tile(&mut self) -> Result<()> {
        let Self { painter, shots, tiling, .. } = self;
        let (number, index) = (self.started / tiling.count(), self.started % tiling.count());
        if index == 0 {
            shots.load_around(number)?;
        }
        let bodies = shots.placed.bodies();
        let frame = shots.frame(number, &bodies);
        let frame = if tiling.is_whole() { frame } else { frame.as_tile(tiling.picture, tiling.corner(index)) };
        let fits = painter.start(frame, self.planes, &shots.sight).with_context(|| shown(shots.file))?;
        self.shortest = self.shortest.into_iter().chain(fits).min();
        self.started += 1;
        shots.report_errors()
    }
}
