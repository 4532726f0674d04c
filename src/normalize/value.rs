//! Decides which values of an object's fields a report may show.
//!
//! [`quote`] seals each value that is not known to be safe, and [`Seals`] opens or replaces the seals when the report
//! is masked. The stages between need not know about `--show-values`, and a seal that they cut stays shut.

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::HashSet;
use std::net::IpAddr;

use indexmap::IndexSet;

use super::memo::Memo;
use super::secret;
use crate::model::hash;
use crate::parse::{ByteSet, Text, byte_set, clip, stamp, with_ellipsis};

/// Noncharacters, which Unicode reserves for a program's own use.
const OPEN: char = '\u{fdd0}';
const CLOSE: char = '\u{fdd1}';
/// After `OPEN` comes a digest of so many digits. It tells values apart, and is never shown.
const DIGEST_DIGITS: usize = 8;

/// A longer number may be an account or a key. This many digits hold a time in milliseconds.
const MOST_DIGITS: usize = 13;
/// Under a key that does not say what it holds, a longer number may be a PIN.
const MOST_OPAQUE_DIGITS: usize = 3;
const UNITS: [&str; 18] =
    ["", "%", "n", "u", "m", "k", "M", "G", "T", "Ki", "Mi", "Gi", "Ti", "ms", "s", "h", "m0s", "h0m0s"];

const IN_REFERENCE: ByteSet = byte_set(&[b"az", b"-9", b"__"]);

const IN_REPOSITORY: ByteSet = byte_set(&[b"az", b"-:", b"__"]);
const IN_TAG: ByteSet = byte_set(&[b"az", b"AZ", b"09", b"-.", b"__"]);

/// Below these keys, a value's name is apart from it, or is whatever a user chose.
const OPAQUE_KEYS: [&str; 7] = ["value", "args", "command", "env", "data", "binaryData", "stringData"];
/// How the keys end whose values are one of an API's constants.
const CONSTANT_KEYS: [&str; 13] = [
    "health", "policy", "type", "mode", "protocol", "scheme", "phase", "state", "status", "reason", "effect",
    "operator", "kind",
];
/// How the keys end whose values name another object, a version of one, or its digest.
const REFERENCE_KEYS: [&str; 9] =
    ["name", "namespace", "version", "revision", "finalizers", "managed-by", "part-of", "chart", "template-hash"];
/// How the keys of a status end whose values are written to be read.
const PROSE_KEYS: [&str; 3] = ["message", "error", "reason"];

/// The columns of `kubectl get` that hold names, counts, times, states and messages.
const PLAIN_COLUMNS: &str = "EVENT,NAMESPACE,NAME,AGE,SINCE,STATUS,MESSAGE,REASON,READY,RESTARTS,DESIRED,CURRENT,\
    UP-TO-DATE,AVAILABLE,PROGRESSING,DEGRADED,COMPLETIONS,DURATION,DISPLAY,VERSION,REPLACES,PHASE,TYPE,DATA,\
    CONTAINERS,IMAGES,SELECTOR,NODE,NODE SELECTOR,CLUSTER-IP,EXTERNAL-IP,PORT(S),SCHEDULE,LAST SCHEDULE";

thread_local! {
    static FIELDS: RefCell<Memo<Field>> = const { RefCell::new(Memo::new()) };
}

/// Which of the values that are not known to be safe a report shows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Values {
    #[default]
    Hidden,
    /// All but a Secret's.
    Shown,
}

/// The text to put in a report for `value`, found at `path` (such as `spec.containers[].image`) in an object of
/// this kind. The value is plain, or a Go literal from a diff. The result may be clipped, and joined with other text.
pub fn quote<'a>(kind: Option<&str>, path: &str, value: &'a str) -> Cow<'a, str> {
    let field = FIELDS.with_borrow_mut(|fields| fields.get(hash((kind, path)), || Field::at(kind, path)));
    let is_secrets = field.is_in_secret || holds_secret(value);
    if !is_secrets && field.is_safe(without_go_syntax(value)) && (value.is_ascii() || !value.contains([OPEN, CLOSE])) {
        return Cow::Borrowed(value);
    }
    let content = if is_secrets { String::new() } else { value.replace([OPEN, CLOSE], "") };
    Cow::Owned(format!("{OPEN}{:0DIGEST_DIGITS$x}{content}{CLOSE}", hash(value) as u32))
}

