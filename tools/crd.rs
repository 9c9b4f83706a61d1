//! `ashvox crd`: the chunk render distance calculator.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use ashvox::glam::{DVec3, UVec2};
use ashvox::import::Imported;
use ashvox::{CHUNK_SIDE, Detail, Forecast, Gpu, GpuOptions, Headless, InstanceLayout, Limit, Limits, Settings};
use indicatif::DecimalBytes;
use serde_json::{Value, json};

use crate::shared::input::{Input, shown};
use crate::shared::view::Light;
use crate::shared::{framing, print, refuse_if, values};
use crate::shots::{load, streamed_distance};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Layout {
    /// 64 bytes for every cell, in one buffer
    Matrix,
    /// This renderer's: 6 bytes for each merged face, in pages
    Packed,
}

/// The flags that only say how a world is measured.
const OF_A_WORLD: [&str; 10] =
    ["eye", "detail", "size", "msaa", "lighting", "min_light", "packs", "origin", "crop", "strict"];

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("measuring").args(OF_A_WORLD).multiple(true).requires("world"))]
#[command(mut_arg("time", |time| time.hide(true)))]
pub struct Args {
    /// Give the size at this chunk render distance
    #[arg(long, value_name = "N", conflicts_with_all = ["budget", "device"])]
    distance: Option<u64>,
    /// Give the largest distance within this much memory, such as 1GB or 4GiB
    #[arg(long, value_name = "SIZE", value_parser = values::bytes)]
    budget: Option<u64>,
    /// Give the largest distance within the limits of this machine's device
    #[arg(long)]
    device: bool,
    /// The device for --device: its number in `ashvox devices`, or part of its name
    #[arg(long, value_name = "DEVICE", requires = "device")]
    gpu: Option<String>,
    /// The side of a chunk, in blocks
    #[arg(long, default_value_t = 16, value_parser = clap::value_parser!(u64).range(1..))]
    side: u64,
    /// [default: matrix; packed with --world]
    #[arg(long)]
    layout: Option<Layout>,
    /// Measure this world, instead of assuming the worst
    #[arg(long)]
    world: Option<PathBuf>,
    /// The camera's position in that world [default: its middle]
    #[arg(long, value_name = "X,Y,Z", value_parser = values::point, allow_hyphen_values = true)]
    eye: Option<DVec3>,
    /// The picture size, for the forecast of all device memory
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = values::size)]
    size: UVec2,
    /// The most pixels that a coarse cell may span in that picture
    #[arg(long, value_name = "PX|full", default_value = "full", value_parser = values::detail)]
    detail: Detail,
    /// Samples per pixel, for the same
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = values::samples)]
    msaa: u32,
    /// Print one line of JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    light: Light,
    #[command(flatten)]
    input: Input,
}

pub fn run(args: &Args) -> Result<()> {
    let (layout, name) = match args.layout.unwrap_or(if args.world.is_some() { Layout::Packed } else { Layout::Matrix })
    {
        Layout::Matrix => (InstanceLayout::Matrix, "matrix"),
        Layout::Packed => (InstanceLayout::Packed, "packed"),
    };
    let has_world = args.world.is_some();
    refuse_if(
        has_world && args.side != CHUNK_SIDE as u64,
        "a world is measured in the renderer's own chunks, so --side must be 16",
    )?;
    refuse_if(args.light.time.is_some(), "--time changes no size")?;
    args.light.check()?;
    args.input.check(args.world.as_slice(), [])?;
    if args.distance.is_none() && args.budget.is_none() && !args.device {
        let asks_for_more = args.json || has_world || args.layout.is_some();
        refuse_if(asks_for_more, "give --distance, --budget or --device")?;
        return table(args.side);
    }
    let answer = |layout, world| match args.distance {
        Some(distance) => size(args, layout, distance, world),
        None => largest_distance(args, layout, world),
    };
    let mut report = answer(layout, args.world.as_ref().filter(|_| layout == InstanceLayout::Packed))?;
    // The matrix layout is as large for any world, so the world's packed figures stand beside it.
    if has_world && layout == InstanceLayout::Matrix {
        for (key, value) in answer(InstanceLayout::Packed, args.world.as_ref())?.as_object().into_iter().flatten() {
            report[format!("packed_{key}")] = value.clone();
        }
    }
    report["layout"] = name.into();
    if args.json {
        return print(report);
    }
    for (key, value) in report.as_object().into_iter().flatten() {
        let in_bytes = value.as_u64().filter(|_| key.ends_with("bytes") || key.ends_with("size"));
        let readable = in_bytes.map(|bytes| format!(" ({})", DecimalBytes(bytes))).unwrap_or_default();
        print(format_args!(
            "{:<26} {}{readable}",
            key.replace('_', " "),
            value.as_str().map_or(value.to_string(), str::to_owned)
        ))?;
    }
    Ok(())
}

