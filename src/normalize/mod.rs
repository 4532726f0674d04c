//! Turns names, messages and diffs into identities, fingerprints and field paths.

pub mod name;
