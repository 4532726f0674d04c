//! Tells wrapping from many lines of one length.

use std::cell::LazyCell;
use std::collections::HashSet;

use super::joint::{NARROWEST_WINDOW, can_continue, fills, first_word, is_frame};
use crate::parse::table::cells;
use crate::parse::{Format, is_yaml_key, lines};

const WIDEST_WINDOW: usize = 500;

/// A wrapped paste has many lines of exactly the greatest length, and some of them break where no line would end.
pub fn find(text: &str, format: Format) -> Option<usize> {
    let mut column = 0;
    for line in lines(text) {
        if line.len() > column {
            column = column.max(line.chars().count());
            if column > WIDEST_WINDOW {
                return None;
            }
        }
    }
    let is_full = |line: &str| fills(line, column);
    // In a document one is enough, since little can begin a line there.
    let least_full = if matches!(format, Format::Yaml | Format::Json { .. }) { 1 } else { 2 };
    if column < NARROWEST_WINDOW || lines(text).filter(|line| is_full(line)).count() < least_full {
        return None;
    }
    let all: Vec<&str> = lines(text).chain([""]).collect();
    let openers = LazyCell::new(|| {
        let after_short = all.windows(2).filter(|pair| !is_full(pair[0])).map(|pair| pair[1]);
        HashSet::<&str>::from_iter(after_short.chain([all[0]]).map(first_word).filter(|word| !word.is_empty()))
    });
    let is_broken = |[line, next, after_next]: [&str; 3]| match format {
        Format::Table { .. } => cells(line).count() > 2 && !next.is_empty(),
        Format::Json { .. } => line.starts_with(' ') && next.starts_with(|c| c != '}'),
        Format::Yaml => {
            let is_loose = next.starts_with(|c| !matches!(c, '-' | '#' | ' ')) && !next.contains(':');
            breaks_word(line, next) || (line.starts_with(' ') && is_loose)
        }
        _ if is_open_json(line) => true,
        // A loop repeats its longest line too. What follows that is a stack frame, or opens as other lines do.
        _ => breaks_word(line, next) && !openers.contains(first_word(next)) && !is_frame(next, after_next),
    };
    let is_table = matches!(format, Format::Table { .. });
    let (mut full, mut continued, mut has_break) = (0, 0, false);
    for &[line, next, after_next] in all.array_windows::<3>().filter(|[line, ..]| is_full(line)) {
        full += 1;
        if can_continue(line, next, format) && (is_table || !next.starts_with("  ")) {
            continued += 1;
            has_break |= is_broken([line, next, after_next]);
        }
    }
    // A table's rows have few widths, so many may happen to be just as wide as the window.
    (has_break && continued * 4 >= full * if is_table { 2 } else { 3 }).then_some(column)
}

fn breaks_word(line: &str, next: &str) -> bool {
    line.ends_with(|c: char| c.is_ascii_alphanumeric())
        && next.starts_with(|c: char| c.is_ascii_lowercase() || c.is_ascii_digit())
        && !is_yaml_key(next)
}

fn is_open_json(line: &str) -> bool {
    line.starts_with("{\"") && !line.trim_end().ends_with('}')
}
