//! Gives the blocks of a column from before 1.13 the properties that their neighbours imply, across its borders too.

use std::cell::OnceCell;

use glam::{IVec2, IVec3, Vec3Swizzles};
use rustc_hash::FxHashMap;

use super::section::{Indices, Section};
use crate::geom::{Bounds, chunk_of};
use crate::import::error::Outcome;
use crate::import::legacy::{self, Kind};
use crate::world::Chunk;

/// From a column to those beside it.
pub const STEPS: [IVec2; 4] = [IVec2::NEG_X, IVec2::X, IVec2::NEG_Y, IVec2::Y];

/// The kinds of a column's blocks, by each section's height. By default it is empty.
#[derive(Default)]
pub struct Kinds(FxHashMap<i32, (Vec<Kind>, Box<[u16; Chunk::VOLUME]>)>);

impl Kinds {
    /// A damaged section counts as empty.
    pub fn of(sections: &[Section]) -> Self {
        let kinds = |section: &Section| section.palette.iter().map(|entry| Kind::of(&entry.state())).collect();
        Self(sections.iter().filter_map(|it| Some((it.chunk.y, (kinds(it), it.cells().ok()?)))).collect())
    }

    fn at(&self, cell: IVec3) -> Kind {
        self.0
            .get(&chunk_of(cell).y)
            .map_or(Kind::EMPTY, |(kinds, cells)| kinds[usize::from(cells[Chunk::index(cell)])])
    }
}

/// `load` reads another column, and is called only for those that a block on the border asks about.
pub fn connect(sections: &mut [Section], load: impl Fn(IVec2) -> Kinds) -> Outcome<()> {
    let (own, beside) = (Kinds::of(sections), STEPS.map(|_| OnceCell::new()));
    for section in sections {
        let Some((kinds, cells)) = own.0.get(&section.chunk.y) else { continue };
        // Of two sections at one height, the world keeps one.
        if kinds.len() != section.palette.len() || !kinds.iter().any(|kind| kind.depends_on_neighbours()) {
            continue;
        }
        let (column, corner) = (section.chunk.xz(), Bounds::of_chunk(section.chunk).min);
        let outside = |offset| match STEPS.iter().position(|&step| step == chunk_of(offset).xz()) {
            Some(side) => beside[side].get_or_init(|| load(column + STEPS[side])).at(corner + offset),
            None => own.at(corner + offset),
        };
        let (mut cells, mut variants) = (cells.clone(), FxHashMap::default());
        legacy::connect(&mut cells, kinds, outside, |old, change| {
            if let Some(&known) = variants.get(&(old, change)) {
                return Ok(known);
            }
            let state = change.apply(&section.palette[usize::from(old)].state());
            Ok(*variants.entry((old, change)).or_insert(section.push(state)?))
        })?;
        if !variants.is_empty() {
            section.indices = Indices::Unpacked(cells);
            section.drop_unused();
        }
    }
    Ok(())
}
