//! Undoes what pasting does to text: a margin before every line, and long lines broken at one column.

use std::borrow::Cow;
use std::collections::HashSet;

use memchr::memrchr;

use super::Format;
use super::start::{starts_anew, starts_table};
use super::table::cells;
use super::text::{join_lines, lines};

const NARROWEST_WINDOW: usize = 40;
const WIDEST_WINDOW: usize = 500;
/// Lines that are searched for a margin.
const MARGIN_LINES: usize = 200;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Paste {
    /// The width of the indent or quote marks.
    pub margin: usize,
    /// The column, after the margin, at which lines were broken.
    pub wrap: Option<usize>,
}

impl Paste {
    /// The end of the last line in `bytes` that cannot go on in the next.
    pub fn last_whole_line(&self, bytes: &[u8]) -> Option<usize> {
        let mut end = memrchr(b'\n', bytes)?;
        let Some(column) = self.wrap else { return Some(end + 1) };
        loop {
            let start = memrchr(b'\n', &bytes[..end]);
            let line = super::clean(&bytes[start.map_or(0, |start| start + 1)..end]);
            if self.without_margin(&line).chars().count() != column {
                return Some(end + 1);
            }
            end = start?;
        }
    }

    pub fn restore<'a>(&self, text: Cow<'a, str>, format: Format) -> Cow<'a, str> {
        if *self == Paste::default() {
            return text;
        }
        let mut full_line = None;
        Cow::Owned(join_lines(lines(&text).map(|line| {
            let line = self.without_margin(line);
            let is_continued = full_line.is_some_and(|before| can_continue(before, line, format));
            full_line = Some(line).filter(|line| self.wrap == Some(line.chars().count()));
            (line, is_continued)
        })))
    }

    fn without_margin<'a>(&self, line: &'a str) -> &'a str {
        &line[indent(line).min(self.margin)..]
    }
}

fn can_continue(full_line: &str, next: &str, format: Format) -> bool {
    // A break may fall just before a value that looks like the start of a record: an object, or a quoted time.
    let opens_object = next.starts_with('{') && full_line.ends_with([':', ',', '[', '=', ' ', '\t']);
    let opens_string = full_line.ends_with(":\"") || full_line.ends_with("=\"");
    match format {
        Format::Table => cells(next).count() <= (cells(full_line).count() / 2).max(1),
        Format::Yaml | Format::Json if next.starts_with("  ") => false,
        _ => opens_object || opens_string || !starts_anew(next),
    }
}

fn indent(line: &str) -> usize {
    line.bytes().take_while(|byte| matches!(byte, b' ' | b'>' | b'\t')).count()
}

/// The least indent of the lines that start something, if only prose above and below has less.
pub fn margin(text: &str) -> usize {
    let is_start = |line: &&str| starts_anew(&line[indent(line)..]) || starts_table(&line[indent(line)..]);
    let body = || lines(text).take(MARGIN_LINES).skip_while(|line| !is_start(line));
    match body().next() {
        // Lines with no header, as from `grep -o`, can be indented by themselves but not quoted.
        None => return if lines(text).filter(|line| line.starts_with("> ")).nth(1).is_some() { 2 } else { 0 },
        Some(first) if indent(first) == 0 => return 0,
        Some(_) => {}
    }
    let margin = body().filter(is_start).map(indent).min().unwrap_or(0);
    let outside = body().filter(|line| !line.trim().is_empty()).map(|line| indent(line) < margin);
    let returns_to_margin = outside.skip_while(|is_outside| !is_outside).any(|is_outside| !is_outside);
    if returns_to_margin { 0 } else { margin }
}

/// A wrapped paste has many lines of exactly the greatest length, and some of them break where no line would end.
pub fn wrap_column(text: &str, format: Format) -> Option<usize> {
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
        Format::Table => cells(line).count() > 2 && !next.is_empty(),
        Format::Json => line.starts_with(' ') && next.starts_with(|c| c != '}'),
        Format::Yaml => {
            let is_stray = next.starts_with(|c| !matches!(c, '-' | '#' | ' ')) && !next.contains(':');
            breaks_word(line, next) || (line.starts_with(' ') && is_stray)
        }
        _ if line.starts_with("{\"") && !line.trim_end().ends_with('}') => true,
        // A loop repeats its longest line too. What follows that is a stack frame, or opens as other lines do.
        _ => breaks_word(line, next) && !openers.contains(first_word(next)) && !is_frame(next, after_next),
    };
    let (mut full, mut continued, mut has_break) = (0, 0, false);
    for &[line, next, after_next] in all.array_windows::<3>().filter(|[line, ..]| is_full(line)) {
        full += 1;
        if can_continue(line, next, format) && (format == Format::Table || !next.starts_with("  ")) {
            continued += 1;
            has_break |= is_broken([line, next, after_next]);
        }
    }
    (has_break && continued * 4 >= full * 3).then_some(column)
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
    !line.contains(' ') && indent(next) > 0 && next.contains(".go:")
}

pub fn is_yaml_key(line: &str) -> bool {
    line.split_once(':').is_some_and(|(key, rest)| {
        key.starts_with(|c: char| c.is_ascii_lowercase())
            && key.bytes().all(|byte| byte.is_ascii_alphanumeric())
            && (rest.is_empty() || rest.starts_with(' '))
    })
}
