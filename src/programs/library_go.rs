//! OpenShift's library-go, whose Events are filed on the operator's own Deployment and name the real object in
//! their message.

use super::profile::{KubeEvent, Profile, Sink};
use crate::model::{Act, Cause, Change, Effect, Event, Naming, Part, Place, Role, Strength, Subject, Transition, hash};
use crate::normalize::{diff, error, family, kind, message, state};
use crate::parse::fields::{split_quoted, unescape};
use crate::parse::{Record, Text, first_line};

pub struct LibraryGo;

impl Profile for LibraryGo {
    #[inline(always)]
    fn log(record: &Record<'_>, sink: &mut impl Sink) -> Option<()> {
        let message = &*record.message;
        // The same write as the `OperatorStatusChanged` Event, which says more.
        if message.starts_with("clusteroperator/") {
            return message.contains(" diff {").then_some(());
        }
        (message.ends_with('}') || message.cut("@@ -").is_some()).then(|| patch(record, sink))?
    }

    fn event(event: &KubeEvent<'_>, sink: &mut impl Sink) -> Option<()> {
        let KubeEvent { reason, message, .. } = *event;
        let following = |content: u64, field: &'static str| Event {
            act: Act::changed(Part::Following, content, Change::of(field)),
            strength: Strength::Proven,
            template: hash(reason),
            ..event.base()
        };
        match reason {
            "OperatorStatusChanged" => drop(status_change(event, sink)),
            // It is written to the operator's own resource, which the Event does not name. Every install changes it often.
            "ObservedConfigChanged" => {
                // The diff of a single section is quoted.
                let content =
                    diff::find(message).and_then(diff::parse).map_or_else(|| hash(message), |diff| diff.content);
                sink.push(Event {
                    label: "Writing updated observed config",
                    ..following(content, "spec.observedConfig")
                });
            }
            // Revisions for one and the same reason never end. Both of these announce each of them.
            "StartingNewRevision" | "RevisionTriggered" => {
                let why = message.cut(" triggered by ").map_or(message, |(_, why)| why);
                sink.push(following(hash(why), "status.latestAvailableRevision"));
            }
            _ => return resource_change(event, sink).or_else(|| stand_in(event, sink)),
        }
        Some(())
    }
}

/// `<Kind> "<ns>/<name>" changes: <merge patch or unified diff>`
fn patch(record: &Record<'_>, sink: &mut impl Sink) -> Option<()> {
    let (object, patch) = record.message.cut(" changes:")?;
    let (logged_kind, key) = object.rsplit_once(' ')?;
    let logged_kind = logged_kind.rsplit_once("Resource=").map_or(logged_kind, |(_, plural)| plural);
    // Admission policies and their bindings are logged under names of their own.
    let misnamed =
        ["ConfigurationV1", "ConfigurationV1beta1"].iter().find_map(|ending| logged_kind.strip_suffix(ending));
    let logged_kind = misnamed.unwrap_or(logged_kind);
    let diff = diff::parse(patch).filter(|_| !logged_kind.contains(' '))?;
    let text = record.at.text.split_inclusive(" changes:").next().unwrap_or_default();
    sink.push(Event {
        subject: Subject::from_key(Some(logged_kind), key.trim_matches('"')),
        // A patch against the manifest looks the same whatever forced the write, so it proves no more than the write.
        act: Act::changed(Part::Spec, diff.content, Change { cause: None, ..diff.change() }),
        strength: Strength::Reported,
        template: hash("changes"),
        label: "changes",
        at: Place { text, ..record.at },
        ..Event::default()
    });
    Some(())
}