fn size(args: &Args, layout: InstanceLayout, distance: u64, world: Option<&PathBuf>) -> Result<Value> {
    let worst = layout.size(distance, args.side)?;
    let Some(world) = world else {
        let ashvox::BufferSize { chunks, chunk_bytes, buffer_bytes, allocated_bytes, .. } = worst;
        return Ok(
            json!({"chunks": chunks, "chunk_bytes": chunk_bytes, "buffer_bytes": buffer_bytes, "allocated_bytes": allocated_bytes}),
        );
    };
    let (forecast, gpu_bytes) =
        forecast(args, world, distance.try_into().unwrap_or(u32::MAX), Limits::GUARANTEED, u64::MAX)?;
    Ok(json!({
        "chunks": worst.chunks,
        "resident_chunks": forecast.chunks,
        "chunk_bytes": forecast.instance_bytes.div_ceil(worst.chunks),
        "buffer_bytes": forecast.instance_bytes,
        "allocated_bytes": forecast.page_bytes + forecast.world_buffer_bytes,
        "gpu_bytes": gpu_bytes,
        "worst_case_bytes": worst.buffer_bytes,
    }))
}

fn largest_distance(args: &Args, layout: InstanceLayout, world: Option<&PathBuf>) -> Result<Value> {
    let gpu =
        args.device.then(|| Gpu::new(&GpuOptions { device: args.gpu.clone(), ..GpuOptions::default() })).transpose()?;
    let limits = gpu.as_ref().map_or(Limits::NONE, |gpu| gpu.info().limits);
    let (bytes, limit) = match (args.budget, layout) {
        (None, InstanceLayout::Packed) => (limits.default_budget(), Limit::Heap),
        (budget, _) => layout.limit(limits, budget.unwrap_or(u64::MAX)),
    };
    let max_distance = match world {
        None => layout.max_distance(bytes, args.side)?,
        Some(world) => {
            let most = Settings::default().distance;
            match forecast(args, world, most, limits.min(Limits::GUARANTEED), bytes)?.0 {
                Forecast { chunks: 0, distance_that_fits: Some(_), .. } => {
                    bail!("{bytes} bytes do not hold one chunk of {}", shown(world))
                }
                forecast => forecast.distance_that_fits.unwrap_or(most).into(),
            }
        }
    };
    let mut report = json!({"max_distance": max_distance, "limit_bytes": bytes, "limited_by": limit.to_string()});
    if let Some(gpu) = gpu {
        report["device"] = gpu.info().name.clone().into();
        report["max_memory_allocation_size"] = limits.max_memory_allocation_size.into();
    }
    Ok(report)
}

/// What a world's blocks take within a budget, and all the device memory that drawing them takes.
fn forecast(args: &Args, file: &Path, distance: u32, limits: Limits, budget: u64) -> Result<(Forecast, u64)> {
    let Imported { mut world, bounds, .. } = args.input.open(file, None, args.detail != Detail::Full)?;
    let (eye, mut settings) = (args.eye.unwrap_or(framing::middle(bounds)), args.light.settings());
    (settings.distance, settings.detail) = (distance, args.detail);
    load(&mut world, &[(eye, streamed_distance(&settings))], file, &args.input)?;
    let target = Headless::bytes_for(args.size, args.msaa)
        .saturating_add(Forecast::translucency_bytes(&world, args.size, args.msaa, limits, budget));
    let forecast = Forecast::for_size(&world, eye, &settings, args.size, limits, budget.saturating_sub(target));
    // The budget must hold a picture that is read back, but `bench` reads none.
    let target = target.saturating_sub(args.size.as_u64vec2().element_product().saturating_mul(4));
    Ok((forecast, target.saturating_add(forecast.page_bytes + forecast.world_buffer_bytes + forecast.asset_bytes)))
}

fn table(side: u64) -> Result<()> {
    let layouts = [InstanceLayout::Matrix, InstanceLayout::Packed];
    let row = |[a, b, c, d]: [String; 4]| print(format_args!("{a:>8}{b:>12}{c:>14}{d:>22}"));
    print(format_args!("Instance memory for chunks of {side} blocks a side\n"))?;
    row(["CRD", "chunks", "matrix", "packed, worst case"].map(str::to_owned))?;
    for distance in [1, 2, 5, 7, 11, 16, 32, 64] {
        let (matrix, packed) = (layouts[0].size(distance, side)?, layouts[1].size(distance, side)?);
        let [matrix_bytes, packed_bytes] = [matrix, packed].map(|size| DecimalBytes(size.allocated_bytes).to_string());
        row([distance.to_string(), matrix.chunks.to_string(), matrix_bytes, packed_bytes])?;
    }
    print("\nThe largest CRD within")?;
    for gigabytes in [1, 2, 4, 8] {
        let [matrix, packed] = layouts.map(|layout| {
            layout.max_distance(gigabytes * 1_000_000_000, side).map_or("none".into(), |crd| crd.to_string())
        });
        row([format!("{gigabytes} GB"), String::new(), matrix, packed])?;
    }
    print("\nThe worst case is a chequerboard; landscapes take about a thousandth of it. Measure yours with --world.")
}
