//! Builds a JSON value from one YAML document. Only this module touches the YAML parser.

use std::collections::HashMap;

use anyhow::{Result, bail, ensure};
use saphyr_parser::{Event, Parser, ScalarStyle};
use serde_json::{Map, Value};

use crate::model::limits;

/// A string counts as one more value for every so many bytes, since an alias copies them all.
const BYTES_PER_VALUE: usize = 64;

#[derive(Clone)]
struct Node {
    value: Value,
    /// The values in it, with aliases expanded.
    size: usize,
    depth: usize,
}

/// A list or map whose end has not come yet.
struct Open {
    node: Node,
    anchor: usize,
    key: Option<String>,
}

impl Open {
    fn new(empty: Value, anchor: usize) -> Open {
        Open { node: Node { value: empty, size: 1, depth: 1 }, anchor, key: None }
    }

    fn add(&mut self, child: Node) -> Result<()> {
        self.node.size += child.size;
        self.node.depth = self.node.depth.max(child.depth + 1);
        match (&mut self.node.value, self.key.take(), child.value) {
            (Value::Array(items), _, value) => items.push(value),
            (Value::Object(members), Some(key), value) => drop(members.insert(key, value)),
            (_, _, Value::Array(_) | Value::Object(_)) => bail!("a list or map is used as a key"),
            (_, _, Value::String(key)) => self.key = Some(key),
            (_, _, other) => self.key = Some(other.to_string()),
        }
        Ok(())
    }
}

pub fn parse(text: &str) -> Result<Value> {
    let mut stack: Vec<Open> = Vec::new();
    let mut anchors: HashMap<usize, Node> = HashMap::new();
    let mut copied = 0;
    let mut copy = |node: &Node| {
        copied += node.size;
        ensure!(copied <= limits::ALIAS_NODES, "aliases expand past the limit of {} values", limits::ALIAS_NODES);
        Ok(node.clone())
    };
    for event in Parser::new_from_str(text) {
        let (node, anchor) = match event?.0 {
            Event::Scalar(text, style, anchor, _) => {
                let size = 1 + text.len() / BYTES_PER_VALUE;
                let value = if style == ScalarStyle::Plain { plain(text.into_owned()) } else { text.into() };
                (Node { value, size, depth: 0 }, anchor)
            }
            Event::Alias(anchor) => match anchors.get(&anchor) {
                Some(node) => (copy(node)?, 0),
                None => bail!("an alias has no anchor"),
            },
            Event::SequenceStart(anchor, _) => {
                check_depth(stack.len() + 1)?;
                stack.push(Open::new(Value::Array(Vec::new()), anchor));
                continue;
            }
            Event::MappingStart(anchor, _) => {
                check_depth(stack.len() + 1)?;
                stack.push(Open::new(Value::Object(Map::new()), anchor));
                continue;
            }
            Event::SequenceEnd | Event::MappingEnd => match stack.pop() {
                Some(open) => (open.node, open.anchor),
                None => break,
            },
            _ => continue,
        };
        check_depth(stack.len() + node.depth)?;
        if anchor != 0 {
            anchors.insert(anchor, copy(&node)?);
        }
        match stack.last_mut() {
            Some(open) => open.add(node)?,
            None => return Ok(node.value),
        }
    }
    Ok(Value::Null)
}

fn check_depth(depth: usize) -> Result<()> {
    ensure!(depth <= limits::DEPTH, "nesting is deeper than the limit of {}", limits::DEPTH);
    Ok(())
}

/// A scalar without quotes.
pub fn plain(text: String) -> Value {
    match text.as_str() {
        "" | "~" | "null" => Value::Null,
        "true" => Value::Bool(true),
        "false" => Value::Bool(false),
        _ => text.parse::<i64>().map_or(Value::String(text), Value::from),
    }
}
