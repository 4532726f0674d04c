//! Tells a table that was wrapped between words from rows that go on in the next line.

use super::{LEAST_BREAKS, Wrap, fills, is_stray, last_word, leaves_no_room, page_width};
use crate::parse::start::starts_table;
use crate::parse::table::cells;
use crate::parse::{Format, lines};

/// A loop that polls may print so many lines, such as a date, above each header.
const TITLE_LINES: usize = 3;

pub fn find(text: &str, columns: usize) -> Option<Wrap> {
    let column = page_width(text)?;
    let all = Vec::from_iter(lines(text));
    let (mut breaks, mut others, mut is_rest) = (Vec::new(), 0, false);
    for (at, &[line, next]) in all.array_windows().enumerate() {
        let is_title = || all[at + 1..].iter().take(TITLE_LINES + 1).any(|line| starts_table(line));
        let goes_on = is_stray(line, next, Format::Table { columns }) && !is_title();
        let begins_row = !is_rest && cells(line).count() > 1;
        // Two rows have too many cells between them to be taken for one.
        is_rest = goes_on && (leaves_no_room(line, next, column) || (begins_row && cells(next).count() > 1));
        if begins_row && is_rest {
            breaks.push(line);
        }
        others += usize::from(begins_row && goes_on && !is_rest);
    }
    let is_common = breaks.len() >= LEAST_BREAKS.max(others * 3).max(all.len() / 10);
    // Lines that all fill the page were broken at one column.
    let least_early = if breaks.iter().all(|line| line.ends_with(' ')) { 1 } else { LEAST_BREAKS };
    let is_ragged = breaks.iter().filter(|line| !fills(line, column)).count() >= least_early;
    // Whole rows that all end alike may hold one message of two lines.
    let is_telling =
        |line: &&str| line.ends_with(' ') || cells(line).count() < columns || last_word(line) != last_word(breaks[0]);
    (is_common && is_ragged && breaks.iter().any(is_telling)).then_some(Wrap::Before(column))
}
