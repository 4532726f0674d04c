//! Finds and undoes the breaking of long lines, as terminals do at one column and mail does between words.

use std::collections::HashSet;

use super::Format;
use super::start::{is_yaml_key, starts_anew};
use super::table::{cells, first_gap_end};
use super::text::{join_lines, lines};

const NARROWEST_WINDOW: usize = 40;
const WIDEST_WINDOW: usize = 500;
/// Mail and chat wrap well before this. Beyond it, a message of two lines is the likelier explanation.
const WIDEST_PAGE: usize = 160;
const LEAST_BREAKS: usize = 5;
const LEAST_WORDINGS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wrap {
    /// Every line was broken at this column.
    At(usize),
    /// Lines were broken at the last space before this column, so that no break is certain.
    Before(usize),
}

impl Wrap {
    pub fn of(text: &str, format: Format) -> Option<Wrap> {
        let records = narrow_records(text).filter(|_| matches!(format, Format::Lines { .. }));
        let exact = exact_column(text, format).or_else(|| exact_column(records?, format));
        records.and_then(|records| page_width(records, format, exact)).map(Wrap::Before).or(exact.map(Wrap::At))
    }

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
            Wrap::At(column) => (line.chars().count() == column && can_continue(line, next, format)).then_some(""),
            Wrap::Before(column) => {
                let was_one_word = width(line) == column && !line.contains([' ', '\t']);
                let joint = if was_one_word || line.ends_with([' ', '\t']) { "" } else { " " };
                (is_stray(line, next, format) && leaves_no_room(line, next, column)).then_some(joint)
            }
        }
    }
}

fn has_words(line: &str) -> bool {
    line.trim().contains(' ')
}

/// From the first record to the last, unless one is too wide to have been wrapped. Prose has a width of its own.
fn narrow_records(text: &str) -> Option<&str> {
    let mut offsets = Vec::new();
    for line in lines(text).filter(|line| starts_anew(line)) {
        if line.chars().count() > WIDEST_PAGE && has_words(line) {
            return None;
        }
        offsets.push(line.as_ptr().addr() - text.as_ptr().addr());
    }
    Some(&text[*offsets.first()?..*offsets.last()?])
}

/// In wrapped text, the first line of a record goes on in the next only if that would not have fitted.
/// `None` also if breaking at the column `exact` explains those breaks.
fn page_width(text: &str, format: Format, exact: Option<usize>) -> Option<usize> {
    // A word that is wider than the page may have been left whole.
    let with_words =
        lines(text).filter(|line| has_words(line)).map(width).max().filter(|width| *width >= NARROWEST_WINDOW);
    let column = with_words
        .or_else(|| lines(text).map(width).max())
        .filter(|width| (NARROWEST_WINDOW..=WIDEST_PAGE).contains(width))?;
    let body: Vec<&str> = lines(text).chain([""]).collect();
    let strays = body
        .array_windows::<3>()
        .filter(|[line, next, after]| is_stray(line, next, format) && !starts_anew(next) && !is_frame(next, after));
    let (breaks, others): (Vec<&[&str; 3]>, Vec<_>) =
        strays.partition(|[line, next, _]| leaves_no_room(line, next, column));
    let of_records = |strays: &[&[&str; 3]]| strays.iter().filter(|[line, ..]| starts_anew(line)).count();
    // A loop repeats its longest line too, so one kind of break proves nothing unless no logger would make it.
    let wordings: HashSet<String> =
        breaks.iter().map(|[_, next, _]| first_word(next).replace(|c: char| c.is_ascii_digit(), "")).collect();
    let parts_fields =
        |[line, next, _]: &&[&str; 3]| is_open_json(line) || first_word(next).contains('=') || next.ends_with("\"}");
    let is_wrapped = of_records(&breaks) >= LEAST_BREAKS.max(of_records(&others) * 3)
        && (wordings.len() >= LEAST_WORDINGS || breaks.iter().all(parts_fields));
    let firsts = || breaks.iter().map(|[line, ..]| *line).filter(|line| starts_anew(line));
    let is_explained = firsts().filter(|line| Some(line.chars().count()) == exact).count() * 10 >= firsts().count() * 9
        && !breaks.iter().all(|[line, ..]| line.ends_with(' '));
    (is_wrapped && !is_explained).then_some(column)
}

fn is_open_json(line: &str) -> bool {
    line.starts_with("{\"") && !line.trim_end().ends_with('}')
}

/// `next` is neither a record of its own nor a line of a diff or a stack trace.
fn is_stray(line: &str, next: &str, format: Format) -> bool {
    !matches!(next.as_bytes(), [] | [b'\t', ..] | [b' ' | b'+' | b'-', b' ' | b'\t', ..])
        && can_continue(line, next, format)
}

/// Some programs leave a part of the width unused, to even out their lines.
fn leaves_no_room(line: &str, next: &str, column: usize) -> bool {
    (width(line) + 1 + first_word(next).len()) * 5 > column * 4
}

fn width(line: &str) -> usize {
    line.chars().fold(0, |width, c| if c == '\t' { width / 8 * 8 + 8 } else { width + 1 })
}

fn can_continue(full_line: &str, next: &str, format: Format) -> bool {
    // A break may fall just before a value that looks like the start of a record: an object, or a quoted time.
    let opens_object = next.starts_with('{') && full_line.ends_with([':', ',', '[', '=', ' ', '\t']);
    let opens_string = full_line.ends_with(":\"") || full_line.ends_with("=\"");
    match format {
        Format::Table { columns } => {
            let is_aligned = first_gap_end(next).is_some_and(|end| Some(end) == first_gap_end(full_line));
            !is_aligned && cells(full_line).count().max(2) + cells(next).count() <= columns + 1
        }
        Format::Yaml | Format::Json if next.starts_with("  ") => false,
        _ => opens_object || opens_string || !starts_anew(next),
    }
}

/// A wrapped paste has many lines of exactly the greatest length, and some of them break where no line would end.
fn exact_column(text: &str, format: Format) -> Option<usize> {
    let mut column = 0;
    for line in lines(text) {
        if line.len() > column {
            column = column.max(line.chars().count());
            if column > WIDEST_WINDOW {
                return None;
            }
        }
    }
    let is_full = |line: &str| line.len() >= column && line.chars().count() == column;
    // In a document one is enough, since little can begin a line there.
    let least_full = if matches!(format, Format::Yaml | Format::Json) { 1 } else { 2 };
    if column < NARROWEST_WINDOW || lines(text).filter(|line| is_full(line)).count() < least_full {
        return None;
    }
    let all: Vec<&str> = lines(text).chain([""]).collect();
    let after_short = all.windows(2).filter(|pair| !is_full(pair[0])).map(|pair| pair[1]);
    let openers: HashSet<&str> = after_short.chain([all[0]]).map(first_word).filter(|word| !word.is_empty()).collect();
    let is_broken = |[line, next, after_next]: [&str; 3]| match format {
        Format::Table { .. } => cells(line).count() > 2 && !next.is_empty(),
        Format::Json => line.starts_with(' ') && next.starts_with(|c| c != '}'),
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

fn first_word(line: &str) -> &str {
    line.split_once(' ').map_or(line, |(word, _)| word)
}

/// A Go stack frame is a function's name, and then its file on an indented line.
fn is_frame(line: &str, next: &str) -> bool {
    !line.contains(' ') && next.starts_with([' ', '\t']) && next.contains(".go:")
}
