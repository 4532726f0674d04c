//! The texts of one event that a report may quote.

use crate::model::{Act, Event};
use crate::parse::{clip, first_line, mark_if_clipped};

const LINE_BYTES: usize = 700;
const DETAIL_BYTES: usize = 4096;

#[derive(Clone, Copy, Debug, Default)]
pub struct Texts<'a> {
    /// The record itself.
    pub line: &'a str,
    /// The error, message or new value in full.
    pub detail: &'a str,
    /// The value that `detail` replaced.
    pub replaced: &'a str,
    pub reason: &'a str,
    /// See [`crate::model::Change::lines`].
    pub diff: &'a str,
}

impl<'a> Texts<'a> {
    pub const COUNT: usize = 5;

    #[inline(always)]
    pub fn of(event: &Event<'a>) -> Texts<'a> {
        let texts = Texts { line: clip(event.at.text, LINE_BYTES), ..Texts::default() };
        match &event.act {
            Act::Write { change, .. } | Act::Create { change, .. } => Texts {
                detail: clip(change.after, DETAIL_BYTES),
                replaced: clip(change.before, DETAIL_BYTES),
                reason: clip(change.reason, LINE_BYTES),
                diff: change.lines,
                ..texts
            },
            Act::Transition(step) => Texts { detail: clip(step.message, DETAIL_BYTES), ..texts },
            Act::Error { text, .. } => Texts { detail: clip(text, DETAIL_BYTES), ..texts },
            _ => texts,
        }
    }

    /// Reads back what [`Texts::append_to`] wrote from `start` on.
    #[inline]
    pub fn within(buffer: &'a str, start: u32, ends: [u32; Texts::COUNT]) -> Texts<'a> {
        let mut from = start as usize;
        let [line, detail, replaced, reason, diff] =
            ends.map(|end| &buffer[std::mem::replace(&mut from, end as usize)..end as usize]);
        Texts { line, detail, replaced, reason, diff }
    }

    /// Gives where each ends.
    #[inline(always)]
    pub fn append_to(self, buffer: &mut String) -> [u32; Texts::COUNT] {
        let mut ends = [0; Texts::COUNT];
        for (end, text) in ends.iter_mut().zip(self.all()) {
            if !text.is_empty() {
                buffer.push_str(text);
            }
            *end = buffer.len() as u32;
        }
        ends
    }

    /// The record, marked where it was cut.
    pub fn marked_line(self) -> String {
        mark_if_clipped(self.line, LINE_BYTES)
    }

    pub fn len(self) -> usize {
        self.all().iter().map(|text| text.len()).sum()
    }

    /// Keeps the record's first line, with the next if it only announces an error or the keys that changed. The rest
    /// is a stack trace, or a diff that may hold secrets.
    pub fn quotable(self) -> Texts<'a> {
        let first = first_line(self.line);
        let rest =
            self.line.get(first.len() + 1..).filter(|rest| first.ends_with("err=<") || rest.starts_with("cause by "));
        Texts { line: rest.map_or(first, |rest| &self.line[..first.len() + 1 + first_line(rest).len()]), ..self }
    }

    #[inline(always)]
    fn all(self) -> [&'a str; Texts::COUNT] {
        [self.line, self.detail, self.replaced, self.reason, self.diff]
    }
}
