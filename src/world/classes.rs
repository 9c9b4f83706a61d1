//! How extraction treats each cell of a chunk. A chunk and its six neighbours all ask, so the chunk keeps it.

use super::{Chunk, Rows};
use crate::registry::{Class, Looks};

#[derive(Debug)]
pub enum Classes {
    Cubes,
    /// The cubes, and the blocks that are neither cubes nor empty. Most chunks have only one kind or the other.
    Mixed([Option<Box<Rows>>; 2]),
}

impl Classes {
    pub fn new(looks: &Looks, chunk: &Chunk) -> Self {
        let classes = || chunk.palette().iter().map(|&block| looks.class(block));
        if classes().all(|class| class == Class::Cube) {
            return Self::Cubes;
        }
        let cells_of = |wanted| {
            let flags = || classes().map(|class| u8::from(class == wanted)).collect::<Vec<_>>();
            classes().any(|class| class == wanted).then(|| Box::new(chunk.rows::<1>(&flags())[0]))
        };
        Self::Mixed([Class::Cube, Class::Other].map(cells_of))
    }

    /// The cubes, and the others.
    pub fn each(&self) -> [&Rows; 2] {
        match self {
            Self::Cubes => [&[u16::MAX; 256], &[0; 256]],
            Self::Mixed(kinds) => kinds.each_ref().map(|rows| rows.as_deref().unwrap_or(&[0; 256])),
        }
    }
}
