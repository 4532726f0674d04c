//! Decides from its first bytes how a stream is laid out, and where it may be cut into blocks.

use std::borrow::Cow;
use std::collections::HashSet;

use super::export::{Frame, survey};
use super::format::Format;
use super::paste::Paste;
use super::start::{
    LOG_RECORDS, holds_log, starts_anew, starts_json, starts_record, starts_stern_record, starts_table, starts_yaml,
};
use super::table::cells;
use super::text::{clip, first_line, lines};
use super::{buried, documents, envelope};
use crate::model::Origin;

/// How many lines of prompt, title or prose may stand above a table.
const PREAMBLE_LINES: usize = 40;
/// A container's log needs only a glance, and a bundle has thousands.
const GLANCE_BYTES: usize = 4096;

const PLAIN_LINES: Format = Format::Lines { stern_columns: 0 };

#[derive(Clone, Copy, Debug)]
pub struct Layout {
    pub format: Format,
    paste: Paste,
    /// Its lines must be unwrapped before they are read.
    pub export: Option<Frame>,
}

impl Layout {
    /// A container's log is one whatever it opens with, which may be its configuration in YAML.
    /// What `is_gathered` was written by a tool into a bundle, and never pasted.
    pub fn of(sample: &[u8], origin: &Origin, is_gathered: bool) -> Layout {
        let mut layout = Layout { format: PLAIN_LINES, paste: Paste::default(), export: None };
        if origin.container.is_some() {
            let glance = super::clean(&sample[..sample.len().min(GLANCE_BYTES)]);
            let is_ordinary = starts_record(first_line(&glance)) && !glance.starts_with('{');
            let is_export =
                !is_ordinary && buried::count_marks(&glance) > 0 && survey::Survey::of(&glance, true).is_export();
            return Layout { export: is_export.then_some(Frame::Lines), ..layout };
        }
        let text = super::clean(sample);
        if is_gathered && text.trim_start_matches("---\n").starts_with("apiVersion: ") {
            return Layout { format: Format::Yaml, ..layout };
        }
        if is_foreign(&text) {
            return Layout { format: Format::Foreign, ..layout };
        }
        if let export @ Some(_) = survey::frame_of(&text) {
            return Layout { export, ..layout };
        }
        layout.paste = Paste::with_margin_of(&text);
        let text = layout.paste.restore(text, PLAIN_LINES);
        if let Some(frame) = (layout.paste.margin > 0).then(|| survey::frame_of(&text)).flatten() {
            return Layout { export: Some(frame), ..layout };
        }
        layout.format = format(&text);
        // Most files in a bundle are no logs, and are not worth a long search.
        let may_be_log = || origin.named || buried::count_marks(&text) > 0;
        let is_thorough = layout.format == PLAIN_LINES && (holds_log(&text) || may_be_log());
        let survey = (layout.format == PLAIN_LINES).then(|| survey::Survey::of(&text, is_thorough));
        // A wrapped paste has its prefix on some lines only.
        let is_all_prefixed = survey.as_ref().is_some_and(|survey| survey.loose * 10 < survey.wrapped);
        if !is_all_prefixed && layout.format != Format::Description {
            layout.paste.find_wraps(&text, layout.format);
        }
        let is_export = |survey: survey::Survey| {
            survey.is_export() || (survey.is_blank() && may_be_log()) || survey::is_newest_first(&text)
        };
        Layout { export: survey.is_some_and(is_export).then_some(Frame::Lines), ..layout }
    }

    /// How many records of a controller or an API server the sample of a foreign file holds.
    pub fn foreign_records(sample: &[u8]) -> u64 {
        let text = super::clean(sample);
        // A report quotes logs that are read elsewhere.
        if is_report(&text) || text.contains("<testsuite") { 0 } else { buried::count_marks(&text) }
    }

    /// True if the sample runs into a huge line, and shows no sign of Kubernetes.
    pub fn is_bulk_data(sample: &[u8]) -> bool {
        let has_signs = |text: &str| {
            buried::count_marks(text) > 0
                || holds_log(text)
                || ["apiVersion", "resourceVersion"].iter().any(|key| text.contains(key))
        };
        sample.len() > GLANCE_BYTES
            && !sample[sample.len() - GLANCE_BYTES..].contains(&b'\n')
            && !has_signs(&super::clean(sample))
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
        if !matches!(self.format, Format::Yaml | Format::Json { .. }) {
            self.paste.last_whole_line(bytes, self.format)
        } else if self.paste.margin > 0 {
            None
        } else {
            documents::last_boundary(bytes, self.format)
        }
    }

