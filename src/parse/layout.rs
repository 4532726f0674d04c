//! Decides from its first bytes how a stream is laid out, and where it may be cut into blocks.

use std::borrow::Cow;

use memchr::memmem;

use super::paste::Paste;
use super::start::{starts_anew, starts_json, starts_record, starts_stern_record, starts_table, starts_yaml};
use super::table::cells;
use super::text::{clip, join_lines, lines};
use super::{documents, fields, json};

/// How many lines of prompt, title or prose may stand above a table.
const PREAMBLE_LINES: usize = 40;
/// This many log records make a log. Fewer may be kubectl's own warnings, around the objects that it prints.
const LOG_RECORDS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Log records and one-line JSON, in any mix.
    Lines {
        stern_columns: usize,
    },
    Yaml,
    /// Indented JSON documents.
    Json,
    Table {
        columns: usize,
    },
    /// Not text that could hold evidence.
    Foreign,
}

const PLAIN_LINES: Format = Format::Lines { stern_columns: 0 };

#[derive(Clone, Copy, Debug)]
pub struct Layout {
    pub format: Format,
    paste: Paste,
    /// Each JSON record is spread over several lines, as `jq` and `stern -o ppextjson` print them.
    is_spread: bool,
}

impl Layout {
    /// A container's log is one whatever it opens with, which may be its configuration in YAML.
    pub fn of(sample: &[u8], is_container_log: bool) -> Layout {
        let mut layout = Layout { format: PLAIN_LINES, paste: Paste::default(), is_spread: false };
        if is_container_log {
            return layout;
        }
        let text = super::clean(sample);
        if (is_binary(&text) || text.trim_start().starts_with('<')) && !holds_log(&text) {
            return Layout { format: Format::Foreign, ..layout };
        }
        layout.paste = Paste::with_margin_of(&text);
        let text = layout.paste.restore(text, PLAIN_LINES);
        layout.format = format(&text);
        if layout.format == Format::Json && opens_with_spread_record(&text) {
            (layout.format, layout.is_spread) = (PLAIN_LINES, true);
        } else {
            layout.paste.find_wraps(&text, layout.format);
        }
        layout
    }

    /// Why the text that is read may not be what its program wrote.
    pub fn doubt(&self) -> Option<String> {
        self.paste.doubt()
    }

    /// False while a live stream has sent only notices, which say nothing about what will follow.
    pub fn is_told_by(sample: &[u8]) -> bool {
        let is_start = |line: &str| starts_anew(line) || starts_table(line);
        lines(&super::clean(sample)).enumerate().any(|(index, line)| index == PREAMBLE_LINES || is_start(line))
    }

    /// The end of the last line or document in `bytes` that is surely whole.
    pub fn cut(&self, bytes: &[u8]) -> Option<usize> {
        let is_documents = matches!(self.format, Format::Yaml | Format::Json);
        if !is_documents && !self.is_spread {
            self.paste.last_whole_line(bytes, self.format)
        } else if self.paste.margin > 0 {
            None
        } else if self.is_spread {
            memmem::rfind(bytes, b"\n{").map(|at| at + 1)
        } else {
            documents::last_boundary(bytes, self.format)
        }
    }

    /// The same for a stream's first block. One object alone is a snapshot and not a watch, which only a block that
    /// holds the whole stream can tell, so a title or prose beside it must not be cut off.
    pub fn first_cut(&self, bytes: &[u8]) -> Option<usize> {
        let mut cuts = std::iter::successors(self.cut(bytes), |end| self.cut(&bytes[..*end]));
        let end = cuts.next()?;
        (!matches!(self.format, Format::Yaml | Format::Json) || cuts.nth(1).is_some()).then_some(end)
    }

    /// The text as its program wrote it, with the same number of lines.
    pub fn restore<'a>(&self, text: Cow<'a, str>) -> Cow<'a, str> {
        let text = self.paste.restore(text, self.format);
        if self.is_spread { Cow::Owned(gather_spread_records(&text)) } else { text }
    }
}

fn is_binary(text: &str) -> bool {
    let start = clip(text, 2048);
    let odd = start.chars().filter(|&c| c == '\u{fffd}' || (c < ' ' && !matches!(c, '\n' | '\t' | '\r'))).count();
    odd > 16 && odd * 16 > start.len()
}

pub fn holds_log(text: &str) -> bool {
    lines(text).filter(|line| !line.starts_with(' ') && starts_record(line)).nth(LOG_RECORDS - 1).is_some()
}

fn format(text: &str) -> Format {
    // Records by the number of stern's columns before them.
    let mut records = [0; 4];
    let mut document = None;
    for (index, line) in lines(text).enumerate().filter(|(_, line)| !line.starts_with(' ')) {
        // A wrapped `last-applied-configuration` is no log.
        if document == Some(Format::Yaml) && line.starts_with("{\"apiVersion\"") {
            continue;
        }
        if let Some(columns) = starts_record(line).then_some(0).or_else(|| starts_stern_record(line)) {
            records[columns] += 1;
            if records[columns] == LOG_RECORDS {
                return Format::Lines { stern_columns: columns };
            }
        } else if document.is_none() {
            document = (starts_yaml(line).then_some(Format::Yaml))
                .or(starts_json(line).then_some(Format::Json))
                .or((index < PREAMBLE_LINES && starts_table(line)).then(|| table_from(lines(text).skip(index))));
        }
    }
    let stern_columns = (2..=3).find(|columns| records[*columns] > records[0]).unwrap_or(0);
    // A short log may print a structure that is no Kubernetes object.
    let is_likely = |format: &Format| match format {
        Format::Yaml | Format::Json if records != [0; 4] => text.contains("metadata"),
        Format::Json => text.contains("\":") || text.trim() == "{",
        _ => true,
    };
    document.filter(is_likely).unwrap_or(Format::Lines { stern_columns })
}

/// The header may have been wrapped. It is all in capitals, and no row is.
fn table_from<'a>(lines: impl Iterator<Item = &'a str>) -> Format {
    let header: String = lines.take_while(|line| !line.contains(char::is_lowercase)).collect();
    Format::Table { columns: cells(&header).count() }
}

fn opens_with_spread_record(text: &str) -> bool {
    let gathered = gather_spread_records(text);
    let members = json::members(lines(&gathered).find(|line| line.starts_with('{')).unwrap_or_default());
    let has = |key: &str| fields::find(&members, key).is_some();
    has("auditID") || (!has("apiVersion") && ["msg", "message", "MESSAGE", "log"].into_iter().any(has))
}

fn gather_spread_records(text: &str) -> String {
    join_lines(lines(text).map(|line| (line.trim(), line.starts_with([' ', '\t', '}']).then_some(""))))
}
