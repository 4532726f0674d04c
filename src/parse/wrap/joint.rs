//! Tells where a line was broken, and joins it again.

use crate::parse::Format;
use crate::parse::start::starts_anew;
use crate::parse::table::{cells, first_gap_end};
use crate::parse::text::{Text, join_lines, lines};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wrap {
    /// Every line was broken at this column.
    At(usize),
    /// Lines were broken at the last space before this column, so that no break is certain.
    Before(usize),
}

impl Wrap {
    /// True if `next` cannot be the rest of `line`.
    pub fn ends_line(self, line: &str, next: &str, format: Format) -> bool {
        self.joint(line, next, format).is_none()
    }

    pub fn undo(self, text: &str, format: Format) -> String {
        let mut before = None;
        // Blank lines may stand in for those that were joined before.
        join_lines(lines(text).map(|line| match line {
            "" => (line, Some("")),
            _ => (line, before.replace(line).and_then(|before| self.joint(before, line, format))),
        }))
    }

    /// What the break took out, if `next` is the rest of `line`.
    fn joint(self, line: &str, next: &str, format: Format) -> Option<&'static str> {
        match self {
            Wrap::At(column) => (fills(line, column) && can_continue(line, next, format)).then_some(""),
            Wrap::Before(column) => {
                let was_one_word = width(line) == column && !line.contains([' ', '\t']);
                let joint = match format {
                    Format::Table { columns } if cells(line).count() + cells(next).count() <= columns => "  ",
                    _ if was_one_word || line.ends_with([' ', '\t']) => "",
                    _ => " ",
                };
                (is_stray(line, next, format) && leaves_no_room(line, next, column)).then_some(joint)
            }
        }
    }
}

/// `next` is neither a record of its own nor a line of a diff or a stack trace, nor has it the same envelope.
pub(super) fn is_stray(line: &str, next: &str, format: Format) -> bool {
    let is_indented = matches!(next.as_bytes(), [b'\t', ..] | [b' ' | b'+' | b'-', b' ' | b'\t', ..]);
    !next.is_empty()
        && (!is_indented || matches!(format, Format::Table { .. }))
        && can_continue(line, next, format)
        && first_word(line) != first_word(next)
}

/// Some programs leave a part of the width unused, to even out their lines.
pub(super) fn leaves_no_room(line: &str, next: &str, column: usize) -> bool {
    (width(line) + 1 + first_word(next).len()) * 5 > column * 4
}

/// Some programs count a tab as one column, and some as it shows.
pub(super) fn fills(line: &str, column: usize) -> bool {
    (line.len() >= column && line.chars().count() == column) || (line.cut_at(b'\t').is_some() && width(line) == column)
}

pub(super) fn width(line: &str) -> usize {
    line.chars().fold(0, |width, c| if c == '\t' { width / 8 * 8 + 8 } else { width + 1 })
}

pub(super) fn can_continue(full_line: &str, next: &str, format: Format) -> bool {
    // A break may fall just before a value that looks like the start of a record: an object, or a quoted time.
    let opens_object = next.starts_with('{') && full_line.ends_with([':', ',', '[', '=', ' ', '\t']);
    let opens_string = full_line.ends_with(":\"") || full_line.ends_with("=\"");
    match format {
        Format::Table { columns } => {
            let is_aligned = first_gap_end(next).is_some_and(|end| Some(end) == first_gap_end(full_line));
            !is_aligned && cells(full_line).count().max(2) + cells(next).count() <= columns + 1
        }
        Format::Yaml | Format::Json { .. } if next.starts_with("  ") => false,
        _ => opens_object || opens_string || !starts_anew(next),
    }
}

pub(super) fn first_word(line: &str) -> &str {
    line.cut_at(b' ').map_or(line, |(word, _)| word)
}