/// False for a column that may print any field, as a custom resource's does.
pub fn is_plain_column(column: &str) -> bool {
    PLAIN_COLUMNS.split(',').any(|plain| plain == column)
}

/// [`quote`] for a cell of such a column.
pub fn quote_cell<'a>(kind: Option<&str>, column: &str, cell: &'a str) -> Cow<'a, str> {
    quote(kind, &["status.", column].concat(), cell)
}

/// A path does not tell the kind of an embedded object, so any `data` below the top may be a Secret's.
fn is_in_secret(kind: Option<&str>, path: &str) -> bool {
    let is_kind = |names: [&str; 2]| kind.is_some_and(|kind| names.iter().any(|name| kind.eq_ignore_ascii_case(name)));
    let from = usize::from(kind.is_some());
    is_kind(["secret", "secrets"])
        || keys(path).enumerate().any(|(depth, key)| key == "stringData" || (key == "data" && depth >= from))
}

/// A Secret's manifest, as text.
fn holds_secret(value: &str) -> bool {
    value.cut("Secret").is_some()
        && value
            .match_indices("Secret")
            .any(|(at, _)| value[..at].trim_end_matches([' ', ':', '"', '\'', '\\']).ends_with("kind"))
}

fn keys(path: &str) -> impl DoubleEndedIterator<Item = &str> {
    path.split('.').map(|key| key.trim_end_matches("[]"))
}

/// `&3`, `int64(3)`, `string("a")` and `s"1Gi"` are how go-cmp prints a value.
fn without_go_syntax(value: &str) -> &str {
    let value = value.trim_start_matches('&');
    let is_type = |name: &str| ["string", "bool", "int", "int32", "int64", "float64"].contains(&name);
    let cast = value.strip_suffix(')').and_then(|call| call.split_once('(')).filter(|(name, _)| is_type(name));
    let value = cast.map_or(value, |(_, inner)| inner);
    let quoted = value.strip_prefix("s\"").or(value.strip_prefix('"')).and_then(|rest| rest.strip_suffix('"'));
    quoted.unwrap_or(value)
}

/// What the path of a field says about its values.
#[derive(Clone, Copy, Default)]
struct Field {
    is_in_secret: bool,
    is_credential: bool,
    is_opaque: bool,
    is_image: bool,
    is_revision: bool,
    is_constant: bool,
    is_reference: bool,
    is_prose: bool,
}

impl Field {
    fn at(kind: Option<&str>, path: &str) -> Field {
        let key = keys(path).next_back().unwrap_or_default().to_ascii_lowercase();
        let key_ends = |ends: &[&str]| ends.iter().any(|end| key.ends_with(end));
        Field {
            is_in_secret: is_in_secret(kind, path),
            is_credential: keys(path).any(|key| secret::is_credential(key) || key == "secret"),
            is_opaque: keys(path).any(|key| OPAQUE_KEYS.contains(&key)),
            is_image: key_ends(&["image", "imageid"]),
            is_revision: key_ends(&["revision"]),
            is_constant: key_ends(&CONSTANT_KEYS),
            is_reference: key_ends(&REFERENCE_KEYS) || key == "uid" || path.ends_with("CSV"),
            is_prose: key_ends(&PROSE_KEYS) && path.starts_with("status."),
        }
    }

    fn is_safe(self, value: &str) -> bool {
        match value {
            "" | "true" | "false" | "True" | "False" | "null" | "nil" | "{}" | "[]" | "<none>" | "Unknown" => true,
            _ if is_time(value) => true,
            _ if self.is_credential => false,
            _ if self.is_opaque => is_quantity(value, MOST_OPAQUE_DIGITS) || is_image_by_digest(value),
            _ => {
                self.is_prose
                    || (self.is_image && is_image(value))
                    || (self.is_constant && value.bytes().all(|byte| byte.is_ascii_alphabetic()))
                    || (self.is_reference && is_reference(value))
                    || is_quantity(value, MOST_DIGITS)
                    || is_version(value)
                    || value.parse::<IpAddr>().is_ok()
                    || is_image_by_digest(value)
                    || (self.is_revision && is_image(&value.replace("@sha1:", "@sha256:")))
            }
        }
    }
}

