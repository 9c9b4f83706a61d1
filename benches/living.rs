//! What a living world costs the calling thread, and whether memory stays flat, on the demo's landscape.
//!
//! `cargo bench --bench living [-- edits|flight|memory|far-flight|far-memory flat|smooth]` prints a line of JSON for
//! each.
//! `docs/width.md` explains the method.

#[path = "common/game.rs"]
mod game;

use std::time::{Duration, Instant};

use anyhow::Result;
use ashvox::glam::DVec3;
use ashvox::{Detail, Lighting};
use serde_json::{Value, json};

use crate::game::{Cost, Game, place};

const FRAME: Duration = Duration::from_nanos(1_000_000_000 / 60);

fn summary(costs: &[Cost]) -> Value {
    let [wall, cpu] = [0, 1].map(|clock| {
        let mut times: Vec<_> = costs.iter().map(|cost| cost[clock].as_micros() as f64 / 1e3).collect();
        times.sort_by(f64::total_cmp);
        let percentile = |percent: usize| times[(times.len() * percent).div_ceil(100) - 1];
        json!({"median": percentile(50), "p99": percentile(99)})
    });
    json!({"wall_ms": wall, "cpu_ms": cpu})
}

/// Whole frames that show an edit, beside one that shows none.
fn edits(lighting: Lighting) -> Result<Value> {
    let (mut game, mut random) = (Game::new(lighting, 16, Detail::Full)?, fastrand::Rng::with_seed(1));
    let still = (0..300).map(|_| game.still()).collect::<Result<Vec<_>>>()?;
    let mut report = json!({"still": summary(&still)});
    for (case, name, side, count) in
        [("block", "ashvox:bricks", 1, 300), ("torch", "ashvox:torch", 1, 300), ("fill", "ashvox:stone", 64, 20)]
    {
        let (block, mut costs) = (game.block(name)?, Vec::new());
        for _ in 0..count {
            let middle = game.surface(&mut random, 100)?;
            costs.push(game.frame(|world| place(world, middle, side, block))?);
            game.settle()?;
        }
        report[case] = summary(&costs);
    }
    Ok(report)
}

fn flight(lighting: Lighting) -> Result<Value> {
    fly(Game::new(lighting, 16, Detail::Full)?, 50.0)
}

fn far_flight(lighting: Lighting) -> Result<Value> {
    // The calling thread lists all the nodes that are in view, so it has to look at them.
    let mut game = over_the_summits(lighting)?;
    game.ahead = DVec3::new(0.8, -0.1, 0.6);
    fly(game, 200.0)
}

fn over_the_summits(lighting: Lighting) -> Result<Game> {
    let mut game = Game::new(lighting, 2048, Detail::Pixels(4.0))?;
    game.eye.y = 150.0;
    game.settle().map(|()| game)
}

/// 600 frames of a sixtieth of a second at so many blocks a second, across the chunk grid at a slant.
fn fly(mut game: Game, speed: f64) -> Result<Value> {
    let (mut costs, mut complete, start) = (Vec::new(), 0, Instant::now());
    for frame in 1..=600 {
        game.eye += DVec3::new(0.8, 0.0, 0.6) * speed * FRAME.as_secs_f64();
        costs.push(game.still()?);
        complete += u32::from(game.statistics().complete);
        std::thread::sleep((FRAME * frame).saturating_sub(start.elapsed()));
    }
    let (seconds, device_kib) = (start.elapsed().as_secs_f64(), game.host.renderer.gpu().allocated_bytes() >> 10);
    Ok(json!({"frame": summary(&costs), "complete_frames": complete, "seconds": seconds, "device_kib": device_kib}))
}

fn memory(lighting: Lighting) -> Result<Value> {
    travel(Game::new(lighting, 4, Detail::Full)?, 16)
}

fn far_memory(lighting: Lighting) -> Result<Value> {
    travel(over_the_summits(lighting)?, 2500)
}

/// The most memory held in each tenth of 100,000 blocks, with all in range loaded and uploaded after each stride.
fn travel(mut game: Game, stride: u32) -> Result<Value> {
    let (mut device, mut host) = ([0; 10], [None; 10]);
    for tenth in 0..10 {
        for _ in 0..10_000 / stride {
            game.eye.x += f64::from(stride);
            game.settle()?;
            device[tenth] = device[tenth].max(game.host.renderer.gpu().allocated_bytes() >> 10);
            host[tenth] = host[tenth].max(resident_kib());
        }
    }
    Ok(json!({"device_kib": device, "host_kib": host}))
}

/// The process's resident memory, on Linux.
fn resident_kib() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    status.split_once("VmRSS:")?.1.split_whitespace().next()?.parse().ok()
}

/// The choices that the command line names, or all if it names none.
fn chosen<T>(choices: impl IntoIterator<Item = (&'static str, T)>) -> Vec<(&'static str, T)> {
    let (named, others): (Vec<_>, _) =
        choices.into_iter().partition(|(name, _)| std::env::args().any(|arg| arg == *name));
    if named.is_empty() { others } else { named }
}

fn main() -> Result<()> {
    for (case, run) in chosen([
        ("edits", edits as fn(_) -> _),
        ("flight", flight),
        ("memory", memory),
        ("far-flight", far_flight),
        ("far-memory", far_memory),
    ]) {
        for (name, lighting) in chosen([("flat", Lighting::Flat), ("smooth", Lighting::Smooth)]) {
            println!("{}", json!({"case": case, "lighting": name, "result": run(lighting)?}));
        }
    }
    Ok(())
}
