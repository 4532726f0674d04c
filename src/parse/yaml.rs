//! Builds a JSON value from one YAML document. Only this module touches the YAML parser.

use std::collections::HashMap;

use anyhow::{Result, bail};
use saphyr_parser::{Event, Parser, ScalarStyle};
use serde_json::{Map, Value};

use crate::model::limits;

enum Open {
    List(Vec<Value>),
    Map(Map<String, Value>, Option<String>),
}

pub fn parse(text: &str) -> Result<Value> {
    // Each open collection with its anchor and the number of values built before it.
    let mut stack: Vec<(Open, usize, usize)> = Vec::new();
    let mut anchors: HashMap<usize, (Value, usize, usize)> = HashMap::new();
    let (mut built, mut copied, mut deepest) = (0, 0, 0);
    for event in Parser::new_from_str(text) {
        let (value, anchor, size) = match event?.0 {
            Event::Scalar(text, style, anchor, _) => {
                (if style == ScalarStyle::Plain { plain(text.into_owned()) } else { text.into() }, anchor, 1)
            }
            Event::SequenceStart(..) | Event::MappingStart(..) if stack.len() == limits::DEPTH => {
                bail!("nesting is deeper than the limit of {}", limits::DEPTH)
            }
            Event::SequenceStart(anchor, _) => {
                stack.push((Open::List(Vec::new()), anchor, built));
                continue;
            }
            Event::MappingStart(anchor, _) => {
                stack.push((Open::Map(Map::new(), None), anchor, built));
                continue;
            }
            Event::SequenceEnd | Event::MappingEnd => match stack.pop() {
                Some((Open::List(items), anchor, before)) => (Value::Array(items), anchor, built - before + 1),
                Some((Open::Map(members, _), anchor, before)) => (Value::Object(members), anchor, built - before + 1),
                None => break,
            },
            Event::Alias(anchor) => {
                let Some((value, size, depth)) = anchors.get(&anchor) else { bail!("an alias has no anchor") };
                (built, copied) = (built + size, copied + size);
                deepest = deepest.max(stack.len() + depth);
                if copied > limits::ALIAS_NODES || deepest > 2 * limits::DEPTH {
                    bail!("aliases expand past the limit of {} values", limits::ALIAS_NODES);
                }
                (value.clone(), 0, *size)
            }
            _ => continue,
        };
        built += 1 + value.as_str().map_or(0, |text| text.len() / 64);
        deepest = deepest.max(stack.len());
        if anchor != 0 {
            let size = size + value.as_str().map_or(0, |text| text.len() / 64);
            copied += size;
            if copied > limits::ALIAS_NODES {
                bail!("aliases expand past the limit of {} values", limits::ALIAS_NODES);
            }
            anchors.insert(anchor, (value.clone(), size, deepest - stack.len()));
        }
        match stack.last_mut() {
            None => return Ok(value),
            Some((Open::List(items), ..)) => items.push(value),
            Some((Open::Map(members, key), ..)) => match (key.take(), value) {
                (Some(key), value) => drop(members.insert(key, value)),
                (None, Value::String(name)) => *key = Some(name),
                (None, other) => *key = Some(other.to_string()),
            },
        }
    }
    Ok(Value::Null)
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
