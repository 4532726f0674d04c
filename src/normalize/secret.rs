//! Finds credentials in free text.
//!
//! Written by hand because compiling the same rules as a regex takes longer than a whole run on a small input.

use std::borrow::Cow;
use std::ops::Range;

use crate::parse::Text;

pub const MASK: &str = "<redacted>";

/// Each rule looks at one place in the text, and gives the bytes to hide at or after it.
type Rule = fn(&str, usize) -> Option<Range<usize>>;

/// What a whole text rules out, which spares most of its words a closer look.
struct Outlook {
    /// Only a flag's value follows a space.
    has_flag: bool,
    /// A bare token holds a capital, so none begins after the last.
    last_capital: Option<usize>,
}

/// The rules that can apply at this byte, in order.
fn rules_at(bytes: &[u8], at: usize, outlook: &Outlook) -> &'static [Rule] {
    let is_in_word = || at > 0 && bytes[at - 1].is_ascii_alphanumeric() && (at == 1 || bytes[at - 2] != b'\\');
    match bytes[at..] {
        [b'-', b'-', ..] => &[private_key],
        [b' ', ..] if !outlook.has_flag => &[],
        [b':' | b'=' | b' ' | b'"', ..] => &[payload, named_value, url_password],
        [b'm', b'a', b'p', ..] | [b'e', b'r', b'r', ..] => &[payload, bare_token],
        [b'B' | b'b', b'e' | b'a', ..] => &[bearer_token, bare_token],
        _ if Some(at) > outlook.last_capital => &[],
        [byte, ..] if (byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/')) && !is_in_word() => &[bare_token],
        _ => &[],
    }
}

/// How the names of credentials end, in lower case and without separators.
const PASSWORD_NAMES: [&str; 4] = ["password", "passwd", "passphrase", "pwd"];
const TOKEN_NAMES: [&str; 13] = [
    "token",
    "apikey",
    "accesskey",
    "secretkey",
    "privatekey",
    "accountkey",
    "keydata",
    "tlskey",
    "clientsecret",
    "authorization",
    "cookie",
    "credentials",
    "dockerconfigjson",
];
const TOKEN_PREFIXES: [&str; 11] =
    ["eyJ", "sha256~", "ghp_", "gho_", "ghu_", "ghs_", "github_pat_", "glpat-", "xox", "AKIA", "ASIA"];
/// All that follows these is content: a Secret's data as Go prints it, or a decoder's excerpt of a request.
const CONTENT_MARKS: [&str; 4] = ["map[string][]uint8", "map[string][]byte", "error found in #", "\"/data/"];

pub fn redact(text: &str) -> Cow<'_, str> {
    // Every rule needs something that the name of an object lacks.
    if text.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'.')) {
        return Cow::Borrowed(text);
    }
    let outlook = Outlook {
        has_flag: text.cut("--").is_some(),
        last_capital: text.bytes().rposition(|byte| byte.is_ascii_uppercase()),
    };
    let mut redacted = String::new();
    let mut copied = 0;
    for at in 0..text.len() {
        if at >= copied
            && let Some(secret) = rules_at(text.as_bytes(), at, &outlook)
                .iter()
                .find_map(|rule| rule(text, at))
                .filter(|secret| !secret.is_empty())
        {
            redacted.extend([&text[copied..secret.start], MASK]);
            copied = secret.end;
        }
    }
    if copied == 0 { Cow::Borrowed(text) } else { Cow::Owned(redacted + &text[copied..]) }
}

/// True for a key, flag or field path whose value is a credential. A bare `secret` only names a Secret.
pub fn is_credential(name: &str) -> bool {
    let is_word = |word: &str| name.eq_ignore_ascii_case(word);
    ends_with_any(name, &PASSWORD_NAMES)
        || ends_with_any(name, &TOKEN_NAMES)
        || ["_secret", "_SECRET", "_KEY", "_PASS"].iter().any(|end| name.ends_with(end))
        || ["auth", "sig", "pass"].into_iter().any(is_word)
}

fn ends_with_any(name: &str, ends: &[&str]) -> bool {
    let letters = name.bytes().rev().filter(u8::is_ascii_alphanumeric).map(|byte| byte.to_ascii_lowercase());
    let last = letters.clone().next();
    ends.iter().any(|end| end.bytes().last() == last && letters.clone().take(end.len()).eq(end.bytes().rev()))
}

fn private_key(text: &str, at: usize) -> Option<Range<usize>> {
    let (label, body) = text[at..].strip_prefix("-----BEGIN ")?.split_once("-----")?;
    let start = text.len() - body.len();
    label.contains("PRIVATE KEY").then(|| start..body.find("-----END").map_or(text.len(), |end| start + end))
}

/// The content of a Secret or ConfigMap, whose keys can be anything. Its end is not looked for, as texts are clipped.
fn payload(text: &str, at: usize) -> Option<Range<usize>> {
    if let Some(mark) = CONTENT_MARKS.iter().find(|mark| text[at..].starts_with(**mark)) {
        return Some(at + mark.len()..text.len());
    }
    let (name, start) = name_and_value(text, at)?;
    let value = text[start..].trim_start_matches(['\\', '"']);
    let is_data = ["data", "stringData", "binaryData"].iter().any(|key| name.eq_ignore_ascii_case(key));
    let opens_map = text[start..].trim_start_matches('\\').starts_with("n  ")
        || ["{", "map[", "\n"].iter().any(|open| value.starts_with(open));
    // The API server quotes the value that it refuses, and a patch or variable names its value apart from its key.
    let is_named_before = || {
        let mut words = text[text.ceil_char_boundary(at.saturating_sub(120))..at].split(|c| !is_in_name(c));
        words.any(|word| is_credential(word) || word.eq_ignore_ascii_case("secret") || word == "data")
    };
    ((is_data && opens_map) || (name.eq_ignore_ascii_case("value") && is_named_before())).then_some(start..text.len())
}

