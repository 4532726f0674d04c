//! The words of a message.

use arrayvec::ArrayVec;

use super::reference::{is_name, type_name};
use super::vocabulary::{self, Sense};
use crate::normalize::{kind, state};
use crate::parse::{ByteSet, Text, byte_set, find_any};

/// A message says what it is about in its first words. The rest is data.
const MOST_WORDS: usize = 28;
const PLAIN: ByteSet = byte_set(&[b"az", b"AZ", b"''"]);

#[derive(Clone, Copy)]
pub struct Word<'a> {
    /// Without the quotes, brackets and punctuation around it.
    pub text: &'a str,
    pub is_quoted: bool,
    /// Only letters and apostrophes, and not in quotes.
    pub is_plain: bool,
    pub sense: Option<Sense>,
    /// A comma, a colon or the like follows it.
    pub ends_clause: bool,
}

pub fn split(line: &str) -> ArrayVec<Word<'_>, MOST_WORDS> {
    let (mut words, mut start) = (ArrayVec::new(), 0);
    while start < line.len() && !words.is_full() {
        let end = find_any(line.as_bytes(), start, [b' ', b'\t', b'\r']).unwrap_or(line.len());
        if end > start {
            words.push(Word::new(&line[start..end]));
        }
        start = end + 1;
    }
    words
}

impl<'a> Word<'a> {
    #[inline(always)]
    fn new(token: &'a str) -> Word<'a> {
        let bytes = token.as_bytes();
        let start = bytes.iter().take_while(|byte| matches!(byte, b'"' | b'\'' | b'`' | b'[' | b'(' | b'\\')).count();
        let is_closing = |byte: &&u8| {
            matches!(byte, b'"' | b'\'' | b'`' | b']' | b')' | b'\\' | b'.' | b',' | b':' | b';' | b'!' | b'}')
        };
        let token = token.strip_suffix("]'s").unwrap_or(token);
        let text = &token[start.min(token.len())..];
        let text = &text[..text.len() - text.as_bytes().iter().rev().take_while(is_closing).count()];
        let is_quoted = matches!(bytes[0], b'"' | b'\'' | b'`' | b'\\');
        let is_plain = !is_quoted && !text.is_empty() && text.bytes().all(|byte| PLAIN[usize::from(byte)]);
        let sense = if is_quoted { None } else { vocabulary::sense(text).or_else(|| either(text)) };
        let ends_clause = matches!(bytes[bytes.len() - 1], b',' | b':' | b';' | b'.' | b'!' | b')');
        Word { text, is_quoted, is_plain, sense, ends_clause }
    }

    /// A well-known kind, a Go type, or a word that is spelled like a kind.
    pub fn as_kind(&self) -> Option<&'a str> {
        if self.text.starts_with(['*', '&']) || self.text.starts_with("Kind=") {
            return Some(type_name(self.text)).filter(|name| !name.is_empty());
        }
        let has_capital = !kind::is_hint(self.text);
        // `Installation.operator.example.com`
        if let Some((name, group)) = self.text.split_once('.').filter(|_| has_capital && !self.is_quoted) {
            return (group.contains('.') && is_name(group) && state::is_word(name)).then_some(name);
        }
        let looks_like_one = || {
            has_capital
                && self.sense.is_none()
                && self.text.contains(char::is_lowercase)
                && !self.text.ends_with("Controller")
        };
        // In lower case these two are ordinary nouns.
        let is_known = || {
            kind::lookup(self.text).is_some_and(|known| has_capital || !matches!(known.name, "Namespace" | "Operator"))
        };
        (self.is_plain && (looks_like_one() || is_known())).then_some(self.text)
    }
}

/// `add/update` and `and/or` are no namespace and name.
fn either(text: &str) -> Option<Sense> {
    let (first, second) = text.cut_at(b'/')?;
    vocabulary::sense(first).and(vocabulary::sense(second)).and(Some(Sense::Filler))
}
