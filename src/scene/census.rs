//! How many instances of each batch and facing a page has in each cluster of chunks. From a few hundred clusters the
//! host can bound what a view draws, without waiting for the device or visiting every chunk.

use rustc_hash::FxHashMap;

use super::frustum::{Frustum, Sighting};
use crate::extract::{Cluster, Summary};
use crate::layout::{LISTED_RUNS, LISTED_SLOT, RUNS};

/// By run, with a spare lane so that sums are vectorised.
type RunCounts = [u32; 8];

#[derive(Default)]
struct Counts {
    /// Ascending by batch.
    instances: Vec<(u32, RunCounts)>,
    /// How many segments have the run.
    runs: RunCounts,
    /// Its solid segments and its translucent ones, each as `LISTED_SLOT` and `LISTED_RUNS`, with its member.
    segments: [Vec<(u32, u8)>; 2],
}

/// A cluster that may be in view.
pub struct InView {
    cluster: Cluster,
    sighting: Sighting,
}

#[derive(Default)]
pub struct Census(FxHashMap<Cluster, Counts>);

impl Census {
    pub fn add(&mut self, slot: u32, segment: &Summary) {
        let cluster = self.0.entry(segment.cluster).or_default();
        cluster.count(segment, 1);
        cluster.segments[usize::from(segment.is_translucent())].push((listed(slot, segment.runs()), segment.member));
    }

    pub fn remove(&mut self, slot: u32, segment: &Summary) {
        let cluster = self.0.get_mut(&segment.cluster).expect("the segment was added");
        cluster.count(segment, -1);
        cluster.segments[usize::from(segment.is_translucent())].retain(|&(other, _)| LISTED_SLOT.get(other) != slot);
        cluster.instances.retain(|(_, counts)| *counts != [0; 8]);
        if cluster.instances.is_empty() {
            self.0.remove(&segment.cluster);
        }
    }

    /// Finds the clusters that may be in view, nearest first, so that near surfaces tend to be drawn before those that
    /// they hide.
    pub fn find(&self, frustum: &Frustum, found: &mut Vec<InView>) {
        found.clear();
        found.extend(
            self.0.keys().filter_map(|&cluster| Some(InView { cluster, sighting: frustum.sighting(cluster)? })),
        );
        found.sort_unstable_by_key(|in_view| in_view.sighting.distance);
    }

    /// Adds their instances to each batch's tally. Returns the number of runs that those lie in.
    pub fn tally(&self, found: &[InView], by_batch: &mut [u32]) -> u64 {
        let mut runs = 0;
        for in_view in found {
            let masks: RunCounts =
                std::array::from_fn(|run| u32::from(in_view.sighting.runs >> run & 1).wrapping_neg());
            let sum = |counts: &RunCounts| counts.iter().zip(masks).map(|(count, mask)| count & mask).sum::<u32>();
            let cluster = &self.0[&in_view.cluster];
            cluster.instances.iter().for_each(|(batch, counts)| by_batch[*batch as usize] += sum(counts));
            runs += u64::from(sum(&cluster.runs));
        }
        runs
    }

    /// Lists their solid or their translucent segments, each with those of the tallied runs that may show.
    pub fn list(&self, found: &[InView], translucent: bool, into: &mut Vec<u32>) {
        for InView { cluster, sighting } in found {
            let (segments, mut end) = (&self.0[cluster].segments[usize::from(translucent)], into.len());
            into.resize(end + segments.len(), 0);
            // About half are left out, which a branch would mispredict.
            for &(segment, member) in segments {
                into[end] = segment & listed(LISTED_SLOT.limit() - 1, sighting.members[usize::from(member)]);
                end += usize::from(LISTED_RUNS.get(into[end]) != 0);
            }
            into.truncate(end);
        }
    }
}

pub fn listed(slot: u32, runs: u8) -> u32 {
    LISTED_SLOT.put(slot) | LISTED_RUNS.put(runs.into())
}

impl Counts {
    fn count(&mut self, segment: &Summary, sign: i32) {
        for found in &segment.counts {
            let index =
                self.instances.binary_search_by_key(&found.batch, |&(batch, _)| batch).unwrap_or_else(|index| {
                    self.instances.insert(index, (found.batch, [0; 8]));
                    index
                });
            let count = &mut self.instances[index].1[usize::from(found.run)];
            *count = count.wrapping_add_signed(sign * i32::from(found.count));
        }
        for run in (0..RUNS as usize).filter(|&run| segment.runs() >> run & 1 == 1) {
            self.runs[run] = self.runs[run].wrapping_add_signed(sign);
        }
    }
}
