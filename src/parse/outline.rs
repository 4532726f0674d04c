//! Reads YAML as kubectl prints it by its indentation, which is ten times as fast as parsing it.
//!
//! Only `key: value` on one line is read here. Any other entry goes to the parser, and so does the whole document if
//! its indentation does not tell its structure. So the parser alone decides what is broken.

use anyhow::Result;

use super::tree::{Builder, Tree, Type};
use super::{find_any, lines, yaml};
use crate::model::limits;

/// `unread` names keys to pass over in the top `levels`.
pub fn read(text: &str, unread: &[&str], levels: usize) -> Result<Tree> {
    let outline = || {
        // A carriage return ends a line in YAML.
        let body = Some(text.strip_prefix("---\n").unwrap_or(text)).filter(|body| !body.contains('\r'))?;
        let mut lines = lines(body).filter_map(Line::new).collect::<Vec<_>>().into_iter();
        let mut reader = Reader { body, line: lines.next(), lines, tree: Builder::for_source(text), unread, levels };
        reader.collection("")?;
        reader.line.is_none().then(|| reader.tree.finish())
    };
    outline().map_or_else(|| yaml::parse(text, limits::ALIAS_NODES), Ok)
}

#[derive(Clone, Copy)]
struct Line<'a> {
    indent: usize,
    text: &'a str,
}

impl<'a> Line<'a> {
    fn new(line: &'a str) -> Option<Line<'a>> {
        let indent = line.bytes().position(|byte| byte != b' ')?;
        Some(Line { indent, text: &line[indent..] })
    }

    fn is_item(self) -> bool {
        self.text.starts_with("- ")
    }

    /// A list's dashes may stand at the indent of its key.
    fn is_inside(self, opening: Line<'_>) -> bool {
        self.indent > opening.indent || (self.indent == opening.indent && self.is_item() && !opening.is_item())
    }
}

struct Reader<'a> {
    body: &'a str,
    /// The first line that has not been read.
    line: Option<Line<'a>>,
    lines: std::vec::IntoIter<Line<'a>>,
    tree: Builder,
    unread: &'a [&'a str],
    levels: usize,
}

impl<'a> Reader<'a> {
    fn collection(&mut self, key: &str) -> Option<()> {
        let first = self.line?;
        self.tree.open(key, if first.is_item() { Type::List } else { Type::Map }).ok()?;
        while let Some(line) = self.line.filter(|line| line.indent == first.indent && line.is_item() == first.is_item())
        {
            if line.is_item() { self.item(line) } else { self.member(line) }?;
        }
        self.tree.close();
        Some(())
    }

    fn item(&mut self, line: Line<'a>) -> Option<()> {
        let content = Line { indent: line.indent + 2, text: &line.text[2..] };
        if split_key(content.text).is_some() {
            self.line = Some(content);
            return self.collection("");
        }
        self.line = self.lines.next();
        self.value(line, "", content.text)
    }

    fn member(&mut self, line: Line<'a>) -> Option<()> {
        self.line = self.lines.next();
        let Some((key, value)) = split_key(line.text) else {
            return line.text.starts_with(['"', '\'']).then(|| self.parse_entry(line))?;
        };
        let opens_collection =
            |next: Line<'_>| next.is_inside(line) && (next.is_item() || split_key(next.text).is_some());
        if self.tree.depth() <= self.levels && self.unread.contains(&key) {
            self.skip_entry(line);
            Some(())
        } else if value.is_empty() && self.line.is_some_and(opens_collection) {
            self.collection(key)
        } else {
            self.value(line, key, value)
        }
    }

    fn value(&mut self, line: Line<'a>, key: &str, value: &str) -> Option<()> {
        match simple_value(value).filter(|_| !self.line.is_some_and(|next| next.is_inside(line))) {
            Some((of_type @ (Type::List | Type::Map), _)) => {
                self.tree.open(key, of_type).ok()?;
                self.tree.close();
            }
            Some((of_type, text)) => self.tree.scalar(key, of_type, text),
            None => self.parse_entry(line)?,
        }
        Some(())
    }

    /// Passes over the rest of the entry that opens with `line`, and returns all of its text.
    fn skip_entry(&mut self, line: Line<'a>) -> &'a str {
        while self.line.is_some_and(|next| next.is_inside(line)) {
            self.line = self.lines.next();
        }
        let offset = |line: Line<'_>| line.text.as_ptr().addr() - self.body.as_ptr().addr();
        &self.body[offset(line)..self.line.map_or(self.body.len(), |next| offset(next) - next.indent)]
    }

    fn parse_entry(&mut self, line: Line<'a>) -> Option<()> {
        // An anchor may be for any other entry, so it is left to the parsing of the whole.
        let parsed = yaml::parse(&(" ".repeat(line.indent) + self.skip_entry(line)), 0).ok()?;
        let entry = parsed.root().children().next().filter(|_| self.tree.holder() == Some(parsed.root().of_type()))?;
        self.tree.copy(entry.key(), entry).ok()
    }
}

/// `key: value` or `key:`, if the key needs no quotes.
#[inline]
fn split_key(text: &str) -> Option<(&str, &str)> {
    let (key, rest) = text.split_at(plain_length(text)?);
    let value = rest.strip_prefix(':').filter(|_| !key.ends_with(' '))?;
    Some((key, if value.is_empty() { value } else { value.strip_prefix(' ')? }))
}

fn simple_value(text: &str) -> Option<(Type, &str)> {
    match text.as_bytes() {
        b"{}" => Some((Type::Map, "")),
        b"[]" => Some((Type::List, "")),
        [quote @ (b'"' | b'\''), ..] => (find_any(text.as_bytes(), 1, [*quote, b'\\'])? == text.len() - 1
            && !text.ends_with('\\'))
        .then(|| (Type::String, &text[1..text.len() - 1])),
        _ => (plain_length(text)? == text.len() && !text.ends_with(' ')).then(|| (yaml::plain_type(text), text)),
    }
}

/// Where a scalar without quotes ends: at a key's colon, or with the line. `None` if it takes a parser to tell.
#[inline]
fn plain_length(text: &str) -> Option<usize> {
    let bytes = text.as_bytes();
    if !matches!(bytes, [b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'/', ..] | [b'.', b':', ..] | [b'-', b'-', b'a'..=b'z', ..])
    {
        return None;
    }
    let mut at = 0;
    while let Some(found) = find_any(bytes, at, [b':', b'#', b'\t']) {
        match bytes[found..] {
            [b':'] | [b':', b' ', ..] => return Some(found),
            [b':', ..] => at = found + 1,
            _ => return None,
        }
    }
    Some(bytes.len())
}
