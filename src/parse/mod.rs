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
pub mod outline;
mod record;
pub mod skim;
pub mod stamp;
pub mod table;
mod text;
pub mod yaml;

pub use clean::clean;
pub use header::Level;
pub use layout::{Format, Layout};
pub use record::Record;
pub use text::{Text, count_lines, first_line, lines};
