//! Exports in which an entry has a line for each field: journalctl's `export` and `verbose`, and gcloud's YAML.

use super::label::shipping_time;
use super::row::{object, quoted};
use super::unwrap::Unwrapper;
use crate::model::limits;
use crate::parse::outline;
use crate::parse::tree::{Node, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    Journal,
    Yaml,
}

impl Syntax {
    /// The syntax of the export whose first entry begins with this line.
    pub fn opened_by(line: &str, sample: &str) -> Option<Syntax> {
        if line.starts_with("__CURSOR=") || verbose_time(line).is_some() {
            return Some(Syntax::Journal);
        }
        (line == "---" && sample.contains("\ninsertId: ")).then_some(Syntax::Yaml)
    }
}

pub struct Entries {
    syntax: Syntax,
    text: String,
    line: u64,
}

impl Entries {
    pub fn new(syntax: Syntax) -> Entries {
        Entries { syntax, text: String::new(), line: 1 }
    }

    pub fn line(&mut self, line: &str, number: u64, unwrapper: &mut Unwrapper) {
        let is_start = match self.syntax {
            Syntax::Journal => Syntax::opened_by(line, "").is_some(),
            Syntax::Yaml => line == "---",
        };
        if is_start {
            self.finish(unwrapper);
            self.line = number;
        }
        if self.text.len() > limits::RECORD_BYTES {
            return unwrapper.damage(self.line, limits::record_too_large("an entry"));
        }
        self.text.extend([line, "\n"]);
    }

    pub fn finish(&mut self, unwrapper: &mut Unwrapper) {
        let text = std::mem::take(&mut self.text);
        let row = match self.syntax {
            Syntax::Journal if text.contains("\nMESSAGE\n") => {
                Err("a message is in binary form; export it with `journalctl -o json`".to_owned())
            }
            Syntax::Journal => Ok(journal_fields(&text)),
            Syntax::Yaml if !text.starts_with("---") => return,
            Syntax::Yaml => outline::read(&text, &[], 0)
                .map(|tree| to_json(tree.root()))
                .map_err(|error| format!("a document is broken: {error}")),
        };
        match row {
            Ok(row) if row.len() > "null".len() => unwrapper.value(&row, self.line, &[]),
            Ok(_) => {}
            Err(cause) => unwrapper.damage(self.line, cause),
        }
    }
}

/// `Wed 2026-03-04 10:00:00.120000 UTC [s=…]`
fn verbose_time(line: &str) -> Option<&str> {
    let (time, rest) = line.split_at(shipping_time(line)?.1);
    rest.starts_with(" [s=").then_some(time)
}

fn journal_fields(entry: &str) -> String {
    let mut fields: Vec<(&str, String)> = Vec::new();
    for line in entry.lines() {
        let is_key =
            |key: &str| !key.is_empty() && key.bytes().all(|byte| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b'_'));
        let pair = line.strip_prefix("    ").unwrap_or(line).split_once('=').filter(|(key, _)| is_key(key));
        match (verbose_time(line).map(|time| ("time", time)).or(pair), fields.last_mut()) {
            (Some((key, value)), _) => fields.push((key, value.to_owned())),
            // A value's further lines are indented to its first.
            (None, Some((key, value))) => {
                value.extend(line.get(key.len() + 5..).into_iter().flat_map(|rest| ["\n", rest]))
            }
            (None, None) => {}
        }
    }
    object(fields.iter().map(|(key, value)| (*key, quoted(value))))
}

fn to_json(node: Node<'_>) -> String {
    let joined = |write: fn(Node<'_>) -> String| node.children().map(write).collect::<Vec<_>>().join(",");
    match node.of_type() {
        Type::Map => format!("{{{}}}", joined(|member| format!("{}:{}", quoted(member.key()), to_json(member)))),
        Type::List => format!("[{}]", joined(to_json)),
        Type::String => quoted(node.text().unwrap_or_default()),
        Type::Literal | Type::Null => node.text().unwrap_or("null").to_owned(),
    }
}
