//! OpenShift's cluster-version-operator, which applies every manifest once in each sync cycle.

use super::profile::{Profile, Sink, base, source_file, starts_with_digit};
use crate::model::{Act, Cause, Change, Cycle, Event, Excuse, Naming, Part, Strength, Subject, Transition, hash};
use crate::normalize::{diff, error, kind, state};
use crate::parse::{Record, Text};

pub const NAME: &str = "cluster-version-operator";
const NAMESPACE: &str = "openshift-cluster-version";

pub struct Cvo;

impl Profile for Cvo {
    /// What a healthy one repeats for every manifest or status check.
    #[inline(always)]
    fn chatter(message: &str) -> Option<Option<&'static str>> {
        let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| message.starts_with(prefix));
        let syncs = |prefix: &str| {
            message.strip_prefix(prefix).is_some_and(|rest| {
                ["cluster version ", "available updates ", "upgradeable ", "auto-updates ", "CVO configuration "]
                    .iter()
                    .any(|what| rest.starts_with(what))
            })
        };
        // `<kind> "<name>" (<i> of <n>)`
        let names_task = |prefix: &str| {
            let place = message.strip_prefix(prefix).and_then(|rest| rest.strip_suffix(')'));
            place.is_some_and(|rest| rest.trim_end_matches(|last: char| last.is_ascii_digit()).ends_with(" of "))
        };
        let is_numbered = |prefix: &str| message.strip_prefix(prefix).is_some_and(starts_with_digit);
        let restates_error = || {
            message
                .strip_prefix("Update error ")
                .and_then(|rest| rest.cut(" of "))
                .is_some_and(|(task, _)| task.parse::<u32>().is_ok())
        };
        let is_chatter = match message.bytes().next()? {
            b'R' => {
                names_task("Running sync for ") || (is_numbered("Running ") && message.cut(" on worker ").is_some())
            }
            b'D' => {
                names_task("Done syncing for ")
                    || starts(&[
                        "Dropping status report from earlier",
                        "Desired version from operator is ",
                        "Desired version from spec is ",
                    ])
            }
            b'S' => syncs("Started syncing ") || starts(&["Synchronizing errs=", "Synchronizing status errs="]),
            b'F' => syncs("Finished syncing "),
            b'U' => starts(&["Update work is equal to current target"]) || restates_error(),
            b'P' => starts(&["Precreated resource ", "Previous sync status: "]),
            // The TLS profile is set in memory, before the comparison.
            b'C' => is_numbered("Canceled worker ") || (starts(&["ConfigMap "]) && message.contains(" TLS profile ")),
            b'm' => starts(&["merge into existing history "]),
            _ => false,
        };
        is_chatter.then_some(Some(NAME))
    }

    #[inline(always)]
    fn log(record: &Record<'_>, sink: &mut impl Sink) -> Option<()> {
        let message = &*record.message;
        let base = || Event { strength: Strength::Cyclic, ..base(record) };
        match message.bytes().next()? {
            b'U' => update(message.strip_prefix("Updating ")?, record, base(), sink),
            b'a' if message.starts_with("apply: ") => cycle(message, base(), sink),
            b'R' if message.starts_with("Running sync ") => cycle(message, base(), sink),
            b'e' if message.starts_with("error running apply for ") => apply_error(message, base(), sink),
            b'N' if message.starts_with("Notify the sync worker: ") => operator_change(message, base(), sink),
            b'T' if message.starts_with("The sync worker already has a pending") => {
                operator_change(message, base(), sink)
            }
            // The worker repeats each notification when it wakes.
            b'C' if message.starts_with("Cluster operator ")
                && message.contains(" changed ")
                && message.contains(" from \"") =>
            {
                Some(())
            }
            b'R' if message.starts_with("Result of work: ") => {
                if message.ends_with("[]") {
                    sink.push(Event { act: Act::Cycle(Cycle::Succeeded), ..base() });
                }
                Some(())
            }
            b'D' if message.starts_with("Delete requested for ") => delete(message, base(), sink),
            // Something recreated it, and the operator does not delete it again.
            _ if message.ends_with('.') && message.contains("\" has reappeared after having") => Some(()),
            // Other operators use these words too. They count by the cycle only in a log that has cycles.
            _ => return create(message.strip_suffix(" not found, creating")?, base(), sink),
        }?;
        sink.identify(NAME);
        Some(())
    }

    /// It writes only what it has found to differ. Older releases also hold their lock in a ConfigMap.
    fn request(request: &mut Event<'_>, _: &str) -> Option<()> {
        request.writer.strip_prefix("system:serviceaccount:")?.strip_prefix(NAMESPACE)?.strip_prefix(':')?;
        match (request.subject.kind, request.subject.namespace, request.subject.name) {
            (Some("configmaps"), Some(NAMESPACE), "version") => request.act = Act::Excused(Excuse::Lock),
            _ if matches!(request.act, Act::Write { .. }) => request.strength = Strength::Asserted,
            _ => {}
        }
        Some(())
    }
}

