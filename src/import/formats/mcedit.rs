//! The .schematic files of MCEdit, Schematica and WorldEdit from before Minecraft 1.13.

use glam::{DVec3, I64Vec3, IVec3};
use rustc_hash::FxHashMap;

use crate::import::biomes::{Climate, Detail};
use crate::import::error::{Outcome, require};
use crate::import::legacy;
use crate::import::state::{Palette, State, split_id};
use crate::import::structure::Structure;
use crate::import::tag::Tag;
use crate::registry::BlockId;

/// Each cell's number and data.
struct Cells<'a> {
    blocks: &'a [u8],
    data: &'a [u8],
    /// The upper four bits of the numbers.
    upper: &'a [u8],
    packing: Packing,
}

/// The programs disagree on where a cell's upper bits are.
#[derive(Clone, Copy)]
enum Packing {
    Bytes,
    /// WorldEdit has the even cells in the low halves of bytes.
    LowFirst,
    /// MCEdit and Schematica have them in the high halves.
    HighFirst,
}

impl<'a> Cells<'a> {
    fn new(file: Tag<'a>) -> Self {
        let [blocks, data, packed, plain] = ["Blocks", "Data", "AddBlocks", "Add"].map(|key| file.get(key).bytes());
        let upper = if packed.is_empty() { plain } else { packed };
        let packing = if packed.is_empty() || blocks.len() > 2 && packed.len() >= blocks.len() {
            Packing::Bytes
        } else if file.any(&["WEOriginX", "WEOffsetX"]).exists() {
            Packing::LowFirst
        } else {
            Packing::HighFirst
        };
        Self { blocks, data, upper, packing }
    }

    fn code(&self, cell: usize) -> usize {
        let low_half = |array: &[u8]| array.get(cell).map_or(0, |&byte| u16::from(byte & 15));
        let upper = match self.packing {
            Packing::Bytes => low_half(self.upper),
            Packing::LowFirst => legacy::nibble(self.upper, cell),
            Packing::HighFirst => legacy::nibble(self.upper, cell ^ 1),
        };
        usize::from(upper << 12 | u16::from(self.blocks[cell]) << 4 | low_half(self.data))
    }
}

pub fn read(file: Tag, detail: Detail, structure: &mut Structure) -> Outcome<()> {
    let materials = file.get("Materials").text().unwrap_or_default();
    require!(
        !matches!(&*materials, "Classic" | "Pocket"),
        "it has the blocks of Minecraft {materials}, not of Java Edition"
    );
    // The sides are unsigned, but NBT has only signed shorts.
    let size =
        I64Vec3::from(["Width", "Height", "Length"].map(|side| i64::from(file.get(side).int().unwrap_or(0) as u16)));
    let (cells, volume) = (Cells::new(file), size.element_product());
    let fits = cells.blocks.len() as i64 >= volume && (volume > 0 || cells.blocks.is_empty());
    require!(fits, "its block data does not match its size of {}x{}x{}", size.x, size.y, size.z);

    let mut is_used = vec![false; 1 << 16];
    (0..volume as usize).for_each(|cell| is_used[cells.code(cell)] = true);
    let names = names_of_numbers(file);
    let id = |(code, is_used)| if is_used { add(code, &names, &mut structure.palette) } else { Ok(BlockId::AIR) };
    let ids = (0..=u16::MAX).zip(is_used).map(id).collect::<Outcome<Vec<_>>>()?;
    let whole = structure.place(I64Vec3::ZERO, size)?;
    structure.paint(whole, |first, blocks| {
        (first..).zip(blocks).for_each(|(cell, block)| *block = ids[cells.code(cell)]);
        Ok(())
    })?;

    structure.palette.version = Some(legacy::LAST_RELEASE);
    let [block_entities, entities] = file.fields(["TileEntities", "Entities"]);
    // WorldEdit leaves entities where they stood in their world.
    let corner = DVec3::from(["WEOriginX", "WEOriginY", "WEOriginZ"].map(|key| file.get(key).number().unwrap_or(0.0)));
    structure.furnish(
        block_entities.items().filter_map(|data| Some((data.point()?, data))),
        entities.items().filter_map(|data| Some((data.get("Pos").point()? - corner, data.get("id"), data))),
    )?;
    let biomes = file.get("Biomes").bytes();
    if detail == Detail::BlocksAndBiomes && biomes.len() as i64 == size.x * size.z {
        let number = |IVec3 { x, z, .. }| biomes[z as usize * size.x as usize + x as usize];
        structure.set_climates(whole, |offset| Climate::numbered(number(offset).into()));
    }
    Ok(())
}

/// With mods, numbers differ from world to world, so Schematica and MCEdit list the names.
fn names_of_numbers(file: Tag) -> FxHashMap<u16, String> {
    let by_name =
        file.get("SchematicaMapping").entries().filter_map(|(name, number)| Some((number.int()? as u16, name)));
    let by_number =
        file.get("BlockIDs").entries().filter_map(|(number, name)| Some((number.parse().ok()?, name.text()?)));
    by_number.chain(by_name).map(|(number, name)| (number, name.into())).collect()
}

fn add(code: u16, names: &FxHashMap<u16, String>, palette: &mut Palette) -> Outcome<BlockId> {
    let data = code & 15;
    let code = match names.get(&(code >> 4)).map(|id| (id, split_id(id))) {
        Some((_, ("minecraft", name))) => legacy::number_of(name).map_or(code, |number| number << 4 | data),
        Some((id, _)) => return palette.add_state(&State::new(id, [("data", &*data.to_string())])),
        None => code,
    };
    palette.add_state(&State::parse(&legacy::numbered(code)))
}
