//! Peels prefixes and JSON wrappers off lines, in any nesting, and learns the unknown ones as it goes.

use foldhash::HashSet;

use super::audit;
use super::label::{Label, shipping_time};
use super::prefix::Prefixes;
use super::row::{Content, Row, json_of, object};
use crate::parse::clean::{clean, clean_text};
use crate::parse::fields::{Field, Form};
use crate::parse::{Text, buried, json, stamp};

/// Prefixes, wrappers and lists inside each other.
const LAYERS: usize = 12;
/// docker splits lines at this length, and only a missing newline says so.
const PIECE_BYTES: usize = 16 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Found {
    /// As it stood in the input.
    Plain,
    BehindPrefix,
    /// In a JSON row that has the keys for a line and its time, whatever the line is.
    InRow,
    /// A log record or an audit record in JSON, wrapped or not.
    Record,
    Object,
}

/// One line, as its program wrote it.
pub struct Entry {
    pub label: Label,
    pub text: String,
    pub found: Found,
    /// It shares one prefix or wrapper with the entry before it.
    pub is_attached: bool,
}

#[derive(Default)]
pub struct Unwrapper {
    pub entries: Vec<Entry>,
    /// The line and cause of the first damage.
    pub flaw: Option<(u64, String)>,
    prefixes: [Prefixes; LAYERS],
    /// The keys under which records were found.
    line_keys: HashSet<String>,
    /// The label of the last prefixed line, and the width of its prefix.
    latest: Option<(Label, usize)>,
    /// In a value of many lines: the address of each object that begins a line, and that line.
    places: Vec<(usize, u64)>,
}

impl Unwrapper {
    /// Takes a line of the input.
    pub fn line(&mut self, line: &str, number: u64) {
        let start = self.entries.len();
        self.peel(line, Label { line: number, ..Label::default() }, Found::Plain, 0);
        let Some(entry) = self.entries.get_mut(start) else { return };
        match &self.latest {
            _ if entry.found == Found::BehindPrefix => {
                self.latest = Some((entry.label.clone(), line.len().saturating_sub(entry.text.len())));
            }
            // A message of many lines has its prefix once. journalctl indents the others by as much.
            Some((label, width)) if entry.found == Found::Plain && !buried::may_be_record(line) => {
                if line.get(..*width).is_some_and(|indent| indent.bytes().all(|byte| byte == b' ')) {
                    entry.text.drain(..*width);
                }
                (entry.label, entry.is_attached) = (Label { line: number, ..label.clone() }, true);
            }
            _ => self.latest = None,
        }
    }

    /// Takes a JSON value without line breaks. `places` has the offsets at which the input's lines began.
    pub fn value(&mut self, text: &str, line: u64, places: &[(usize, u64)]) {
        self.places = places.iter().map(|(offset, line)| (text.as_ptr().addr() + offset, *line)).collect();
        self.peel(text, Label { line, ..Label::default() }, Found::Plain, 0);
        self.places.clear();
    }

    /// Keeps only the prefixes and keys that it has learned.
    pub fn restart(self) -> Unwrapper {
        Unwrapper { prefixes: self.prefixes, line_keys: self.line_keys, ..Unwrapper::default() }
    }

    pub fn damage(&mut self, line: u64, cause: String) {
        self.flaw.get_or_insert((line, cause));
    }

    fn push(&mut self, text: String, label: Label, found: Found) {
        self.entries.push(Entry { label, text, found, is_attached: false });
    }

    fn peel(&mut self, text: &str, label: Label, found: Found, layer: usize) {
        if text.cut_at(b'\n').is_none() {
            return self.peel_line(text, label, found, layer);
        }
        let start = self.entries.len();
        for line in text.split('\n') {
            let end = self.entries.len();
            self.peel_line(line, label.clone(), found, layer);
            self.entries[end..].iter_mut().take_while(|_| end > start).for_each(|entry| entry.is_attached = true);
        }
    }

