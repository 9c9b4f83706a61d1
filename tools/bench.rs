//! `ashvox bench`.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use ashvox::{Camera, Detail, Edges, PassTimes};
use serde_json::json;

use crate::print;
use crate::shared::input::{Input, shown};
use crate::shared::view::View;
use crate::shots::{Sequence, Shots, frame, load_around, streamed_distance};

/// Enough for both frames in flight to give back the memory that staged the first upload.
const WARM_UP_FRAMES: usize = 5;

#[derive(clap::Args)]
pub struct Args {
    /// The world to draw
    world: PathBuf,
    #[command(flatten)]
    sequence: Sequence,
    /// Print one line of JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    view: View,
}

pub fn run(args: &Args) -> Result<()> {
    args.view.check()?;
    args.input.check(std::slice::from_ref(&args.world), args.view.places.files())?;
    let mut settings = args.view.settings();
    settings.edges = args.view.edges.unwrap_or(Edges::Fast);
    let start = Instant::now();
    let Shots { mut world, cameras, sight, placed } = args.sequence.open(&args.world, &args.input, &args.view)?;
    let (bodies, around_bodies) = (placed.bodies(), placed.surroundings());
    let cubes = |camera: Camera| [&[(camera.eye, streamed_distance(&settings))], &around_bodies[..]].concat();
    load_around(&mut world, &cubes(cameras[0]), &args.world, &args.input)?;
    let load_s = start.elapsed().as_secs_f64();

    let mut view = args.view.clone();
    view.msaa = view.msaa.or(Some(1));
    let mut target = view.headless()?;
    let gpu = target.renderer().gpu().clone();
    let mut draw = |camera: Camera, timed: bool| {
        load_around(&mut world, &cubes(camera), &args.world, &args.input)?;
        let mut settings = settings;
        settings.timed = timed;
        let start = Instant::now();
        target.submit(&frame(&world, camera, settings, &bodies))?;
        target.wait()?;
        let milliseconds = start.elapsed().as_secs_f64() * 1e3;
        sight.check_budget(&camera, target.renderer()).with_context(|| shown(&args.world))?;
        anyhow::Ok((milliseconds, target.renderer().statistics()))
    };
    let (_, first) = draw(cameras[0], false)?;
    // With levels of detail only what has been in view is loaded, and the frames are to time drawing alone.
    if settings.detail != Detail::Full {
        cameras.iter().try_for_each(|&camera| draw(camera, false).map(drop))?;
    }
    for _ in 1..WARM_UP_FRAMES {
        draw(cameras[0], false)?;
    }
    let (mut times, statistics): (Vec<_>, Vec<_>) =
        cameras.iter().map(|&camera| draw(camera, false)).collect::<Result<_>>()?;
    let gpu_bytes = gpu.allocated_bytes();
    // Timestamps hold a device up, so the passes are timed on a second run along the path.
    draw(cameras[0], false)?;
    let passes =
        cameras.iter().map(|&camera| Ok(draw(camera, true)?.1.pass_times)).collect::<Result<Option<Vec<_>>>>()?;

    times.sort_by(f64::total_cmp);
    let frames = times.len();
    let percentile = |percent: usize| times[(frames * percent).div_ceil(100) - 1];
    let mean = |count: fn(&ashvox::Statistics) -> u64| statistics.iter().map(count).sum::<u64>() / frames as u64;
    let last = statistics[frames - 1];
    let report = json!({
        "device": gpu.info().name,
        "frames": frames,
        "frame_ms": {"mean": times.iter().sum::<f64>() / frames as f64, "median": percentile(50), "p99": percentile(99)},
        "pass_ms": passes.as_deref().map(mean_milliseconds),
        "load_s": load_s,
        "mesh_s": first.extraction_time.as_secs_f64(),
        "instances": last.instances,
        "instance_bytes": last.instance_bytes,
        "allocated_bytes": last.page_bytes + last.world_buffer_bytes,
        "bands": statistics.iter().map(|frame| frame.bands).max(),
        "gpu_bytes": gpu_bytes,
        "instances_drawn": mean(|frame| frame.drawn_instances),
        "draws": mean(|frame| frame.draws),
        "distance_that_fits": last.distance_that_fits,
    });
    if args.json { print(report) } else { print(format_args!("{report:#}")) }
}

fn mean_milliseconds(frames: &[PassTimes]) -> serde_json::Value {
    let mean = |pass: fn(&PassTimes) -> Duration| {
        frames.iter().map(pass).sum::<Duration>().as_secs_f64() * 1e3 / frames.len() as f64
    };
    json!({
        "upload": mean(|times| times.upload),
        "culling": mean(|times| times.culling),
        "pyramid": mean(|times| times.pyramid),
        "blocks": mean(|times| times.blocks),
        "sky": mean(|times| times.sky),
        "translucency": mean(|times| times.translucency),
        "sprites": mean(|times| times.sprites),
    })
}
