//! Builds a tree from one YAML document. Only this module touches the YAML parser.

use std::collections::HashMap;

use anyhow::{Context, Result, ensure};
use saphyr_parser::{Event, Parser, ScalarStyle};

use super::tree::{Builder, Node, Tree, Type};

/// Text counts as one more value for every so many bytes, since an alias copies them all.
const BYTES_PER_VALUE: usize = 64;

/// Aliases may add `alias_limit` values.
pub fn parse(text: &str, alias_limit: usize) -> Result<Tree> {
    let mut tree = Builder::for_source(text);
    let mut anchors = Anchors { values: HashMap::new(), copied: 0, limit: alias_limit };
    let mut open_anchors = Vec::new();
    let mut is_key = false;
    for event in Parser::new_from_str(text) {
        match event?.0 {
            Event::Scalar(text, style, anchor, _) => {
                let of_type = if style == ScalarStyle::Plain { plain_type(&text) } else { Type::String };
                if anchor != 0 {
                    let mut alone = Builder::for_source(&text);
                    alone.scalar(of_type, &text);
                    anchors.set(anchor, alone.finish().root())?;
                }
                if is_key { tree.key(&text) } else { tree.scalar(of_type, &text) }
            }
            Event::Alias(anchor) if is_key => tree.key(anchors.get(anchor)?.text().context(COMPOUND_KEY)?),
            Event::Alias(anchor) => tree.copy(anchors.get(anchor)?)?,
            event @ (Event::SequenceStart(anchor, _) | Event::MappingStart(anchor, _)) => {
                ensure!(!is_key, COMPOUND_KEY);
                tree.open(if matches!(event, Event::MappingStart(..)) { Type::Map } else { Type::List })?;
                open_anchors.push(anchor);
            }
            Event::SequenceEnd | Event::MappingEnd => {
                is_key = false;
                let node = tree.close();
                if let Some(anchor) = open_anchors.pop().filter(|anchor| *anchor != 0) {
                    anchors.set(anchor, node)?;
                }
            }
            _ => continue,
        }
        if tree.depth() == 0 {
            break;
        }
        is_key = !is_key && tree.holder() == Some(Type::Map);
    }
    Ok(tree.finish())
}

const COMPOUND_KEY: &str = "a list or map is used as a key";

struct Anchors {
    values: HashMap<usize, Tree>,
    copied: usize,
    limit: usize,
}

impl Anchors {
    fn set(&mut self, anchor: usize, node: Node<'_>) -> Result<()> {
        self.values.insert(anchor, node.to_tree());
        self.get(anchor).map(drop)
    }

    /// The value, once there is room for one more copy of it.
    fn get(&mut self, anchor: usize) -> Result<Node<'_>> {
        let node = self.values.get(&anchor).context("an alias has no anchor")?.root();
        let (values, bytes) = node.size();
        self.copied += values + bytes / BYTES_PER_VALUE;
        ensure!(self.copied <= self.limit, "aliases expand past the limit of {} values", self.limit);
        Ok(node)
    }
}

/// The type of a scalar without quotes.
#[inline]
pub(super) fn plain_type(text: &str) -> Type {
    match text {
        "" | "~" | "null" => Type::Null,
        "true" | "false" => Type::Literal,
        _ if text.parse::<i64>().is_ok() => Type::Literal,
        _ => Type::String,
    }
}
