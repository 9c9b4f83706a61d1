//! Times a frame of sprites on the CPU, against the same work done with `Vec` and the standard stable sort.
//!
//! Both declare the sprites, order them back to front, group them, and write what the device reads. They take
//! turns, and each figure is a median. The last line is JSON for 50,000 sprites in 30 groups. It fails if that case
//! misses a target.

#[path = "../tests/sprites/counting.rs"]
mod counting;
#[path = "common/crowd.rs"]
mod crowd;

use std::hint::black_box;
use std::time::Instant;

use ashvox::sprite::{Batcher, Layer, Sprite, Submission};
use ashvox::{Frame, Gpu, GpuOptions, Headless, Result};

use crate::crowd::{Scene, batched_frame};

const MOST_DRAWS: usize = 30;
const LEAST_SPEEDUP: f64 = 3.0;
const MOST_BYTES_PER_SLOT: f64 = 68.0;

/// It keeps its list from frame to frame, and sorts just once, so it has the groups but not the exact order.
#[inline(never)]
fn plain_frame(scene: &Scene, sprites: &mut Vec<Sprite>, instances: &mut [[f32; 12]]) -> usize {
    let group = |sprite: &Sprite| (sprite.image.atlas(), sprite.material, sprite.blend);
    sprites.clear();
    sprites.extend(scene.sprites());
    sprites.sort_by_key(|sprite| (group(sprite), sprite.depth_key));
    for (sprite, instance) in sprites.iter().zip(instances) {
        let Sprite { position, rotation, scale, anchor, tint, frame, .. } = *sprite;
        let [x, y, z] = position.to_array();
        let [tint, frame] = [u32::from_le_bytes(tint), frame].map(f32::from_bits);
        *instance = [x, y, z, rotation, scale.x, scale.y, anchor.x, anchor.y, 0.0, 1.0, tint, frame];
    }
    sprites.chunk_by(|one, other| group(one) == group(other)).count()
}

struct Figures {
    cpu_ms: f64,
    baseline_ms: f64,
    allocations: f64,
    bytes_per_slot: f64,
    /// Exact, then grouped.
    draws: [usize; 2],
}

fn milliseconds<T>(work: impl FnOnce() -> T) -> (f64, T) {
    let start = Instant::now();
    let result = black_box(work());
    (start.elapsed().as_secs_f64() * 1e3, result)
}

fn median(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}

fn measure(scene: &Scene, target: &mut Headless) -> Result<Figures> {
    let count = scene.entities.len();
    let frames = (5_000_000 / count).clamp(7, 2001);
    let (mut batcher, mut list, mut instances) = (Batcher::new(count)?, Vec::new(), vec![[0.0; 12]; 2 * count]);
    let (mut batched, mut plain, mut allocations) = (Vec::new(), Vec::new(), 0);
    for _ in 0..frames {
        let mut outcome = (0.0, Ok(()));
        let room = bytemuck::cast_slice_mut(black_box(&mut instances));
        allocations += counting::allocations(|| outcome = milliseconds(|| batched_frame(scene, &mut batcher, room)));
        batched.push(outcome.1.map(|()| outcome.0)?);
        let (time, groups) = milliseconds(|| plain_frame(scene, &mut list, black_box(&mut instances)));
        plain.push(time);
        assert_eq!(groups, batcher.batches()?.groups().len());
    }

    // The draws are those that a renderer really records.
    let mut draws = |submission| {
        target
            .submit(&Frame::of_sprites(&scene.atlases, &[Layer { submission, ..Layer::screen(batcher.batches()?) }]))?;
        target.wait().map(|()| target.renderer().sprite_statistics().draws)
    };
    Ok(Figures {
        cpu_ms: median(batched),
        baseline_ms: median(plain),
        allocations: allocations as f64 / frames as f64,
        bytes_per_slot: batcher.pool_statistics().bytes as f64 / count as f64,
        draws: [draws(Submission::Exact)?, draws(Submission::Grouped)?],
    })
}

fn main() -> Result<()> {
    let mut target = Headless::new(&Gpu::new(&GpuOptions::default())?, [1, 1])?;
    println!("sprites groups      keys   cpu ms baseline ms speed-up bytes/slot allocations draws grouped");
    let mut run = |sprites, groups, isometric| {
        let figures = measure(&Scene::new(sprites, groups, isometric)?, &mut target)?;
        let Figures { cpu_ms, baseline_ms, allocations, bytes_per_slot, draws: [exact, grouped] } = figures;
        let (keys, speedup) = (if isometric { "isometric" } else { "random" }, baseline_ms / cpu_ms);
        print!("{sprites:7} {groups:6} {keys:>9} {cpu_ms:8.4} {baseline_ms:11.4} {speedup:8.1} ");
        println!("{bytes_per_slot:10.1} {allocations:11} {exact:5} {grouped:7}");
        Result::<_>::Ok(figures)
    };
    for (sprites, groups) in [(100, 30), (1_000_000, 30), (50_000, 1), (50_000, 2000)] {
        run(sprites, groups, true)?;
    }
    run(50_000, 30, false)?;
    let Figures { cpu_ms, baseline_ms, allocations, bytes_per_slot, draws: [draws, grouped_draws] } =
        run(50_000, 30, true)?;
    let json = serde_json::json!({
        "cpu_ms": cpu_ms, "baseline_ms": baseline_ms, "draws": draws, "grouped_draws": grouped_draws,
        "allocations": allocations, "bytes_per_slot": bytes_per_slot,
    });
    println!("{json}");
    assert!(draws.max(grouped_draws) <= MOST_DRAWS && allocations == 0.0 && bytes_per_slot <= MOST_BYTES_PER_SLOT);
    assert!(baseline_ms >= LEAST_SPEEDUP * cpu_ms, "the batcher is not {LEAST_SPEEDUP} times as fast as the baseline");
    Ok(())
}
