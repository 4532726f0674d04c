//! One JSON object of an export: where its log line is, and what the rest says about that line.

use foldhash::HashSet;

use super::label::{Label, Role, role_of, shipping_time};
use crate::parse::fields::{self, Field, Form};
use crate::parse::{buried, json};

/// Objects inside each other that are searched.
const LEVELS: usize = 5;
/// Keys that a logger gives its records, and no log store its rows.
const LOGGERS_KEYS: [&str; 6] = ["reconcileID", "controller", "logger", "caller", "error", "err"];
const LEVEL_KEYS: [&str; 4] = ["level", "severity", "levelname", "log.level"];

#[derive(Clone, Copy)]
pub enum Content<'a> {
    /// One or more lines.
    Text(Field<'a>),
    /// What a JSON logger wrote.
    Record(&'a str),
    Audit(&'a str),
    /// An API object, or a watch event.
    Object(&'a str),
}

impl<'a> Content<'a> {
    pub fn raw(self) -> &'a str {
        match self {
            Content::Text(Field { raw, .. }) | Content::Record(raw) | Content::Audit(raw) | Content::Object(raw) => raw,
        }
    }
}

pub struct Row<'a> {
    pub raw: &'a str,
    pub members: Vec<Field<'a>>,
}

impl<'a> Row<'a> {
    /// The value that `text` begins with.
    pub fn new(text: &'a str) -> Row<'a> {
        let mut members = Vec::with_capacity(if text.is_empty() { 0 } else { 16 });
        let end = json::object_end(
            text,
            #[inline(always)]
            |field| {
                // Elasticsearch's `fields` puts each value in a list.
                let Field { key, raw, form } = field;
                let list = (form == Form::Nested).then(|| raw.strip_prefix('[')).flatten();
                let (raw, form) = match list.and_then(fields::split_quoted) {
                    Some((alone, "]")) => (alone, Form::Quoted),
                    _ => (raw, form),
                };
                members.push(Field { key, raw, form });
            },
        );
        Row { raw: &text[..end.unwrap_or_else(|| fields::nested_end(text.as_bytes(), 0))], members }
    }

    pub fn get(&self, key: &str) -> Option<Field<'a>> {
        fields::find(&self.members, key)
    }

    /// The value as it is written, or nothing.
    pub fn raw(&self, key: &str) -> &'a str {
        self.get(key).map_or("", |field| field.raw)
    }

    pub fn child(&self, key: &str) -> Row<'a> {
        Row::new(self.raw(key))
    }

    fn has_any(&self, keys: &[&str]) -> bool {
        self.members.iter().any(|field| keys.contains(&field.key))
    }

    fn strings(&self) -> impl Iterator<Item = Field<'a>> {
        self.members.iter().copied().filter(|field| field.form == Form::Quoted)
    }

    fn objects(&self) -> impl Iterator<Item = Field<'a>> {
        self.members.iter().copied().filter(|field| field.form == Form::Nested && field.raw.starts_with('{'))
    }

    /// A record that shows itself to be one, under whatever key. `line_keys` have held records before.
    pub fn record(&self, line_keys: &HashSet<String>) -> Option<Content<'a>> {
        self.record_within(line_keys, LEVELS)
    }

    fn record_within(&self, line_keys: &HashSet<String>, levels: usize) -> Option<Content<'a>> {
        let is_audit =
            self.has_any(&["auditID", "AuditId"]) || (self.has_any(&["stage"]) && self.has_any(&["objectRef"]));
        if is_audit || (self.has_any(&["protoPayload"]) && self.child("protoPayload").raw("serviceName") == "k8s.io") {
            return Some(Content::Audit(self.raw));
        }
        if self.is_api_object() {
            return Some(Content::Object(self.raw));
        }
        let holds = |field: &Field<'_>, is_record: fn(&str) -> bool| field.raw.len() > 12 && is_record(&field.text());
        // Its header has nothing to escape.
        let is_klog = |field: &Field<'_>| buried::is_klog(field.raw);
        let is_line = |field: &Field<'_>| role_of("", field.key) == Some(Role::Line);
        if let Some(field) =
            self.strings().find(|field| is_line(field) && (is_klog(field) || holds(field, buried::may_be_record)))
        {
            return Some(Content::Text(field));
        }
        if self.is_loggers(line_keys) {
            return Some(Content::Record(self.raw));
        }
        let is_anywhere = |text: &str| buried::may_be_record(text) || buried::find(text, buried::is_record).is_some();
        let inner = |field: Field<'a>| Row::new(field.raw).record_within(line_keys, levels.checked_sub(1)?);
        let text = self.strings().find(|field| holds(field, is_anywhere)).map(Content::Text);
        text.or_else(|| self.objects().find_map(inner))
    }

    /// Any text where a line should be: one that continues a record, or has no header.
    pub fn line(&self, line_keys: &HashSet<String>) -> Option<Field<'a>> {
        let is_known = |field: &Field<'_>| line_keys.contains(field.key);
        // journald gives a message with control characters as a list of bytes.
        let bytes = self.get("MESSAGE").filter(|field| field.raw.starts_with('['));
        let is_named = |field: &Field<'_>| role_of("", field.key) == Some(Role::Line);
        bytes.or_else(|| self.string_within(&is_known, LEVELS)).or_else(|| self.string_within(&is_named, LEVELS))
    }

    fn string_within(&self, is_wanted: &dyn Fn(&Field<'_>) -> bool, levels: usize) -> Option<Field<'a>> {
        let inner = |field: Field<'a>| Row::new(field.raw).string_within(is_wanted, levels.checked_sub(1)?);
        self.strings().find(is_wanted).or_else(|| self.objects().find_map(inner))
    }

    fn is_api_object(&self) -> bool {
        let is_object = self.has_any(&["metadata"]) && self.has_any(&["apiVersion", "spec", "involvedObject"]);
        let is_watch_event = self.has_any(&["type"]) && self.child("object").has_any(&["metadata"]);
        (is_object && !self.raw("apiVersion").starts_with("audit.k8s.io/")) || is_watch_event
    }

    fn is_loggers(&self, line_keys: &HashSet<String>) -> bool {
        let Some(message) = self.strings().find(|field| matches!(field.key, "msg" | "message")) else {
            // Rust's tracing nests its message.
            return self.has_any(&LEVEL_KEYS)
                && self.child("fields").has_any(&["message"])
                && self.has_any(&["target"]);
        };
        let is_shippers = line_keys.contains(message.key) || (message.key != "msg" && self.has_any(&["kubernetes"]));
        self.strings().any(|field| LOGGERS_KEYS.contains(&field.key))
            || (!is_shippers && (self.has_any(&LEVEL_KEYS) || self.has_any(&["ts"])))
    }

    /// Adds to `label` what the row says outside its `content`. True if a key named the time.
    pub fn describe(&self, content: &str, label: &mut Label) -> bool {
        let mut has_time = false;
        self.describe_within("", content, label, &mut has_time, LEVELS);
        has_time
    }

    fn describe_within(&self, parent: &str, content: &str, label: &mut Label, has_time: &mut bool, levels: usize) {
        // A shipper that parses a record leaves only its own `kubernetes` apart from the record's keys.
        let is_content = std::ptr::eq(self.raw, content);
        for field in self.members.iter().filter(|field| field.form != Form::Nested && !is_content) {
            let value = || field.text();
            match role_of(parent, field.key) {
                _ if field.raw == "null" || std::ptr::eq(field.raw, content) => {}
                Some(Role::Time) if !*has_time && let Some((stamp, _)) = shipping_time(field.raw) => {
                    (label.stamp, *has_time) = (Some(stamp), true)
                }
                Some(Role::Time) => {}
                Some(Role::Stream) if field.key.contains("Stream") => label.set_stand_in(&value()),
                Some(role) => label.set(role, &value()),
                None if field.key == "_HOSTNAME" => label.set_stand_in(field.raw),
                None if field.key == "stream" => label.writer.set_stdout(field.raw == "stdout"),
                None if label.stamp.is_none() => {
                    let whole = shipping_time(field.raw).filter(|(_, length)| *length == field.raw.len());
                    label.stamp = whole.map(|(stamp, _)| stamp);
                }
                None => {}
            }
        }
        // A pod's own labels and annotations may have any key.
        let is_free = |key: &str| parent == "kubernetes" && (key.contains("labels") || key.contains("annotations"));
        let is_telling = |field: &Field<'_>| (!is_content || field.key == "kubernetes") && !is_free(field.key);
        for field in self.objects().filter(is_telling).take_while(|_| levels > 0) {
            Row::new(field.raw).describe_within(field.key, content, label, has_time, levels - 1);
        }
    }

    /// The object without the shipper's `kubernetes`.
    pub fn without_shippers_keys(&self) -> String {
        if !self.has_any(&["kubernetes"]) {
            return self.raw.to_owned();
        }
        let mut members = Vec::new();
        json::each_member(self.raw, |field| members.extend((field.key != "kubernetes").then_some(field)));
        object(members.iter().map(|field| (field.key, json_of(field))))
    }
}

pub fn json_of(field: &Field<'_>) -> String {
    if field.form == Form::Quoted { format!("\"{}\"", field.raw) } else { field.raw.to_owned() }
}

pub fn quoted(text: &str) -> String {
    serde_json::to_string(text).unwrap_or_default()
}

/// Keys are already escaped, and values are JSON.
pub fn object<'a>(members: impl IntoIterator<Item = (&'a str, String)>) -> String {
    let mut text = String::with_capacity(512);
    for (key, value) in members {
        text.extend([if text.is_empty() { "{\"" } else { ",\"" }, key, "\":", &value]);
    }
    let end = if text.is_empty() { "{}" } else { "}" };
    text + end
}
