//! Turns names, messages and diffs into identities, fingerprints and field paths.

pub mod change;
pub mod diff;
pub mod error;
pub mod family;
pub mod kind;
pub mod lexicon;
pub mod memo;
pub mod message;
pub mod name;
pub mod secret;
pub mod state;
pub mod value;
