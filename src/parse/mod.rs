//! Turns blocks into borrowed log records and API documents.

pub mod assemble;
mod clean;
pub mod documents;
mod ending;
pub mod envelope;
pub mod fields;
mod header;
pub mod json;
mod layout;
mod logfmt;
#[allow(dead_code)]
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
pub use header::Level;
pub use layout::{Format, Layout, holds_log};
pub use record::Record;
pub use start::{is_yaml_key, starts_anew};
pub use text::{ByteSet, Text, byte_set, clip, count_lines, find_any, first_line, lines};
