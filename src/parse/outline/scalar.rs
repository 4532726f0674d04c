//! The spellings of keys and values that kubectl prints. `None` leaves any other to the parser.

use crate::parse::tree::Type;
use crate::parse::{Text, find_any, lines, yaml};

/// A key that needs no quotes, and what follows `key: ` or `key:`.
#[inline(always)]
pub fn split_key(text: &str) -> Option<(&str, &str)> {
    let (key, rest) = split_plain(text)?;
    let rest = rest.strip_prefix(':')?;
    Some((key, rest.strip_prefix(' ').unwrap_or(rest)))
}

/// The type and text of a value that ends with its line, and the lines that follow.
#[inline(always)]
pub fn on_one_line(text: &str) -> Option<(Type, &str, &str)> {
    let (of_type, value, rest) = match text.as_bytes() {
        [b'{', b'}', ..] => (Type::Map, "", &text[2..]),
        [b'[', b']', ..] => (Type::List, "", &text[2..]),
        bytes @ [quote @ (b'"' | b'\''), ..] => {
            let end = find_any(bytes, 1, [*quote, b'\\', b'\n']).filter(|end| bytes[*end] == *quote)?;
            (Type::String, &text[1..end], &text[end + 1..])
        }
        _ => {
            let (value, rest) = split_plain(text)?;
            (yaml::plain_type(value), value, rest)
        }
    };
    Some((of_type, value, if rest.is_empty() { rest } else { rest.strip_prefix('\n')? }))
}

#[inline(always)]
pub fn starts_plain(text: &str) -> bool {
    matches!(
        text.as_bytes(),
        [b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'/', ..] | [b'.', b':', ..] | [b'-', b'-', b'a'..=b'z', ..]
    )
}

/// Splits after a scalar without quotes: at a key's colon, or at the end of the line. `None` if it takes a parser to
/// tell.
#[inline(always)]
fn split_plain(text: &str) -> Option<(&str, &str)> {
    let (bytes, mut end) = starts_plain(text).then_some((text.as_bytes(), 0))?;
    loop {
        end = find_any(bytes, end, [b':', b'\n', b'#', b'\t']).unwrap_or(bytes.len());
        match bytes[end..] {
            [] | [b'\n', ..] | [b':'] | [b':', b' ' | b'\n', ..] => break,
            [b':', ..] => end += 1,
            _ => return None,
        }
    }
    (bytes[end - 1] != b' ').then(|| text.split_at(end))
}

/// A string that takes up all of `text`, whose later lines must be indented by more than `indent`.
pub fn on_many_lines(text: &str, indent: usize) -> Option<String> {
    let (first, later) = text.cut_at(b'\n').filter(|_| text.ends_with('\n'))?;
    if let "|" | "|-" = first {
        return literal(later, indent).map(|value| if first == "|" { value + "\n" } else { value });
    }
    let folded = folded(first, later, indent)?;
    if let Some(quoted) = folded.strip_prefix('\'') {
        let parts = quoted.strip_suffix('\'')?.split("''");
        return parts.clone().all(|part| part.cut_at(b'\'').is_none()).then(|| Vec::from_iter(parts).join("'"));
    }
    (!later.is_empty() && split_plain(&folded)?.1.is_empty()).then_some(folded)
}

/// The lines of a `|` block, without their margin and the newlines at the end.
fn literal(block: &str, indent: usize) -> Option<String> {
    let margin = &block[..block.len() - block.trim_start_matches(' ').len()];
    if margin.len() <= indent || block[margin.len()..].starts_with(['\n', '\t']) {
        return None;
    }
    let mut value = String::with_capacity(block.len());
    for line in lines(block) {
        value.extend([if line.is_empty() { line } else { line.strip_prefix(margin)? }, "\n"]);
    }
    value.truncate(value.trim_end_matches('\n').len());
    Some(value)
}

/// Each break of a long value stands for a space.
fn folded(first: &str, later: &str, indent: usize) -> Option<String> {
    let mut value = String::with_capacity(first.len() + later.len());
    value.push_str(first);
    for line in lines(later) {
        let words = line.trim_start_matches(' ');
        if line.len() - words.len() <= indent
            || words.is_empty()
            || words.starts_with('\t')
            || value.ends_with([' ', '\t'])
        {
            return None;
        }
        value.extend([" ", words]);
    }
    Some(value)
}
