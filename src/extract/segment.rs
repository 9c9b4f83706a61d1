//! Splits a chunk's instances into the segments that culling tests and pages store.

use glam::{IVec3, Vec3Swizzles};

use super::boxes::{bounds, pack_box};
use super::light::{Baker, Lit};
use super::{Placed, Surroundings};
use crate::geom::{Bounds, Face, Node};
use crate::layout::*;
use crate::sizing::{Load, MAX_SEGMENT_INSTANCES, PageFormat};

/// How many instances of a batch a run has.
#[derive(Clone, Copy, Debug)]
pub struct BatchCount {
    pub batch: u32,
    pub run: u16,
    pub count: u16,
}

/// Chunks that the host counts together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cluster {
    /// Without levels of detail: a cube of chunks, by its position among such cubes. A view takes or leaves all of it.
    Cube(IVec3),
    /// A square of nodes of one level, by its position among such squares. A view chooses among its members.
    Nodes(Node),
}

impl Cluster {
    /// It is two to the power of this many chunks or nodes a side.
    pub const SHIFT: u32 = 2;
    /// Each node is one, and its caps are another.
    pub const MEMBERS: usize = 2 << (2 * Self::SHIFT);

    pub fn of_node(node: Node) -> Self {
        Self::Nodes(Node { place: node.place >> Self::SHIFT, ..node })
    }

    pub fn member(node: Node, is_caps: bool) -> u8 {
        let within = node.place & ((1 << Self::SHIFT) - 1);
        2 * (within.x | within.y << Self::SHIFT) as u8 + u8::from(is_caps)
    }
}

impl Default for Cluster {
    fn default() -> Self {
        Self::Cube(IVec3::ZERO)
    }
}

/// What the host remembers of a resident segment.
#[derive(Debug, Default)]
pub struct Summary {
    /// Its places in the page are set when it is placed.
    pub header: Segment,
    pub cluster: Cluster,
    /// As [`Cluster::member`].
    pub member: u8,
    pub counts: Box<[BatchCount]>,
    /// If it is translucent: for each run, about the most surfaces that one ray can cross.
    pub layers: [u8; RUNS as usize],
}

impl Segment {
    /// The width, height and depth of its cells, in blocks.
    pub fn cell_size(&self) -> IVec3 {
        IVec3::splat(1 << self.level).with_y(1)
    }

    /// The chunks of the world that it stands for.
    pub fn chunks(&self) -> Bounds {
        let min = IVec3::new(self.x, self.y, self.z) * self.cell_size();
        Bounds { min, max: min + self.cell_size() - 1 }
    }
}

impl Summary {
    pub fn is_translucent(&self) -> bool {
        self.layers != [0; RUNS as usize]
    }

    pub fn instances(&self) -> u32 {
        self.header.starts[RUNS as usize]
    }

    /// One more than its greatest batch number.
    pub fn batches(&self) -> u64 {
        self.counts.iter().map(|found| u64::from(found.batch) + 1).max().unwrap_or(0)
    }

    /// A bit for each run that is not empty.
    pub fn runs(&self) -> u8 {
        (0..).zip(self.header.starts.windows(2)).map(|(run, ends)| u8::from(ends[0] < ends[1]) << run).sum()
    }
}

#[derive(Debug, Default)]
pub struct Contents {
    pub instances: Box<[Instance]>,
    /// With smooth light or biomes: a pointer into `light` for each instance.
    pub pointers: Box<[u16]>,
    pub light: Box<[u32]>,
    /// As for [`Load::wide_segments`].
    is_wide: bool,
}

impl Contents {
    /// Room is taken in pairs of instances, so that every copy of half words is of whole words.
    pub fn load(&self) -> Load {
        let instances = self.instances.len().next_multiple_of(2) as u64;
        Load { instances, segments: 1, light_words: self.light.len() as u64, wide_segments: self.is_wide.into() }
    }
}

#[derive(Default)]
pub struct Splitter {
    baker: Baker,
    /// By batch. All zero between runs.
    batch_counts: Vec<u16>,
    counts: Vec<BatchCount>,
}

