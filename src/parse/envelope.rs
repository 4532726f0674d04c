//! Strips what kubectl, stern, the container runtime or journald put around a physical line.

use std::borrow::Cow;
use std::hash::{Hash, Hasher};

use super::clean::clean_text;
use super::fields::{self, Form};
use super::{Text, json, stamp};
use crate::model::{Container, Time, same};

/// Who wrote a line. Records are assembled apart for each writer, because envelopes interleave them.
#[derive(Clone, Copy, Debug, Default, Eq)]
pub struct Writer<'a> {
    namespace: &'a str,
    pod: &'a str,
    container: &'a str,
    output: Output,
}

/// A whole word, so that a [`Writer`] has no padding to be copied piecemeal on every line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(usize)]
enum Output {
    #[default]
    Stderr,
    Stdout,
}

impl Output {
    fn stdout_if(is_stdout: bool) -> Output {
        if is_stdout { Output::Stdout } else { Output::Stderr }
    }
}

/// An owned [`Writer`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct WriterKey {
    pub container: Option<Container>,
    output: Output,
}

impl WriterKey {
    pub fn set_stdout(&mut self, is_stdout: bool) {
        self.output = Output::stdout_if(is_stdout);
    }
}

impl PartialEq for Writer<'_> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.output == other.output
            && same(self.pod, other.pod)
            && same(self.container, other.container)
            && same(self.namespace, other.namespace)
    }
}

impl Hash for Writer<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.output, self.namespace, self.pod, self.container).hash(state);
    }
}

impl Writer<'_> {
    pub fn to_key(self) -> WriterKey {
        let container = (!self.pod.is_empty()).then(|| Container {
            namespace: (!self.namespace.is_empty()).then(|| self.namespace.to_owned()),
            pod: self.pod.to_owned(),
            name: self.container.to_owned(),
        });
        WriterKey { container, output: self.output }
    }
}

#[derive(Clone, Debug)]
pub struct Line<'a> {
    pub number: u64,
    pub time: Option<Time>,
    /// The runtime split a long line, and the next piece follows.
    pub is_partial: bool,
    pub text: Cow<'a, str>,
}

/// The line inside its envelope, and its writer if the envelope names one.
#[inline(always)]
pub fn open(physical: &str, number: u64, stern_columns: usize) -> (Option<Writer<'_>>, Line<'_>) {
    let line = |time: Option<Time>, text| Line { number, time, is_partial: false, text: Cow::Borrowed(text) };
    let named = match physical.as_bytes() {
        _ if stern_columns > 0 => stern(physical, stern_columns),
        [b'[', b'p', ..] => prefixed(physical),
        // journald's keys come in any order, and older versions put a space first.
        [b'{', b'"', b'l', b'o', b'g', b'"', ..]
        | [b'{', b'"', b'm' | b'n' | b'p' | b'_' | b'A'..=b'Z', ..]
        | [b'{', b' ', b'"', ..] => match wrapped_in_json(physical, number) {
            Some((writer, line)) => return (Some(writer), line),
            None => None,
        },
        [b'A'..=b'S', b'a'..=b'z', _, b' ', ..] => match journal(physical) {
            Some((writer, time, text)) => return (Some(writer), line(Some(time), text)),
            None => None,
        },
        _ => None,
    };
    let (writer, text) = named.map_or((None, physical), |(writer, text)| (Some(writer), text));
    let Some((time, text)) = timestamped(text, stern_columns > 0) else { return (writer, line(None, text)) };
    match text.as_bytes() {
        [b's', b't', b'd', stream @ (b'o' | b'e'), _, _, b' ', tag @ (b'F' | b'P'), rest @ ..]
            if matches!(rest.first(), None | Some(b' ' | b':')) =>
        {
            let text = text[8..].split_once(' ').map_or("", |(_, text)| text);
            let writer = Writer { output: Output::stdout_if(*stream == b'o'), ..writer.unwrap_or_default() };
            (Some(writer), Line { is_partial: *tag == b'P', ..line(Some(time), text) })
        }
        _ => (writer, line(Some(time), text)),
    }
}

