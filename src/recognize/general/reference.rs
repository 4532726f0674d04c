//! The spellings of an object, a kind or a state that fit in one word.

use crate::model::Subject;
use crate::normalize::kind;
use crate::parse::{ByteSet, Text, byte_set};

/// `ns/name`, `Kind/name`, `Kind/ns/name`, `Kind(ns/name)`, `ns:kind/name`, or kube-rs's
/// `Kind.version.group/name.ns`.
pub fn parse(text: &str) -> Option<Subject<'_>> {
    let (left, right) = text.cut_at(b'/').filter(|_| text.len() <= 400)?;
    let right = right.trim_end_matches(')');
    let subject = if let Some((kind, namespace)) = left.cut_at(b'(') {
        Subject { group: None, kind: Some(kind), namespace: Some(namespace), name: right }
    } else if let Some((namespace, kind)) =
        left.cut_at(b':').filter(|(_, kind)| kind.len() > 2 && kind.bytes().all(|byte| byte.is_ascii_lowercase()))
    {
        Subject { group: None, kind: Some(kind), namespace: Some(namespace), name: right }
    } else if left.starts_with(['*', '&']) {
        Subject::from_key(Some(type_name(left)), right)
    } else if kind::is_hint(left)
        && (right.cut_at(b'/').is_some()
            || kind::lookup(left)
                .is_none_or(|kind| !kind.is_cluster_scoped && kind.name != "Deployment" && kind.name != "Pod"))
    {
        match right.cut_at(b'/').filter(|_| kind::lookup(left).is_some()) {
            Some(_) => Subject::from_key(Some(left), right),
            None => Subject::from_key(None, text),
        }
    } else {
        let mut parts = left.splitn(3, '.');
        match (parts.next(), parts.next().filter(|part| is_api_version(part)), parts.next()) {
            (kind, Some(_), group) => {
                let (name, namespace) = right.rsplit_once('.').unwrap_or((right, ""));
                Subject { group: group.or(Some("")), kind, namespace: Some(namespace), name }
            }
            (kind, ..) => Subject::from_key(kind, right),
        }
    };
    let is_kind = |kind: &str| {
        kind.len() > 2 && kind.bytes().all(|byte| byte.is_ascii_alphanumeric()) && kind.contains(char::is_lowercase)
    };
    let is_namespace =
        |namespace: &str| namespace.is_empty() || (is_name(namespace) && !namespace.contains(['.', ':']));
    let is_valid = is_name(subject.name) && !is_api_version(subject.name) && subject.name.cut(".go:").is_none();
    (is_valid && subject.kind.is_none_or(is_kind) && subject.namespace.is_none_or(is_namespace)).then_some(subject)
}

/// `Deployment` in `*v1.Deployment` and in `apps/v1, Kind=Deployment`.
pub fn type_name(text: &str) -> &str {
    &text[text.bytes().rposition(|byte| matches!(byte, b'.' | b'=' | b'*' | b'&')).map_or(0, |mark| mark + 1)..]
}

pub fn is_name(text: &str) -> bool {
    const IN_NAME: ByteSet = byte_set(&[b"az", b"09", b"-."]);
    let is_in_name = |byte: u8| IN_NAME[usize::from(byte)];
    // A role may have colons, and so may a place in a file or an address.
    let has_parts =
        |rest: &str| rest.bytes().all(|byte| byte == b':' || is_in_name(byte)) && rest[1..].parse::<u16>().is_err();
    let is_amount =
        || text.starts_with(|c: char| c.is_ascii_digit()) && text.bytes().filter(u8::is_ascii_lowercase).count() < 3;
    (1..=253).contains(&text.len())
        && text.as_bytes()[0].is_ascii_alphanumeric()
        && text.bytes().position(|byte| !is_in_name(byte)).is_none_or(|other| has_parts(&text[other..]))
        && !is_amount()
}

/// A name that no English word, version or file could be taken for, where nothing else says that it is one.
pub fn is_plainly_a_name(text: &str) -> bool {
    const ENGLISH_STARTS: [&str; 20] = [
        "non", "in", "re", "auto", "up", "out", "pre", "post", "self", "sub", "dry", "no", "per", "multi", "cross",
        "built", "read", "well", "long", "user",
    ];
    const ENGLISH_ENDS: [&str; 7] = ["wide", "side", "scoped", "based", "level", "specific", "managed"];
    const FILES: [&str; 9] = ["go", "yaml", "yml", "json", "conf", "cfg", "crt", "key", "pem"];
    let is_mark = |byte: u8| matches!(byte, b'-' | b'.');
    let Some((start, end)) = text.bytes().position(is_mark).zip(text.bytes().rposition(is_mark)) else { return false };
    let (first, last) = (&text[..start], &text[end + 1..]);
    let is_english = || start == end && (ENGLISH_STARTS.contains(&first) || ENGLISH_ENDS.contains(&last));
    first.len() > 1
        && is_name(text)
        && !text.contains(':')
        && !is_english()
        && !is_version(text)
        && !FILES.contains(&last)
}

/// `v1.2.3` or `1.2.3-rc.1`.
pub fn is_version(text: &str) -> bool {
    let mut parts = text.strip_prefix('v').unwrap_or(text).split(['.', '-', '+']);
    (0..3).all(|_| parts.next().is_some_and(|part| part.parse::<u32>().is_ok())) && text.matches('.').count() != 3
}

/// A commit, a digest, or an image with its tag, in a line whose digits are all zero.
pub fn is_revision(text: &str) -> bool {
    let (start, end) = text.cut_at(b':').and_then(|_| text.rsplit_once(':')).unwrap_or(("", text));
    let is_hex = end.len() >= 7 && end.bytes().all(|byte| byte.is_ascii_hexdigit());
    let is_image = || start.contains('/') && !start.contains("//") && is_version(end);
    (is_hex && (end.len() == 40 || start.ends_with("sha0") || start.ends_with("sha000"))) || is_image()
}

fn is_api_version(text: &str) -> bool {
    let rest = text.strip_prefix('v').filter(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
    rest.is_some_and(|rest| matches!(rest.trim_matches(|c: char| c.is_ascii_digit()), "" | "alpha" | "beta"))
}
