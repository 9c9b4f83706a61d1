//! A region's census and its coarse columns as compressed bytes. Blocks and biomes go by name, so that a record
//! suits any registry.

use std::collections::BTreeMap;
use std::io::Write;

use flate2::Compression;
use flate2::bufread::ZlibDecoder;
use flate2::write::ZlibEncoder;
use glam::{IVec2, IVec3};
use serde::{Deserialize, Serialize};

use super::census::Census;
use crate::geom::Bounds;
use crate::import::biomes::{Biomes, Detail};
use crate::import::error::{Outcome, require};
use crate::import::limits;
use crate::import::patch::Patch;
use crate::import::state::{Palette, id_or_plain};
use crate::registry::{BiomeId, BlockId, Registry};
use crate::world::{Chunk, Column};

/// Caches are keyed on this. It must change with the layout of a record and with whatever a scan puts in one, such as
/// the bulks that names give and the climates of biomes.
pub const VERSION: u32 = 4;

/// Higher levels take twice as long to save a few per cent.
const COMPRESSION: Compression = Compression::new(2);
const USUAL_BYTES: u64 = 48_000;
const DAMAGED: &str = "a cached column is damaged";

type Corners = [[i32; 3]; 2];

#[derive(Serialize, Deserialize)]
struct StoredCensus<'a> {
    #[serde(borrow)]
    states: Vec<&'a str>,
    bounds: Corners,
    patches: Vec<(Corners, u32)>,
    columns: Vec<[i32; 2]>,
    finished_columns: u64,
    left_out: BTreeMap<String, u64>,
    damaged_columns: Vec<[i32; 2]>,
    damaged: u64,
    damage: Vec<&'a str>,
    /// The bytes that the region's columns decompressed to.
    spent: usize,
    /// The revisions of the regions beside it, if its columns depended on theirs.
    surroundings: Option<u64>,
}

#[derive(Default, Serialize, Deserialize)]
struct StoredColumn<'a> {
    /// Air is the empty name.
    #[serde(borrow)]
    states: Vec<&'a str>,
    biomes: Vec<&'a str>,
    chunks: Vec<StoredChunk<'a>>,
}

#[derive(Serialize, Deserialize)]
struct StoredChunk<'a> {
    y: i32,
    /// Indices into the column's states.
    palette: Vec<u16>,
    /// Indices into the column's biomes: 64, or none.
    biomes: Vec<u8>,
    #[serde(with = "serde_bytes")]
    packed: &'a [u8],
}

pub fn of_census(census: &Census, spent: usize, surroundings: u64) -> Outcome<Vec<u8>> {
    let corners = |Bounds { min, max }| [min, max].map(Into::into);
    compress(&StoredCensus {
        states: census.palette.entries().map(|(_, state)| state).collect(),
        bounds: corners(census.bounds),
        patches: census.patches.iter().map(|patch| (corners(patch.bounds), patch.blocks)).collect(),
        columns: census.columns.iter().map(IVec2::to_array).collect(),
        finished_columns: census.finished_columns,
        left_out: census.left_out.clone().with_overflow(&census.palette),
        damaged_columns: census.damaged_columns.iter().map(IVec2::to_array).collect(),
        damaged: census.damaged,
        damage: census.damage.iter().map(String::as_str).collect(),
        spent,
        surroundings: census.has_unconnected.then_some(surroundings),
    })
}

/// The inverse of [`of_census`]. It fails if the surroundings mattered and have changed.
pub fn census(record: &[u8], surroundings: impl FnOnce() -> u64) -> Outcome<(Census, usize)> {
    let bytes = decompress(record)?;
    let (stored, mut census): (StoredCensus, _) = (postcard::from_bytes(&bytes)?, Census::new());
    require!(stored.surroundings.is_none_or(|then| then == surroundings()), "a region beside it has changed");
    let bounds = |[min, max]: Corners| Bounds { min: IVec3::from(min), max: IVec3::from(max) };
    stored.states.iter().try_for_each(|state| census.palette.add(state).map(drop))?;
    census.bounds = bounds(stored.bounds);
    census.patches =
        stored.patches.iter().map(|&(corners, blocks)| Patch { bounds: bounds(corners), blocks }).collect();
    census.columns = stored.columns.into_iter().map(IVec2::from).collect();
    census.left_out.0 = stored.left_out;
    census.finished_columns = stored.finished_columns;
    census.damaged_columns = stored.damaged_columns.into_iter().map(IVec2::from).collect();
    (census.damaged, census.damage) = (stored.damaged, stored.damage.into_iter().map(str::to_owned).collect());
    Ok((census, stored.spent))
}

