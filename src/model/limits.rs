//! The limits that `docs/damage.md` states. Each is far above real use.

/// Bytes in one line, log record or document.
pub const RECORD_BYTES: usize = 64 << 20;
/// Archives and compression layers inside each other.
pub const NESTING: usize = 12;
/// Levels in a YAML or JSON document.
pub const DEPTH: usize = 128;
/// Values that aliases may add to one YAML document.
pub const ALIAS_NODES: usize = 100_000;
/// Histories kept in one run: one for each object, source and thing done to it.
pub const TRACKS: usize = 4_000_000;
/// Containers whose lines share one stream.
pub const WRITERS: usize = 50_000;
/// Memory for the objects in archives and listings that may explain a finding. Those past it are not used.
pub const SHELF_BYTES: usize = 20 << 20;
/// Bytes in one file of such objects.
pub const SHELVED_FILE_BYTES: usize = 8 << 20;

pub fn record_too_large(what: &str) -> String {
    format!("{what} is over the limit of {} MiB", RECORD_BYTES >> 20)
}
