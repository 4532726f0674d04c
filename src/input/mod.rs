//! Turns paths, pipes, archives and a live cluster into named streams of byte blocks.

mod archive;
mod blocks;
pub mod cluster;
mod dump;
mod gzip;
mod layout;
mod pipe;
mod shelf;
mod unpack;
mod walk;

pub use blocks::{Block, Blocks, BufferPool};
pub use layout::{Address, OWN_ARTIFACTS, is_gather_time, is_kind_version, is_snapshot, may_fail};
pub use shelf::{Shelf, Shelved};
pub use unpack::{Stream, Visitor, decoded, read, read_feed};
pub use walk::{Entry, is_pipe, is_stdin, walk};
