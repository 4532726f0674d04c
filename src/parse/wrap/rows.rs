//! Tells a table that was wrapped between words from rows that go on in the next line.

use std::collections::HashSet;

use super::joint::{LEAST_BREAKS, Wrap, fills, first_word, is_stray, leaves_no_room, page_width};
use crate::parse::start::starts_table;
use crate::parse::table::{age, cells};
use crate::parse::{Format, lines};

/// A loop that polls may print so many lines, such as a date, above each header.
const TITLE_LINES: usize = 3;
/// A few messages of two lines may come again and again. Wrapping breaks all the others too.
const LEAST_CONTINUATIONS: usize = 3;

pub fn find(text: &str, columns: usize) -> Option<Wrap> {
    let column = page_width(text)?;
    let all = Vec::from_iter(lines(text));
    let (mut breaks, mut others, mut is_rest) = (Vec::new(), 0, false);
    let mut continuations = HashSet::new();
    for (at, &[line, next]) in all.array_windows().enumerate() {
        let is_title = || all[at + 1..].iter().take(TITLE_LINES + 1).any(|line| starts_table(line));
        let goes_on = is_stray(line, next, Format::Table { columns }) && !end_alike(line, next) && !is_title();
        let begins_row = !is_rest && cells(line).count() > 1;
        is_rest = goes_on && (leaves_no_room(line, next, column) || (begins_row && cells(next).count() > 1));
        if begins_row && is_rest {
            breaks.push(line);
            continuations.insert(first_word(next));
        }
        others += usize::from(begins_row && goes_on && !is_rest);
    }
    let is_common = breaks.len() >= LEAST_BREAKS.max(others * 3).max(all.len() / 10);
    // Lines that all fill the page were broken at one column.
    let least_early = if breaks.iter().all(|line| line.ends_with(' ')) { 1 } else { LEAST_BREAKS };
    let is_ragged = breaks.iter().filter(|line| !fills(line, column)).count() >= least_early;
    let is_cut = |line: &&str| line.ends_with(' ') || cells(line).count() < columns;
    let is_telling = continuations.len() >= LEAST_CONTINUATIONS || breaks.iter().any(is_cut);
    (is_common && is_ragged && is_telling).then_some(Wrap::Before(column))
}

/// Two rows with many blank cells still end in the same column, or each in its age.
fn end_alike(line: &str, next: &str) -> bool {
    let [a, b] = [line, next].map(|line| {
        let last = cells(line).last().unwrap_or(line);
        (last.as_ptr().addr() - line.as_ptr().addr(), last != "0" && age(last).is_some())
    });
    a.0 == b.0 || (a.1 && b.1)
}
