//! Reads one level of a JSON object without building it.

use jiter::{Jiter, Peek};

use super::fields::{Field, Fields, Form, find, split_quoted};

/// Calls `visit` with each member, up to the end of the object or the first error. True if it was whole.
#[inline]
pub fn each_member<'a>(text: &'a str, mut visit: impl FnMut(Field<'a>)) -> bool {
    let mut parser = Jiter::new(text.as_bytes());
    // jiter lends a key only until its next step, so find the same bytes in `text`. An escaped key is not there.
    let in_text = |key: &[u8]| {
        let start = key.as_ptr().addr().wrapping_sub(text.as_ptr().addr());
        text.get(start..start.wrapping_add(key.len())).unwrap_or_default()
    };
    let mut next = parser.next_object_bytes().map(|key| key.map(in_text));
    while let Ok(Some(key)) = next {
        let Ok(peek) = parser.peek() else { return false };
        let start = parser.current_index();
        if parser.known_skip(peek).is_err() {
            return false;
        }
        let end = parser.current_index();
        visit(match peek {
            Peek::String => Field { key, raw: &text[start + 1..end - 1], form: Form::Quoted },
            Peek::Object | Peek::Array => Field { key, raw: &text[start..end], form: Form::Nested },
            _ => Field { key, raw: &text[start..end], form: Form::Bare },
        });
        next = parser.next_key_bytes().map(|key| key.map(in_text));
    }
    next.is_ok()
}

pub fn members(text: &str) -> Fields<'_> {
    let mut fields = Fields::new();
    each_member(text, |field| {
        let _ = fields.try_push(field);
    });
    fields
}

/// The value of the member `key`, which saves reading the rest when it comes first.
pub fn first_string<'a>(text: &'a str, key: &str) -> Option<&'a str> {
    let at_start = text.strip_prefix("{\"").and_then(|rest| rest.strip_prefix(key)?.strip_prefix("\":"));
    at_start.and_then(split_quoted).map(|(value, _)| value).or_else(|| find(&members(text), key).map(|field| field.raw))
}
