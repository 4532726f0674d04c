//! Reads one level of a JSON object without building it, or else builds its tree.

use anyhow::Result;
use jiter::{Jiter, Peek};

use super::fields::{Field, Fields, Form, closing_quote, find, nested_end, split_quoted};
use super::find_any;
use super::tree::{Builder, Tree, Type};

/// Calls `visit` with each member, up to the end of the object or the first error.
#[inline]
pub fn each_member<'a>(text: &'a str, visit: impl FnMut(Field<'a>)) {
    object_end(text, visit);
}

/// The same, and where the object ends if it is whole and has members.
#[inline]
pub fn object_end<'a>(text: &'a str, mut visit: impl FnMut(Field<'a>)) -> Option<usize> {
    let bytes = text.as_bytes();
    let mut at = after(bytes, 0, b'{')?;
    loop {
        let key_start = after(bytes, at, b'"')?;
        let key_end = closing_quote(bytes, key_start)?;
        let (raw, form, end) = value_at(text, after(bytes, key_end + 1, b':')?)?;
        visit(Field { key: &text[key_start..key_end], raw, form });
        let Some(next) = after(bytes, end, b',') else { return after(bytes, end, b'}') };
        at = next;
    }
}

/// Each key and value of an object, or of a struct as Go prints it in the same place: `{Kind:Pod Name:web}`.
#[inline]
pub fn each_pair<'a>(text: &'a str, mut visit: impl FnMut(&'a str, &'a str)) {
    if text.starts_with("{\"") {
        each_member(text, |member| visit(member.key, member.raw));
    } else if let Some(members) = text.trim_start_matches('&').strip_prefix('{') {
        let pairs = members.trim_end_matches('}').split(' ').filter_map(|pair| pair.split_once(':'));
        pairs.for_each(|(key, value)| visit(key, value));
    }
}

/// Calls `visit` with each item of a list. False if the list is broken or has no end.
pub fn each_item<'a>(text: &'a str, mut visit: impl FnMut(Field<'a>)) -> bool {
    let bytes = text.as_bytes();
    let Some(mut at) = after(bytes, 0, b'[') else { return false };
    while after(bytes, at, b']').is_none() {
        let Some((raw, form, end)) = value_at(text, at).filter(|(.., end)| *end > at) else { return false };
        visit(Field { key: "", raw, form });
        let Some(next) = after(bytes, end, b',') else { return after(bytes, end, b']').is_some() };
        at = next;
    }
    true
}

/// The value that starts at `at`, and where it ends. Finding the ends of values is much cheaper than the checking and
/// decoding that a parser does to skip them.
#[inline(always)]
fn value_at(text: &str, mut at: usize) -> Option<(&str, Form, usize)> {
    let bytes = text.as_bytes();
    if let Some(start) = after(bytes, at, b'"') {
        let end = closing_quote(bytes, start)?;
        return Some((&text[start..end], Form::Quoted, end + 1));
    }
    at = bytes.len() - bytes[at..].trim_ascii_start().len();
    let (form, end) = match bytes.get(at)? {
        b'{' | b'[' => (Form::Nested, nested_end(bytes, at)),
        _ => (Form::Bare, find_any(bytes, at, [b',', b'}', b']', b' '])?),
    };
    Some((&text[at..end], form, end))
}

/// The position after `expected`, if only white space comes before it.
#[inline(always)]
fn after(bytes: &[u8], mut at: usize, expected: u8) -> Option<usize> {
    loop {
        let byte = *bytes.get(at)?;
        at += 1;
        if byte == expected {
            return Some(at);
        }
        if !byte.is_ascii_whitespace() {
            return None;
        }
    }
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

/// The first value in `text`, whatever follows it.
pub fn parse(text: &str) -> Result<Tree> {
    let (mut parser, mut tree) = (Jiter::new(text.as_bytes()), Builder::for_source(text));
    let first = parser.peek()?;
    build(&mut parser, first, &mut tree, text)?;
    Ok(tree.finish())
}

/// True if [`parse`] failed only because the text ends too soon.
pub fn is_unfinished(error: &anyhow::Error, text: &str) -> bool {
    error.downcast_ref::<jiter::JiterError>().is_some_and(|error| error.index >= text.len())
}

fn build(parser: &mut Jiter<'_>, peek: Peek, tree: &mut Builder, text: &str) -> Result<()> {
    match peek {
        Peek::String => tree.scalar(Type::String, parser.known_str()?),
        Peek::Object => {
            tree.open(Type::Map)?;
            let mut next = parser.known_object()?;
            while let Some(key) = next {
                tree.key(key);
                let peek = parser.peek()?;
                build(parser, peek, tree, text)?;
                next = parser.next_key()?;
            }
            tree.close();
        }
        Peek::Array => {
            tree.open(Type::List)?;
            let mut next = parser.known_array()?;
            while let Some(peek) = next {
                build(parser, peek, tree, text)?;
                next = parser.array_step()?;
            }
            tree.close();
        }
        _ => {
            let start = parser.current_index();
            parser.known_skip(peek)?;
            let of_type = if peek == Peek::Null { Type::Null } else { Type::Literal };
            tree.scalar(of_type, &text[start..parser.current_index()]);
        }
    }
    Ok(())
}
