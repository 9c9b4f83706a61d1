//! `ashvox bench`.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use ashvox::{Detail, Edges, PassTimes};
use serde_json::json;

use crate::composition::Composition;
use crate::print;
use crate::shared::input::{Input, shown};
use crate::shared::view::View;
use crate::shots::{Request, Sequence};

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
    let mut view = args.view.clone();
    (view.edges, view.msaa) = (view.edges.or(Some(Edges::Fast)), view.msaa.or(Some(1)));
    let (Args { sequence, input, .. }, composition) = (args, &Composition::plain());
    let request = Request {
        sequence,
        input,
        view: &view,
        composition,
        studio: None,
        layers: None,
        seconds_per_frame: 0.0,
        held: 0,
    };
    let start = Instant::now();
    let mut shots = request.open(&args.world, None)?;
    shots.load_around(0)?;
    let (load_s, numbers) = (start.elapsed().as_secs_f64(), 0..shots.cameras.len());

    let mut target = view.headless(shots.size)?;
    let gpu = target.renderer().gpu().clone();
    let mut draw = |number: usize, timed: bool| {
        shots.load_around(number)?;
        let bodies = shots.placed.bodies();
        let mut frame = shots.frame(number, &bodies);
        frame.settings.timed = timed;
        let start = Instant::now();
        target.submit(&frame)?;
        target.wait()?;
        let milliseconds = start.elapsed().as_secs_f64() * 1e3;
        shots.sight.check_budget(&frame.camera, target.renderer()).with_context(|| shown(&args.world))?;
        anyhow::Ok((milliseconds, target.renderer().statistics()))
    };
    let (_, first) = draw(0, false)?;
    // With levels of detail only what has been in view is loaded, and the frames are to time drawing alone.
    if view.settings().detail != Detail::Full {
        numbers.clone().try_for_each(|number| draw(number, false).map(drop))?;
    }
    for _ in 1..WARM_UP_FRAMES {
        draw(0, false)?;
    }
    let (mut times, statistics): (Vec<_>, Vec<_>) =
        numbers.clone().map(|number| draw(number, false)).collect::<Result<_>>()?;
    let gpu_bytes = gpu.allocated_bytes();
    // Timestamps hold a device up, so the passes are timed on a second run along the path.
    draw(0, false)?;
    let passes = numbers.map(|number| Ok(draw(number, true)?.1.pass_times)).collect::<Result<Option<Vec<_>>>>()?;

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
        "shadow_texels": mean(|frame| frame.shadow_texels),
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
        "shadows": mean(|times| times.shadows),
        "culling": mean(|times| times.culling),
        "pyramid": mean(|times| times.pyramid),
        "blocks": mean(|times| times.blocks),
        "sky": mean(|times| times.sky),
        "translucency": mean(|times| times.translucency),
        "sprites": mean(|times| times.sprites),
    })
}
