//! Messages taught by `[[rule]]` entries: the user's first, then the built-in ones.

use std::sync::LazyLock;

use serde::Deserialize;

use super::prefilter::Prefilter;
use super::{Batch, failure, general, generated};
use crate::config::rules::{MessageRule, RuleAction};
use crate::model::{Action, Event, Proof, Subject, aspect, hash};
use crate::parse::{Record, first_line};

/// Compiled on first use, since most runs never see a line that starts like one of them.
static BUILT_IN: LazyLock<Vec<MessageRule>> = LazyLock::new(|| {
    #[derive(Deserialize)]
    struct File {
        rule: Vec<MessageRule>,
    }
    toml::from_str::<File>(BUILT_IN_TEXT).expect("the built-in rules are valid").rule
});
const BUILT_IN_TEXT: &str = include_str!("built_in.toml");

#[derive(Clone)]
pub struct Rules {
    /// A copy for each thread, since a shared expression makes threads wait for its scratch space.
    own: Vec<MessageRule>,
    prefilter: Prefilter,
    built_in_starts: Vec<&'static str>,
}

impl Rules {
    pub fn new(own: Vec<MessageRule>) -> Rules {
        let prefilter = Prefilter::new(own.iter().map(|rule| rule.pattern.as_str()));
        let patterns = BUILT_IN_TEXT.lines().filter_map(|line| line.strip_prefix("pattern = '^"));
        let built_in_starts =
            patterns.filter_map(|pattern| pattern.split(['(', '[', '.', '\\', '\'']).next()).collect();
        Rules { own, prefilter, built_in_starts }
    }

    #[inline]
    pub fn may_be_own(&self, message: &str) -> bool {
        !self.own.is_empty() && self.own_for(message).any(|rule| rule.pattern.is_match(message))
    }

    /// `about` is the object of the Event that the message comes from.
    #[inline]
    pub fn recognize(&self, record: &Record<'_>, about: Option<Subject<'_>>, batch: &mut Batch) -> bool {
        let message = &*record.message;
        let mut apply = |rule: &MessageRule| apply(rule, record, about, batch).is_some();
        let is_taught = !self.own.is_empty() && self.own_for(message).any(&mut apply);
        let first = message.bytes().next();
        let may_be_built_in =
            || self.built_in_starts.iter().any(|start| start.bytes().next() == first && message.starts_with(start));
        is_taught || (may_be_built_in() && BUILT_IN.iter().any(apply))
    }

    fn own_for(&self, message: &str) -> impl Iterator<Item = &MessageRule> {
        self.prefilter.candidates(message).into_iter().map(|index| &self.own[index])
    }
}

fn apply(rule: &MessageRule, record: &Record<'_>, about: Option<Subject<'_>>, batch: &mut Batch) -> Option<()> {
    let message = &*record.message;
    let captures = rule.pattern.captures(message)?;
    let captured = |name: &str| captures.name(name).map(|found| found.as_str());
    let action = match rule.action {
        RuleAction::Ignore => return Some(()),
        RuleAction::Pass => Action::Pass,
        RuleAction::Write => Action::Write,
        RuleAction::Create => Action::Create,
        RuleAction::Delete => Action::Delete,
        RuleAction::State => Action::State,
        RuleAction::Error => Action::Error,
    };
    let found = match captured("name") {
        Some(key) => Subject::from_key(None, key),
        None => about.or_else(|| general::subject_in_keys(record))?,
    };
    let subject = Subject {
        kind: captured("kind").or(rule.kind.as_deref()).or(found.kind),
        namespace: captured("namespace").or(rule.namespace.as_deref()).or(found.namespace),
        ..found
    };
    let label = captured("state").unwrap_or(first_line(message));
    let event = Event {
        subject,
        action,
        controller: rule.controller.as_deref().unwrap_or_default(),
        label,
        at: record.at,
        ..Event::default()
    };
    let template = hash(rule.pattern.as_str());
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
