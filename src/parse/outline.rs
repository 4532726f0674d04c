//! Reads the outer levels of YAML as kubectl prints it, so that only the values that are wanted are parsed.

use anyhow::{Context, Result};
use serde_json::{Map, Value};

use super::{Text, lines, yaml};

/// The mapping whose keys stand at `indent`, less the keys in `unread` at any of its outer levels.
pub fn read(text: &str, indent: usize, unread: &[&str]) -> Result<Value> {
    // A list's dashes stand at the indent of its key, and the first key of an item follows its dash.
    let is_key_line = |line: &&str| {
        line.as_bytes().get(indent).is_some_and(u8::is_ascii_alphabetic)
            && line.bytes().take(indent).all(|byte| matches!(byte, b' ' | b'-'))
    };
    let starts: Vec<usize> =
        lines(text).filter(is_key_line).map(|line| line.as_ptr().addr() - text.as_ptr().addr()).collect();
    let mut members = Map::new();
    for (start, end) in starts.iter().zip(starts.iter().skip(1).chain([&text.len()])) {
        let entry = text[start + indent..*end].trim_end();
        let (key, rest) = entry.cut_at(b':').unwrap_or((entry, ""));
        if !unread.contains(&key) {
            members.insert(key.to_owned(), value(key, rest, indent, unread)?);
        }
    }
    Ok(Value::Object(members))
}

fn value(key: &str, rest: &str, indent: usize, unread: &[&str]) -> Result<Value> {
    let is_simple = |text: &str| {
        text.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'.' | b'/' | b':' | b'_'))
    };
    let quoted = rest.strip_prefix(" \"").and_then(|rest| rest.strip_suffix('"'));
    match (rest.strip_prefix(' '), rest.strip_prefix('\n')) {
        (Some(plain), _) if is_simple(plain) => Ok(yaml::plain(plain.to_owned())),
        _ if quoted.is_some_and(is_simple) => Ok(quoted.into()),
        (_, Some(nested))
            if indent <= 2
                && nested.as_bytes().get(indent + 2).is_some_and(u8::is_ascii_alphabetic)
                && nested.as_bytes()[indent] == b' '
                && is_outer(key) =>
        {
            read(nested, indent + 2, unread)
        }
        _ => {
            let mut entry = yaml::parse(&format!("{:indent$}value:{rest}", ""))?;
            entry.get_mut("value").map(Value::take).context("a key's colon has no space after it")
        }
    }
}

/// The parts of an object whose keys are fixed words. Below them, a key may need quotes.
fn is_outer(key: &str) -> bool {
    matches!(key, "metadata" | "status" | "involvedObject" | "regarding" | "source")
}
