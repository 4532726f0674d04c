//! Keeps a bounded summary of each subject's events, true to time. It knows nothing about loops.
//!
//! While input is read, each source's events go into a [`Ledger`]. A [`History`] is made from ledgers alone, so it
//! can be made at any moment, and the order in which files were read does not matter.

pub mod clock;
pub mod clusters;
mod dormant;
mod files;
mod joined;
mod ledger;
mod series;
mod source;
mod stretch;
mod timeline;
mod track;

pub use joined::History;
pub use ledger::{Ledger, Purpose};
pub use series::{Piece, Series};
pub use source::{End, Frame, Input};
pub use track::{Track, Variant};

use crate::spread;

pub fn build<'a>(inputs: &[&'a Input<'a>], frame: Frame, threads: usize) -> Vec<History<'a>> {
    spread::map(&files::group(inputs, frame), threads, |inputs| History::new(inputs, frame))
}
