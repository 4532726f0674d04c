//! Where a password without quotes ends, since it may hold spaces, quotes and backslashes.

use super::cause::{is_cause_opener, is_status};
use super::{is_in_name, span, word};

/// A longer run of words is a sentence.
const MOST_WORDS: usize = 6;
/// Words that carry a sentence on, beside those that open a cause and those that end in `ed` or `ing`.
const PROSE: &str = "a an and are as at bad because but by did for from has in incorrect into mismatch of on or \
    retry since so then to via was were when while will with without wrong";

/// The length of the password that `text` begins with.
pub fn length(text: &str, may_hold_spaces: bool) -> usize {
    let first = unbroken(text);
    if may_hold_spaces && !is_closed(&text[..first]) {
        first + further_words(&text[first..]).unwrap_or(0)
    } else {
        first
    }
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

/// The length of the words up to the next key or the end of the text. None if they read as what went wrong.
fn further_words(text: &str) -> Option<usize> {
    let mut end = 0;
    for _ in 0..=MOST_WORDS {
        let Some(rest) = text[end..].strip_prefix(' ') else { return Some(end) };
        let next = word(rest);
        let (name, after_name) = next.split_at(span(next, is_in_name));
        if next.starts_with(['-', '(', '[', '{', '<', '\''])
            || after_name == ":"
            || (next.is_empty() && rest.starts_with(['"', '\\']))
        {
            return None;
        }
        if next.is_empty() || after_name.starts_with(['=', ':']) {
            return Some(end);
        }
        if is_prose(name) {
            return None;
        }
        end += 1 + next.find([';', '&']).unwrap_or(next.len());
        if is_closed(next) {
            return Some(end);
        }
    }
    None
}

fn is_closed(word: &str) -> bool {
    word.ends_with([':', ',', '.', ')', ']', '}', '\'']) || word.contains([';', '&'])
}

fn is_prose(word: &str) -> bool {
    is_cause_opener(word)
        || is_status(word)
        || PROSE.split(' ').any(|prose| word.eq_ignore_ascii_case(prose))
        || (word.len() > 4 && (word.ends_with("ed") || word.ends_with("ing")))
}
