//! Cuts off what stands before a line: the prefixes of known tools, and any other that a record was seen behind.

use std::borrow::Cow;

use self::Part::*;
use super::label::{Label, Role, role_of, shipping_time};
use crate::parse::stamp::{self, Stamp};
use crate::parse::text::{Text, clip, find_any};
use crate::parse::{buried, envelope, fields, header};

/// Unknown prefixes that are remembered, for the lines that continue their records.
const MOST_LEARNED: usize = 32;

#[derive(Clone, Copy)]
enum Part {
    Exactly(&'static str),
    /// Anything up to and including this byte.
    Past(u8),
    /// One space, or the end of the line.
    Gap,
    Padding,
    Time,
    /// A time as GitHub's runners write it, with seven digits after the second.
    RunnerTime,
    /// One that ends in `Z`. Python's logging brackets its time as Jenkins does, but gives no zone.
    UtcTime,
    /// A pod, service or log stream.
    Name,
    Host,
    Program,
    /// `{pod="a", container="b"}`
    Labels,
}

/// Prefixes that no logger's header resembles.
const CERTAIN: [&[Part]; 8] = [
    // journalctl's `short` forms, and rsyslog's files
    &[Time, Gap, Host, Gap, Program, Exactly("["), Past(b']'), Exactly(":"), Gap],
    // journalctl -o short-monotonic
    &[Exactly("["), Past(b']'), Gap, Host, Gap, Program, Exactly("["), Past(b']'), Exactly(":"), Gap],
    // RFC 5424
    &[
        Exactly("<"),
        Past(b'>'),
        Exactly("1 "),
        Time,
        Gap,
        Host,
        Gap,
        Program,
        Gap,
        Past(b' '),
        Past(b' '),
        Exactly("-"),
        Gap,
    ],
    // logcli
    &[Time, Gap, Labels, Padding],
    // Grafana's download as text
    &[Time, Exactly("\t")],
    // GitHub Actions, and `gh run view --log`
    &[RunnerTime, Gap],
    &[Past(b'\t'), Past(b'\t'), RunnerTime, Gap],
    // Jenkins
    &[Exactly("["), UtcTime, Exactly("]"), Gap],
];

/// Prefixes that count once a record has followed them.
const LIKELY: [&[Part]; 3] = [
    // syslog without a process id
    &[Time, Gap, Host, Gap, Program, Exactly(":"), Gap],
    // aws logs tail
    &[Time, Gap, Name, Gap],
    // docker compose logs
    &[Name, Padding, Exactly("|"), Gap],
];

/// The prefixes of one layer of wrapping.
#[derive(Default)]
pub struct Prefixes {
    is_confirmed: [bool; LIKELY.len()],
    /// The latest first.
    learned: Vec<String>,
    has_bare_records: bool,
}

impl Prefixes {
    /// What follows the prefix, whose content goes into `label`. `None` if the line has none.
    pub fn cut<'a>(&mut self, line: &'a str, label: &mut Label) -> Option<Cow<'a, str>> {
        if buried::is_record(line) {
            self.learned.clear();
            self.has_bare_records = true;
            return None;
        }
        self.cut_known(line, label).or_else(|| self.cut_unknown(line, label))
    }

    fn cut_known<'a>(&mut self, line: &'a str, label: &mut Label) -> Option<Cow<'a, str>> {
        let is_followed = |rest: &str| {
            buried::may_be_record(rest) || rest.contains("#011") || envelope::open(rest, 0, 0).1.time.is_some()
        };
        let certain = CERTAIN.into_iter().find(|parts| read(parts, line, None).is_some());
        let likely = || {
            LIKELY.into_iter().zip(&mut self.is_confirmed).find_map(|(parts, is_confirmed)| {
                let rest = read(parts, line, None)?;
                *is_confirmed = *is_confirmed || is_followed(rest);
                is_confirmed.then_some(parts)
            })
        };
        let Some(parts) = certain.or_else(likely) else { return cut_envelope(line, label) };
        let rest = read(parts, line, Some(label))?;
        // rsyslog writes control characters in octal.
        let is_escaped = parts.iter().any(|part| matches!(part, Program)) && rest.contains("#01");
        Some(if is_escaped { rest.replace("#011", "\t").replace("#012", "\n").into() } else { rest.into() })
    }

    fn cut_unknown<'a>(&mut self, line: &'a str, label: &mut Label) -> Option<Cow<'a, str>> {
        let is_timed = label.stamp.is_some();
        let known = || self.learned.iter().filter_map(|prefix| length_like(prefix, line, is_timed));
        let before_record = known().filter(|length| buried::may_be_record(&after(line, *length))).min();
        let length = match before_record.ok_or_else(|| find_record(line, self.has_bare_records)) {
            Ok(length) => length,
            Err(Some(length)) => {
                self.learned.insert(0, line[..length].to_owned());
                self.learned.truncate(MOST_LEARNED);
                length
            }
            Err(None) => known().next()?,
        };
        describe(&line[..length], label);
        Some(after(line, length))
    }
}

