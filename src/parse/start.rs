//! Tells from one physical line what begins there.

use super::text::lines;
use super::{envelope, header, stamp, table};

/// This many log records make a log. Fewer may be kubectl's own warnings, around the objects that it prints.
pub const LOG_RECORDS: usize = 3;

pub fn holds_log(text: &str) -> bool {
    lines(text).filter(|line| !line.starts_with(' ') && starts_record(line)).nth(LOG_RECORDS - 1).is_some()
}

pub fn starts_record(line: &str) -> bool {
    let (writer, line) = envelope::open(line, 0, 0);
    writer.is_some() || line.time.is_some() || header::parse(&line.text, false).is_some()
}

/// How many of stern's columns stand before a record.
pub fn starts_stern_record(line: &str) -> Option<usize> {
    let is_record = |rest: &str| starts_record(rest) || stamp::month_first(rest.as_bytes()).is_some();
    (2..=3).find(|columns| envelope::stern(line, *columns).is_some_and(|(_, rest)| is_record(rest)))
}

pub fn starts_yaml(line: &str) -> bool {
    ["apiVersion: ", "kind: ", "object:", "items:", "- apiVersion: "].iter().any(|key| line.starts_with(key))
}

pub fn starts_json(line: &str) -> bool {
    line.trim_end() == "{"
}

pub fn starts_table(line: &str) -> bool {
    table::Header::parse(line).is_some()
}

pub fn starts_anew(line: &str) -> bool {
    starts_record(line) || starts_yaml(line) || starts_json(line) || starts_stern_record(line).is_some()
}

pub fn is_yaml_key(line: &str) -> bool {
    line.split_once(':').is_some_and(|(key, rest)| {
        key.starts_with(|c: char| c.is_ascii_lowercase())
            && key.bytes().all(|byte| byte.is_ascii_alphanumeric())
            && (rest.is_empty() || rest.starts_with(' '))
    })
}
