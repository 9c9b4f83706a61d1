//! A registry that grows while it is in use. The oracle is one that was finished with the same blocks, in another order.

mod blocks;
mod extending;
#[allow(dead_code, reason = "the tests of a living world use the rest")]
#[path = "../living/host.rs"]
mod host;
mod pictures;
