//! Tells an export from an ordinary log, by unwrapping a sample.

use super::csv;
use super::entries::Syntax;
use super::frame::{Frame, Splitter, try_on};
use super::unwrap::{Entry, Found, Unwrapper, opens_json};
use crate::parse::start::{is_yaml_key, starts_record, starts_table};
use crate::parse::text::{clip, lines};
use crate::parse::{buried, envelope, header, record};

/// Lines of prompt or title that may stand above an export's first.
const TITLE_LINES: usize = 8;
/// This many records in a row that need no unwrapping make an ordinary log.
const ORDINARY_RECORDS: usize = 4;
const SURVEYED_LINES: usize = 200;

/// The frame of an export whose entries are not lines.
pub fn frame_of(sample: &str) -> Option<Frame> {
    let mut rest = lines(sample).skip(1);
    for (number, line) in (1..).zip(lines(sample)).take(TITLE_LINES) {
        let (text, next) = (line.trim(), rest.next().unwrap_or_default());
        let frame = if is_spread_json(text, next) {
            Frame::Json
        } else if let Some(syntax) = Syntax::opened_by(line, sample) {
            Frame::Entries(syntax)
        } else if starts_record(line) || starts_table(line) || is_yaml_key(line) {
            return None;
        } else if let Some(delimiter) = csv::delimiter_of(line) {
            Frame::Csv { delimiter, header_line: number }
        } else {
            continue;
        };
        // Indented API objects have a faster reader of their own.
        let takes_objects = text.starts_with('[') || next.starts_with('"');
        let is_object =
            ["\"apiVersion\"", "\"kind\"", "\"metadata\""].iter().any(|key| next.trim_start().starts_with(key));
        let is_worth_trying = takes_objects || !is_object || clip(sample, 400).contains("audit.k8s.io/");
        return (is_worth_trying && holds_entries(sample, frame, takes_objects)).then_some(frame);
    }
    None
}

fn is_spread_json(line: &str, next: &str) -> bool {
    let goes_on =
        line.ends_with(['{', '[']) || (line.ends_with(',') && (line.starts_with('[') || next.starts_with("  ")));
    matches!(line, "{" | "[") || (opens_json(line) && goes_on)
}

fn holds_entries(sample: &str, frame: Frame, takes_objects: bool) -> bool {
    let (splitter, unwrapper) = try_on(sample, frame);
    let count =
        |is_counted: &dyn Fn(&Entry) -> bool| unwrapper.entries.iter().filter(|entry| is_counted(entry)).count();
    let inside = count(&|entry| {
        matches!(entry.found, Found::InRow | Found::Record) || (takes_objects && entry.found == Found::Object)
    });
    let outside =
        count(&|entry| matches!(entry.found, Found::Plain | Found::BehindPrefix) && buried::may_be_record(&entry.text));
    inside > outside && !matches!(splitter, Splitter::Json(values) if values.torn_lines > 1)
}

#[derive(Default)]
pub struct Survey {
    /// Records that the ordinary reader finds.
    pub ordinary: usize,
    /// Records that only unwrapping finds.
    pub wrapped: usize,
    /// Lines with an ordinary envelope and no record, or with unknown JSON.
    pub enveloped: usize,
    /// Lines with neither a prefix nor a record.
    pub loose: usize,
}

impl Survey {
    pub fn of(sample: &str, is_thorough: bool) -> Survey {
        let (mut survey, mut unwrapper) = (Survey::default(), Unwrapper::default());
        let mut is_piece = false;
        for line in
            lines(sample).filter(|line| !line.is_empty()).take(if is_thorough { SURVEYED_LINES } else { TITLE_LINES })
        {
            if survey.ordinary >= ORDINARY_RECORDS && survey.wrapped == 0 {
                break;
            }
            let (writer, opened) = envelope::open(line, 0, 0);
            let was_piece = std::mem::replace(&mut is_piece, opened.is_partial);
            if was_piece || is_piece {
                survey.enveloped += usize::from(!is_piece);
                continue;
            }
            unwrapper.entries.clear();
            unwrapper.line(line, 0);
            let has_header = header::parse(&opened.text, opened.time.is_some()).is_some_and(|header| header.has_level);
            let is_wrapped = |entry: &Entry| {
                let adds_pod = entry.label.has_pod() && writer.is_none();
                let is_telling =
                    buried::may_be_record(&entry.text) || matches!(entry.found, Found::Record | Found::Object);
                // What a CI system puts before a line looks like a logger's header, or like kubectl's time.
                let is_ci = entry.label.is_from_ci && !has_header;
                is_ci || (entry.text != opened.text && (is_telling || (adds_pod && !has_header)))
            };
            match &unwrapper.entries[..] {
                [] => {}
                entries if entries.iter().any(is_wrapped) => survey.wrapped += 1,
                [Entry { found: Found::Record | Found::Object, .. }] => survey.ordinary += 1,
                _ if has_header || (buried::is_record(&opened.text) && !opens_json(&opened.text)) => {
                    survey.ordinary += 1
                }
                _ if writer.is_some() || opened.time.is_some() || opens_json(line) => survey.enveloped += 1,
                [entry, ..] => survey.loose += usize::from(entry.found == Found::Plain),
            }
        }
        survey
    }

    pub fn is_export(&self) -> bool {
        self.wrapped * 4 > self.ordinary
    }

    /// Nothing says yet what the stream is, and records may still come.
    pub fn is_blank(&self) -> bool {
        self.ordinary + self.wrapped + self.enveloped == 0
    }
}

/// True if time runs backwards, as from `journalctl --reverse` or `logcli -o raw`.
pub fn is_newest_first(sample: &str) -> bool {
    let time = |line: &str| {
        let (_, line) = envelope::open(line, 0, 0);
        line.time.or_else(|| Some(record::own_time(&line.text)?.time))
    };
    let Some(first) = lines(sample).take(SURVEYED_LINES).find_map(time) else { return false };
    let comparable = |line: &str| time(line).filter(|time| time.basis() == first.basis());
    let goes_back = || {
        let times = Vec::from_iter(lines(sample).filter_map(comparable));
        times.array_windows().map(|[a, b]| a.cmp(b) as i64).sum::<i64>() > 0
    };
    sample.rsplit('\n').skip(1).take(SURVEYED_LINES).find_map(comparable).is_some_and(|last| last < first)
        && goes_back()
}
