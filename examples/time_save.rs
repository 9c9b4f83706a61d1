//! Times reading every block of a save against visiting them through `fastanvil`'s chunk types.
//!
//! `cargo run --release --example time_save -- SAVE/region`

#[cfg(feature = "import")]
fn main() -> Result<(), ashvox::BoxError> {
    use std::fs::{self, File};
    use std::time::Instant;

    use ashvox::BoxError;
    use ashvox::import::{self, Options};
    use fastanvil::{Chunk, JavaChunk, Region};

    const RUNS: usize = 5;
    let folder = std::env::args_os().nth(1).ok_or("usage: time_save REGION_FOLDER")?;

    let inspect = || Ok(import::inspect(&folder, &Options::default())?.blocks);
    let open = || {
        let import::Imported { mut world, bounds, .. } = import::open(&folder, &Options::default())?;
        world.stream_around(bounds.min.as_dvec3(), u32::MAX)?;
        world.wait_until_ready();
        Ok(world.counts().iter().sum())
    };
    let fastanvil = || {
        let mut blocks = 0;
        for file in fs::read_dir(&folder)? {
            for stored in Region::from_stream(File::open(file?.path())?)?.iter() {
                let column = JavaChunk::from_bytes(&stored?.data)?;
                let cells = column.y_range().flat_map(|y| (0..256).map(move |index| (index % 16, y, index / 16)));
                let found = cells.filter_map(|(x, y, z)| column.block(x, y, z));
                blocks += found.filter(|block| !matches!(block.name(), "minecraft:air" | "minecraft:cave_air")).count();
            }
        }
        Ok(blocks as u64)
    };

    type Reader<'a> = &'a dyn Fn() -> Result<u64, BoxError>;
    let readers: [(_, Reader); 3] = [("inspect", &inspect), ("open and load", &open), ("fastanvil", &fastanvil)];
    for (name, read) in readers {
        let timed = |_| {
            let start = Instant::now();
            read().map(|blocks| (start.elapsed(), blocks))
        };
        let mut runs = (0..RUNS).map(timed).collect::<Result<Vec<_>, _>>()?;
        runs.sort_unstable();
        let (median, blocks) = runs[RUNS / 2];
        println!("{name:14} {:7.1} ms  {blocks} blocks", median.as_secs_f64() * 1e3);
    }
    Ok(())
}

#[cfg(not(feature = "import"))]
fn main() {
    eprintln!("this example needs the import feature");
}
