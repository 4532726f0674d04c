//! Turns paths, pipes and archives into named streams of byte blocks.

mod blocks;
mod dump;
mod layout;
mod pipe;
mod unpack;
mod walk;

pub use blocks::{Block, Blocks, BufferPool};
pub use unpack::{Stream, Visitor, read};
pub use walk::{Entry, walk};
