//! Splits a whole log record into its message and fields.

use std::borrow::Cow;

use super::Text;
use super::assemble::Raw;
use super::fields::{self, Field, Fields, Form, split_quoted};
use super::header::{self, Level, Logger, split_tally};
use super::incidentals::{Incidentals, is_incidental};
use super::stamp::Stamp;
use super::{first_line, json, logfmt, stamp};
use crate::model::Place;

/// How client-go begins the line in which it logs an Event.
pub const ECHOED_EVENT: &str = "Event(v1.ObjectReference{";

/// What else a logger may call the usual keys, in any case and after any `_` or `@`.
const RARE_KEYS: [(&str, &[&str]); 3] = [
    ("msg", &["message", "msg", "event", "m", "body", "text"]),
    ("time", &["ts", "time", "timestamp", "stageTimestamp", "timeInMillis", "timeMillis", "t", "date", "datetime"]),
    ("level", &["level", "lvl", "l", "severity", "loglevel"]),
];

pub struct Record<'a> {
    pub level: Level,
    /// The name that the program gave its logger.
    pub logger: &'a str,
    pub message: Cow<'a, str>,
    pub fields: Fields<'a>,
    /// The id of the pass that logged it.
    pub pass_id: Option<&'a str>,
    pub incidentals: Incidentals<'a>,
    pub at: Place<'a>,
    /// It has a logger's header, so it surely comes from a log.
    pub has_header: bool,
    /// The zone of the record's own timestamp, in microseconds east of UTC.
    pub utc_offset: i64,
}

