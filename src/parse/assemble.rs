//! Joins one writer's physical lines into whole records.
//!
//! A block is assembled without knowing what came before it. The lines at its start that may belong to an
//! earlier record are set aside, and fed later to the assembler that saw the previous block.

use std::borrow::Cow;

use super::envelope::Line;
use super::header::{self, Header};
use crate::model::{Time, hash, limits};

/// Unindented lines without a header continue a record, as stack traces do. After this many in a row,
/// the writer is taken to print no headers, and each such line is a record.
const LOOSE_LINES: usize = 100;

/// One record, not yet parsed past its header.
#[derive(Clone, Debug)]
pub struct Raw<'a> {
    pub(super) header: Header,
    pub time: Option<Time>,
    pub line: u64,
    pub text: Cow<'a, str>,
    /// It grew past the record limit, and the rest was dropped.
    pub is_cut: bool,
}

impl Raw<'_> {
    /// The message of a klog record at the info level, which can be judged without parsing anything more.
    pub fn klog_info(&self) -> Option<&str> {
        (self.is_klog() && self.header.level == header::Level::Info).then(|| &self.text[self.header.body..])
    }

    pub fn is_klog(&self) -> bool {
        self.header.logger == header::Logger::Klog
    }

    /// Its time has a date and no zone, as in Go's own logger.
    pub fn is_zoneless(&self) -> bool {
        self.header.is_zoneless && self.time == self.header.time
    }

    /// It has no header, or only a time, which may be a wrapper's.
    pub fn is_vague(&self) -> bool {
        matches!(self.header.logger, header::Logger::Bare | header::Logger::Console) && !self.header.has_level
    }

    /// Where its header ends, and a number for all that the header says but the time.
    #[inline]
    pub fn header_key(&self) -> (usize, u64) {
        let Header { logger, level, body, has_level, .. } = self.header;
        (body, hash((logger as u8, level as u8, has_level, self.time.is_some(), body as u8)))
    }

    pub fn is_json(&self) -> bool {
        self.header.logger == header::Logger::Json
    }
}

#[derive(Debug, Default)]
pub struct Assembler<'a> {
    open: Option<Raw<'a>>,
    pieces: Option<Line<'a>>,
    /// Loose lines since the last header.
    loose: usize,
    /// Until a line surely starts a record, lines go to `leading`.
    is_unsure: bool,
    leading: Vec<Line<'static>>,
}

impl<'a> Assembler<'a> {
    pub fn at_start_of_stream() -> Assembler<'a> {
        Assembler { loose: LOOSE_LINES, ..Assembler::default() }
    }

    pub fn in_mid_stream() -> Assembler<'a> {
        Assembler { is_unsure: true, ..Assembler::default() }
    }

    #[inline(always)]
    pub fn push(&mut self, mut line: Line<'a>, emit: &mut impl FnMut(&Raw<'_>)) {
        // The first line of a block may be the last piece of a split line, whatever it looks like.
        if self.is_unsure && self.leading.last().is_none_or(|before| before.is_partial) {
            return self.set_aside(line);
        }
        if self.pieces.is_some() || line.is_partial {
            let Some(whole) = self.join_piece(line) else { return };
            line = whole;
        }
        let header = header::parse(&line.text, line.time.is_some());
        if header.is_some() {
            self.loose = 0;
        } else if !self.starts_bare_record(&line.text) {
            return self.continue_record(line);
        }
        self.is_unsure = false;
        self.flush(emit);
        let header = header.unwrap_or_default();
        let is_cut = line.text.len() > limits::RECORD_BYTES;
        self.open = Some(Raw { header, time: line.time.or(header.time), line: line.number, text: line.text, is_cut });
    }

    /// True if the next line with a header is sure to start a record.
    #[inline]
    pub fn is_in_step(&self) -> bool {
        !self.is_unsure && self.pieces.is_none()
    }

    /// A record began that the caller has no use for, nor for the lines that continue it.
    #[inline]
    pub fn skip_record(&mut self, emit: &mut impl FnMut(&Raw<'_>)) {
        self.loose = 0;
        self.flush(emit);
    }

    /// Emits the open record as complete.
    #[inline]
    pub fn flush(&mut self, emit: &mut impl FnMut(&Raw<'_>)) {
        if let Some(record) = &self.open {
            emit(record);
        }
        self.open = None;
    }

    /// At the end of a stream, the pieces of an unfinished line are all that there will be.
    pub fn finish(&mut self, emit: &mut impl FnMut(&Raw<'_>)) {
        if let Some(line) = self.pieces.take() {
            self.push(Line { is_partial: false, ..line }, emit);
        }
        self.flush(emit);
    }

    pub fn is_untouched(&self) -> bool {
        self.is_unsure && self.leading.is_empty()
    }

    /// What the next block must go on from, free of this block's buffer.
    pub fn into_owned(self) -> Assembler<'static> {
        let open = self.open.map(|record| Raw { text: Cow::Owned(record.text.into_owned()), ..record });
        Assembler { open, pieces: self.pieces.map(owned), ..self }
    }

    fn starts_bare_record(&mut self, text: &str) -> bool {
        let is_tally = || text.starts_with(' ') && header::split_tally(text).is_some();
        if matches!(text.as_bytes(), [] | [b' ' | b'\t' | b'+' | b'-' | b'}' | b']' | b')' | b'@', ..]) && !is_tally() {
            return false;
        }
        self.loose = (self.loose + 1).min(LOOSE_LINES + 1);
        self.loose > LOOSE_LINES
    }

    fn continue_record(&mut self, line: Line<'a>) {
        if line.text.is_empty() {
            return;
        }
        if self.is_unsure {
            self.set_aside(line);
        } else if let Some(record) = &mut self.open {
            record.is_cut |= record.text.len() > limits::RECORD_BYTES;
            if !record.is_cut {
                let text = record.text.to_mut();
                text.reserve((line.text.len() + 1).max(2048usize.saturating_sub(text.len())));
                text.extend(["\n", &line.text]);
            }
        }
    }

    fn join_piece(&mut self, piece: Line<'a>) -> Option<Line<'a>> {
        let line = match self.pieces.take() {
            Some(mut line) => {
                line.text.to_mut().push_str(&piece.text);
                Line { is_partial: piece.is_partial && line.text.len() <= limits::RECORD_BYTES, ..line }
            }
            None => piece,
        };
        if !line.is_partial {
            return Some(line);
        }
        self.pieces = Some(line);
        None
    }

    fn set_aside(&mut self, line: Line<'a>) {
        self.leading.push(owned(line));
    }
}

impl Assembler<'static> {
    /// Takes over from the assembler of the next block, whose line numbers start after `lines_before`.
    /// Emits the records that began before that block's own.
    pub fn resume(&mut self, mut next: Assembler<'static>, lines_before: u64, emit: &mut impl FnMut(&Raw<'_>)) {
        let renumber = |line: Line<'static>| Line { number: line.number + lines_before, ..line };
        for line in std::mem::take(&mut next.leading) {
            self.push(renumber(line), emit);
        }
        next.pieces = next.pieces.map(renumber);
        if next.is_unsure {
            self.pieces = self.pieces.take().or(next.pieces);
        } else {
            self.flush(emit);
            next.open = next.open.map(|record| Raw { line: record.line + lines_before, ..record });
            *self = next;
        }
    }
}

fn owned(line: Line<'_>) -> Line<'static> {
    Line { text: Cow::Owned(line.text.into_owned()), ..line }
}
