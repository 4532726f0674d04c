//! Credentials that follow their name: `password=…`, `"token": "…"`, `--api-key …`, `password '…'`.

use std::ops::Range;

use super::names::{Marking, is_hint, is_login, marking};
use super::{MASK, content, is_in_name, is_object_name, quoted, span, tail, token, word};

/// How the next part of a wrapped error often begins. After `password: `, any other word may be the password.
const CAUSE_OPENERS: &str = "secret secrets configmap key field connection context failed failure unable cannot can't \
    could couldn't no not error invalid required forbidden unauthorized unsupported unexpected unknown permission \
    access denied timeout timed dial open read rpc get post put eof the must too missing empty does is authentication \
    operation resource request";
const SCHEMES: [&str; 8] = ["bearer", "basic", "token", "apikey", "api-key", "key", "negotiate", "ntlm"];
const BLANKS: [&str; 8] = ["true", "false", "null", "nil", "<nil>", "none", "None", MASK];
/// Values and names are short, and looking no further keeps the work linear.
const REACH: usize = 128;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Joint {
    /// `=` and the like, and whatever parts a flag from its value.
    Assignment,
    /// `: `, which also joins the parts of a wrapped error.
    Colon,
    /// A space in a sentence.
    Space,
}

pub struct Pair<'a> {
    pub before: &'a str,
    pub name: &'a str,
    pub joint: Joint,
    /// Where the value begins.
    pub start: usize,
}

impl Pair<'_> {
    /// The name that ends before the byte at `at`, if that byte can lead to a value.
    pub fn at(text: &str, at: usize) -> Option<Pair<'_>> {
        let (head, rest) = text.split_at(at);
        let is_assignment = rest.starts_with([':', '=']);
        let padded = if is_assignment { head.trim_end_matches(' ') } else { head };
        let closed = padded.strip_suffix("%22").unwrap_or(padded).trim_end_matches(['"', '\'', '\\', ']']);
        let length = closed.bytes().rev().take(REACH).take_while(|byte| is_in_name(char::from(*byte))).count();
        let (before, name) = closed.split_at(closed.len() - length);
        let name = name.strip_prefix(['n', 't']).filter(|_| before.ends_with('\\')).unwrap_or(name);
        let (is_flag, is_bare) = (name.starts_with('-'), closed.len() == at);
        let (joint, length) = match rest.as_bytes() {
            _ if name.is_empty() => return None,
            [b'=', b'>', ..] | [b':', b'=', ..] => (Joint::Assignment, 2),
            [b':', b' ' | b'\t', ..] => (Joint::Colon, 1),
            // A tag, a port, or a part of a user's name.
            [b':', next, ..] if next.is_ascii_alphanumeric() && is_in_address(before) => return None,
            [b':' | b'=', ..] => (Joint::Assignment, 1),
            [b'%', b'3', b'D' | b'A', ..] => (Joint::Assignment, 3),
            [b'>', ..] if before.ends_with('<') => (Joint::Assignment, 1),
            [b' ' | b',', ..] if is_flag && (!is_bare || rest.starts_with(' ')) => (Joint::Assignment, 1),
            [b' ', b'i', b's', b' ', ..] if is_bare => (Joint::Space, 4),
            [b' ' | b'\t' | b'(', ..] if is_bare => (Joint::Space, 1),
            _ => return None,
        };
        // `key= next=1` has an empty value.
        let is_tight = rest.starts_with('=') && length == 1 && padded.len() == at;
        let gap = if is_tight { 0 } else { span(&rest[length..], |c| matches!(c, ' ' | '\t')) };
        Some(Pair { before, name, joint, start: at + length + gap })
    }

    fn is_flag(&self) -> bool {
        self.name.starts_with('-')
    }

    /// As a key does in YAML, where the value runs to the end of the line.
    fn opens_line(&self) -> bool {
        let before = self.before.trim_end_matches(' ');
        before.ends_with('\n') || before.ends_with("\\n") || before.ends_with('\\')
    }
}

fn is_in_address(before: &str) -> bool {
    before.ends_with('/') || before.ends_with("serviceaccount:")
}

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
    let near =
        [&before[before.ceil_char_boundary(before.len().saturating_sub(REACH))..], crate::parse::clip(after, REACH)];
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

fn is_word(text: &str) -> bool {
    text.len() < 16 && text.trim_end_matches([':', ',', '.', ';']).chars().all(|c| c.is_alphabetic() || c == '\'')
}

/// Whether `rest`, which begins with `first`, is what went wrong, as in `cannot fetch token: 403 Forbidden`.
fn opens_cause(rest: &str, first: &str, marking: Marking) -> bool {
    let after = &rest[first.len()..];
    let letters = first.trim_end_matches(|c: char| c.is_ascii_digit());
    // `oauth2: `, `x509: `, `AADSTS7000215: ` and `NoCredentialProviders: `
    let is_package = letters.len() <= 5 && first.len() - letters.len() <= 3 && is_object_name(letters);
    let is_code = letters == "AADSTS" || is_error_name(first);
    let is_resource = is_object_name(first) && first.contains('.') && after.starts_with(" \"");
    is_status(first)
        || is_resource
        || (after.starts_with(": ") && (is_package || is_code))
        || (is_cause_opener(first) && (after.starts_with([' ', ':']) || first.len() > 6 || first == "EOF"))
        || (marking < Marking::Password && (is_word(first) || is_error_name(first) || first.contains("://")))
}

pub fn is_cause_opener(word: &str) -> bool {
    CAUSE_OPENERS.split(' ').any(|opener| word.eq_ignore_ascii_case(opener))
}

/// An HTTP status that is no success.
pub fn is_status(word: &str) -> bool {
    word.len() == 3 && word.parse().is_ok_and(|code: u16| (300..600).contains(&code))
}

/// Capitalised words, run together.
fn is_error_name(word: &str) -> bool {
    let mut humps = word.split(char::is_uppercase).skip(1);
    ["Error", "Exception"].iter().any(|end| word.ends_with(end))
        || (word.starts_with(char::is_uppercase)
            && word.chars().all(char::is_alphabetic)
            && word.chars().filter(|c| c.is_uppercase()).count() * 4 <= word.len()
            && humps.nth(1).is_some())
}
