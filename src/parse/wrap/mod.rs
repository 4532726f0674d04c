//! Finds and undoes the breaking of long lines, as terminals do at one column and mail does between words.

mod breaks;
mod joint;

pub use self::breaks::find;
pub use self::joint::Wrap;
