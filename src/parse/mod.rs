//! Turns blocks into borrowed log records and API documents.

pub mod assemble;
mod clean;
pub mod documents;
pub mod envelope;
pub mod fields;
mod header;
pub mod json;
mod layout;
mod logfmt;
mod record;
pub mod stamp;
pub mod table;
pub mod yaml;

pub use clean::clean;
pub use header::Level;
pub use layout::{Format, Layout};
pub use record::Record;

/// The lines of `text`, without their newlines.
pub fn lines(text: &str) -> impl Iterator<Item = &str> {
    let mut start = 0;
    let unfinished = (!text.is_empty() && !text.ends_with('\n')).then_some(text.len());
    memchr::memchr_iter(b'\n', text.as_bytes()).chain(unfinished).map(move |end| {
        let line = &text[start..end];
        start = end + 1;
        line
    })
}

pub fn first_line(text: &str) -> &str {
    memchr::memchr(b'\n', text.as_bytes()).map_or(text, |end| &text[..end])
}

pub fn count_lines(text: &str) -> u64 {
    memchr::memchr_iter(b'\n', text.as_bytes()).count() as u64
}
