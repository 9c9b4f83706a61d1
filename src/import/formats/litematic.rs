//! Litematica schematics.

use glam::I64Vec3;
use serde::Deserialize;

use crate::geom::Bounds;
use crate::import::error::Outcome;
use crate::import::legacy;
use crate::import::nbt::{self, Entries, Entry, Nbt, Packed};
use crate::import::structure::{Structure, check_chunks};
use crate::import::tag::Tag;
use crate::registry::BlockId;

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct File<'a> {
    minecraft_data_version: Option<i32>,
    #[serde(borrow)]
    regions: Entries<'a, Stored<'a>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Stored<'a> {
    position: Option<Point>,
    size: Option<Point>,
    #[serde(borrow, default)]
    block_state_palette: Vec<Entry<'a>>,
    block_states: Option<&'a [u8]>,
}

struct Subregion<'a> {
    position: Point,
    size: Point,
    block_state_palette: Vec<Entry<'a>>,
    block_states: Option<&'a [u8]>,
    /// For its entities.
    tag: Tag<'a>,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default)]
struct Point {
    x: i32,
    y: i32,
    z: i32,
}

impl From<Point> for I64Vec3 {
    fn from(Point { x, y, z }: Point) -> Self {
        Self::new(x.into(), y.into(), z.into())
    }
}

impl Subregion<'_> {
    /// A negative size puts the position at the far end of that axis. It does not mirror the blocks.
    fn least_corner(&self) -> I64Vec3 {
        I64Vec3::from(self.position) + (I64Vec3::from(self.size) + 1).min(I64Vec3::ZERO)
    }

    fn place(&self, least_of_all: I64Vec3, structure: &Structure) -> Outcome<Bounds> {
        structure.place(self.least_corner() - least_of_all, I64Vec3::from(self.size).abs())
    }
}

pub fn read(nbt: Nbt, structure: &mut Structure) -> Outcome<()> {
    let File { minecraft_data_version, regions: Entries(regions) } = nbt.parse()?;
    let guess = || regions.iter().find_map(|(_, region)| legacy::version_of(&region.block_state_palette));
    structure.palette.version = minecraft_data_version.or_else(guess);
    // Litematica skips a region that has no place, and leaves one without block data empty.
    let tags = Tag::root(nbt.bytes).get("Regions").entries();
    let placed = regions.into_iter().zip(tags).filter_map(|((name, stored), (_, tag))| {
        let Stored { position, size, block_state_palette, block_states } = stored;
        Some((name, Subregion { position: position?, size: size?, block_state_palette, block_states, tag }))
    });
    let regions = Vec::from_iter(placed);
    let least = regions.iter().map(|(_, region)| region.least_corner()).fold(I64Vec3::MAX, I64Vec3::min);
    // Overlapping regions each take their time, so they all count, and before any is read.
    let chunks = |region: &Subregion| Ok(region.place(least, structure)?.chunks().volume());
    let chunks = regions.iter().map(|(_, region)| chunks(region)).collect::<Outcome<Vec<_>>>()?;
    check_chunks(chunks.into_iter().fold(0, u64::saturating_add))?;
    for (name, region) in &regions {
        let mut paint = || -> Outcome<()> {
            let Some(states) = region.block_states else { return Ok(()) };
            let whole = region.place(least, structure)?;
            let ids = nbt::add_entries(&mut structure.palette, &region.block_state_palette)?;
            let bits = nbt::index_bits(ids.len()).max(2);
            let packed = Packed::new(states, whole.volume().try_into()?, bits, false)?;
            structure.paint(whole, |first, cells| {
                // An index past the palette is air to Litematica too.
                packed.look_up(first, &ids, BlockId::AIR, cells);
                Ok(())
            })
        };
        paint().map_err(|cause| format!("region {:?}: {cause}", name.0))?;
    }
    // Block entities are placed from a region's least corner, but entities from its position.
    let lists =
        Vec::from_iter(regions.iter().map(|(_, region)| (region, region.tag.fields(["TileEntities", "Entities"]))));
    let block_entities = lists.iter().flat_map(|(region, [list, _])| {
        let corner = (region.least_corner() - least).as_dvec3();
        list.items().filter_map(move |data| Some((corner + data.point()?, data)))
    });
    let entities = lists.iter().flat_map(|(region, [_, list])| {
        let corner = (I64Vec3::from(region.position) - least).as_dvec3();
        list.items().filter_map(move |data| Some((corner + data.get("Pos").point()?, data.get("id"), data)))
    });
    structure.furnish(block_entities, entities)
}