/// The envelopes that ordinary logs have too.
fn cut_envelope<'a>(line: &'a str, label: &mut Label) -> Option<Cow<'a, str>> {
    let (writer, inner) = (!line.starts_with('{')).then(|| envelope::open(line, 0, 0))?;
    if let Some(writer) = writer.map(envelope::Writer::to_key) {
        let outer = std::mem::replace(&mut label.writer, writer);
        label.writer.container = label.writer.container.take().or(outer.container);
    }
    let has_zone = stamp::has_zone(line.split(' ').find(|word| word.get(10..11) == Some("T")).unwrap_or_default());
    label.stamp = inner.time.map(|time| Stamp { time, has_zone }).or(label.stamp);
    label.is_partial |= inner.is_partial;
    (inner.text.len() < line.len()).then_some(inner.text)
}

/// What follows the parts.
fn read<'a>(parts: &[Part], line: &'a str, mut label: Option<&mut Label>) -> Option<&'a str> {
    parts.iter().try_fold(line, |rest, part| {
        let word = || &rest[..find_any(rest.as_bytes(), 0, [b' ', b'\t', b'[', b':']).unwrap_or(rest.len())];
        let is_name = |word: &&str| {
            word.starts_with(|c: char| c.is_ascii_lowercase())
                && word.contains(['-', '_', '/'])
                && word.contains(|c| matches!(c, 'g'..='z'))
                && !word.contains('=')
        };
        let length = match *part {
            Exactly(text) => rest.starts_with(text).then_some(text.len())?,
            Past(byte) => clip(rest, 256).cut_at(byte)?.0.len() + 1,
            Gap => (rest.is_empty() || rest.starts_with(' ')).then_some(rest.len().min(1))?,
            Padding => rest.len() - rest.trim_start_matches(' ').len(),
            Time => shipping_time(rest)?.1,
            RunnerTime => utc_length(rest).filter(|length| *length == "2026-03-04T10:00:00.1200000Z".len())?,
            UtcTime => utc_length(rest)?,
            Name => Some(word()).filter(is_name)?.len(),
            Host | Program => Some(word()).filter(|word| !word.is_empty() && header::level(word).is_none())?.len(),
            Labels => {
                let (key, _) = rest.strip_prefix('{')?.split_once(['=', '}'])?;
                (!key.contains(['"', ' ', ':'])).then(|| fields::nested_end(rest.as_bytes(), 0))?
            }
        };
        let (text, rest) = rest.split_at(length);
        if let Some(label) = label.as_deref_mut() {
            match part {
                Time => label.set(Role::Time, text),
                RunnerTime | UtcTime => {
                    label.set(Role::Time, text);
                    label.is_from_ci = true;
                }
                Name | Host => label.set_stand_in(text),
                Program => label.set(Role::Container, text),
                Labels => read_pairs(text, label),
                Exactly(_) | Past(_) | Gap | Padding => {}
            }
        }
        Some(rest)
    })
}

fn utc_length(text: &str) -> Option<usize> {
    stamp::dated(text.as_bytes()).map(|(_, length)| length).filter(|length| text[..*length].ends_with('Z'))
}

/// The length of the prefix before a record, which may be in quotes.
fn find_record(line: &str, may_continue_record: bool) -> Option<usize> {
    let text = line.trim_start_matches(' ');
    let indent = line.len() - text.len();
    // Such a line may quote another log. Test runners indent a little.
    if line.starts_with(['\t', '+', '-']) || (may_continue_record && indent > 0) {
        return ((1..=4).contains(&indent) && buried::is_record(text)).then_some(indent);
    }
    find_any(line.as_bytes(), 0, [b':', b'=', b'\t', b'['])?;
    let opens_value = |at: &usize| *at == 1 || line[..at - 1].ends_with(['=', '>', ',', ';', ' ', '\t']);
    let quotes = memchr::memchr_iter(b'"', line.as_bytes()).map(|quote| quote + 1);
    let quoted = quotes.take(64).filter(opens_value).find(|at| buried::is_record(&after(line, *at)));
    let has_level = || header::parse(line, false).is_some_and(|header| header.has_level);
    let found = quoted.into_iter().chain(buried::find(line, buried::is_record)).min();
    found.or_else(|| buried::find(line, buried::may_be_record).filter(|_| !has_level()))
}

