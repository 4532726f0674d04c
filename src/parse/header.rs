//! Recognises the start of a log record, by the shape of its logger's header.

use super::{find_any, stamp};
use crate::model::{SECOND, Time};

/// What glog puts before each line of a program that never parses its flags.
const UNPARSED_FLAGS: &str = "ERROR: logging before flag.Parse: ";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    #[default]
    Info,
    Warning,
    Error,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Logger {
    Klog,
    Json,
    Logfmt,
    /// logrus on a terminal: a padded message, then pairs.
    Padded,
    /// A time, a level or both, then free text: zap's console, log4j, Python's logging, Rust's tracing.
    Console,
    /// `flux logs`: a level, the object and the message.
    Flux,
    /// No header at all, as in the output of `grep -o`.
    #[default]
    Bare,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Header {
    pub logger: Logger,
    pub level: Level,
    pub time: Option<Time>,
    pub has_level: bool,
    /// Its time has a date and no zone.
    pub is_zoneless: bool,
    /// Where the message or the fields begin.
    pub body: usize,
}

/// `has_time` says that the envelope gave a time, which is better than the logger's and saves parsing it.
#[inline(always)]
pub fn parse(text: &str, has_time: bool) -> Option<Header> {
    let whole = |logger: Logger| Some(Header { logger, ..Header::default() });
    match text.as_bytes() {
        [b'I' | b'W' | b'E' | b'F', b'0' | b'1', _, _, _, b' ', ..] => klog(text, has_time),
        [b'{', b'"', ..] | [b'{', b' ', b'"', ..] => whole(Logger::Json),
        [b't', b'i', b'm', b'e', b'=', ..] | [b't', b's', b'=', ..] | [b'l', b'e', b'v', b'e', b'l', b'=', ..] => {
            whole(Logger::Logfmt)
        }
        [b'[', b'A'..=b'Z', b' ', b'0'..=b'9', ..] => tornado(text),
        [b'0'..=b'9' | b'[', ..] => timed_console(text),
        [b'E', b'R', b'R', b'O', b'R', b':', ..] if text.starts_with(UNPARSED_FLAGS) => {
            let header = klog(&text[UNPARSED_FLAGS.len()..], has_time)?;
            Some(Header { body: header.body + UNPARSED_FLAGS.len(), ..header })
        }
        [b'A'..=b'Z', b'A'..=b'Z', ..] => level_first(text, 0),
        [b'd' | b'i' | b'w' | b'e', ..] if has_time => level_first(text, 0).or_else(|| flux(text)),
        // What an envelope took for its timestamp was the logger's own, and padding follows.
        [b' ', ..] if has_time => level_first(text, text.bytes().take(8).take_while(|byte| *byte == b' ').count()),
        _ => None,
    }
}

#[inline]
fn klog(text: &str, has_time: bool) -> Option<Header> {
    let bytes = text.as_bytes();
    let time =
        if has_time && bytes.get(8) == Some(&b':') { None } else { Some(stamp::month_first(bytes.get(1..)?)?.0) };
    let end = find_any(bytes, 0, [b']'])?;
    let level = match bytes[0] {
        b'I' => Level::Info,
        b'W' => Level::Warning,
        _ => Level::Error,
    };
    let body = end + 1 + usize::from(bytes.get(end + 1) == Some(&b' '));
    Some(Header { logger: Logger::Klog, level, time, has_level: true, is_zoneless: false, body })
}

fn flux(text: &str) -> Option<Header> {
    let (name, rest) = text.split_once(' ')?;
    let (object, rest) = rest.split_once(' ')?;
    let is_object = !object.starts_with(|c: char| !c.is_ascii_uppercase() && c != '/');
    let header = Header {
        logger: Logger::Flux,
        level: level(name)?,
        has_level: true,
        body: name.len() + 1,
        ..Header::default()
    };
    (is_object && rest.starts_with("- ")).then_some(header)
}

/// `[I date time module:line] message`
fn tornado(text: &str) -> Option<Header> {
    let (level, body) = (level(&text[1..2])?, text.find(']')? + 1);
    let time = stamp::dated(&text.as_bytes()[3..]).map(|(time, _)| time);
    Some(Header { logger: Logger::Console, level, time, has_level: true, is_zoneless: time.is_some(), body })
}

fn timed_console(text: &str) -> Option<Header> {
    let start = usize::from(text.starts_with('['));
    let Some((time, length)) = stamp::dated(&text.as_bytes()[start..]).or_else(|| epoch_or_clock(&text[start..]))
    else {
        return level_first(text, 0);
    };
    let after_time = start + length;
    let found = find_level(text, after_time, 4);
    let (level, body) = found.unwrap_or((Level::Info, after_time));
    let is_zoneless = text.as_bytes().get(start + 13) == Some(&b':') && !stamp::has_zone(&text[start..after_time]);
    Some(Header { logger: Logger::Console, level, time: Some(time), has_level: found.is_some(), is_zoneless, body })
}

fn epoch_or_clock(text: &str) -> Option<(Time, usize)> {
    let length = text.bytes().take(32).position(|byte| matches!(byte, b' ' | b'\t'))?;
    find_level(text, length, 3)?;
    // Logback's default pattern has no date.
    let without_date = || stamp::clock(text.as_bytes()).map(|(since_midnight, _)| Time::since_start(since_midnight));
    Some((stamp::epoch(&text[..length]).or_else(without_date)?, length))
}

fn level_first(text: &str, start: usize) -> Option<Header> {
    if let Some((name, rest)) = text.get(..4).zip(text.get(4..)).filter(|(_, rest)| rest.starts_with('[')) {
        let (clock, _) = rest[1..].split_once(']')?;
        // logrus counts seconds from the start of the program.
        let since_start = || clock.parse::<u32>().ok().map(|seconds| Time::since_start(i64::from(seconds) * SECOND));
        let time = stamp::whole(clock).or_else(since_start);
        return Some(Header {
            logger: Logger::Padded,
            level: level(name)?,
            time,
            has_level: true,
            is_zoneless: false,
            body: clock.len() + 6,
        });
    }
    let (level, body) = find_level(text, start, 1)?;
    let rest = text[body..].trim_start_matches([' ', '[']);
    let (time, body) = stamp::dated(rest.as_bytes())
        .map_or((None, body), |(time, length)| (Some(time), text.len() - rest.len() + length));
    let is_zoneless = time.is_some() && !stamp::has_zone(&text[text.len() - rest.len()..body]);
    Some(Header { logger: Logger::Console, level, time, has_level: true, is_zoneless, body })
}

/// Looks for a level among the next few words. Returns it and where it ends.
fn find_level(text: &str, start: usize, words: usize) -> Option<(Level, usize)> {
    let is_gap = |byte: &u8| matches!(byte, b' ' | b'\t' | b'[' | b']' | b'|' | b':');
    let bytes = text.as_bytes();
    let mut end = start;
    for position in 0..words {
        let begin = end + bytes[end..].iter().take_while(|byte| is_gap(byte)).count();
        end = begin + bytes[begin..].iter().take_while(|byte| !is_gap(byte)).count();
        let word = &text[begin..end];
        // Lower case counts only in zap's own place, before a tab or what a paste made of it. capnslog writes `I | `.
        let is_zap = || {
            let rest = &text[end..];
            rest.starts_with('\t')
                || rest.starts_with("  ")
                || (rest.trim_end().ends_with('}') && rest.contains(" {\""))
        };
        let is_marked =
            word.as_bytes().get(1).map_or(text[end..].starts_with(" | "), |second| second.is_ascii_uppercase());
        if (is_marked || (position == 0 && is_zap()))
            && let Some(level) = level(word)
        {
            return Some((level, end));
        }
    }
    None
}

pub fn level(word: &str) -> Option<Level> {
    let is = |names: &[&str]| names.iter().any(|name| name.eq_ignore_ascii_case(word));
    match word.bytes().next()?.to_ascii_uppercase() {
        b'I' if is(&["INFO", "INF", "I"]) => Some(Level::Info),
        b'D' if is(&["DEBUG", "DEBU", "DBG", "D"]) || word.starts_with("DEBUG+") => Some(Level::Info),
        b'T' | b'N' if is(&["TRACE", "TRAC", "TRC", "NOTICE"]) => Some(Level::Info),
        b'L' if word.get(..6).is_some_and(|start| start.eq_ignore_ascii_case("LEVEL(")) => Some(Level::Info),
        b'W' if is(&["WARN", "WARNING", "WRN", "W"]) => Some(Level::Warning),
        _ if is(&["ERROR", "ERRO", "ERR", "FTL", "E", "FATAL", "FATA", "PANIC", "DPANIC", "SEVERE", "CRITICAL"]) => {
            Some(Level::Error)
        }
        _ => None,
    }
}

/// A line of `uniq -c` output: the count, then a message.
pub(super) fn split_tally(line: &str) -> Option<(u32, &str)> {
    let padding =
        line.bytes().take(8).position(|byte| byte != b' ').filter(|at| line.as_bytes()[*at].is_ascii_digit())?;
    let (count, message) = line[padding..].split_once([' ', '\t'])?;
    (count.len() <= 7 && message.starts_with(char::is_alphabetic)).then_some((count.parse().ok()?, message))
}
