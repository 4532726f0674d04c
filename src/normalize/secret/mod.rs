//! Finds credentials in free text.
//!
//! Written by hand because compiling the same rules as a regex takes longer than a whole run on a small input.

mod cause;
mod content;
mod named;
mod names;
mod pair;
mod placed;
mod tail;
mod token;

use std::borrow::Cow;
use std::ops::Range;

pub use names::is_credential;

pub const MASK: &str = "<redacted>";

/// Each rule looks at one place in the text, and gives the bytes to hide at or after it.
type Rule = fn(&str, usize) -> Option<Range<usize>>;

/// No shorter text made of an object name's characters is a token.
const LONGEST_PLAIN_NAME: usize = 24;

/// The rules that can apply at this byte, in order.
fn rules_at(bytes: &[u8], at: usize) -> &'static [Rule] {
    let is_in_word = || at > 0 && bytes[at - 1].is_ascii_alphanumeric() && (at == 1 || bytes[at - 2] != b'\\');
    match bytes[at..] {
        [b'-', b'-', b'-', ..] => &[placed::private_key],
        [b' ', b'-', ..] => &[placed::short_flag],
        [b':', ..] => &[content::field, named::value, placed::url_password, placed::dsn_password],
        [b'=', ..] => &[content::field, named::value],
        [b' ' | b'\t' | b',' | b'>' | b'%', ..] => &[named::value],
        [b'(', ..] => &[content::diff, named::value],
        [b'{' | b'@', ..] => &[content::diff],
        [b'"', ..] => &[content::marked],
        [b'/', ..] => &[placed::webhook, token::bare],
        _ if is_in_word() => &[],
        [b'm' | b'e', ..] => &[content::marked, token::bare],
        [b'B' | b'b', ..] => &[placed::scheme, token::bare],
        [b'I' | b'i', ..] => &[placed::sql_password, token::bare],
        [byte, ..] if byte.is_ascii_alphanumeric() || byte == b'+' => &[token::bare],
        _ => &[],
    }
}

pub fn redact(text: &str) -> Cow<'_, str> {
    if text.len() <= LONGEST_PLAIN_NAME && is_object_name(text) {
        return Cow::Borrowed(text);
    }
    let mut redacted = String::new();
    let mut copied = 0;
    for at in 0..text.len() {
        if at >= copied
            && let Some(secret) =
                rules_at(text.as_bytes(), at).iter().find_map(|rule| rule(text, at).filter(|found| !found.is_empty()))
        {
            redacted.extend([&text[copied..secret.start], MASK]);
            copied = secret.end;
        }
    }
    if copied == 0 { Cow::Borrowed(text) } else { Cow::Owned(redacted + &text[copied..]) }
}

/// It may have its namespace before it.
fn is_object_name(text: &str) -> bool {
    text.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'.' | b'/'))
}

fn is_in_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '-' | '.')
}

fn is_in_token(c: char) -> bool {
    is_in_name(c) || matches!(c, '~' | '+' | '/' | '=')
}

/// The length of the start of `text` whose characters all pass.
fn span(text: &str, passes: impl Fn(char) -> bool) -> usize {
    text.find(|c| !passes(c)).unwrap_or(text.len())
}

/// The start of `text`, up to a space or to the end of the string that holds it.
fn word(text: &str) -> &str {
    &text[..span(text, |c| !c.is_whitespace() && !matches!(c, '"' | '\\'))]
}

/// What is between the quotes that open at `start`, however often they are escaped. The text may be clipped inside.
fn quoted(text: &str, start: usize) -> Option<Range<usize>> {
    let escapes = span(&text[start..], |c| c == '\\');
    let quote = text[start + escapes..].chars().next().filter(|c| matches!(c, '"' | '\'' | '`'))?;
    let start = start + escapes + 1;
    let body = &text[start..];
    let closes = |end: &usize| {
        // SQL doubles a quote to escape it.
        let is_doubled =
            quote == '\'' && *end > 0 && (body[..*end].ends_with(quote) || body[end + 1..].starts_with(quote));
        end - body[..*end].trim_end_matches('\\').len() == escapes && !is_doubled
    };
    let end = body.match_indices(quote).map(|(end, _)| end).find(closes).map_or(body.len(), |end| end - escapes);
    Some(start..start + end)
}

/// The quoted text or the word at `start`.
fn argument(text: &str, start: usize) -> Range<usize> {
    quoted(text, start).unwrap_or_else(|| start..start + word(&text[start..]).len())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Texts are clipped anywhere, so every rule meets an end, or a wide character, where it expects more.
    #[test]
    fn a_private_key_is_hidden_after_any_scraps_of_syntax() {
        let scraps = [
            "password",
            "value",
            "diff",
            "data",
            "://",
            ":",
            ": ",
            "=",
            " ",
            "é",
            "\"",
            "\\",
            "'",
            "{",
            "]",
            "\n",
            "@",
            " -u",
            "mysql -p",
            "%3D",
            " is ",
            "IDENTIFIED BY ",
            "Authorization: a ",
            "",
        ];
        let longer = |texts: Vec<String>| {
            Vec::from_iter(texts.iter().flat_map(|text| scraps.map(|scrap| format!("{text}{scrap}"))))
        };
        for text in longer(longer(longer(vec![String::new()]))) {
            assert!(redact(&text).len() <= text.len() + 3 * MASK.len(), "{text:?}");
            assert!(
                !redact(&format!("{text} a b -----BEGIN PRIVATE KEY-----Tr0ub4dor")).contains("Tr0ub4dor"),
                "{text:?}"
            );
        }
    }
}
