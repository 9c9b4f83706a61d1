//! The batcher against a stable sort, and its protocol and counters.

use std::cell::RefCell;
use std::collections::{BTreeMap, VecDeque};

use ashvox::atlas::Atlases;
use ashvox::sprite::{Batcher, Slot, Sprite, UvRect, isometric_depth_key, view_depth_key};
use ashvox::{Camera, Error};
use fastrand::Rng;

use crate::support::*;

thread_local! {
    static WARNINGS: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

struct Logger;

impl log::Log for Logger {
    fn enabled(&self, _: &log::Metadata) -> bool {
        true
    }

    fn log(&self, record: &log::Record) {
        WARNINGS.with_borrow_mut(|warnings| warnings.push(record.args().to_string()));
    }

    fn flush(&self) {}
}

fn any_sprite() -> Sprite {
    Sprite::new(Atlases::new().add(plain([1, 1], RED)).unwrap(), [0.0; 2])
}

#[test]
fn every_frame_equals_a_stable_sort_through_overflow_and_wrap_around() {
    for seed in 0..100 {
        let random = &mut Rng::with_seed(seed);
        let atlases = random.usize(1..20);
        let images = noisy_images(random, &mut Atlases::new(), atlases);
        let capacity = random.choice([1, 2, 7, 100, 255, 256, 1000, 3000]).unwrap();
        let mut batcher = Batcher::new(capacity).unwrap();
        let (mut gone, mut dropped, mut overrides, mut declared, mut peak) = (Vec::new(), 0, 0, 0, 0);
        for _ in 0..5 {
            batcher.begin();
            // Each mix of varying and constant digits takes its own way through the sort.
            let mask = random.choice([
                0,
                3,
                0x00c0_001f,
                0x7ff,
                0x1800,
                0x3fff,
                0xc000_0003,
                0x00c0_3fff,
                random.clone().u32(..),
                !0,
            ]);
            let (images, constant) = (&images[..random.usize(1..=images.len())], random.u32(..) & !mask.unwrap());
            let (mut live, earlier_overrides) = (VecDeque::<(Slot, Sprite)>::new(), overrides);
            for _ in 0..random.usize(..=3 * capacity) {
                let mut sprite = random_sprite(random, images, mask.unwrap());
                sprite.depth_key |= constant;
                (sprite.frame, sprite.depth_override) = (random.u32(..), random.u8(..9) == 0);
                sprite.uv = UvRect::new([random.f32(), 0.0], [1.0, random.f32()]);
                live.push_back((batcher.add(sprite).unwrap(), sprite));
                (declared, overrides) = (declared + 1, overrides + u64::from(sprite.depth_override));
                if live.len() > capacity {
                    gone.extend(live.pop_front().map(|(slot, _)| slot));
                    dropped += 1;
                }
            }
            let batches = batcher.build().unwrap();

            live.make_contiguous().sort_by_key(|(_, sprite)| sprite.depth_key);
            assert!(batches.slots().eq(live.iter().map(|&(slot, _)| slot)), "seed {seed}");
            let mut groups = BTreeMap::<_, Vec<_>>::new();
            for (slot, sprite) in &live {
                groups.entry((sprite.image.atlas(), sprite.material, sprite.blend)).or_default().push(*slot);
            }
            let published =
                batches.groups().map(|group| ((group.atlas, group.material, group.blend), group.slots().collect()));
            assert!(published.eq(groups), "seed {seed}");

            assert!(live.iter().all(|&(slot, sprite)| batcher.at(slot) == sprite));
            assert!(gone.iter().all(|&slot| batcher.get(slot).is_none()));
            let counters = (batcher.dropped_total(), batcher.override_total(), batcher.override_count());
            assert_eq!(counters, (dropped, overrides, overrides - earlier_overrides));
            peak = live.len().max(peak);
            let pool = batcher.pool_statistics();
            assert_eq!(
                (pool.capacity, pool.in_use, pool.peak, pool.declared_total),
                (capacity, live.len(), peak, declared)
            );
            gone.extend(live.iter().map(|&(slot, _)| slot));
        }
    }
}

#[test]
fn calls_out_of_turn_and_impossible_capacities_are_errors() {
    assert!(matches!(Batcher::new(0), Err(Error::Invalid(_))));
    assert!(matches!(Batcher::new(usize::MAX), Err(Error::Limit(_))));
    let mut batcher = Batcher::new(4).unwrap();
    assert!(!batcher.is_built() && batcher.batches().is_err());
    assert_eq!(batcher.build().unwrap().groups().len(), 0);
    assert!(batcher.build().is_err() && batcher.add(any_sprite()).is_err());
    assert!(batcher.is_built() && batcher.batches().is_ok() && batcher.is_empty());
    batcher.begin();
    batcher.begin();
    assert!(batcher.add(any_sprite()).is_ok() && batcher.batches().is_err());
}

#[test]
fn a_frame_takes_65536_distinct_images_and_refuses_the_next() {
    let (mut atlases, mut batcher) = (Atlases::new(), Batcher::new(70_000).unwrap());
    let mut add =
        || batcher.add(Sprite::new(atlases.add_to(ashvox::atlas::Placement::Unmanaged, plain([1, 1], RED))?, [0.0; 2]));
    assert!((0..65_536).all(|_| add().is_ok()) && matches!(add(), Err(Error::Limit(_))));
    assert!(batcher.build().unwrap().groups().map(|group| group.slots().len()).eq([1; 65_536]));
}

#[test]
fn overflow_warns_at_a_limited_rate_and_overrides_once_a_frame() {
    log::set_logger(&Logger).unwrap();
    log::set_max_level(log::LevelFilter::Warn);
    let (sprite, mut batcher) = (Sprite { depth_override: true, ..any_sprite() }, Batcher::new(2).unwrap());
    let start = std::time::Instant::now();
    for _ in 0..100 {
        batcher.begin();
        assert!((0..10).all(|_| batcher.add(sprite).is_ok()) && batcher.build().is_ok());
    }
    let count = |word| WARNINGS.with_borrow(|warnings| warnings.iter().filter(|text| text.contains(word)).count());
    assert_eq!(count("override"), 100);
    assert!((1..=1 + start.elapsed().as_secs()).contains(&(count("dropped") as u64)));
}

#[test]
fn a_slot_takes_at_most_68_bytes() {
    assert!(Batcher::new(50_000).unwrap().pool_statistics().bytes <= 68 * 50_000);
}

#[test]
fn isometric_keys_round_ties_away_from_zero_and_saturate() {
    let key = |layer: i32, depth: i32| ((layer + 512) as u32) << 22 | (depth + (1 << 21)) as u32;
    assert_eq!(isometric_depth_key([2.0, 3.5], 1, 0), key(0, 72));
    assert_eq!(isometric_depth_key([1.0 / 32.0, 0.0], 0, 3), key(3, 1));
    assert_eq!(isometric_depth_key([-5.0 / 32.0, 0.0], -2, -3), key(-3, 29));
    assert_eq!(isometric_depth_key([(1.0_f32 / 32.0).next_down(), 0.0], 0, 0), key(0, 0));
    assert_eq!(isometric_depth_key([f32::INFINITY, 0.0], i32::MIN, i32::MAX), u32::MAX);
    assert_eq!(isometric_depth_key([-1e30, 0.0], i32::MAX, i32::MIN), 0);
    assert_eq!(isometric_depth_key([1e6, 0.0], 0, 0), key(1, -1 << 21) - 1);
    assert_eq!(isometric_depth_key([1e6, 0.0], 1_000_000, 0), key(0, 0));
}

#[test]
fn view_keys_follow_depth_and_not_distance() {
    let camera = Camera::look_at([3e7, 0.0, 0.0], [3e7, 0.0, -9.0]);
    let keys =
        [[0.0, -1e4], [0.0, -2.001], [50.0, -2.0], [0.0, 1.0]].map(|[x, z]| view_depth_key(&camera, [3e7 + x, 0.0, z]));
    assert!(keys.is_sorted_by(|far, near| far < near));
}
