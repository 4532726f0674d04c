//! The keys and values of a structured record. Values stay escaped until someone needs them.

use std::borrow::Cow;

use arrayvec::ArrayVec;

/// Keys past this many are dropped. Identity comes first in every logger.
pub type Fields<'a> = ArrayVec<Field<'a>, 48>;

#[derive(Clone, Copy, Debug)]
pub struct Field<'a> {
    pub key: &'a str,
    /// Without its quotes.
    pub raw: &'a str,
    pub form: Form,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
    pub fn text(&self) -> Cow<'a, str> {
        match self.form {
            Form::Quoted => unescape(self.raw),
            Form::Block => Cow::Owned(self.raw.lines().map(str::trim_start).collect::<Vec<_>>().join("\n")),
            Form::Bare | Form::Nested => Cow::Borrowed(self.raw),
        }
    }
}

pub fn find<'a>(fields: &[Field<'a>], key: &str) -> Option<Field<'a>> {
    fields.iter().find(|field| field.key == key).copied()
}

/// Splits `"quoted" rest` after the closing quote. An unfinished string runs to the end.
pub fn split_quoted(text: &str) -> Option<(&str, &str)> {
    let body = text.strip_prefix('"')?;
    let mut at = 0;
    while let Some(found) = body.as_bytes().get(at..).and_then(|rest| memchr::memchr2(b'"', b'\\', rest)) {
        at += found;
        if body.as_bytes()[at] == b'"' {
            return Some((&body[..at], &body[at + 1..]));
        }
        at += 2;
    }
    Some((body, ""))
}

/// Undoes one layer of JSON or Go `%q` escapes. Escapes that name no character become U+FFFD.
pub fn unescape(raw: &str) -> Cow<'_, str> {
    if memchr::memchr(b'\\', raw.as_bytes()).is_none() {
        return Cow::Borrowed(raw);
    }
    let mut text = String::with_capacity(raw.len());
    let mut rest = raw;
    while let Some(at) = memchr::memchr(b'\\', rest.as_bytes()) {
        text.push_str(&rest[..at]);
        let mut after = rest[at + 1..].chars();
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
    text.push_str(rest);
    Cow::Owned(text)
}