/// `Updated <Kind>[.<group>]/<name>[ -n <ns>]…` under the reason `<Kind>Updated`, and likewise `Created`, `Deleted` and
/// `Failed to …`.
fn resource_change(event: &KubeEvent<'_>, sink: &mut impl Sink) -> Option<()> {
    let KubeEvent { reason, message, .. } = *event;
    let failure = message.strip_prefix("Failed to ").filter(|_| reason.ends_with("Failed"));
    let (verb, rest) = failure.unwrap_or(message).split_once(' ')?;
    let fields =
        message.cut("cause by changes in ").map_or(String::new(), |(_, keys)| first_line(keys).replace(',', "\n"));
    let act = match verb {
        _ if failure.is_some() => error::act(message),
        _ if reason.strip_suffix(verb).is_none_or(str::is_empty) => return None,
        "Updated" => Act::changed(Part::Spec, hash(&fields), Change::of(&fields)),
        "Created" => Act::create(Naming::Own),
        "Deleted" => Act::Delete { naming: Naming::Own },
        _ => return None,
    };
    let mut words = first_line(rest).split(' ').map(|word| word.trim_end_matches(':'));
    let (group_kind, name) = words.next()?.split_once('/')?;
    let (logged_kind, group) = group_kind.split_once('.').unwrap_or((group_kind, ""));
    let namespace = if words.next() == Some("-n") { words.next()? } else { "" };
    // Some monitoring kinds print their API version where the name belongs, so many objects share one line.
    if kind::is_hint(logged_kind) || name == "v1" {
        sink.push(Event {
            act,
            template: hash(group_kind),
            label: first_line(message),
            at: event.at,
            ..Event::default()
        });
    } else {
        let subject = Subject { group: Some(group), kind: Some(logged_kind), namespace: Some(namespace), name };
        sink.push(family::fold(Event { subject, act, controller: event.subject.name, ..event.base() }));
    }
    Some(())
}

/// Any other Event on an operator's own Deployment may be about anything, so only its message is read.
fn stand_in(event: &KubeEvent<'_>, sink: &mut impl Sink) -> Option<()> {
    let is_stand_in = event.subject.is_kind("Deployment")
        && event.subject.name.ends_with("-operator")
        && event.reason != "ScalingReplicaSet"
        && (event.reporter.is_empty() || event.subject.namespace.is_some_and(|name| name.starts_with("openshift-")));
    is_stand_in.then(|| sink.read_as_log(event))
}

/// `Status for clusteroperator/<name> changed: <clause>,<clause>`, or a diff where no clause applies.
fn status_change(event: &KubeEvent<'_>, sink: &mut impl Sink) -> Option<()> {
    let (object, mut rest) = event.message.cut(" changed: ")?;
    let subject = Subject::from_key(Some("ClusterOperator"), object.rsplit(['/', ' ']).next()?);
    let base = Event { subject, controller: event.subject.name, ..event.base() };
    let rewritten = |content: &str, field| Event {
        act: Act::changed(Part::Following, message::fingerprint(content).normal, Change::of(field)),
        strength: Strength::Proven,
        label: field,
        ..base.clone()
    };
    if first_line(rest).len() < rest.len() && rest.cut("\n+").is_some() && rest.cut(" changed from ").is_none() {
        let added = rest.lines().filter(|line| line.starts_with('+')).collect::<String>();
        sink.push(rewritten(&added, "status.conditions"));
        return Some(());
    }
    loop {
        let (topic, clause) = rest.trim_start_matches([',', ')']).split_once(' ')?;
        if topic.starts_with("status.") {
            let (values, later) = clause.find(",status.").map_or((clause, ""), |end| clause.split_at(end));
            let (before, after) = values.strip_prefix("changed from ")?.cut(" to ")?;
            let is_shuffled = message::idle_difference(before, after) == Some(Cause::MESSAGE_REORDERED);
            let written = rewritten(after, topic);
            sink.push(if is_shuffled {
                idle(written, Change { cause: Some(Cause::LIST_REORDERED), ..Change::of(topic) })
            } else {
                written
            });
            rest = later;
        } else if let Some(values) = clause.strip_prefix("message changed from ") {
            let (before, values) = split_quoted(values)?;
            let after;
            (after, rest) = split_quoted(values.strip_prefix(" to ")?)?;
            message_change(base.clone(), topic, &unescape(before), &unescape(after), sink);
        } else {
            let (values, quoted) = clause.cut(" (")?;
            let detail;
            (detail, rest) = split_quoted(quoted)?;
            sink.push(Event {
                act: state::change(topic, values.rsplit(' ').next()?, &unescape(detail)),
                ..base.clone()
            });
        }
    }
}

fn message_change(base: Event<'_>, condition: &str, before: &str, after: &str, sink: &mut impl Sink) {
    match message::idle_difference(before, after) {
        cause @ Some(_) => {
            sink.push(idle(base, Change { cause, before, after, ..Change::of("status.conditions[].message") }))
        }
        None => {
            let topic = &format!("{condition} message");
            let step = Transition { role: Role::Message, topic, to: after, message: after, ..Transition::default() };
            sink.push(Event { act: Act::Transition(step), ..base });
        }
    }
}

fn idle<'a>(base: Event<'a>, change: Change<'a>) -> Event<'a> {
    Event {
        act: Act::Write { part: Part::Status, effect: Effect::Idle { values: hash(change.after) }, change },
        ..base
    }
}
