//! The file that `--config` names.

pub mod allow;
pub mod allow_list;
pub mod pattern;
pub mod rules;
pub mod thresholds;

use std::fs;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, anyhow};
use schemars::JsonSchema;
use serde::Deserialize;
use toml::Spanned;

use crate::input::decoded;
use allow::{AllowEntry, Allowance};
use allow_list::AllowList;
use rules::{MessageRule, RuleEntry};
use thresholds::Thresholds;

#[derive(Debug, Default)]
pub struct Config {
    pub rules: Vec<MessageRule>,
    pub thresholds: Thresholds,
    pub allow: AllowList,
}

/// The TOML file that `hotloop --config` reads.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(title = "hotloop configuration")]
pub struct ConfigFile {
    /// Messages of your own operator.
    #[schemars(with = "Vec<RuleEntry>")]
    rule: Vec<Spanned<RuleEntry>>,
    /// How much repetition it takes to call something a loop.
    thresholds: Thresholds,
    /// Known loops, which stay visible and do not fail the run.
    #[schemars(with = "Vec<AllowEntry>")]
    allow: Vec<Spanned<AllowEntry>>,
}

impl Config {
    pub fn load(path: &Path) -> Result<Config> {
        let bytes = fs::read(path).with_context(|| format!("cannot read the config file {}", path.display()))?;
        Config::parse(&bytes).with_context(|| path.display().to_string())
    }

    pub fn parse(bytes: &[u8]) -> Result<Config> {
        let mut text = String::new();
        decoded(bytes).read_to_string(&mut text).map_err(|_| anyhow!("the file is not UTF-8; save it as UTF-8"))?;
        let line_ends: Vec<usize> = memchr::memchr_iter(b'\n', text.as_bytes()).collect();
        let line_at = |offset: usize| line_ends.partition_point(|end| *end < offset) + 1;
        let mistake = |line: usize, message: &str| explain_mistake(&text, line, message);

        let file: ConfigFile = toml::from_str(&text)
            .map_err(|error| mistake(line_at(error.span().unwrap_or_default().start), error.message()))?;
        let rules = file.rule.into_iter().map(|entry| {
            let line = line_at(entry.span().start);
            MessageRule::new(entry.into_inner(), line).map_err(|message| mistake(line, &message))
        });
        let allowances = file.allow.into_iter().map(|entry| {
            let line = line_at(entry.span().start);
            Allowance::new(entry.into_inner(), line).map_err(|message| mistake(line, &message))
        });
        Ok(Config {
            rules: rules.collect::<Result<_>>()?,
            thresholds: file.thresholds,
            allow: AllowList::new(allowances.collect::<Result<_>>()?),
        })
    }
}

fn explain_mistake(text: &str, line: usize, message: &str) -> anyhow::Error {
    let quoted = text.lines().nth(line - 1).unwrap_or_default();
    let tip = if quoted.contains('\0') {
        "\nThe file looks like UTF-16 or binary data; save it as UTF-8."
    } else if quoted.trim_end().contains('\r') {
        "\nThe lines end in a bare carriage return; save the file with LF or CRLF line ends."
    } else if quoted.contains(['“', '”', '„', '‘', '’']) {
        "\nThe line has typographic quotes; TOML needs straight ones."
    } else if quoted.contains(['\u{a0}', '\u{202f}', '\u{200b}', '\u{feff}']) {
        "\nThe line has a non-breaking or invisible space; type it again."
    } else if message.contains("escape") {
        "\nPut the text in 'single quotes', where a backslash needs no doubling."
    } else {
        ""
    };
    anyhow!("line {line}: {}\n    {quoted:.200}{tip}", message.trim_end())
}
