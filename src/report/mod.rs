//! Turns a report into bytes, one file a format.
//!
//! Secrets and control characters are already masked. What is left to each format is its own syntax:
//! text from the input must stay text in Markdown, HTML, XML and the shell.

pub mod compare;
pub mod explain;
pub mod fleet;
pub mod html;
pub mod json;
pub mod junit;
pub mod live;
pub mod markdown;
pub mod table;
pub mod tally;
pub mod top;
pub mod why;
pub mod wide;

pub mod layout;
pub mod markup;
pub mod overview;
pub mod words;

mod difference;
mod listing;
mod next_step;
mod paths;
mod story;

#[cfg(test)]
mod tests;