    fn peel_line(&mut self, line: &str, mut label: Label, found: Found, layer: usize) {
        if layer < LAYERS && !label.is_partial {
            if opens_json(line) {
                if self.values(line, &label, layer) {
                    return;
                }
            } else if let Some(inner) = self.prefixes[layer].cut(line, &mut label) {
                let found = if found == Found::Plain { Found::BehindPrefix } else { found };
                return self.peel(&inner, label, found, layer + 1);
            }
        }
        if !line.is_empty() || found != Found::Plain {
            self.push(line.to_owned(), label, found);
        }
    }

    /// Some tools put nothing between one value and the next. False if the first holds no lines.
    fn values(&mut self, line: &str, label: &Label, layer: usize) -> bool {
        let mut rest = line;
        while opens_json(rest) {
            let value = Row::new(rest);
            let after = &rest[value.raw.len()..];
            if !self.nested(&value, label, layer) {
                if rest.len() == line.len() {
                    return false;
                }
                self.push(value.raw.to_owned(), label.clone(), Found::Plain);
            }
            rest = after.trim_start_matches([' ', ',']);
        }
        true
    }

    fn nested(&mut self, value: &Row<'_>, label: &Label, layer: usize) -> bool {
        match value.raw.as_bytes().first() {
            _ if layer >= LAYERS => false,
            Some(b'[') => self.list(value.raw, &[], label, layer),
            _ => self.row(value, label, layer) || self.lists_in(value, label, layer),
        }
    }

    fn row(&mut self, row: &Row<'_>, outer: &Label, layer: usize) -> bool {
        // Splunk sends its results so far, and then all of them again.
        if row.raw("preview") == "true" && row.get("result").is_some() {
            return true;
        }
        let record = row.record(&self.line_keys);
        let Some(content) = record.or_else(|| row.line(&self.line_keys).map(Content::Text)) else { return false };
        let mut label = outer.clone();
        let has_time = row.describe(content.raw(), &mut label);
        match content {
            Content::Text(field) => {
                let is_known = self.line_keys.contains(field.key);
                if record.is_some() && !is_known && self.line_keys.len() < 64 {
                    self.line_keys.insert(field.key.to_owned());
                } else if !(has_time || label.has_pod() || is_known) {
                    return false;
                }
                self.text(row, field, label, layer);
            }
            Content::Record(raw) => self.push(Row::new(raw).without_shippers_keys(), label, Found::Record),
            Content::Audit(raw) => {
                // All API servers make one history.
                let mut label = Label { writer: Default::default(), ..label };
                self.push(audit::restore(raw, &mut label), label, Found::Record);
            }
            Content::Object(raw) => {
                // An Event has its own times. Any other object with a time is a manifest that a program printed.
                let is_event = Row::new(raw).raw("kind") == "Event";
                let label = if is_event { Label { line: label.line, ..Label::default() } } else { label };
                self.push(raw.to_owned(), label, Found::Object);
            }
        }
        true
    }

    fn text(&mut self, row: &Row<'_>, field: Field<'_>, mut label: Label, layer: usize) {
        let text = match field.form {
            Form::Nested => clean(&serde_json::from_str::<Vec<u8>>(field.raw).unwrap_or_default()).into_owned().into(),
            _ => field.text(),
        };
        label.is_partial |= field.key == "log" && text.len() == PIECE_BYTES && !text.ends_with('\n');
        let text = clean_text(text);
        let text = text.strip_suffix('\n').unwrap_or(&text);
        match klog_header(row, &label).filter(|_| !buried::is_record(text)) {
            Some(header) => self.peel(&format!("{header}{text}"), label, Found::InRow, layer + 1),
            None => self.peel(text, label, Found::InRow, layer + 1),
        }
    }

