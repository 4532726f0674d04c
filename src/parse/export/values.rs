//! Gathers JSON values that are spread over lines, at any indent. A long list is handed on in parts.

use super::unwrap::{Unwrapper, opens_json};
use crate::model::limits;
use crate::parse::fields::closing_quote;
use crate::parse::text::find_any;

/// Above any list inside one API object.
const PART_BYTES: usize = 4 << 20;

#[derive(Default)]
pub struct Values {
    /// The value so far, without white space.
    text: String,
    line: u64,
    /// Where each object or list that is still open begins.
    open: Vec<usize>,
    /// Where each object or list begins, and on which line.
    places: Vec<(usize, u64)>,
    /// Lines that ended inside a string, which JSON does not allow.
    pub torn_lines: usize,
}

impl Values {
    pub fn line(&mut self, line: &str, number: u64, unwrapper: &mut Unwrapper) {
        if line.starts_with('{') && !self.text.ends_with([',', '[', ':']) {
            self.finish(unwrapper);
        }
        let mut rest = line.trim_ascii();
        while let Some(first) = rest.bytes().next() {
            if self.open.is_empty() && !(matches!(rest, "{" | "[") || opens_json(rest)) {
                return unwrapper.line(if rest.len() == line.trim_ascii().len() { line } else { "" }, number);
            }
            let bytes = rest.as_bytes();
            let length = match first {
                b'"' => closing_quote(bytes, 1).map(|end| end + 1),
                b'{' | b'[' | b'}' | b']' | b',' => Some(1),
                _ => find_any(bytes, 0, [b'"', b'{', b'[', b'}', b']', b',', b' ']).or(Some(rest.len())),
            };
            self.torn_lines += usize::from(length.is_none());
            let token;
            (token, rest) = rest.split_at(length.unwrap_or(rest.len()));
            rest = rest.trim_ascii_start();
            self.push(token, number, unwrapper);
        }
    }

    /// Hands on what there is, whole or not.
    pub fn finish(&mut self, unwrapper: &mut Unwrapper) {
        unwrapper.value(&self.text, self.line, &self.places);
        self.text.clear();
        self.open.clear();
        self.places.clear();
    }

    fn push(&mut self, token: &str, number: u64, unwrapper: &mut Unwrapper) {
        let is_long_list = |start: &usize| self.text[*start..].starts_with('[') && self.text.len() - start > PART_BYTES;
        if token == "," && self.open.last().is_some_and(is_long_list) {
            return self.hand_on_part(unwrapper);
        }
        if matches!(token, "{" | "[") {
            if self.open.is_empty() {
                self.line = number;
            }
            self.open.push(self.text.len());
            self.places.push((self.text.len(), number));
        }
        self.text.push_str(token);
        if matches!(token, "}" | "]") {
            self.open.pop();
        }
        if self.text.len() > limits::RECORD_BYTES {
            unwrapper.damage(self.line, limits::record_too_large("a document"));
            self.open.clear();
        } else if self.open.len() > limits::DEPTH {
            unwrapper.damage(number, format!("nesting is deeper than the limit of {}", limits::DEPTH));
            self.open.clear();
        }
        if self.open.is_empty() {
            self.finish(unwrapper);
        }
    }

    /// Closes all that is open, and opens it again with the lists empty.
    fn hand_on_part(&mut self, unwrapper: &mut Unwrapper) {
        let ends = self.open.iter().skip(1).copied().chain([self.text.len()]);
        let levels = self.open.iter().zip(ends).map(|(start, end)| &self.text[*start..end]);
        let levels: Vec<String> =
            levels.map(|level| if level.starts_with('[') { "[" } else { level }.to_owned()).collect();
        self.text.extend(levels.iter().rev().map(|level| if level == "[" { ']' } else { '}' }));
        self.finish(unwrapper);
        for level in levels {
            self.open.push(self.text.len());
            self.text.push_str(&level);
        }
    }
}