fn cycle(message: &str, base: Event<'_>, sink: &mut impl Sink) -> Option<()> {
    let state = message.cut(" on generation ")?.1.cut(" in state ")?.1.split(' ').next()?;
    sink.push(Event { act: Act::Cycle(if state == "Reconciling" { Cycle::Steady } else { Cycle::Rollout }), ..base });
    Some(())
}

fn update(rest: &str, record: &Record<'_>, base: Event<'_>, sink: &mut impl Sink) -> Option<()> {
    let (logged_kind, rest) = rest.split_once(' ').filter(|(kind, _)| !kind::is_hint(kind))?;
    let rest = rest.strip_prefix("metadata ").unwrap_or(rest);
    let (key, reason) = rest.split_once([' ', '\n']).unwrap_or((rest, ""));
    let text = reason.strip_prefix("due to diff:");
    // Old releases give no reason for a CRD, and so say just what any installer might.
    let is_old_crd = || logged_kind == "CRD" && reason.is_empty() && source_file(record) == Some("apiext");
    let cause = if reason.starts_with("with empty diff") {
        Some(Cause::NO_OP_WRITE)
    } else if text.is_some() || is_old_crd() {
        None
    } else {
        return None;
    };
    let text = text.unwrap_or_default();
    let mut subject = Subject::from_key(Some(logged_kind), key);
    // Before 4.13 an ImageStream is logged as a Namespace, and without its own.
    if logged_kind == "Namespace" && diff::root_type(text) == Some("ImageStream") {
        subject = Subject { kind: Some("ImageStream"), namespace: diff::namespace(text), ..subject };
    }
    let diff = diff::parse(text).unwrap_or_default();
    let change = Change { cause: cause.or(diff.cause.clone()), ..diff.change() };
    sink.push(Event {
        subject,
        act: Act::changed(Part::Spec, hash((diff.content, &change.cause)), change),
        // Its own ClusterVersion is no manifest.
        strength: if logged_kind == "ClusterVersion" { Strength::Proven } else { Strength::Cyclic },
        label: base
            .label
            .split(" due to diff")
            .next()
            .filter(|_| subject.kind == Some(logged_kind))
            .unwrap_or("Updating"),
        ..base
    });
    Some(())
}

fn create(object: &str, base: Event<'_>, sink: &mut impl Sink) -> Option<()> {
    let (logged_kind, key) = object.split_once(' ').filter(|(kind, key)| !kind::is_hint(kind) && !key.contains(' '))?;
    sink.push(Event { subject: Subject::from_key(Some(logged_kind), key), act: Act::create(Naming::Own), ..base });
    Some(())
}

fn delete(message: &str, base: Event<'_>, sink: &mut impl Sink) -> Option<()> {
    let (logged_kind, rest) = message.strip_prefix("Delete requested for ")?.cut(" \"")?;
    let subject = Subject::from_key(Some(logged_kind), rest.split_once('"')?.0);
    sink.push(Event { subject, act: Act::Delete { naming: Naming::Own }, ..base });
    Some(())
}

fn apply_error(message: &str, base: Event<'_>, sink: &mut impl Sink) -> Option<()> {
    let (task, error) = message.strip_prefix("error running apply for ")?.cut("): ")?;
    let (logged_kind, rest) = task.cut(" \"")?;
    // These wait for an operator or a workload to become healthy. Nothing is written.
    if !["Cluster operator ", "deployment ", "daemonset "].iter().any(|waiting| error.starts_with(waiting)) {
        let subject = Subject::from_key(Some(logged_kind), rest.split_once('"')?.0);
        sink.push(Event { subject, act: error::act(error), ..base });
    }
    Some(())
}

fn operator_change(message: &str, base: Event<'_>, sink: &mut impl Sink) -> Option<()> {
    let change = message.cut("Cluster operator ").and_then(|(_, rest)| rest.cut(" changed "));
    if let Some((name, change)) = change
        && let Some((condition @ ("Available" | "Degraded"), values)) = change.cut(" from ")
    {
        let step = Transition { is_hearsay: true, ..state::entered(condition, values.rsplit('"').nth(1)?, "") };
        let subject = Subject::from_key(Some("ClusterOperator"), name);
        sink.push(Event { subject, act: Act::Transition(step), strength: Strength::Reported, ..base });
    }
    Some(())
}