/// RFC 3339, or as Go prints a time.
fn is_time(value: &str) -> bool {
    let is_zone = |rest: &str| rest.trim_end_matches(" UTC").bytes().all(|byte| b" +-0123456789".contains(&byte));
    stamp::dated(value.as_bytes()).is_some_and(|(_, length)| value.get(length..).is_some_and(is_zone))
}

/// A number, a resource quantity or a duration.
fn is_quantity(value: &str, most_digits: usize) -> bool {
    let value = value.strip_prefix('-').unwrap_or(value);
    let unit = value.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
    (1..=most_digits).contains(&(value.len() - unit.len())) && UNITS.contains(&unit)
}

fn is_version(value: &str) -> bool {
    let mut parts = value.strip_prefix('v').unwrap_or(value).split('.');
    parts.clone().count() == 3 && parts.all(|part| part.parse::<u16>().is_ok())
}

/// Only a tag may hold capitals, and only a digest follows an `@`, so a URL with a password is no image.
fn is_image(value: &str) -> bool {
    let (name, digest) = value.cut("@sha256:").unwrap_or((value, ""));
    let tag = name.bytes().rposition(|byte| !IN_TAG[usize::from(byte)]).filter(|mark| name.as_bytes()[*mark] == b':');
    let repository = &name[..tag.unwrap_or(name.len())];
    repository.len() <= 253
        && repository.bytes().all(|byte| IN_REPOSITORY[usize::from(byte)])
        && digest.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn is_image_by_digest(value: &str) -> bool {
    value.contains("@sha256:") && is_image(value)
}

fn is_reference(value: &str) -> bool {
    value.len() <= 253 && value.bytes().all(|byte| IN_REFERENCE[usize::from(byte)])
}

/// The sealed values of one finding. Equal values get equal numbers, which shows one that comes back.
pub struct Seals {
    values: Values,
    digests: IndexSet<String>,
}

impl Seals {
    pub fn new(values: Values) -> Seals {
        Seals { values, digests: IndexSet::new() }
    }

    /// Puts each sealed value's number, or the value itself, in its place.
    pub fn resolve(&mut self, text: &mut String) {
        if text.is_ascii() || !text.contains([OPEN, CLOSE]) {
            return;
        }
        let mut resolved = String::new();
        for piece in text.split_inclusive(CLOSE) {
            let Some((plain, sealed)) = piece.split_once(OPEN) else {
                // A seal that has lost its start may reach back to anywhere.
                resolved.push_str(if piece.ends_with(CLOSE) { secret::MASK } else { piece });
                continue;
            };
            let (digest, value) = sealed.trim_end_matches(CLOSE).split_at_checked(DIGEST_DIGITS).unwrap_or_default();
            resolved.push_str(plain);
            if self.values == Values::Shown && !value.is_empty() && !value.contains(OPEN) {
                resolved.push_str(value);
            } else {
                let number = self.digests.insert_full(digest.to_owned()).0 + 1;
                resolved.push_str(&format!("<hidden value {number}>"));
            }
        }
        *text = resolved;
    }
}

/// Makes `changed from B to A` read `back to A` where an earlier line had that field leave the sealed value A.
pub fn word_returns<'a>(lines: impl IntoIterator<Item = &'a mut String>) {
    let mut left = HashSet::new();
    let digest = |sealed: &str| Some(sealed.strip_prefix(OPEN)?.get(..DIGEST_DIGITS)?.to_owned());
    for line in lines {
        let Some((field, change)) = line.split_once(" changed from ") else { continue };
        let arrival = change.rfind(&format!(" to {OPEN}")).map(|at| (at, digest(&change[at + " to ".len()..])));
        let back = arrival.and_then(|(at, to)| left.contains(&(field.to_owned(), to?)).then_some(at));
        left.extend(digest(change).map(|from| (field.to_owned(), from)));
        if let Some(at) = back.map(|at| line.len() - change.len() + at) {
            line.insert_str(at, " back");
        }
    }
}

/// The start of a quoted value, marked if it was cut, with its seal intact.
pub fn brief(quoted: &str, bytes: usize) -> Cow<'_, str> {
    let (open, close) = quoted.split_at(quoted.strip_suffix(CLOSE).unwrap_or(quoted).len());
    if open.len() <= bytes { quoted.into() } else { (with_ellipsis(clip(open, bytes)) + close).into() }
}
