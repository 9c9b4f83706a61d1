//! Reads a square of a region's columns once, for their census and their levels of detail.

use std::io;

use glam::IVec2;
use rayon::prelude::*;

use super::census::{Census, Depth};
use super::record;
use super::region::Region;
use super::regions::Regions;
use super::stash::Stash;
use crate::builtin;
use crate::geom::Node;
use crate::import::allowance::Allowance;
use crate::import::biomes::Detail;
use crate::import::error::Outcome;
use crate::import::limits::COARSE_SECTIONS;
use crate::registry::Bulk;
use crate::world::{Column, halve};

/// The finest level that is kept. Level 1 would take three times the room of all the others, and four columns make it.
pub const FIRST_KEPT_LEVEL: u32 = 2;
/// A node of this level is one thread's task. Tasks are the same on any machine, and so what they find is too.
const TASK_LEVEL: u32 = 3;

pub struct Scan<'a> {
    pub region: &'a Region,
    pub regions: &'a Regions,
    pub depth: Depth,
    pub allowance: &'a Allowance,
    /// Is offered each column.
    pub stash: Option<&'a Stash>,
    pub is_parallel: bool,
    /// Is called after each column.
    pub advance: &'a (dyn Fn() + Sync),
}

pub struct Findings {
    pub census: Census,
    /// The records of the coarse columns from [`FIRST_KEPT_LEVEL`] on.
    pub records: Vec<(Node, Vec<u8>)>,
    /// Whether the system failed to read something, which may well work the next time.
    pub has_read_errors: bool,
    /// By the ids of the census's palette.
    bulks: Vec<Bulk>,
}

impl Findings {
    pub fn new() -> Self {
        Self { census: Census::new(), records: Vec::new(), has_read_errors: false, bulks: vec![Bulk::None] }
    }

    /// Takes in another thread's findings, and renumbers its column.
    fn merge(&mut self, other: Self, column: &Column) -> Outcome<Column> {
        let ids = self.census.merge(other.census)?;
        self.records.extend(other.records);
        self.has_read_errors |= other.has_read_errors;
        Ok(column.chunks().map(|(y, chunk)| (y, chunk.renumbered(&ids))).collect())
    }

    fn bulks(&mut self) -> &[Bulk] {
        let added = self.census.palette.entries().skip(self.bulks.len() - 1);
        self.bulks.extend(added.map(|(_, state)| builtin::bulk(state)));
        &self.bulks
    }
}

impl Scan<'_> {
    /// Reads those of the columns that are in a node. At [`Depth::Levels`] it returns the node's own column, in the
    /// ids of the findings.
    pub fn node(&self, node: Node, columns: &[IVec2], findings: &mut Findings) -> Outcome<Column> {
        let columns = Vec::from_iter(columns.iter().copied().filter(|&at| at >> node.level == node.place));
        if columns.is_empty() {
            return Ok(Column::default());
        }
        if node.level == 0 {
            return self.column(node.place, findings);
        }
        let children: Outcome<Vec<_>> = if self.is_parallel && node.level > TASK_LEVEL {
            let apart = |child| {
                let mut part = Findings::new();
                self.node(child, &columns, &mut part).map(|column| (part, column))
            };
            let parts: Vec<_> = node.children().into_par_iter().map(apart).collect::<Outcome<_>>()?;
            parts.into_iter().map(|(part, column)| findings.merge(part, &column)).collect()
        } else {
            node.children().into_iter().map(|child| self.node(child, &columns, findings)).collect()
        };
        let children = children?;
        if self.depth != Depth::Levels {
            return Ok(Column::default());
        }
        let column = halve(node, std::array::from_fn(|index| &children[index]), findings.bulks());
        if node.level >= FIRST_KEPT_LEVEL {
            findings.records.push((node, record::of_column(&column, &findings.census.palette)?));
        }
        Ok(column)
    }

    fn column(&self, at: IVec2, Findings { census, has_read_errors, .. }: &mut Findings) -> Outcome<Column> {
        let has_biomes = self.depth == Depth::Levels || self.stash.is_some();
        let detail = if has_biomes { Detail::BlocksAndBiomes } else { Detail::Blocks };
        let added = self.regions.visit(self.region, at, self.allowance, detail, |column| {
            self.stash.iter().for_each(|stash| stash.put(at, &column, self.regions.kept));
            census.add(column, self.regions.kept, self.depth)
        });
        self.allowance.check()?;
        (self.advance)();
        let chunks = added.unwrap_or_else(|damage| {
            *has_read_errors |= damage.cause.is::<io::Error>();
            census.note(&damage);
            census.damaged_columns.insert(at);
            None
        });
        Ok(chunks.into_iter().flatten().filter(|(y, _)| COARSE_SECTIONS.contains(y)).collect())
    }
}