impl Splitter {
    /// Takes a segment off the front of instances of one kind, which are in the order of their runs.
    pub fn take(
        &mut self,
        around: &Surroundings,
        is_caps: bool,
        placed: &mut &[Placed],
        lit: Option<Lit>,
    ) -> (Summary, Contents) {
        let mut taken = &placed[..placed.len().min(MAX_SEGMENT_INSTANCES)];
        let mut contents = Contents::default();
        if let Some(lit) = lit {
            self.baker.clear();
            contents.pointers = taken.iter().map_while(|placed| self.baker.add(placed, lit)).collect();
            contents.light = self.baker.words[..].into();
            taken = &taken[..contents.pointers.len()];
        }
        *placed = &placed[taken.len()..];
        contents.instances = taken.iter().map(|placed| placed.instance).collect();
        let node = Node { level: around.level, place: around.at.xz() };
        let cluster =
            if around.caps.is_some() { Cluster::of_node(node) } else { Cluster::Cube(around.at >> Cluster::SHIFT) };
        let summary = self.summarise(around.at, around.level, taken);
        contents.is_wide = summary.batches() > PageFormat::MOST_PAIRED;
        (Summary { cluster, member: Cluster::member(node, is_caps), ..summary }, contents)
    }

    fn summarise(&mut self, IVec3 { x, y, z }: IVec3, level: u32, placed: &[Placed]) -> Summary {
        let is_translucent = SHAPE_TRANSLUCENT.get(placed[0].instance.shape) == 1;
        let mut summary = Summary { header: Segment { x, y, z, level, ..Segment::default() }, ..Summary::default() };
        let (mut whole, mut start) = ([IVec3::MAX, IVec3::MIN], 0);
        self.counts.clear();
        for run in 0..RUNS as usize {
            let length = placed[start..].partition_point(|placed| SHAPE_RUN.get(placed.instance.shape) as usize == run);
            let of_run = &placed[start..start + length];
            start += length;
            summary.header.starts[run + 1] = start as u32;
            if length > 0 {
                let bounds = bounds(run, of_run);
                summary.header.boxes[run] = pack_box(bounds);
                whole = [whole[0].min(bounds[0]), whole[1].max(bounds[1])];
                self.count_batches(run as u16, of_run);
                summary.layers[run] = if is_translucent { layers(run, of_run) } else { 0 };
            }
        }
        summary.header.bounds = pack_box(whole);
        Summary { counts: self.counts[..].into(), ..summary }
    }

    fn count_batches(&mut self, run: u16, placed: &[Placed]) {
        let first = self.counts.len();
        for batch in placed.iter().map(|placed| PART_BATCH.get(placed.instance.part)) {
            if self.batch_counts.get(batch as usize).is_none_or(|&count| count == 0) {
                self.batch_counts.resize(self.batch_counts.len().max(batch as usize + 1), 0);
                self.counts.push(BatchCount { batch, run, count: 0 });
            }
            self.batch_counts[batch as usize] += 1;
        }
        for found in &mut self.counts[first..] {
            found.count = std::mem::take(&mut self.batch_counts[found.batch as usize]);
        }
    }
}

/// A ray crosses each plane of faces once, and about two surfaces of a mesh in each cell on its way.
fn layers(run: usize, placed: &[Placed]) -> u8 {
    let Some(face) = Face::ALL.get(run) else { return (2 * placed.len()).min(64) as u8 };
    let plane = |&Placed { instance: Instance { shape, part }, .. }: &Placed| {
        let cell = [SHAPE_X, SHAPE_Y, SHAPE_Z][face.axis()].get(shape);
        (cell, if SHAPE_PADDING.get(shape) == 0 { u32::MAX } else { part })
    };
    let mut planes: Vec<_> = placed.iter().map(plane).collect();
    planes.sort_unstable();
    planes.dedup();
    planes.len().min(u8::MAX.into()) as u8
}
