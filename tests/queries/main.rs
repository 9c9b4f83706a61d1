//! Blocks' boxes, rays and moving boxes. The oracles try every cuboid and triangle that the models were made from.

mod boxes;
mod rays;
mod scenery;
mod sweeps;
