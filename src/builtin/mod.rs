//! The blocks that come with the library.
