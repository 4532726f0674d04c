//! The options that several commands share.

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use clap::builder::{PossibleValuesParser, RangedU64ValueParser, TypedValueParser};
use clap::{Args, ValueEnum};
use globset::{Glob, GlobMatcher};

use super::console::invoked_name;
use super::{short_names, typos};
use crate::analysis::{BLOCK_SIZE, Bound, Filter, Request, Values};
use crate::config::Config;
use crate::model::Rule;

/// The formats of a report.
#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Table,
    Wide,
    Json,
    Markdown,
    Junit,
    Html,
}

/// The formats of `compare` and `fleet`.
#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum ListFormat {
    Table,
    Json,
    Markdown,
}

/// The formats of the commands that give no verdict.
#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum PlainFormat {
    Table,
    Json,
}

#[derive(Args)]
pub struct Inputs {
    /// Logs, audit logs, watch output, Events, folders or archives; none or `-` is standard input
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
}

impl Inputs {
    pub fn or_stdin(self) -> Result<Vec<PathBuf>> {
        if !self.paths.is_empty() {
            self.paths.iter().for_each(|path| typos::suggest_for(path));
            return Ok(self.paths);
        }
        let name = invoked_name();
        ensure!(
            !io::stdin().is_terminal(),
            "no input. Name a file, a folder or an archive, or pipe something in:\n\n  \
             {name} must-gather.tar.gz\n  kubectl logs deploy/my-operator --tail=-1 | {name}\n\n\
             `{name} -` reads text that you paste, and `{name} --help` lists the options."
        );
        Ok(vec!["-".into()])
    }
}

#[derive(Args)]
pub struct Settings {
    /// A TOML file with an allow-list, thresholds and rules for your own operator
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Worker threads [default: one for each core]
    #[arg(long, value_name = "N", value_parser = from_one_to(1024))]
    threads: Option<usize>,
    #[arg(long, hide = true, default_value_t = BLOCK_SIZE, value_parser = from_one_to(1 << 30))]
    block_size: usize,
}

impl Settings {
    pub fn config(&self) -> Result<Config> {
        self.config.as_deref().map_or_else(|| Ok(Config::default()), Config::load)
    }

    pub fn threads(&self) -> usize {
        self.threads.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from))
    }

    pub fn request(&self, paths: Vec<PathBuf>, filter: Filter, config: &Config) -> Request {
        Request {
            paths,
            feeds: Vec::new(),
            threads: self.threads(),
            block_size: self.block_size,
            follow: false,
            filter,
            rules: config.rules.clone(),
            thresholds: config.thresholds,
            tally: false,
            explains: false,
            traffic: false,
            values: Values::Hidden,
        }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Filters")]
pub struct ObjectFilters {
    /// Only objects in these namespaces
    #[arg(short, long, value_name = "GLOB", value_parser = parse_globs)]
    namespace: Vec<Globs>,
    /// Only objects of these kinds, as kubectl spells them: Deployment, deployments or deploy
    #[arg(long, value_delimiter = ',')]
    kind: Vec<String>,
    /// Only objects with these names
    #[arg(long, value_name = "GLOB", value_parser = parse_globs)]
    name: Vec<Globs>,
    /// Only what these controllers or writers take part in
    #[arg(long, value_name = "GLOB", value_parser = parse_globs)]
    controller: Vec<Globs>,
}

impl ObjectFilters {
    pub fn filter(&self) -> Filter {
        let (namespaces, names, controllers) = (self.namespace.concat(), self.name.concat(), self.controller.concat());
        let kinds = self.kind.iter().flat_map(|word| short_names::meanings(word)).map(str::to_owned).collect();
        Filter { namespaces, kinds, names, controllers, ..Filter::default() }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Filters")]
pub struct LoopFilters {
    #[command(flatten)]
    objects: ObjectFilters,
    /// Only loops of these rules
    #[arg(long, value_delimiter = ',', value_parser = rule_parser())]
    rule: Vec<Rule>,
}

impl LoopFilters {
    pub fn filter(&self) -> Filter {
        Filter { rules: self.rule.clone(), ..self.objects.filter() }
    }

    pub fn is_set(&self) -> bool {
        self.filter().picks_objects() || !self.objects.controller.is_empty() || !self.rule.is_empty()
    }
}

#[derive(Args)]
#[command(next_help_heading = "Filters")]
pub struct Window {
    /// Start at a time (2026-03-01T10:00:00Z), or this long before the end of the input (10m)
    #[arg(long, value_name = "TIME", value_parser = parse_bound)]
    since: Option<Bound>,
    /// Stop at a time, or this long before the end of the input
    #[arg(long, value_name = "TIME", value_parser = parse_bound)]
    until: Option<Bound>,
}

impl Window {
    pub fn narrow(&self, filter: Filter) -> Result<Filter> {
        let is_reversed = match (self.since, self.until) {
            (Some(Bound::At(since)), Some(Bound::At(until))) => since > until,
            (Some(Bound::BeforeEnd(since)), Some(Bound::BeforeEnd(until))) => since < until,
            _ => false,
        };
        ensure!(!is_reversed, "--since is later than --until, which leaves nothing to read");
        Ok(Filter { since: self.since, until: self.until, ..filter })
    }

    pub fn is_set(&self) -> bool {
        self.since.is_some() || self.until.is_some()
    }
}

/// What the commands that judge input share.
#[derive(Args)]
pub struct Judging {
    /// Show the field values that are hidden by default; never those of a Secret
    #[arg(long)]
    show_values: bool,
    #[command(flatten)]
    pub settings: Settings,
    #[command(flatten)]
    pub filters: LoopFilters,
    #[command(flatten)]
    pub window: Window,
}

impl Judging {
    pub fn request(&self, paths: Vec<PathBuf>, config: &Config) -> Result<Request> {
        let request = self.settings.request(paths, self.window.narrow(self.filters.filter())?, config);
        Ok(Request { values: self.values(), ..request })
    }

    pub fn values(&self) -> Values {
        if self.show_values { Values::Shown } else { Values::Hidden }
    }
}

pub type Globs = Vec<GlobMatcher>;

/// Commas separate globs, as they do kinds, unless they belong to a glob's braces.
pub fn parse_globs(text: &str) -> Result<Globs, globset::Error> {
    let mut depth = 0;
    let globs = text.split(|character| {
        depth += i32::from(character == '{') - i32::from(character == '}');
        character == ',' && depth == 0
    });
    globs.map(parse_glob).collect()
}

pub fn parse_glob(text: &str) -> Result<GlobMatcher, globset::Error> {
    Ok(Glob::new(text)?.compile_matcher())
}

pub fn from_one_to(most: u64) -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(1..=most)
}

fn rule_parser() -> impl TypedValueParser<Value = Rule> {
    PossibleValuesParser::new(Rule::ALL.iter().map(Rule::as_str))
        .try_map(|name| Rule::ALL.iter().find(|rule| rule.as_str() == name).cloned().ok_or("unknown rule"))
}

/// A time may leave out its zone, which is then UTC, its seconds, or its time of day.
fn parse_bound(text: &str) -> Result<Bound> {
    let mut spellings = ["", "Z", ":00Z", "T00:00:00Z"].into_iter().map(|ending| format!("{text}{ending}"));
    if let Some(time) = spellings.find_map(|spelling| spelling.parse().ok()) {
        return Ok(Bound::At(time));
    }
    match humantime::parse_duration(text) {
        Ok(duration) => Ok(Bound::BeforeEnd(duration)),
        Err(_) => bail!("expected a length such as 90s, 10m or 1h30m, or a time such as 2026-03-01T10:00:00Z"),
    }
}
