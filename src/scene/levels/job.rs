//! Extracts all the chunks of a node.

use rayon::prelude::*;

use super::supply::Order;
use crate::extract::{Extracted, Sunlight, Surroundings};
use crate::geom::Node;
use crate::registry::Registry;
use crate::scene::workers::{Attempt, Job, Work, outcome_of};
use crate::sizing::Load;

/// A column of more chunks than this is shared out among threads.
const CHUNKS_PER_TASK: usize = 32;

pub struct NodeJob {
    pub ticket: u64,
    /// Of [`Node::around`].
    pub orders: [Order; 9],
    /// As [`Surroundings::caps`].
    pub caps: u8,
    /// As [`Sunlight::least`], for smooth light.
    pub light: Option<u8>,
}

pub struct NodeOutcome {
    pub node: Node,
    pub ticket: u64,
    pub caps: u8,
    /// Each with its y.
    pub chunks: Vec<(i32, Extracted)>,
    pub load: Load,
}

impl Work for NodeJob {
    type Outcome = NodeOutcome;
    const JOBS_PER_TASK: usize = 1;
    const PARALLEL_FROM: usize = 0;

    fn run(self, registry: &Registry) -> Attempt<NodeOutcome> {
        let Self { ticket, orders, caps, light } = self;
        let (node, blocks) = (orders[4].node, orders.each_ref().map(Order::read));
        // The source may have added blocks for these columns.
        let registry = &registry.latest();
        let heights = || blocks.each_ref().map(|blocks| blocks.heights(registry, node.level));
        let (columns, sunlight) =
            (blocks.each_ref().map(|blocks| &blocks.column), light.map(|least| Sunlight { heights: heights(), least }));
        let chunks = columns[4].shared().par_iter().with_min_len(CHUNKS_PER_TASK);
        let jobs = chunks.filter_map(|&(y, _)| Surroundings::in_node(node, y, columns, caps, sunlight.clone()));
        let attempts: Vec<_> = jobs.map(|around| Job { ticket, around }.run(registry)).collect();

        let mut failure = None;
        let outcomes = attempts.into_iter().map(|attempt| outcome_of(attempt, &mut failure));
        let chunks: Vec<_> = outcomes
            .map(|outcome| (outcome.at.y, outcome.chunk))
            .filter(|(_, chunk)| !chunk.segments.is_empty())
            .collect();
        let load = chunks.iter().fold(Load::default(), |sum, (_, chunk)| sum.plus(chunk.load()));
        (NodeOutcome { node, ticket, caps, chunks, load }, failure)
    }
}
