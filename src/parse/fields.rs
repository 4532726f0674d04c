//! The keys and values of a structured record. Values stay escaped until someone needs them.

use std::borrow::Cow;

use arrayvec::ArrayVec;

use super::{Text, find_any};

/// Keys past this many are dropped. Identity comes first in every logger.
pub type Fields<'a> = ArrayVec<Field<'a>, 48>;

#[derive(Clone, Copy, Debug)]
pub struct Field<'a> {
    pub key: &'a str,
    /// Without its quotes.
    pub raw: &'a str,
    pub form: Form,
}

/// A whole word, so that a [`Field`] has no padding to be copied piecemeal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(usize)]
pub enum Form {
    Bare,
    /// A JSON or Go string.
    Quoted,
    /// An object or a list, in JSON or as Go prints it.
    Nested,
    /// The tab-indented lines of klog's `key=<` block.
    Block,
}

impl<'a> Field<'a> {
    #[inline]
    pub fn text(&self) -> Cow<'a, str> {
        match self.form {
            Form::Quoted => unescape(self.raw),
            Form::Block => Cow::Owned(self.raw.lines().map(str::trim_start).collect::<Vec<_>>().join("\n")),
            Form::Bare | Form::Nested => Cow::Borrowed(self.raw),
        }
    }
}

#[inline(always)]
pub fn find<'a>(fields: &[Field<'a>], key: &str) -> Option<Field<'a>> {
    fields.iter().find(|field| field.key == key).copied()
}

/// Splits `"quoted" rest` after the closing quote. An unfinished string runs to the end.
#[inline(always)]
pub fn split_quoted(text: &str) -> Option<(&str, &str)> {
    let body = text.strip_prefix('"')?;
    Some(closing_quote(body.as_bytes(), 0).map_or((body, ""), |end| (&body[..end], &body[end + 1..])))
}

/// The first quote from `at` on that is not escaped.
#[inline(always)]
pub fn closing_quote(bytes: &[u8], mut at: usize) -> Option<usize> {
    loop {
        at = find_any(bytes, at, [b'"', b'\\'])?;
        if bytes[at] == b'"' {
            return Some(at);
        }
        at += 2;
    }
}

/// The end of the first object or list from `at` on. An unfinished one ends with its line.
#[inline(always)]
pub fn nested_end(bytes: &[u8], mut at: usize) -> usize {
    let mut depth = 0usize;
    while let Some(byte) = bytes.get(at) {
        match byte {
            b'"' => at = closing_quote(bytes, at + 1).unwrap_or(bytes.len()),
            b'{' | b'[' => depth += 1,
            b'}' | b']' if depth <= 1 => return at + 1,
            b'}' | b']' => depth -= 1,
            b'\n' => return at,
            _ => {}
        }
        at += 1;
    }
    bytes.len()
}

/// Undoes one layer of JSON or Go `%q` escapes. Escapes that name no character become U+FFFD.
#[inline]
pub fn unescape(raw: &str) -> Cow<'_, str> {
    if raw.cut_at(b'\\').is_some() { Cow::Owned(unescaped(raw)) } else { Cow::Borrowed(raw) }
}

fn unescaped(raw: &str) -> String {
    let mut text = String::with_capacity(raw.len());
    let (mut rest, mut from) = (raw, 0);
    while let Some(at) = find_any(rest.as_bytes(), from, [b'\\']) {
        let after = &rest[at + 1..];
        text.push_str(&rest[..at]);
        // A quote, the commonest by far, stands for itself and is copied with what follows.
        from = usize::from(after.starts_with('"'));
        if from > 0 {
            rest = after;
            continue;
        }
        let mut after = after.chars();
        let code = after.next().unwrap_or('\\');
        rest = after.as_str();
        let mut by_number = |digits: usize| {
            let number = rest.get(..digits).and_then(|hex| u32::from_str_radix(hex, 16).ok());
            rest = if number.is_some() { &rest[digits..] } else { rest };
            // go-cmp's margins arrive here when a diff is logged as a quoted value.
            number.and_then(char::from_u32).map_or('\u{fffd}', |found| if found == '\u{a0}' { ' ' } else { found })
        };
        text.push(match code {
            'n' => '\n',
            't' => '\t',
            'r' => '\r',
            'a' | 'b' | 'f' | 'v' => ' ',
            'x' => by_number(2),
            'u' => by_number(4),
            'U' => by_number(8),
            other => other,
        });
    }
    text + rest
}
