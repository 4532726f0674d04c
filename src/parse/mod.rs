//! Turns blocks into borrowed log records and API documents.

pub mod assemble;
pub mod buried;
mod clean;
pub mod documents;
mod ending;
pub mod envelope;
pub mod export;
pub mod fields;
mod format;
mod header;
mod incidentals;
pub mod json;
mod layout;
mod logfmt;
pub mod metrics;
pub mod outline;
mod paste;
mod record;
pub mod skim;
pub mod stamp;
mod start;
pub mod table;
mod text;
pub mod tree;
mod wrap;
mod yaml;

pub use clean::clean;
pub use ending::Ending;
pub use format::Format;
pub use header::Level;
pub use incidentals::Incidentals;
pub use layout::Layout;
pub use record::{ECHOED_EVENT, Record};
pub use start::{holds_log, is_yaml_key, starts_anew};
pub use text::{
    ByteSet, Text, byte_set, clip, count_lines, find_any, first_line, lines, mark_if_clipped, with_ellipsis,
};
