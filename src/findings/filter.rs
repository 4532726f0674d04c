//! The part of the input that the user asked about.

use std::time::Duration;

use globset::GlobMatcher;

use crate::model::{DAY, Finding, Object, Report, Rule, SourceStatus, TallyRow, Time};
use crate::normalize::{kind, name};

pub const NO_SUCH_OBJECT: &str = "The filter matches no object that the input mentions.";
pub const NO_SUCH_CONTROLLER: &str = "--controller matches no controller or writer that the input names.";

/// An empty list matches everything.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    pub namespaces: Vec<GlobMatcher>,
    pub kinds: Vec<String>,
    pub names: Vec<GlobMatcher>,
    pub rules: Vec<Rule>,
    /// Applied to finished findings and rows, since only they name every party.
    pub controllers: Vec<GlobMatcher>,
    pub since: Option<Bound>,
    pub until: Option<Bound>,
}

#[derive(Clone, Copy, Debug)]
pub enum Bound {
    At(Time),
    /// Counted back from the end of the input, not from now.
    BeforeEnd(Duration),
}

impl Bound {
    /// An input with no year is taken to be from the year that puts it nearest to the bound.
    pub(super) fn time(self, end: Time, has_year: bool) -> Time {
        match self {
            Bound::At(time) if !has_year => time.in_year_up_to(Time(end.0 + 180 * DAY)),
            Bound::At(time) => time,
            Bound::BeforeEnd(length) => {
                Time(end.0.saturating_sub(length.as_micros().try_into().unwrap_or(i64::MAX / 2)))
            }
        }
    }
}

impl Filter {
    pub fn picks_objects(&self) -> bool {
        !(self.namespaces.is_empty() && self.kinds.is_empty() && self.names.is_empty())
    }

    pub fn matches_object(&self, object: &Object) -> bool {
        let any = |globs: &[GlobMatcher], texts: &[&str]| {
            globs.is_empty() || globs.iter().any(|glob| texts.iter().any(|text| glob.is_match(text)))
        };
        let is_kind = |wanted: &String| {
            let real = kind::lookup(wanted).map(|known| known.name);
            object.kind.as_deref().is_some_and(|kind| {
                real == Some(kind) || kind::is_spelling_of(wanted, kind) || kind::is_spelling_of(kind, wanted)
            })
        };
        any(&self.namespaces, object.namespace.as_deref().as_slice())
            && any(&self.names, &[&object.name, name::stem(object)])
            && (self.kinds.is_empty() || self.kinds.iter().any(is_kind))
    }

    /// Takes the findings that do not match out of a stored report, and returns their objects.
    pub fn remove_others(&self, findings: &mut Vec<Finding>) -> Vec<Object> {
        let others = findings.extract_if(.., |finding| {
            !(self.matches_loop(&finding.rule, &finding.object, &finding.related) && self.takes_part_in(finding))
        });
        others.map(|finding| finding.object).collect()
    }

    /// Hides the loops in which none of the controllers takes part. Neither a mistyped name nor the logs of other
    /// controllers may make the run clean.
    pub fn hide_other_controllers(&self, report: &mut Report) {
        let others = report.findings.extract_if(.., |finding| !self.takes_part_in(finding));
        report.coverage.hide(others.map(|finding| finding.object).collect());
        let sources = &report.coverage.sources;
        let mut naming = sources.iter().filter(|source| self.matches_a_controller(source.parties())).peekable();
        if self.controllers.is_empty() || !report.findings.is_empty() {
            return;
        }
        if naming.peek().is_none() {
            report.coverage.block(NO_SUCH_CONTROLLER.to_owned());
        } else if naming.all(|source| source.status != SourceStatus::Read) {
            report.coverage.block("No source that shows this controller is enough to judge it.".to_owned());
        }
    }

    /// Takes out the rows of other controllers, and returns their number.
    pub fn remove_other_rows(&self, rows: &mut Vec<TallyRow>) -> usize {
        rows.extract_if(.., |row| !self.matches_a_controller(row.controller.as_deref())).count()
    }

    fn takes_part_in(&self, finding: &Finding) -> bool {
        self.matches_a_controller(finding.controller.iter().chain(&finding.writers).map(String::as_str))
    }

    pub(super) fn matches_a_controller<'a>(&self, controllers: impl IntoIterator<Item = &'a str>) -> bool {
        let mut spellings = controllers.into_iter().flat_map(name::controller_spellings);
        self.controllers.is_empty() || spellings.any(|name| self.controllers.iter().any(|glob| glob.is_match(name)))
    }

    /// An object that was folded into another's loop still finds that loop.
    pub(super) fn matches_loop(&self, rule: &Rule, object: &Object, related: &[Object]) -> bool {
        (self.rules.is_empty() || self.rules.contains(rule))
            && std::iter::once(object).chain(related).any(|object| self.matches_object(object))
    }
}
