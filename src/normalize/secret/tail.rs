//! Where a password without quotes ends, since it may hold spaces, quotes and backslashes.

use super::cause::is_fault;
use super::{is_in_name, span, word};

/// Before the next key, a longer run of words that tells of a fault is a sentence.
const MOST_WORDS: usize = 8;

/// The length of the password that `text` begins with.
pub fn length(text: &str, may_hold_spaces: bool) -> usize {
    let first = unbroken(text);
    if may_hold_spaces && !is_closed(&text[..first]) { first + further_words(&text[first..]) } else { first }
}

/// Up to a space. A quote or a backslash ends the string around the password only if no letter follows it.
fn unbroken(text: &str) -> usize {
    let mut end = word(text).len();
    loop {
        let marks = &text[end..][..span(&text[end..], |c| matches!(c, '"' | '\\'))];
        let rest = &text[end + marks.len()..];
        let is_white_space = marks.ends_with('\\') && rest.starts_with(['n', 'r', 't']);
        if marks.is_empty()
            || is_white_space
            || !rest.starts_with(|c: char| c.is_alphanumeric() || "!#$%&*+?@^~".contains(c))
        {
            return end;
        }
        end += marks.len() + word(rest).len();
    }
}

/// The length of the words up to the next key. With no key near, they end where the text says what went wrong.
fn further_words(text: &str) -> usize {
    let (mut end, mut words, mut fault) = (0, 0, None);
    while let Some(rest) = text[end..].strip_prefix(' ') {
        let next = &rest[..unbroken(rest)];
        let after_name = &next[span(next, is_in_name)..];
        if next.starts_with('-') && next.contains(char::is_alphabetic) {
            // A flag makes it a command, in which a space ends the password.
            return 0;
        }
        if after_name.starts_with(['=', ':']) && after_name != ":" {
            return end;
        }
        fault = fault.or(is_fault(next).then_some(end));
        if next.is_empty() || next.starts_with(['(', '[', '{', '<', '\'']) || (fault.is_some() && words >= MOST_WORDS) {
            break;
        }
        if let Some(length) = next.find([';', '&']).filter(|length| *length + 1 < next.len()) {
            return end + 1 + length;
        }
        (end, words) = (end + 1 + next.trim_end_matches([':', ';']).len(), words + 1);
        if is_closed(next) {
            break;
        }
    }
    fault.unwrap_or(end)
}

fn is_closed(word: &str) -> bool {
    word.ends_with([':', ',', '.', ')', ']', '}', '\'']) || word.contains([';', '&'])
}
