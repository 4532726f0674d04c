//! Undoes what pasting does to text: a margin before every line, and long lines broken.

use std::borrow::Cow;

use memchr::memrchr_iter;

use super::clean::clean;
use super::format::Format;
use super::start::{holds_log, starts_anew, starts_table};
use super::text::{join_lines, lines};
use super::wrap::{self, Wrap};

/// Lines that are searched for a margin.
const MARGIN_LINES: usize = 200;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Paste {
    /// The width of the indent or quote marks.
    pub margin: usize,
    /// The last wrapping first. Text that went from a terminal into a mail has two.
    wraps: [Option<Wrap>; 2],
}

impl Paste {
    pub fn with_margin_of(text: &str) -> Paste {
        Paste { margin: margin(text), ..Paste::default() }
    }

    /// `text` has no margin any more.
    pub fn find_wraps(&mut self, text: &str, format: Format) {
        let last = wrap::find(text, format);
        let without_blanks = |text: &str| Vec::from_iter(lines(text).filter(|line| !line.is_empty())).join("\n");
        // Without headers, any two lines that always come together could pass for one.
        let is_certain = !matches!(format, Format::Lines { .. }) || holds_log(text);
        self.wraps = [
            last,
            last.filter(|_| is_certain).and_then(|last| wrap::find(&without_blanks(&last.undo(text, format)), format)),
        ];
    }

    /// Why the restored text may differ from the original.
    pub fn doubt(&self) -> Option<String> {
        self.wraps.iter().find_map(|wrap| match wrap {
            Some(Wrap::Before(column)) => Some(format!(
                "its lines were wrapped between words at column {column}, and joining them is a guess; ask for the file itself"
            )),
            _ => None,
        })
    }

    /// The end of the last line in `bytes` that cannot go on in the next.
    pub fn last_whole_line(&self, bytes: &[u8], format: Format) -> Option<usize> {
        let mut ends = memrchr_iter(b'\n', bytes);
        let Some(wrap) = self.wraps[0] else { return Some(ends.next()? + 1) };
        let line = |start: Option<usize>, end: usize| clean(&bytes[start.map_or(0, |start| start + 1)..=end]);
        let (mut next_end, mut end) = (ends.next()?, ends.next()?);
        loop {
            let start = ends.next();
            let (before, next) = (line(start, end), line(Some(end), next_end));
            let [before, next] = [&before, &next].map(|line| self.without_margin(line.trim_end_matches('\n')));
            if wrap.ends_line(before, next, format) && (self.wraps[1].is_none() || starts_anew(next)) {
                return Some(end + 1);
            }
            (next_end, end) = (end, start?);
        }
    }

    pub fn restore<'a>(&self, mut text: Cow<'a, str>, format: Format) -> Cow<'a, str> {
        if self.margin > 0 {
            text = Cow::Owned(join_lines(lines(&text).map(|line| (self.without_margin(line), None))));
        }
        self.wraps.iter().flatten().fold(text, |text, wrap| Cow::Owned(wrap.undo(&text, format)))
    }

    fn without_margin<'a>(&self, line: &'a str) -> &'a str {
        &line[indent(line).min(self.margin)..]
    }
}

fn indent(line: &str) -> usize {
    line.bytes().take_while(|byte| matches!(byte, b' ' | b'>' | b'\t')).count()
}

/// The least indent of the lines that start something, if only prose above and below has less.
fn margin(text: &str) -> usize {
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
