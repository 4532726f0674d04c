//! `hotloop explain`, from the text of `docs/rules.md`.

use std::sync::LazyLock;

use anyhow::{Result, anyhow};

use super::layout::{BOLD, hanging, paint, paragraph, verbatim};
use crate::model::{Cause, Rule};

static TOPICS: LazyLock<Vec<Topic>> = LazyLock::new(|| {
    let chapters = include_str!("../../docs/rules.md").split("\n## ");
    chapters.flat_map(|chapter| chapter.split("\n### ").skip(1)).map(Topic::parse).collect()
});

/// A `###` heading of the manual: a rule or a cause.
struct Topic {
    name: &'static str,
    gist: &'static str,
    /// The `####` headings below it, each with its text.
    sections: Vec<(&'static str, &'static str)>,
}

impl Topic {
    fn parse(text: &'static str) -> Topic {
        let mut parts = text.split("\n#### ").map(|part| {
            let (heading, body) = part.split_once('\n').unwrap_or((part, ""));
            (heading.trim(), body.trim())
        });
        let (name, gist) = parts.next().unwrap_or_default();
        Topic { name, gist, sections: parts.collect() }
    }

    fn named(name: &str) -> Option<&'static Topic> {
        TOPICS.iter().find(|topic| topic.name.eq_ignore_ascii_case(name))
    }
}

/// One rule or cause in full, or a line on each.
pub fn render(name: Option<&str>) -> Result<String> {
    let Some(name) = name else { return Ok(index()) };
    let topic = Topic::named(&name.replace(['_', ' '], "-")).ok_or_else(|| unknown(name))?;
    let mut out = hanging(&paint(BOLD, &format!("{}: ", topic.name)), topic.gist);
    for (heading, body) in &topic.sections {
        out += &format!("\n{}\n{}", paint(BOLD, heading), section(body));
    }
    Ok(out)
}

pub(super) fn usual_fix(name: &str) -> Option<&'static str> {
    Topic::named(name)?.sections.iter().find(|(heading, _)| *heading == "Usual fix").map(|(_, body)| *body)
}

fn index() -> String {
    let column = TOPICS.iter().map(|topic| topic.name.len()).max().unwrap_or_default();
    let list = |title: &str, names: Vec<&str>| {
        let topics = names.into_iter().filter_map(Topic::named);
        let lines: String = topics.map(|topic| hanging(&format!("  {:column$}  ", topic.name), topic.gist)).collect();
        format!("{}\n{lines}\n", paint(BOLD, title))
    };
    list("Rules: the shape of a loop", Rule::ALL.iter().map(Rule::as_str).collect())
        + &list("Causes: what keeps it going", Cause::ALL.iter().map(Cause::as_str).collect())
        + &paragraph("`hotloop explain NAME` gives an example and the usual fix.")
}

/// Wraps the paragraphs, and keeps the lines of fenced examples.
fn section(body: &str) -> String {
    let mut blocks = Vec::new();
    for (index, part) in body.split("```").enumerate() {
        match part.split_once('\n').filter(|_| index % 2 == 1) {
            Some((_language, example)) => blocks.push(verbatim("    ", example)),
            None => {
                blocks.extend(part.split("\n\n").filter(|text| !text.trim().is_empty()).map(|text| hanging("  ", text)))
            }
        }
    }
    blocks.join("\n")
}

fn unknown(name: &str) -> anyhow::Error {
    let names: Vec<_> = TOPICS.iter().map(|topic| topic.name).collect();
    anyhow!("no rule or cause is named {name:?}; the names are {}", names.join(", "))
}
