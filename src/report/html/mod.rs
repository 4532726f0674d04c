//! `-o html`: one file that needs nothing else, not even JavaScript.

mod escape;
mod timeline;

use std::collections::{BTreeSet, HashMap};

use askama::Template;

use self::timeline::{Axis, Band, Chart, Tick};
use super::overview::{self, Caveats, Tone};
use super::paths::Root;
use super::story::{self, Form, Setting, Story};
use super::words::{self, Calendar};
use crate::gate::group::{self, Bug};
use crate::model::{Finding, Report, Rule, Severity, Source, SourceStatus};

/// The loops, sources or notes in one list. A browser would stall on all that a report can hold.
const ROWS_SHOWN: usize = 1000;
/// The objects that are listed inside loops, over the whole page.
const OTHERS_SHOWN: usize = 10_000;
/// Those of them that a closed row names.
const OTHERS_IN_ROW: usize = 3;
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
    bands: Vec<Band>,
    all_loops: usize,
    loops: Vec<Loop<'a>>,
    sources: Vec<&'a Source>,
}

struct Loop<'a> {
    bug: &'a Bug<'a>,
    anchor: String,
    others: Vec<(String, &'a Finding)>,
    story: Story<'a>,
    chart: Option<Chart>,
}

impl Loop<'_> {
    /// The rule and cause, the controller and the cost.
    fn context(&self) -> String {
        let finding = self.bug.first;
        let controller = words::controller(finding);
        let cause = finding.cause.as_ref().map(ToString::to_string);
        let parts = [Some(finding.rule.to_string()), cause, controller, words::cost(self.bug)];
        Vec::from_iter(parts.into_iter().flatten()).join(" · ")
    }
}

/// A checkbox that shows the loops whose CSS class is `name`.
struct Filter {
    name: String,
    count: usize,
}

pub fn render(report: &Report) -> String {
    let all_bugs = group::bugs(&report.findings);
    let bugs = &all_bugs[..all_bugs.len().min(ROWS_SHOWN)];
    let (calendar, setting) = (overview::calendar(report), Setting::of(report));
    let axis = Axis::around(bugs, &report.coverage.sources, calendar);
    let others_shown = OTHERS_SHOWN / bugs.iter().filter(|bug| !bug.others.is_empty()).count().max(1);
    let mut anchors = Anchors::default();
    let loops = bugs.iter().map(|bug| Loop {
        bug,
        anchor: anchors.of(bug.first),
        others: bug.others.iter().take(others_shown).map(|other| (anchors.of(other), *other)).collect(),
        story: Story::of(bug, setting),
        chart: axis.as_ref().and_then(|axis| axis.chart(bug)),
    });
    let severities = [Severity::High, Severity::Medium, Severity::Low].map(|severity| severity.to_string());
    let page = Page {
        report,
        calendar,
        root: Root::of(&report.coverage.sources),
        caveats: overview::caveats(report),
        filters: [
            filters(bugs, severities.into_iter().chain([ALLOWED.to_owned()]), level),
            filters(bugs, Rule::ALL.iter().map(Rule::to_string), rule_class),
        ],
        axis_caption: axis.as_ref().map(Axis::caption),
        ticks: axis.iter().flat_map(Axis::ticks).collect(),
        bands: axis.iter().flat_map(|axis| axis.bands(&report.windows)).collect(),
        all_loops: all_bugs.len(),
        loops: loops.collect(),
        sources: most_telling(&report.coverage.sources),
    };
    page.to_string() + "\n"
}

/// Gives each finding its id as an anchor. Two generations of one pod share an id, so the later get a number too.
#[derive(Default)]
struct Anchors<'a>(HashMap<&'a str, usize>);

impl<'a> Anchors<'a> {
    fn of(&mut self, finding: &'a Finding) -> String {
        match self.0.entry(&finding.id).and_modify(|uses| *uses += 1).or_insert(1) {
            1 => finding.id.clone(),
            uses => format!("{}-{uses}", finding.id),
        }
    }
}

fn level(finding: &Finding) -> String {
    if finding.allowed.is_some() { ALLOWED.to_owned() } else { finding.severity.to_string() }
}

/// Empty for a rule that this release does not know, since a class must not come from the input.
fn rule_class(finding: &Finding) -> String {
    Rule::ALL.get(finding.rule.precedence()).map(Rule::to_string).unwrap_or_default()
}

fn filters(bugs: &[Bug], names: impl Iterator<Item = String>, class: fn(&Finding) -> String) -> Vec<Filter> {
    let filter = |name: String| Filter { count: bugs.iter().filter(|bug| class(bug.first) == name).count(), name };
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
        match overview::tone(self.report) {
            Tone::Clean => "clean",
            Tone::Tolerated => "tolerated",
            Tone::Loops => "loops",
            Tone::Inconclusive => "inconclusive",
        }
    }

    /// The kinds of window on the timeline, once each.
    fn band_kinds(&self) -> BTreeSet<&'static str> {
        self.bands.iter().map(|band| band.kind).collect()
    }

    fn has_short_source(&self) -> bool {
        self.sources.iter().any(|source| source.status == SourceStatus::TooShort)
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