/// The column's ids are those of the palette and of [`Biomes::unregistered`].
pub fn of_column(column: &Column, palette: &Palette) -> Outcome<Vec<u8>> {
    compress(&StoredColumn::new(column, palette))
}

/// The inverse of [`of_column`]. A state that the registry lacks becomes air.
pub fn column(record: &[u8], registry: &Registry, biomes: &Biomes) -> Outcome<Column> {
    postcard::from_bytes::<StoredColumn>(&decompress(record)?)?.register(registry, biomes)
}

/// What [`column`] would make of [`of_column`].
pub fn registered(column: &Column, palette: &Palette, registry: &Registry, biomes: &Biomes) -> Outcome<Column> {
    StoredColumn::new(column, palette).register(registry, biomes)
}

impl<'a> StoredColumn<'a> {
    fn new(column: &'a Column, palette: &'a Palette) -> Self {
        let Self { mut states, mut biomes, mut chunks } = Self::default();
        let (mut state_indices, mut biome_indices) = (vec![None; palette.id_count()], [None; 256]);
        for (y, chunk) in column.chunks() {
            let state = |&block: &BlockId| {
                listed(&mut state_indices[block.index()], &mut states, || palette.name(block).unwrap_or_default())
            };
            let biome = |&id: &BiomeId| {
                listed(&mut biome_indices[usize::from(id.0)], &mut biomes, || Biomes::unregistered_name(id)) as u8
            };
            chunks.push(StoredChunk {
                y,
                palette: chunk.palette().iter().map(state).collect(),
                biomes: chunk.biomes().into_iter().flatten().map(biome).collect(),
                packed: chunk.packed(),
            });
        }
        Self { states, biomes, chunks }
    }

    fn register(self, registry: &Registry, biomes: &Biomes) -> Outcome<Column> {
        let blocks = Vec::from_iter(self.states.iter().map(|state| id_or_plain(registry, state)));
        let biome_ids = Vec::from_iter(self.biomes.iter().map(|name| biomes.id(name)));
        let chunk = |stored: StoredChunk| {
            let chunk = Chunk::from_packed(looked_up(&stored.palette, &blocks)?, stored.packed.into())?;
            let grid = looked_up(&stored.biomes, &biome_ids)?.try_into().ok();
            let grid = grid.filter(|_| biomes.detail() == Detail::BlocksAndBiomes);
            Some((stored.y, grid.into_iter().fold(chunk, Chunk::with_biomes)))
        };
        Ok(self.chunks.into_iter().map(chunk).collect::<Option<_>>().ok_or(DAMAGED)?)
    }
}

/// A name's index in a list, which gains it if the index is not known yet.
fn listed<'a>(index: &mut Option<u16>, names: &mut Vec<&'a str>, name: impl FnOnce() -> &'a str) -> u16 {
    *index.get_or_insert_with(|| {
        names.push(name());
        (names.len() - 1) as u16
    })
}

fn looked_up<T: Copy>(indices: &[impl Copy + Into<usize>], table: &[T]) -> Option<Vec<T>> {
    indices.iter().map(|&index| table.get(index.into()).copied()).collect()
}

fn compress(value: &impl Serialize) -> Outcome<Vec<u8>> {
    let mut encoder = ZlibEncoder::new(Vec::new(), COMPRESSION);
    encoder.write_all(&postcard::to_stdvec(value)?)?;
    Ok(encoder.finish()?)
}

fn decompress(record: &[u8]) -> Outcome<Vec<u8>> {
    limits::decompress(ZlibDecoder::new(record), USUAL_BYTES, limits::COLUMN_BYTES)
}
