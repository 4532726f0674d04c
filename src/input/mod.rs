//! Turns paths, pipes and archives into named streams of byte blocks.

mod archive;
mod blocks;
mod dump;
mod gzip;
mod layout;
mod pipe;
mod unpack;
mod walk;

pub use blocks::{Block, Blocks, BufferPool};
pub use layout::{OWN_ARTIFACTS, is_gather_time, is_kind_version, may_fail};
pub use unpack::{Stream, Visitor, decoded, read};
pub use walk::{Entry, is_pipe, is_stdin, walk};