/// What follows a prefix. If that opened a quote, it is the text up to the closing one.
fn after(line: &str, length: usize) -> Cow<'_, str> {
    let (prefix, rest) = line.split_at(length);
    if !prefix.ends_with('"') {
        return without_suffix(prefix, rest).into();
    }
    // Fluent Bit's stdout escapes nothing.
    if prefix.ends_with("=>\"") {
        let before_next_key = rest.cut("\"=>").and_then(|(before, _)| before.rsplit_once("\", \""));
        return before_next_key.or_else(|| rest.rsplit_once('"')).map_or(rest, |(text, _)| text).into();
    }
    let end = fields::closing_quote(rest.as_bytes(), 0).unwrap_or(rest.len());
    if !rest[end..].starts_with("\"\"") {
        return fields::unescape(&rest[..end]);
    }
    // A row of CSV without a header.
    rest.split("\"\"")
        .scan(false, |has_ended, piece| {
            let (text, is_last) = piece.cut_at(b'"').map_or((piece, false), |(text, _)| (text, true));
            (!std::mem::replace(has_ended, is_last)).then_some(text)
        })
        .collect::<Vec<_>>()
        .join("\"")
        .into()
}

/// A row of a Markdown table ends with a bar, and one of `aws --output text` with its time.
fn without_suffix<'a>(prefix: &str, rest: &'a str) -> &'a str {
    let bar = rest.strip_suffix('|').filter(|_| prefix.starts_with('|')).map(str::trim_end);
    let time = || rest.rsplit_once('\t').filter(|(_, last)| prefix.ends_with('\t') && stamp::epoch(last).is_some());
    bar.or_else(|| Some(time()?.0)).unwrap_or(rest)
}

/// The length of the start of `line` that has the form of `prefix`. Numbers and ids may differ. Words may too where
/// there is a time, since a line without the prefix cannot then pass for one with it.
fn length_like(prefix: &str, line: &str, is_timed: bool) -> Option<usize> {
    let words_differ = is_timed || time_in(prefix).is_some();
    let run = |text: &str, belongs: fn(char) -> bool| text.find(|c| !belongs(c)).unwrap_or(text.len());
    // Names and numbers may be aligned to the right.
    let is_aligned = !prefix.trim_start().is_empty() && (prefix.starts_with(' ') || line.starts_with(' '));
    let (mut model, mut rest) =
        if is_aligned { (prefix.trim_start(), line.trim_start_matches(' ')) } else { (prefix, line) };
    while let Some(first) = model.chars().next() {
        let (expected, found) = if first.is_alphanumeric() {
            let [expected, found] = [model, rest].map(|text| &text[..run(text, char::is_alphanumeric)]);
            let is_number = |word: &str| word.contains(|c: char| c.is_ascii_digit());
            let is_alike = (is_number(expected) && is_number(found)) || (words_differ && !found.is_empty());
            (is_alike || expected == found).then_some((expected.len(), found.len()))?
        } else if first == ' ' {
            let [expected, found] = [model, rest].map(|text| run(text, |c| c == ' '));
            // After the prefix, further spaces are the line's own.
            let found = if expected == model.len() { found.min(expected) } else { found };
            (found > 0 || rest.is_empty()).then_some((expected, found))?
        } else {
            rest.starts_with(first).then_some((first.len_utf8(), first.len_utf8()))?
        };
        (model, rest) = (&model[expected..], &rest[found..]);
    }
    Some(line.len() - rest.len())
}

/// Takes from an unknown prefix what can be told by its form.
fn describe(prefix: &str, label: &mut Label) {
    label.stamp = time_in(prefix).or(label.stamp);
    read_pairs(prefix, label);
    if let Some(start) = prefix.find("[pod/") {
        cut_envelope(&prefix[start..], label);
    }
}

/// The last date, or else a number that can be a time.
fn time_in(prefix: &str) -> Option<Stamp> {
    let bytes = prefix.as_bytes();
    let begins_word = |at: &usize| {
        bytes[*at].is_ascii_alphanumeric()
            && (*at == 0 || !(bytes[at - 1].is_ascii_alphanumeric() || bytes[at - 1] == b'.'))
    };
    let times = (0..bytes.len()).filter(begins_word).filter_map(|at| {
        let (stamp, length) = shipping_time(&prefix[at..])?;
        Some((bytes[at..at + length].contains(&b':'), stamp))
    });
    times.max_by_key(|(is_date, _)| *is_date).map(|(_, stamp)| stamp)
}

fn read_pairs(text: &str, label: &mut Label) {
    for (key, value) in text.split([' ', ',', '{', '}', '[', ']', '\t']).filter_map(|pair| pair.cut_at(b'=')) {
        if let Some(role) = role_of("", key) {
            label.set(role, value.trim_matches('"'));
        }
    }
}