    /// A response has its rows in a list, beside what holds for them all.
    fn lists_in(&mut self, row: &Row<'_>, outer: &Label, layer: usize) -> bool {
        let mut label = outer.clone();
        row.describe("", &mut label);
        label.stamp = outer.stamp;
        let mut columns = Vec::new();
        json::each_item(row.get("columns").or(row.get("fields")).map_or("", |field| field.raw), |column| {
            columns.push(if column.form == Form::Nested { Row::new(column.raw).raw("name") } else { column.raw });
        });
        let nested = row.members.iter().filter(|field| field.form == Form::Nested && layer + 1 < LAYERS);
        nested.fold(false, |has_rows, field| {
            has_rows
                | match field.raw.starts_with('[') {
                    true => self.list(field.raw, &columns, &label, layer),
                    false => self.lists_in(&Row::new(field.raw), &label, layer + 1),
                }
        })
    }

    fn list(&mut self, raw: &str, columns: &[&str], outer: &Label, layer: usize) -> bool {
        let mut items = Vec::new();
        let is_whole = json::each_item(raw, |item| items.push(item));
        let is_lines = items.iter().any(|item| item.form == Form::Quoted && buried::is_record(&item.text()));
        let (mut has_rows, mut label) = (is_lines, outer.clone());
        for item in items {
            let place = self.places.binary_search_by_key(&item.raw.as_ptr().addr(), |(address, _)| *address);
            label.line = place.map_or(label.line, |place| self.places[place].1);
            let is_read = match item.form {
                Form::Nested if item.raw.starts_with('[') => {
                    self.row(&Row::new(&cells_as_object(item.raw, columns)), &label, layer + 1)
                        || self.nested(&Row::new(item.raw), &label, layer + 1)
                }
                Form::Nested => self.nested(&Row::new(item.raw), &label, layer + 1),
                _ if is_lines => {
                    self.peel(item.text().trim_end_matches('\n'), label.clone(), Found::InRow, layer + 1);
                    true
                }
                _ => false,
            };
            // Passed on as it is, to be counted as unread.
            if has_rows && !is_read {
                self.push(item.raw.to_owned(), label.clone(), Found::Plain);
            }
            has_rows |= is_read;
        }
        if has_rows && !is_whole {
            self.damage(label.line, "the list of log entries is cut off or broken here".to_owned());
        }
        has_rows
    }
}

pub fn opens_json(text: &str) -> bool {
    match text.as_bytes() {
        [b'{', rest @ ..] => rest.trim_ascii_start().starts_with(b"\""),
        [b'[', rest @ ..] => matches!(rest.trim_ascii_start(), [b'{' | b'"', ..] | [b'[', b'{' | b'"', ..]),
        _ => false,
    }
}

/// A row that is a list: of cells under `columns`, of CloudWatch's fields, or Loki's time and line.
fn cells_as_object(raw: &str, columns: &[&str]) -> String {
    let mut members = Vec::new();
    json::each_item(raw, |cell| {
        let pair = Row::new(if cell.form == Form::Nested { cell.raw } else { "" });
        members.push(match (columns.get(members.len()), pair.get("field").zip(pair.get("value"))) {
            (Some(column), _) => (*column, json_of(&cell)),
            (_, Some((name, value))) => (name.raw, json_of(&value)),
            _ if shipping_time(cell.raw).is_some_and(|(_, length)| length == cell.raw.len()) => {
                ("time", json_of(&cell))
            }
            _ => ("line", json_of(&cell)),
        });
    });
    object(members)
}

/// GKE's agent takes klog's header apart into the entry's own fields.
fn klog_header(entry: &Row<'_>, label: &Label) -> Option<String> {
    let (place, pid) = (Row::new(entry.get("sourceLocation")?.raw), entry.child("jsonPayload").get("pid")?.raw);
    let level = entry.raw("severity").get(..1).filter(|letter| "WE".contains(letter)).unwrap_or("I");
    Some(format!("{level}{} {pid:>7} {}:{}] ", stamp::as_klog(label.stamp?.time), place.raw("file"), place.raw("line")))
}