impl<'a> Record<'a> {
    /// A message that did not come from a log line, such as an Event's.
    pub fn from_message(message: &'a str, level: Level, at: Place<'a>) -> Record<'a> {
        Record {
            level,
            logger: "",
            message: message.into(),
            fields: Fields::new(),
            pass_id: None,
            incidentals: Incidentals::default(),
            at,
            has_header: false,
            utc_offset: 0,
        }
    }

    /// Fills in a record made by [`Record::blank`]. Records are too large to return on every line.
    pub fn read(&mut self, raw: &'a Raw<'_>) {
        let body = &raw.text[raw.header.body..];
        match raw.header.logger {
            Logger::Klog => self.read_klog(body),
            Logger::Json => self.read_json(body),
            Logger::Logfmt => self.read_pairs(body),
            Logger::Padded => self.read_padded(body.trim_start()),
            // slog's default handler, which has Go's own date and a level.
            Logger::Console
                if raw.text.get(4..5) == Some("/") && raw.text[..raw.header.body].ends_with(char::is_uppercase) =>
            {
                match body.strip_prefix(']') {
                    Some(text) => self.read_prose(text.trim_start()),
                    None => self.read_padded(body.trim_start()),
                }
            }
            Logger::Flux => self.read_flux(body),
            Logger::Console => {
                self.utc_offset = stamp::offset_of(&raw.text[..raw.header.body]);
                self.read_console(body.trim_start_matches([' ', '\t', ']', '|', ':', '-']));
            }
            Logger::Bare => self.read_bare(body),
        }
        // apimachinery's wrapper for errors that nobody handles.
        if self.message == "Unhandled Error"
            && let Some(at) = self.fields.iter().position(|field| matches!(field.key, "err" | "error"))
        {
            self.message = self.fields.remove(at).text();
            self.logger = "";
        }
    }

    pub fn blank(raw: &'a Raw<'_>) -> Record<'a> {
        let at = Place { time: raw.time, line: raw.line, text: &raw.text, ..Place::default() };
        Record { has_header: raw.header.logger != Logger::Bare, ..Record::from_message("", raw.header.level, at) }
    }

    /// Its keys go on in the next line, where no logger puts them. It was wrapped at places that could not be told.
    #[inline]
    pub fn is_torn(&self, raw: &Raw<'_>) -> bool {
        let Some((first, rest)) = matches!(raw.text, Cow::Owned(_)).then(|| raw.text.cut_at(b'\n')).flatten() else {
            return false;
        };
        let leaves_keys_open =
            || first.contains("{\"") && first.trim_end().ends_with([',', ':']) && rest.starts_with(['"', '{']);
        match raw.header.logger {
            Logger::Json => !first.trim_end().ends_with('}'),
            Logger::Console if leaves_keys_open() => true,
            _ => {
                self.pass_id.is_none() && ["reconcileID=\"", "\"reconcileID\": \""].iter().any(|key| rest.contains(key))
            }
        }
    }

    #[inline(always)]
    pub fn field(&self, key: &str) -> Option<Field<'a>> {
        fields::find(&self.fields, key)
    }

    fn read_json(&mut self, text: &'a str) {
        json::each_member(
            text,
            #[inline(always)]
            |field| self.take(field),
        );
        if self.message.is_empty() || self.at.time.is_none() {
            self.take_rare_keys();
        }
        // klog's JSON has no level: only errors lack a verbosity.
        if self.field("err").is_some() && self.field("v").is_none() && !text.contains("\"level\":") {
            self.level = Level::Error;
        }
    }

    #[cold]
    fn take_rare_keys(&mut self) {
        for (usual, names) in RARE_KEYS {
            let is_rare = |field: &Field<'_>| {
                let key = field.key.trim_start_matches(['_', '@']);
                field.form != Form::Nested && names.iter().any(|name| name.eq_ignore_ascii_case(key))
            };
            if let Some(at) = self.fields.iter().position(is_rare).filter(|_| usual != "msg" || self.message.is_empty())
            {
                let field = self.fields.remove(at);
                self.take(Field { key: usual, ..field });
            }
        }
    }

    /// `Kind/name.namespace - message error`
    fn read_flux(&mut self, body: &'a str) {
        let (object, text) = body.split_once(" - ").unwrap_or(("", body));
        let (kind, name) = object.cut_at(b'/').unwrap_or((object, ""));
        let (name, namespace) = name.rsplit_once('.').unwrap_or((name, ""));
        let (message, error) = match text.strip_prefix("Reconciler error ") {
            Some(error) => ("Reconciler error", error.trim_end()),
            None => (text.trim_end(), ""),
        };
        self.message = message.into();
        let pairs = [("controllerKind", kind), ("namespace", namespace), ("name", name), ("error", error)];
        self.fields.extend(pairs.into_iter().filter(|(_, raw)| !raw.is_empty()).map(|(key, raw)| Field {
            key,
            raw,
            form: Form::Bare,
        }));
    }

    fn read_pairs(&mut self, text: &'a str) {
        logfmt::read(
            text,
            #[inline(always)]
            |field| self.take(field),
        );
    }

    /// Keeps a field, unless it is one that every logger has under some name.
    #[inline(always)]
    fn take(&mut self, Field { key, raw, form }: Field<'a>) {
        // Made anew where it is used: copying it whole, just after its parts were written, stalls the processor.
        let field = || Field { key, raw, form };
        match key {
            "msg" | "message" if self.message.is_empty() => self.message = field().text(),
            "level" | "severity" | "levelname" | "log.level" => self.level = header::level(raw).unwrap_or(self.level),
            "ts" | "time" | "timestamp" | "@timestamp" | "asctime" => {
                if self.incidentals.add(raw) {
                    self.incidentals.stamp.get_or_insert(raw);
                }
                if self.at.time.is_none() {
                    self.at.time = stamp::dated_or_epoch(raw);
                    self.utc_offset = if raw.ends_with('Z') { 0 } else { stamp::offset_of(raw) };
                }
            }
            _ if is_pass_id(key) => {
                (self.pass_id, self.incidentals.pass_id) = (Some(raw), self.incidentals.add(raw).then_some(raw))
            }
            "logger" => self.logger = raw,
            "caller" | "stacktrace" => {}
            // tracing's JSON nests the message and the enclosing span.
            "fields" | "span" if form == Form::Nested && self.fields.len() < 16 => self.take_nested(raw),
            _ if is_incidental(key, raw) => {
                self.incidentals.add(raw);
                let _ = self.fields.try_push(Field { key, raw: "", form });
            }
            _ => {
                let _ = self.fields.try_push(field());
            }
        }
    }

    #[cold]
    fn take_nested(&mut self, text: &'a str) {
        for field in json::members(text).into_iter().filter(|field| !matches!(field.key, "fields" | "span" | "name")) {
            self.take(field);
        }
    }

    fn read_klog(&mut self, body: &'a str) {
        // The old klogr puts the logger's name first and quotes its keys.
        let (name, pairs) = (!body.starts_with('"')).then(|| body.cut_at(b' ')).flatten().unwrap_or(("", body));
        if pairs.starts_with(['"', ' '])
            && ["\"msg\"=", "\"level\"=", "\"caller\"="].iter().any(|start| pairs.trim_start().starts_with(start))
        {
            self.logger = name;
            return self.read_pairs(pairs);
        }
        match split_quoted(body).filter(|(_, rest)| starts_with_pair(rest)) {
            Some((message, pairs)) => {
                // Up to v2.100 the logger's name is inside the message.
                let named = message.cut(": ").filter(|(name, _)| !name.contains(' ') && !pairs.is_empty());
                let (logger, message) = named.unwrap_or(("", message));
                (self.logger, self.message) = (logger, fields::unescape(message));
                self.read_pairs(pairs);
            }
            None => {
                self.message = body.into();
                // An echoed Event gives the version that its object had.
                let version =
                    body.strip_prefix(ECHOED_EVENT).and_then(|rest| rest.cut("ResourceVersion:\"")?.1.cut_at(b'"'));
                self.incidentals.all.extend(version.map(|(version, _)| version));
            }
        }
    }

    fn read_padded(&mut self, body: &'a str) {
        let line = first_line(body);
        let pairs = line.find('=').and_then(|equals| line[..equals].rfind(' ')).unwrap_or(line.len());
        self.message = line[..pairs].trim_end().into();
        self.read_pairs(&line[pairs..]);
    }

    /// zap's `logger → caller → message → {fields}`, where a paste may have turned tabs into spaces.
    fn read_console(&mut self, body: &'a str) {
        let line = first_line(body);
        let gap = if line.contains('\t') { "\t" } else { "  " };
        let fields_at = body.cut("\t{\"").or_else(|| line.cut(" {\"")).map(|(before, _)| before.len());
        let Some(fields_at) = fields_at.or((gap == "\t").then_some(line.len())) else {
            return self.read_prose(body);
        };
        let mut message = body[..fields_at].trim_end();
        for _ in 0..2 {
            let Some((name, rest)) = if gap == "\t" { message.cut_at(b'\t') } else { message.split_once(gap) }
                .filter(|(name, _)| !name.contains([' ', '\n']))
            else {
                break;
            };
            if name.cut(".go:").is_none() {
                self.logger = name;
            }
            message = rest.trim_start();
        }
        self.message = message.into();
        json::each_member(&body[fields_at..], |field| self.take(field));
    }

    /// Free text, which Rust's tracing ends with pairs.
    fn read_prose(&mut self, body: &'a str) {
        let body = without_preamble(body);
        self.message = body.into();
        let line = first_line(body);
        let first_pair = line.find('=').and_then(|equals| line[..equals].rfind([' ', '{']));
        if let Some(start) = first_pair.filter(|start| line.as_bytes()[*start] == b' ') {
            logfmt::read(&line[start..], |field| match field.key {
                key if is_pass_id(key) => self.pass_id = Some(field.raw),
                _ => drop(self.fields.try_push(field)),
            });
        }
    }

    fn read_bare(&mut self, body: &'a str) {
        let (repeats, message) = split_tally(body).unwrap_or((1, body));
        (self.at.repeats, self.message) = (repeats, message.into());
    }
}