fn named_value(text: &str, at: usize) -> Option<Range<usize>> {
    let (name, start) = name_and_value(text, at).filter(|(name, _)| is_credential(name))?;
    let value = &text[start..];
    let escapes = span(value, |c| c == '\\');
    if let Some(quote) = value[escapes..].chars().next().filter(|c| matches!(c, '"' | '\'')) {
        let body = &value[escapes + 1..];
        let closes = |end: &usize| end - body[..*end].trim_end_matches('\\').len() == escapes;
        let end = body.match_indices(quote).map(|(end, _)| end).find(closes).map_or(body.len(), |end| end - escapes);
        return Some(start + escapes + 1..start + escapes + 1 + end);
    }
    let word = &value[..span(value, |c| !c.is_whitespace() && !matches!(c, '"' | '\\'))];
    let letters = word.trim_end_matches([':', ',', '.', ';']);
    // As in `failed to get token: connection refused`.
    let is_prose = text[..start].ends_with(": ") && letters.len() < 16 && letters.chars().all(char::is_alphabetic);
    let length = match letters {
        "Bearer" | "Basic" | "bearer" | "basic" => value.len(),
        _ if value.starts_with(['[', '{', '|', '>', '\n']) => value.len(),
        _ if is_prose && !ends_with_any(name, &PASSWORD_NAMES) => 0,
        _ => word.len(),
    };
    Some(start..start + length)
}

/// At the `:` or `=` after a name, or the space after a flag: the name, and where its value begins.
fn name_and_value(text: &str, at: usize) -> Option<(&str, usize)> {
    let after = text[at..].strip_prefix([':', '=', ' '])?;
    let before = text[..at].trim_end_matches(['"', '\'', '\\', ']']);
    let (before, name) = before.split_at(before.trim_end_matches(is_in_name).len());
    let name = name.strip_prefix(['n', 't']).filter(|_| before.ends_with('\\')).unwrap_or(name);
    let is_pair = !text[at..].starts_with(' ') || name.starts_with("--");
    // `key= next=1` has an empty value.
    let gap = if text[at..].starts_with('=') { 0 } else { span(after, |c| matches!(c, ' ' | '\t')) };
    is_pair.then_some((name, at + 1 + gap))
}

fn bearer_token(text: &str, at: usize) -> Option<Range<usize>> {
    let scheme = ["Bearer ", "bearer ", "Basic "].into_iter().find(|scheme| text[at..].starts_with(scheme))?;
    let start = at + scheme.len();
    let token = &text[start..][..span(&text[start..], is_in_token)];
    let is_word = token.len() < 16 && token.trim_end_matches('.').bytes().all(|byte| byte.is_ascii_lowercase());
    (!is_word).then_some(start..start + token.len())
}

fn url_password(text: &str, at: usize) -> Option<Range<usize>> {
    let rest = text[at..].strip_prefix("://")?;
    let url = &rest[..span(rest, |c| !c.is_whitespace() && c != '"')];
    let (start, user) = (at + 3, span(url, |c| !matches!(c, ':' | '@' | '/' | '[')));
    if url[user..].starts_with('@') {
        // A token may stand in the place of the user.
        return (user >= 20).then_some(start..start + user);
    }
    let password = url[user..].strip_prefix(':').filter(|rest| !rest.starts_with("//"))?;
    let port = span(password, |c| c.is_ascii_digit());
    let is_port = port > 0 && !password[port..].starts_with(|c: char| c.is_alphabetic() || c == '@');
    let end = match password.rfind('@') {
        Some(end) if !is_port || !password[port..].starts_with('/') => end,
        // The text may have been clipped before the `@`. In `docker://name:tag` a tag follows.
        None if !is_port && !text[..at].ends_with("docker") => password.len(),
        _ => 0,
    };
    Some(start + user + 1..start + user + 1 + end)
}

/// A token that is known by its prefix, or a run of base64.
fn bare_token(text: &str, at: usize) -> Option<Range<usize>> {
    let (before, rest) = text.split_at(at);
    let follows_escape = before.ends_with("\\n") || before.ends_with("\\t");
    if before.ends_with(|c: char| c.is_ascii_alphanumeric()) && !follows_escape {
        return None;
    }
    if TOKEN_PREFIXES.iter().any(|prefix| rest.starts_with(prefix)) {
        let token = &rest[..span(rest, is_in_token)];
        let is_name = !token.contains(|c: char| c.is_ascii_uppercase());
        return (token.len() >= 12 && !is_name).then_some(at..at + token.len());
    }
    let run = &rest[..span(rest, |c| c.is_ascii_alphanumeric() || matches!(c, '+' | '/'))];
    let is_common = |class: fn(&u8) -> bool| run.bytes().filter(class).count() * 4 >= run.len();
    let is_base64 = run.len() >= 32 && is_common(u8::is_ascii_uppercase) && is_common(u8::is_ascii_lowercase);
    // OLM ends names with such a hash, and a condition's type can be a long row of capitals and words.
    let is_name = before.ends_with(['-', '.'])
        || (run.bytes().all(|byte| byte.is_ascii_alphabetic()) && !rest[run.len()..].starts_with('='));
    (is_base64 && !is_name).then_some(at..at + run.len())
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
