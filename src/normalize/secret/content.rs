//! Diffs, patches and manifests inside a message. Their values are a user's own, under any name.

use std::ops::Range;

use super::names::{is_credential, marking};
use super::pair::{Joint, Pair};
use super::{argument, is_in_name, quoted, span, word};

/// All that follows these is content: a Secret's data as Go prints it, a decoder's excerpt of a request, or a patch.
const MARKS: [&str; 4] = ["map[string][]uint8", "map[string][]byte", "error found in #", "\"/data/"];
const CONTENT_KEYS: [&str; 5] = ["data", "stringData", "binaryData", "spec", "values"];
const DIFF_KEY_ENDS: [&str; 6] = ["diff", "diffs", "difference", "patch", "changes", "delta"];
/// How far from a value its name may stand.
const NAME_REACH: usize = 120;

pub fn marked(text: &str, at: usize) -> Option<Range<usize>> {
    let start = at + MARKS.iter().find(|mark| text[at..].starts_with(**mark))?.len();
    Some(start..end_before_cause(text, start))
}

/// The body of a go-cmp or unified diff, whose unchanged lines hold values too.
pub fn diff(text: &str, at: usize) -> Option<Range<usize>> {
    let body = &text[at + 1..];
    let has_changes = || ["\n-", "\n+", "\\n-", "\\n+"].iter().any(|mark| body.contains(mark));
    let opens = if text[at..].starts_with('@') { body.starts_with("@ -") } else { starts_with_line_break(body) };
    (opens && has_changes()).then_some(at + 1..text.len())
}

pub fn field(text: &str, at: usize) -> Option<Range<usize>> {
    let pair = Pair::at(text, at)?;
    let (name, start, rest) = (pair.name, pair.start, &text[pair.start..]);
    let whole = || start..end_before_cause(text, start);
    let ends_with = |end: &&str| name.len() >= end.len() && name[name.len() - end.len()..].eq_ignore_ascii_case(end);
    if CONTENT_KEYS.iter().any(|key| name.eq_ignore_ascii_case(key)) {
        // As a MachineConfig holds a file.
        let is_data_url = pair.joint == Joint::Assignment && name == "data" && is_data_url(word(rest));
        let is_structure = opens_structure(rest.trim_start_matches(['\\', '"'])) || opens_structure(rest);
        if is_data_url { Some(argument(text, start)) } else { is_structure.then(whole) }
    } else if DIFF_KEY_ENDS.iter().any(ends_with) {
        // A quote may end at the line that only names the diff's type.
        let has_body = || (opens_structure(rest) && rest.find('{') != Some(rest.len() - 1)) || rest.starts_with("<\n");
        quoted(text, start).or_else(|| has_body().then(whole))
    } else if name.eq_ignore_ascii_case("value") && is_named_nearby(text, &pair) {
        Some(if opens_structure(rest) { whole() } else { argument(text, start) })
    } else {
        None
    }
}

fn is_data_url(url: &str) -> bool {
    url.starts_with(',') || url.contains(";base64,") || url.contains(";charset=") || url.starts_with("text/plain,")
}

/// The API server quotes the value that it refuses, and a patch or variable names its value apart from its key.
fn is_named_nearby(text: &str, pair: &Pair<'_>) -> bool {
    let is_refused = pair.before.ends_with("Invalid ");
    let before = &text[text.ceil_char_boundary(pair.before.len().saturating_sub(NAME_REACH))..pair.before.len()];
    let after = &text[pair.start..text.floor_char_boundary(pair.start + NAME_REACH)];
    let is_holder = |word: &str| matches!(word.rsplit('.').next(), Some("data" | "env" | "EnvVar" | "args" | "op"));
    before.split(|c| !is_in_name(c)).any(|word| marking(word).is_some() || is_holder(word))
        || (!is_refused && after.split(|c| !is_in_name(c)).any(is_credential))
}

fn starts_with_line_break(text: &str) -> bool {
    text.starts_with('\n') || (text.starts_with('\\') && text.trim_start_matches('\\').starts_with('n'))
}

/// A map or a list, in JSON, YAML or Go.
pub fn opens_structure(value: &str) -> bool {
    let after_type = &value[span(value, |c| is_in_name(c) || c == '&')..];
    after_type.starts_with('{')
        || starts_with_line_break(value)
        || ["[", "map[", "|", ">"].iter().any(|open| value.starts_with(open))
}

/// Where the structure at `start` ends, if the rest of a wrapped error follows it. Otherwise that cannot be told,
/// since values hold brackets too and texts are clipped, and it is taken to fill the text.
pub fn end_before_cause(text: &str, start: usize) -> usize {
    let (mut depth, mut end) = (0, text.len());
    for (at, bracket) in text[start..].match_indices(['{', '[', '}', ']']) {
        depth += if matches!(bracket, "{" | "[") { 1 } else { -1 };
        let after = text[start + at + 1..].trim_start_matches(['"', '\'', '\\']);
        let cause = after.strip_prefix(": ").filter(|cause| cause.starts_with(char::is_alphabetic));
        if depth <= 0 && cause.is_some_and(|cause| cause.contains(' ') && !cause.contains('\n')) {
            end = text.len() - after.len();
        }
    }
    let is_yaml = starts_with_line_break(&text[start..]) || text[start..].starts_with(['|', '>']);
    if is_yaml { text.len() } else { end }
}
