//! A name, and what joins it to the value that follows.

use super::{is_in_name, span};

/// Values and names are short, and looking no further keeps the work linear.
pub const REACH: usize = 128;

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

    pub fn is_flag(&self) -> bool {
        self.name.starts_with('-')
    }

    /// As a key does in YAML, where the value runs to the end of the line.
    pub fn opens_line(&self) -> bool {
        let before = self.before.trim_end_matches(' ');
        before.ends_with('\n') || before.ends_with("\\n") || before.ends_with('\\')
    }
}

fn is_in_address(before: &str) -> bool {
    before.ends_with('/') || before.ends_with("serviceaccount:")
}