    /// The same for a stream's first block. One object alone is a snapshot and not a watch, which only a block that
    /// holds the whole stream can tell, so a title or prose beside it must not be cut off.
    pub fn first_cut(&self, bytes: &[u8]) -> Option<usize> {
        let mut cuts = std::iter::successors(self.cut(bytes), |end| self.cut(&bytes[..*end]));
        let end = cuts.next()?;
        (!matches!(self.format, Format::Yaml | Format::Json { .. }) || cuts.nth(1).is_some()).then_some(end)
    }

    /// The text as its program wrote it, with the same number of lines.
    pub fn restore<'a>(&self, text: Cow<'a, str>) -> Cow<'a, str> {
        self.paste.restore(text, self.format)
    }
}

fn is_binary(text: &str) -> bool {
    let start = clip(text, 2048);
    let odd = start.chars().filter(|&c| c == '\u{fffd}' || (c < ' ' && !matches!(c, '\n' | '\t' | '\r'))).count();
    odd > 16 && odd * 16 > start.len()
}

fn is_foreign(text: &str) -> bool {
    // Syslog's lines begin with a number in angle brackets.
    let is_markup =
        text.trim_start().strip_prefix('<').is_some_and(|rest| !rest.starts_with(|c: char| c.is_ascii_digit()));
    text.starts_with("OVSDB ") || is_report(text) || ((is_binary(text) || is_markup) && !holds_log(text))
}

fn is_report(text: &str) -> bool {
    text.starts_with('{') && ["\"schema\"", "\"tool_version\""].iter().all(|key| clip(text, 100).contains(key))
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
                return lines_format(text, columns);
            }
        } else if document.is_none() {
            document = (starts_yaml(line).then_some(Format::Yaml))
                .or(starts_json(line).then(|| braces_format(lines(text).nth(index + 1).unwrap_or_default(), text)))
                .or(starts_description(line, text).then_some(Format::Description))
                .or((index < PREAMBLE_LINES && starts_table(line)).then(|| table_from(lines(text).skip(index))));
        }
    }
    let stern_columns = (2..=3).find(|columns| records[*columns] > records[0]).unwrap_or(0);
    // A short log may print a structure that is no Kubernetes object.
    let is_likely = |format: &Format| match format {
        Format::Yaml | Format::Json { .. } if records != [0; 4] => text.contains("metadata"),
        Format::Json { .. } => text.contains("\":") || text.trim() == "{",
        _ => true,
    };
    document.filter(is_likely).unwrap_or_else(|| lines_format(text, stern_columns))
}

/// The header may have been wrapped. It is all in capitals, and no row is.
fn table_from<'a>(lines: impl Iterator<Item = &'a str>) -> Format {
    let header: String = lines.take_while(|line| !line.contains(char::is_lowercase)).collect();
    Format::Table { columns: cells(&header).count() }
}

/// Two words before a record are stern's only if they are names that come again.
fn lines_format(text: &str, stern_columns: usize) -> Format {
    let names = || lines(text).filter_map(|line| envelope::stern(line, stern_columns)?.0.to_key().container);
    let is_stern = || {
        let count = names().count();
        let numbers = names().filter(|found| {
            [&found.pod, &found.name]
                .into_iter()
                .chain(&found.namespace)
                .any(|name| !name.contains(char::is_alphabetic))
        });
        numbers.count() * 2 <= count && (count < 20 || HashSet::<_>::from_iter(names()).len() * 10 < count * 9)
    };
    Format::Lines { stern_columns: if stern_columns > 0 && is_stern() { stern_columns } else { 0 } }
}

/// kyaml has JSON's braces, and no quotes around its keys.
fn braces_format(first_member: &str, text: &str) -> Format {
    let key = first_member.trim_start();
    if key.starts_with(|c: char| c.is_ascii_lowercase()) && key.contains(':') {
        return Format::Yaml;
    }
    let blank = if first_member.starts_with('\t') { "\t\t\t\t" } else { "                " };
    let width = Some(first_member.len() - key.len()).filter(|width| *width > 0);
    let indent = width.and_then(|width| blank.get(..width)).unwrap_or("    ");
    Format::Json {
        indent,
        has_lists: ["items", "Items"].iter().any(|key| text.contains(&format!("\n{indent}\"{key}\""))),
    }
}

fn starts_description(line: &str, text: &str) -> bool {
    line.starts_with("Name:") && ["\nLabels:", "\nEvents:"].iter().any(|key| text.contains(key))
}