#[inline(always)]
fn timestamped(text: &str, is_stern: bool) -> Option<(Time, &str)> {
    let bytes = text.as_bytes();
    let (time, length) = match bytes.get(10) {
        Some(b'T') => stamp::dated(bytes)?,
        _ if is_stern => stamp::month_first(bytes)?,
        _ => return None,
    };
    match bytes.get(length) {
        None => Some((time, "")),
        Some(b' ') => Some((time, &text[length + 1..])),
        Some(_) => None,
    }
}

fn prefixed(text: &str) -> Option<(Writer<'_>, &str)> {
    let (source, rest) = text.strip_prefix("[pod/")?.split_once(']')?;
    let (pod, container) = source.split_once('/')?;
    Some((Writer { pod, container, ..Writer::default() }, rest.strip_prefix(' ').unwrap_or(rest)))
}

/// `[namespace ]pod container line`
pub(super) fn stern(text: &str, columns: usize) -> Option<(Writer<'_>, &str)> {
    let mut names = [""; 3];
    let mut rest = text;
    for name in &mut names[3 - columns..] {
        let length = rest.bytes().take_while(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'.')).count();
        *name = rest.get(..length).filter(|name| !name.is_empty())?;
        rest = if length == rest.len() { "" } else { rest[length..].strip_prefix(' ')? };
    }
    let [namespace, pod, container] = names;
    Some((Writer { namespace, pod, container, output: Output::Stderr }, rest))
}

/// `time host ident[pid]: line`
fn journal(text: &str) -> Option<(Writer<'_>, Time, &str)> {
    let (time, length) = stamp::syslog(text.as_bytes())?;
    let (host, rest) = text.get(length + 1..)?.cut_at(b' ')?;
    let (ident, rest) = rest.cut_at(b' ').unwrap_or((rest, ""));
    let ident = ident.strip_suffix(':')?;
    Some((Writer { pod: host, container: ident.split('[').next()?, ..Writer::default() }, time, rest))
}

/// docker's json-file, `stern -o json` and `-o extjson`, and `journalctl -o json`.
#[inline(never)]
fn wrapped_in_json(text: &str, number: u64) -> Option<(Writer<'_>, Line<'_>)> {
    let members = json::members(text);
    let raw = |key: &str| fields::find(&members, key).map(|field| field.raw);
    // JSON's escapes hid any colour codes and carriage returns when the block was cleaned.
    let line = |time: Option<Time>, text| Line { number, time, is_partial: false, text: clean_text(text) };
    let is_dockers = || members.iter().all(|field| matches!(field.key, "log" | "stream" | "time" | "attrs"));
    if let Some((log, stream)) = raw("log").zip(raw("stream")).filter(|_| is_dockers()) {
        let whole = log.strip_suffix("\\n").filter(|line| (line.len() - line.trim_end_matches('\\').len()) % 2 == 0);
        let line = line(raw("time").and_then(stamp::whole), fields::unescape(whole.unwrap_or(log)));
        let writer = Writer { output: Output::stdout_if(stream == "stdout"), ..Writer::default() };
        return Some((writer, Line { is_partial: whole.is_none(), ..line }));
    }
    if let Some(message) = fields::find(&members, "MESSAGE") {
        let text = match message.form {
            Form::Nested => super::clean(&serde_json::from_str::<Vec<u8>>(message.raw).ok()?).into_owned().into(),
            _ => message.text(),
        };
        let (pod, container) = (raw("_HOSTNAME").unwrap_or_default(), raw("SYSLOG_IDENTIFIER").unwrap_or_default());
        let time = stamp::epoch(raw("__REALTIME_TIMESTAMP")?);
        return Some((Writer { pod, container, ..Writer::default() }, line(time, text)));
    }
    let message = fields::find(&members, "message").filter(|_| raw("level").is_none())?;
    let (pod, container) = (raw("podName").or(raw("pod"))?, raw("containerName").or(raw("container"))?);
    let writer = Writer { namespace: raw("namespace").unwrap_or_default(), pod, container, output: Output::Stderr };
    // With `--timestamps`, older versions of stern put the time inside the message.
    let (time, inner) = timestamped(message.raw, true).map_or((None, message.raw), |(time, rest)| (Some(time), rest));
    let text = fields::Field { raw: inner, ..message }.text();
    Some((writer, line(time.or(raw("timestamp").and_then(stamp::whole)), text)))
}