/// Java's patterns put `[logger] (thread)` or `Logger:12 - ` before the message. `[namespace/name]` is part of it.
fn without_preamble(mut text: &str) -> &str {
    for _ in 0..4 {
        let Some((word, rest)) = text.cut_at(b' ') else { break };
        let is_bracketed = word.starts_with(['[', '(']) && word.ends_with([']', ')']) && !word.contains('/');
        if !(is_bracketed || word.bytes().all(|byte| byte == b'-') || rest.starts_with("- ")) {
            break;
        }
        text = rest.trim_start();
    }
    text
}

#[inline(always)]
fn is_pass_id(key: &str) -> bool {
    matches!(key, "reconcileID" | "reconcileId" | "reconcile_id")
}

fn starts_with_pair(rest: &str) -> bool {
    let line = first_line(rest);
    line.is_empty()
        || line.strip_prefix(' ').and_then(|pairs| pairs.cut_at(b'=')).is_some_and(|(key, _)| !key.contains(['"', ':']))
}

/// The time that the logger gave the record that begins with `line`.
pub(super) fn own_time(line: &str) -> Option<Stamp> {
    let header = header::parse(line, false)?;
    let time = header.time.or_else(|| {
        let raw = Raw { header, time: None, line: 0, text: line.into(), is_cut: false };
        let mut record = Record::blank(&raw);
        record.read(&raw);
        record.at.time
    })?;
    Some(Stamp { time, has_zone: !header.is_zoneless && header.logger != Logger::Klog })
}
