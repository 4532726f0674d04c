//! Reads YAML as kubectl prints it by its indentation, which is ten times as fast as parsing it.
//!
//! Only the usual spellings are read here. Any other entry goes to the parser, and so does the whole document if its
//! indentation does not tell its structure. So the parser alone decides what is broken.

mod scalar;

use anyhow::Result;
use memchr::memchr;

use self::scalar::{split_key, starts_plain};
use super::tree::{Builder, Tree, Type};
use super::{Text, yaml};
use crate::model::limits;

/// `unread` names keys to pass over in the top `levels`.
pub fn read(text: &str, unread: &[&str], levels: usize) -> Result<Tree> {
    let outline = || {
        let body = text.strip_prefix("---\n").unwrap_or(text);
        // A carriage return ends a line in YAML.
        let line = Line::first_in(body).filter(|_| memchr(b'\r', body.as_bytes()).is_none());
        let mut reader = Reader { line, tree: Builder::for_source(text), unread, levels };
        reader.collection()?;
        reader.line.is_none().then(|| reader.tree.finish())
    };
    outline().map_or_else(|| yaml::parse(text, limits::ALIAS_NODES), Ok)
}

#[derive(Clone, Copy)]
struct Line<'a> {
    indent: usize,
    /// From the end of the indent to the end of the document, so that reading a line also finds its end.
    rest: &'a str,
}

impl<'a> Line<'a> {
    /// The first line that is not blank.
    #[inline(always)]
    fn first_in(mut text: &'a str) -> Option<Line<'a>> {
        loop {
            let indent = text.bytes().position(|byte| byte != b' ')?;
            match text[indent..].strip_prefix('\n') {
                Some(following) => text = following,
                None => return Some(Line { indent, rest: &text[indent..] }),
            }
        }
    }

    fn next(&self) -> Option<Line<'a>> {
        Line::first_in(self.rest.cut_at(b'\n')?.1)
    }

    fn is_item(self) -> bool {
        self.rest.starts_with("- ")
    }

    /// A list's dashes may stand at the indent of its key.
    fn is_inside(self, opening: Line<'_>) -> bool {
        self.indent > opening.indent || (self.indent == opening.indent && self.is_item() && !opening.is_item())
    }
}

struct Reader<'a> {
    /// The first line that has not been read.
    line: Option<Line<'a>>,
    tree: Builder,
    unread: &'a [&'a str],
    levels: usize,
}

impl<'a> Reader<'a> {
    fn collection(&mut self) -> Option<()> {
        let (indent, is_list) = self.line.map(|first| (first.indent, first.is_item()))?;
        self.tree.open(if is_list { Type::List } else { Type::Map }).ok()?;
        while let Some(line) = self.line.filter(|line| line.indent == indent && line.is_item() == is_list) {
            if is_list { self.item(line) } else { self.member(line) }?;
        }
        self.tree.close();
        Some(())
    }

    fn item(&mut self, line: Line<'a>) -> Option<()> {
        let content = Line { indent: line.indent + 2, rest: &line.rest[2..] };
        if split_key(content.rest).is_some() {
            self.line = Some(content);
            return self.collection();
        }
        self.value(line, "", content.rest)
    }

    fn member(&mut self, line: Line<'a>) -> Option<()> {
        let Some((key, rest)) = split_key(line.rest) else {
            return line.rest.starts_with(['"', '\'']).then(|| self.parse_entry(line))?;
        };
        if self.tree.depth() <= self.levels && self.unread.contains(&key) {
            self.skip_entry(line);
            return Some(());
        }
        let opens_collection = |next: &Line<'_>| next.is_inside(line) && (next.is_item() || starts_plain(next.rest));
        match rest.strip_prefix('\n').and_then(Line::first_in).filter(opens_collection) {
            Some(first) => {
                self.line = Some(first);
                self.tree.key(key);
                self.collection()
            }
            None => self.value(line, key, rest),
        }
    }

    #[inline(always)]
    fn value(&mut self, line: Line<'a>, key: &str, rest: &'a str) -> Option<()> {
        let Some((of_type, text, following)) = scalar::on_one_line(rest) else {
            return self.long_value(line, key, rest);
        };
        self.line = Line::first_in(following);
        if self.line.is_some_and(|next| next.is_inside(line)) {
            return self.long_value(line, key, rest);
        }
        self.tree.key(key);
        if matches!(of_type, Type::List | Type::Map) {
            self.tree.open(of_type).ok()?;
            self.tree.close();
        } else {
            self.tree.scalar(of_type, text);
        }
        Some(())
    }

    #[inline(never)]
    fn long_value(&mut self, line: Line<'a>, key: &str, rest: &'a str) -> Option<()> {
        let text = &self.skip_entry(line)[line.rest.len() - rest.len()..];
        let Some(value) = scalar::on_many_lines(text, line.indent) else { return self.parse_entry(line) };
        self.tree.key(key);
        self.tree.scalar(Type::String, &value);
        Some(())
    }

    /// Passes over the entry that opens with `line`, and returns its text.
    fn skip_entry(&mut self, line: Line<'a>) -> &'a str {
        self.line = line.next();
        while let Some(inner) = self.line.filter(|next| next.is_inside(line)) {
            self.line = inner.next();
        }
        &line.rest[..line.rest.len() - self.line.map_or(0, |next| next.indent + next.rest.len())]
    }

    #[inline(never)]
    fn parse_entry(&mut self, line: Line<'a>) -> Option<()> {
        // An anchor may be for any other entry, so it is left to the parsing of the whole.
        let parsed = yaml::parse(&(" ".repeat(line.indent) + self.skip_entry(line)), 0).ok()?;
        let entry = parsed.root().children().next().filter(|_| self.tree.holder() == Some(parsed.root().of_type()))?;
        self.tree.key(entry.key());
        self.tree.copy(entry).ok()
    }
}

#[cfg(test)]
mod tests;
