//! `-o html`: one file that needs nothing else, not even JavaScript.

mod escape;
mod timeline;

use askama::Template;

use self::timeline::{Axis, Chart, Tick};
use super::overview::{self, Caveats};
use super::paths::Root;
use super::story::{self, Form, Story};
use super::words::{self, Calendar};
use crate::model::{Finding, Object, Report, Rule, Severity, Source, Verdict};

/// The findings, sources or notes in one list. A browser would stall on all that a report can hold.
const ROWS_SHOWN: usize = 1000;
/// Takes the place of an allowed loop's severity.
const ALLOWED: &str = "allowed";

#[derive(Template)]
#[template(path = "page.html", config = "src/report/html/askama.toml")]
struct Page<'a> {
    report: &'a Report,
    calendar: Calendar,
    root: Option<Root<'a>>,
    caveats: Vec<Caveats<'a>>,
    filters: [Vec<Filter>; 2],
    axis_caption: Option<String>,
    ticks: Vec<Tick>,
    loops: Vec<Loop<'a>>,
    sources: Vec<&'a Source>,
}

struct Loop<'a> {
    finding: &'a Finding,
    story: Story<'a>,
    chart: Option<Chart>,
}

/// A checkbox that shows the loops whose CSS class is `name`.
struct Filter {
    name: String,
    count: usize,
}

pub fn render(report: &Report) -> String {
    let findings = &report.findings[..report.findings.len().min(ROWS_SHOWN)];
    let calendar = overview::calendar(report);
    let axis = Axis::around(findings, &report.coverage.sources);
    let loops = findings.iter().map(|finding| Loop {
        finding,
        story: Story::of(finding, calendar),
        chart: axis.as_ref().and_then(|axis| axis.chart(finding)),
    });
    let severities = [Severity::High, Severity::Medium, Severity::Low].map(|severity| severity.to_string());
    let page = Page {
        report,
        calendar,
        root: Root::of(&report.coverage.sources),
        caveats: overview::caveats(report),
        filters: [
            filters(findings, severities.into_iter().chain([ALLOWED.to_owned()]), level),
            filters(findings, Rule::ALL.iter().map(Rule::to_string), rule_class),
        ],
        axis_caption: axis.as_ref().map(|axis| axis.caption(calendar)),
        ticks: axis.iter().flat_map(|axis| axis.ticks(calendar)).collect(),
        loops: loops.collect(),
        sources: most_telling(&report.coverage.sources),
    };
    page.to_string() + "\n"
}

/// `namespace/name`, which should wrap as one piece.
fn without_kind(object: &Object) -> String {
    Object { kind: None, ..object.clone() }.to_string()
}

fn level(finding: &Finding) -> String {
    if finding.allowed.is_some() { ALLOWED.to_owned() } else { finding.severity.to_string() }
}

/// Empty for a rule that this release does not know, since a class must not come from the input.
fn rule_class(finding: &Finding) -> String {
    Rule::ALL.get(finding.rule.precedence()).map(Rule::to_string).unwrap_or_default()
}

fn filters(findings: &[Finding], names: impl Iterator<Item = String>, class: fn(&Finding) -> String) -> Vec<Filter> {
    let filter =
        |name: String| Filter { count: findings.iter().filter(|finding| class(finding) == name).count(), name };
    names.map(filter).filter(|filter| filter.count > 0).collect()
}

/// Broken sources first, then the largest.
fn most_telling(sources: &[Source]) -> Vec<&Source> {
    let mut sources: Vec<_> = sources.iter().collect();
    sources.sort_by_key(|source| std::cmp::Reverse((source.status.is_partial(), source.records)));
    sources.truncate(ROWS_SHOWN);
    sources
}

impl Page<'_> {
    fn verdict_class(&self) -> &'static str {
        match self.report.verdict {
            Verdict::Clean => "clean",
            Verdict::Loops => "loops",
            Verdict::Inconclusive => "inconclusive",
        }
    }

    fn shorten(&self, text: impl AsRef<str>) -> String {
        self.root.map_or_else(|| text.as_ref().to_owned(), |root| root.shorten(text.as_ref()))
    }

    fn skipped_files(&self) -> String {
        words::counted(self.report.coverage.skipped_files as usize, "file")
    }

    fn time_span(&self, source: &Source) -> String {
        source.first_seen.zip(source.last_seen).map(|(first, last)| self.calendar.span(first, last)).unwrap_or_default()
    }

    /// Says that a list of `total` rows was cut short, if it was.
    fn left_out(&self, total: usize, noun: &str) -> Option<String> {
        let rest = total.checked_sub(ROWS_SHOWN).filter(|rest| *rest > 0)?;
        Some(format!("Left out: {}. -o json has everything.", words::counted(rest, &format!("more {noun}"))))
    }
}
