//! Credentials that follow their name: `password=…`, `"token": "…"`, `--api-key …`, `password '…'`.

use std::ops::Range;

use super::cause::{is_word, opens_cause};
use super::names::{Marking, is_hint, is_login, marking};
use super::pair::{Joint, Pair, REACH};
use super::{MASK, content, is_in_name, is_object_name, quoted, span, tail, token, word};
use crate::parse::clip;

const SCHEMES: [&str; 8] = ["bearer", "basic", "token", "apikey", "api-key", "key", "negotiate", "ntlm"];
const BLANKS: [&str; 8] = ["true", "false", "null", "nil", "<nil>", "none", "None", MASK];

pub fn value(text: &str, at: usize) -> Option<Range<usize>> {
    let pair = Pair::at(text, at)?;
    let rest = &text[pair.start..];
    // Most spaces come before a plain word.
    if pair.joint == Joint::Space && matches!(rest.bytes().find(|byte| !byte.is_ascii_lowercase()), None | Some(b' ')) {
        return None;
    }
    let marking = marking(pair.name).or((pair.joint != Joint::Space).then_some(Marking::Hint))?;
    if marking >= Marking::Token && pair.joint != Joint::Space && content::opens_structure(rest) {
        return Some(pair.start..content::end_before_cause(text, pair.start));
    }
    let in_quotes = quoted(text, pair.start + wrapper(rest));
    let found = in_quotes.clone().unwrap_or(pair.start..pair.start + word(rest).len());
    let value = text[found.clone()].trim_end_matches([':', ',', '.', ';', ')', ']', '}']);
    let is_cause = || in_quotes.is_none() && pair.joint != Joint::Assignment && opens_cause(rest, value, marking);
    let is_secret = match (marking, pair.joint) {
        _ if value.is_empty() || BLANKS.contains(&value) || value.starts_with("--") => false,
        (Marking::Hint, _) => token::looks_random(value) && is_hint(pair.name),
        (Marking::Password, Joint::Space) if in_quotes.is_some() => !is_about_object(&text[found.end..]),
        (Marking::Password, Joint::Space) => {
            value.len() > 5 && token::mixes_digits(value) && !value.contains(['/', '-'])
        }
        (Marking::Token, Joint::Space) if in_quotes.is_some() => !is_object_name(value) || token::looks_random(value),
        (_, Joint::Space) => token::looks_random(value) && !value.contains('='),
        (Marking::Secret, _) => {
            token::looks_random(value)
                || (!is_object_name(value) && value.chars().all(is_in_password))
                || (pair.is_flag()
                    && !value.contains(['-', '.', '/'])
                    && is_beside_login(pair.before, &text[found.end..]))
        }
        _ if in_quotes.is_none()
            && let Some(length) = header_length(&pair, rest) =>
        {
            return Some(pair.start..pair.start + length);
        }
        _ => true,
    };
    (is_secret && !is_cause()).then(|| {
        let length = match in_quotes {
            None if pair.opens_line() => line_length(rest),
            None if marking == Marking::Password => tail::length(rest, pair.joint != Joint::Space && !pair.is_flag()),
            _ => 0,
        };
        found.start..found.end.max(pair.start + length)
    })
}

/// Alone, `--secret` names a Secret. In a command that logs in, it is the credential.
fn is_beside_login(before: &str, after: &str) -> bool {
    let near = [&before[before.ceil_char_boundary(before.len().saturating_sub(REACH))..], clip(after, REACH)];
    let words = near.into_iter().flat_map(|text| text.split(|c| !is_in_name(c)));
    words.filter_map(|word| word.strip_prefix("--")).any(is_login)
}

/// The length of what a debug print puts before a quoted value: `Some(`, `&`, or Python's `b`.
fn wrapper(value: &str) -> usize {
    let length = span(value, |c| is_in_name(c) || matches!(c, '(' | '&' | '*'));
    if value[..length].ends_with(['(', '&']) || &value[..length] == "b" { length } else { 0 }
}

/// What marks a structure, a path or a placeholder is not.
fn is_in_password(c: char) -> bool {
    !matches!(c, '{' | '[' | '(' | '<' | ':' | ' ')
}

/// `password "db" not found` is about an object of a kind of that name.
fn is_about_object(after: &str) -> bool {
    after.trim_start_matches(['"', '\'', '\\']).starts_with(" not found")
}

/// An `Authorization` header's credential follows its scheme, and a `Cookie` header has several.
fn header_length(pair: &Pair<'_>, value: &str) -> Option<usize> {
    let first = word(value);
    let second = word(value[first.len()..].strip_prefix(' ')?);
    let is_header = |header: &str| pair.name.to_ascii_lowercase().ends_with(header);
    if (is_header("cookie") && first.contains('='))
        || (is_header("authorization") && second.trim_end_matches('=').contains('='))
    {
        return Some(value.find('\n').unwrap_or(value.len()));
    }
    let is_scheme = SCHEMES.iter().any(|scheme| first.eq_ignore_ascii_case(scheme));
    // `authorization: token expired` is a sentence, and a header's name has a capital.
    let is_credential = !is_word(second) || pair.name.ends_with("Authorization");
    ((is_scheme && is_credential) || (is_header("authorization") && is_word(first) && token::mixes_digits(second)))
        .then_some(first.len() + 1 + second.len())
}

fn line_length(text: &str) -> usize {
    [text.find('\n'), text.find("\\n")].into_iter().flatten().min().unwrap_or(text.len())
}
