//! Each importer, and the exporter.

use std::fs::{self, File};
use std::path::Path;

use anyhow::{Result, ensure};
use ashvox::import::{self, Options};
use fastanvil::{Chunk, JavaChunk, Region};

use crate::files::{self, Input};
use crate::row::{Row, Size, Work};
use crate::support::{self, Scratch};
use crate::{assets, programs};

type Generator = fn(Size) -> Result<Input>;

const FORMATS: [(&str, &str, Generator); 9] = [
    ("vox", "blocks", files::vox),
    ("schem", "blocks", files::schem),
    ("litematic", "blocks", files::litematic),
    ("nbt", "blocks", files::structure),
    ("save", "blocks", files::save),
    ("glb", "triangles", assets::glb),
    ("obj", "triangles", assets::obj),
    ("pack folder", "blockstates", assets::pack_folder),
    ("pack zip", "blockstates", assets::pack_zip),
];

/// From a path to a world with all its chunks in memory.
pub fn loading(input: Input) -> Result<Work> {
    Work::new(input.amount, move || Ok(support::load(input.path(), &Options::default())))
}

pub fn counting(input: Input) -> Result<Work> {
    counting_with(input, |path| Ok(import::inspect(path, &Options::default())?.blocks))
}

/// What the usual crate takes to count a region folder's blocks, on its one thread.
pub fn counting_with_fastanvil(input: Input) -> Result<Work> {
    counting_with(input, |folder| {
        let mut blocks = 0;
        for file in fs::read_dir(folder)? {
            for stored in Region::from_stream(File::open(file?.path())?)?.iter() {
                let column = JavaChunk::from_bytes(&stored?.data)?;
                let cells = column.y_range().flat_map(|y| (0..256).map(move |index| (index % 16, y, index / 16)));
                let found = cells.filter_map(|(x, y, z)| column.block(x, y, z));
                blocks += found.filter(|block| !matches!(block.name(), "minecraft:air" | "minecraft:cave_air")).count();
            }
        }
        Ok(blocks as u64)
    })
}

fn counting_with(input: Input, count: fn(&Path) -> Result<u64>) -> Result<Work> {
    Work::new(input.amount, move || {
        let blocks = count(input.path())?;
        ensure!(blocks == input.amount, "{blocks} blocks were read, of {}", input.amount);
        Ok(())
    })
}

fn writing(size: Size) -> Result<Work> {
    let (world, scratch) = (files::usual_land(size)?, Scratch::new());
    let bounds = world.bounds();
    Work::new(files::blocks_in(&world), move || Ok(import::write_schem(&world, bounds, scratch.path("out.schem"))?))
}

pub fn rows() -> Vec<Row> {
    let both_ways = |(format, unit, input): (_, _, Generator)| {
        let inspect = move |size| programs::running_on("ashvox inspect --json", input(size)?);
        [
            Row::new(format!("{format}: library"), unit, move |size| loading(input(size)?)),
            Row::new(format!("{format}: ashvox inspect"), unit, inspect),
        ]
    };
    FORMATS.into_iter().flat_map(both_ways).chain([Row::new("write_schem: library", "blocks", writing)]).collect()
}
