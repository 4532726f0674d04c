//! Messages taught by `[[rule]]` entries: the user's first, then the built-in ones.

use std::cell::{OnceCell, RefCell};

use regex::CaptureLocations;
use serde::Deserialize;

use super::prefilter::Prefilter;
use super::{Batch, failure, general, generated};
use crate::config::rules::{CAPTURES, MessageRule, RuleAction, Use};
use crate::model::{Action, Event, Proof, Subject, aspect, hash};
use crate::parse::{Record, first_line};

const BUILT_IN: &str = include_str!("built_in.toml");

/// Each thread has a copy, since a shared expression makes threads wait for its scratch space.
#[derive(Clone)]
pub struct Rules {
    own: Vec<Matcher>,
    prefilter: Prefilter,
    /// Compiled on first use, since most runs never see a line that starts like one of them.
    built_in: OnceCell<Vec<Matcher>>,
    built_in_starts: Vec<&'static str>,
}

impl Rules {
    pub fn new(own: Vec<MessageRule>) -> Rules {
        let prefilter = Prefilter::new(own.iter().map(|rule| rule.pattern.as_str()));
        let patterns = BUILT_IN.lines().filter_map(|line| line.strip_prefix("pattern = '^"));
        let built_in_starts =
            patterns.filter_map(|pattern| pattern.split(['(', '[', '.', '\\', '\'']).next()).collect();
        Rules {
            own: own.into_iter().map(Matcher::new).collect(),
            prefilter,
            built_in: OnceCell::new(),
            built_in_starts,
        }
    }

    #[inline]
    pub fn may_be_own(&self, message: &str) -> bool {
        !self.own.is_empty() && self.own_for(message).any(|matcher| matcher.rule.pattern.is_match(message))
    }

    /// `about` is the object of the Event that the message comes from.
    #[inline]
    pub fn recognize(&self, record: &Record<'_>, about: Option<Subject<'_>>, batch: &mut Batch) -> bool {
        let message = &*record.message;
        let mut apply = |matcher: &Matcher| {
            apply(matcher, record, about, batch).inspect(|()| matcher.rule.note(Use::Applied)).is_some()
        };
        let is_taught = !self.own.is_empty() && self.own_for(message).any(&mut apply);
        let first = message.bytes().next();
        let may_be_built_in =
            || self.built_in_starts.iter().any(|start| start.bytes().next() == first && message.starts_with(start));
        is_taught || (may_be_built_in() && self.built_in.get_or_init(built_in).iter().any(apply))
    }

    fn own_for(&self, message: &str) -> impl Iterator<Item = &Matcher> {
        self.prefilter.candidates(message).into_iter().map(|index| &self.own[index])
    }
}

fn built_in() -> Vec<Matcher> {
    #[derive(Deserialize)]
    struct File {
        rule: Vec<MessageRule>,
    }
    let file: File = toml::from_str(BUILT_IN).expect("the built-in rules are valid");
    file.rule.into_iter().map(Matcher::new).collect()
}

/// A rule, with what would otherwise be allocated or looked up on every line.
#[derive(Clone)]
struct Matcher {
    rule: MessageRule,
    template: u64,
    /// The number of each of [`CAPTURES`] in the pattern.
    groups: [Option<usize>; CAPTURES.len()],
    locations: RefCell<CaptureLocations>,
}

impl Matcher {
    fn new(rule: MessageRule) -> Matcher {
        let pattern = &rule.pattern;
        Matcher {
            template: hash(pattern.as_str()),
            groups: CAPTURES.map(|wanted| pattern.capture_names().position(|name| name == Some(wanted))),
            locations: RefCell::new(pattern.capture_locations()),
            rule,
        }
    }

    fn captures<'a>(&self, message: &'a str) -> Option<[Option<&'a str>; CAPTURES.len()]> {
        let mut locations = self.locations.borrow_mut();
        self.rule.pattern.captures_read(&mut locations, message)?;
        Some(self.groups.map(|group| locations.get(group?).map(|(start, end)| &message[start..end])))
    }
}

fn apply(matcher: &Matcher, record: &Record<'_>, about: Option<Subject<'_>>, batch: &mut Batch) -> Option<()> {
    let (rule, template, message) = (&matcher.rule, matcher.template, &*record.message);
    let [kind, namespace, name, state] = matcher.captures(message)?;
    rule.note(Use::NoObject);
    let action = match rule.action {
        RuleAction::Ignore => return Some(()),
        RuleAction::Pass => Action::Pass,
        RuleAction::Write => Action::Write,
        RuleAction::Create => Action::Create,
        RuleAction::Delete => Action::Delete,
        RuleAction::State => Action::State,
        RuleAction::Error => Action::Error,
    };
    let found = match name {
        Some(key) => Subject::from_key(None, key),
        None => about.or_else(|| general::subject_in_keys(record))?,
    };
    let subject = Subject {
        kind: kind.or(rule.kind.as_deref()).or(found.kind),
        namespace: namespace.or(rule.namespace.as_deref()).or(found.namespace),
        ..found
    };
    let label = state.unwrap_or(first_line(message));
    let event = Event {
        subject,
        action,
        controller: rule.controller.as_deref().unwrap_or_default(),
        label,
        at: record.at,
        ..Event::default()
    };
    match action {
        Action::Error => {
            let error = record.field("error").or(record.field("err")).map(|field| field.text());
            failure::push(Event { template, ..event }, error.as_deref().unwrap_or(message), batch);
        }
        Action::State => batch.push(Event { aspect: aspect::STATE, variant: hash(label), ..event }),
        _ => batch.push(generated::fold(Event { proof: Proof::Content, template, ..event })),
    }
    Some(())
}
