//! Messages taught by `[[rule]]` entries.

use std::cell::RefCell;

use regex::CaptureLocations;

use super::prefilter::Prefilter;
use super::{Batch, general};
use crate::config::rules::{CAPTURES, MessageRule, RuleAction, Use};
use crate::model::{Act, Change, Event, Naming, Part, Strength, Subject, hash};
use crate::normalize::{error, family, state};
use crate::parse::{Record, first_line};

/// Each thread has a copy, since a shared expression makes threads wait for its scratch space.
pub struct Rules {
    own: Vec<Matcher>,
    prefilter: Prefilter,
}

impl Rules {
    pub fn new(own: Vec<MessageRule>) -> Rules {
        let prefilter = Prefilter::new(own.iter().map(|rule| rule.pattern.as_str()));
        Rules { own: own.into_iter().map(Matcher::new).collect(), prefilter }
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
        !self.own.is_empty() && self.own_for(message).any(&mut apply)
    }

    fn own_for(&self, message: &str) -> impl Iterator<Item = &Matcher> {
        self.prefilter.candidates(message).into_iter().map(|index| &self.own[index])
    }
}

/// A rule, with what would otherwise be allocated or looked up on every line.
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
        let mut parts = [None; CAPTURES.len()];
        for (part, group) in parts.iter_mut().zip(self.groups) {
            *part = group.and_then(|group| locations.get(group)).map(|(start, end)| &message[start..end]);
        }
        Some(parts)
    }
}

fn apply(matcher: &Matcher, record: &Record<'_>, about: Option<Subject<'_>>, batch: &mut Batch) -> Option<()> {
    let (rule, template, message) = (&matcher.rule, matcher.template, &*record.message);
    let [kind, namespace, name, entered] = matcher.captures(message)?;
    rule.note(Use::NoObject);
    if rule.action == RuleAction::Ignore {
        return Some(());
    }
    let found = match name {
        Some(key) => Subject::from_key(None, key),
        None => about.or_else(|| general::subject_in_keys(record))?,
    };
    let subject = Subject {
        kind: kind.or(rule.kind.as_deref()).or(found.kind),
        namespace: namespace.or(rule.namespace.as_deref()).or(found.namespace),
        ..found
    };
    let logged_error = (rule.action == RuleAction::Error)
        .then(|| record.field("error").or(record.field("err")))
        .flatten()
        .map(|field| field.text());
    let (act, strength, template) = match rule.action {
        RuleAction::Pass | RuleAction::Ignore => (Act::PASS, Strength::Hinted, template),
        RuleAction::Write => (Act::changed(Part::Spec, 0, Change::default()), Strength::Proven, template),
        RuleAction::Create => (Act::create(Naming::Own), Strength::Proven, template),
        RuleAction::Delete => (Act::Delete { naming: Naming::Own }, Strength::Proven, template),
        RuleAction::State => (state::change("state", entered.unwrap_or_default(), ""), Strength::Reported, 0),
        RuleAction::Error => (error::act(logged_error.as_deref().unwrap_or(message)), Strength::Hinted, template),
    };
    let (controller, label) = (rule.controller.as_deref().unwrap_or_default(), first_line(message));
    batch.push(family::fold(Event {
        subject,
        act,
        strength,
        template,
        controller,
        label,
        at: record.at,
        ..Event::default()
    }));
    Some(())
}
