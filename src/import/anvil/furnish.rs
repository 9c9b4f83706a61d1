//! Gives a column's cells their furnishings, from its own NBT and from that in the `entities` folder.

use std::ffi::OsStr;

use glam::{IVec2, IVec3};

use super::column::Column;
use super::region::Region;
use super::section::{Indices, Section};
use crate::geom::{Bounds, chunk_of};
use crate::import::allowance::Allowance;
use crate::import::error::Outcome;
use crate::import::furnishings::{Found, takes_data};
use crate::import::limits::{COARSE_SECTIONS, COLUMN_VALUES};
use crate::import::nbt::{Entry, Nbt};
use crate::import::state::State;
use crate::import::tag::Tag;
use crate::world::Chunk;

/// The file that holds a region's entities from 1.17 on, if there is one.
pub fn entities_of(region: &Region) -> Option<Region> {
    let folder = region.path.parent().filter(|folder| folder.file_name() == Some(OsStr::new("region")))?;
    let path = folder.with_file_name("entities").join(region.path.file_name()?);
    region.files.size(&path).filter(|&size| size > 0)?;
    Some(Region { files: region.files.clone(), path, position: region.position, hidden: Vec::new() })
}

/// What a column is furnished from.
pub struct Sources<'a> {
    pub at: IVec2,
    /// Checked already.
    pub bytes: &'a [u8],
    pub entities: Option<&'a Region>,
    pub allowance: &'a Allowance,
    /// The blocks that are not cropped away.
    pub kept: Bounds,
}

impl Sources<'_> {
    /// Without `is_furnished`, it only counts what is left out.
    pub fn furnish(&self, column: &mut Column, is_furnished: bool) {
        if !column.is_finished {
            return;
        }
        let apart = self.entities_apart().unwrap_or_else(|_| {
            column.left_out.add("chunk's damaged list of entities", 1);
            None
        });
        let has_data =
            column.sections.iter().flat_map(|section| &section.palette).any(|entry| takes_data(entry.block()));
        if !has_data && !column.has_entities && apart.is_none() {
            return;
        }

        let root = if has_data || column.has_entities { Tag::root(self.bytes) } else { Tag::default() };
        let [level, block_entities, entities] = root.fields(["Level", "block_entities", "entities"]);
        let [older_block_entities, older_entities] = level.fields(["TileEntities", "Entities"]);
        let ends = [COARSE_SECTIONS.start, COARSE_SECTIONS.end - 1]
            .map(|y| Bounds::of_chunk(IVec3::new(self.at.x, y, self.at.y)));
        let kept = ends[0].union(ends[1]).intersection(self.kept);
        // McRegion and early Anvil have no data version.
        let mut found = Found::new(column.version.or(Some(0)), kept);
        let sections = &column.sections;
        for data in block_entities.or(older_block_entities).items().filter(|_| has_data) {
            let Some(cell) = data.point().map(|cell| cell.as_ivec3()) else { continue };
            entry_at(sections, cell).into_iter().for_each(|entry| found.add_block_entity(cell, entry.block(), data));
        }
        let is_air = |cell| entry_at(sections, cell).is_none_or(|entry| entry.state().is_air());
        let apart = apart.as_deref().map(Tag::root).unwrap_or_default().fields(["DataVersion", "Entities"]);
        for (version, list) in [(column.version.or(Some(0)), entities.or(older_entities)), (apart[0].int(), apart[1])] {
            found.set_version(version);
            for data in list.items() {
                let [position, id] = data.fields(["Pos", "id"]);
                position.point().into_iter().for_each(|position| found.add_entity(position, id, data, &is_air));
            }
        }

        for (cell, furnishings) in found.finish(&mut column.left_out).filter(|_| is_furnished) {
            let (sections, chunk) = (&mut column.sections, chunk_of(cell));
            let index = sections.iter().position(|section| section.chunk == chunk).unwrap_or_else(|| {
                let palette = vec![Entry::from(std::borrow::Cow::from("air"))];
                sections.push(Section { chunk, palette, climates: None, indices: Indices::Filled });
                sections.len() - 1
            });
            let name = |state: &State| if state.is_air() { "minecraft:air".into() } else { state.to_text() };
            sections[index].rename(Chunk::index(cell), |state| Some(furnishings.name(&name(state))));
        }
    }

    fn entities_apart(&self) -> Outcome<Option<Vec<u8>>> {
        let bytes = self.entities.map(|region| region.read(self.at, self.allowance)).transpose()?.flatten();
        bytes.iter().try_for_each(|bytes| Nbt::check(bytes, COLUMN_VALUES).map(drop))?;
        Ok(bytes)
    }
}

fn entry_at<'s>(sections: &'s [Section], cell: IVec3) -> Option<&'s Entry<'s>> {
    let section = sections.iter().find(|section| section.chunk == chunk_of(cell))?;
    section.palette.get(match &section.indices {
        Indices::Filled => 0,
        Indices::Packed(indices) => indices.get(Chunk::index(cell)),
        Indices::Unpacked(indices) => indices[Chunk::index(cell)].into(),
    })
}
