//! Flux. Its controllers reconcile on an interval and say so each time; only what they correct or take back is a sign.

use super::profile::{KubeEvent, Profile, Sink, base, value};
use crate::model::{Act, Change, Event, Naming, Part, Strength, Subject, hash};
use crate::normalize::family;
use crate::parse::{Record, Text, json};

const HELM: &str = "helm.toolkit.fluxcd.io";
const KUSTOMIZE: &str = "kustomize.toolkit.fluxcd.io";
/// Why helm-controller may act. With correction turned off it finds the same drift on every interval, and writes nothing.
const DIFFERENCES: [&str; 4] = [
    "release out-of-sync with desired state",
    "detected changes in cluster state",
    "resource modified",
    "resource deleted",
];

pub struct Flux;

impl Profile for Flux {
    #[inline(always)]
    fn log(record: &Record<'_>, sink: &mut impl Sink) -> Option<()> {
        let message = &*record.message;
        match message.bytes().next()? {
            b'r' if message.starts_with("running '") => {
                let action = message.split('\'').nth(1)?;
                release_action(about(HELM, "HelmRelease", record)?, action, sink);
            }
            b'r' | b'd' if DIFFERENCES.iter().any(|start| message.starts_with(start)) => {
                sink.read_as_aside(about(HELM, "HelmRelease", record)?);
            }
            // The echo of an Event, of which `flux logs` drops the keys.
            b'C' if message.starts_with("Cluster state of release ") => sink.read_as_aside(base(record)),
            b's' if message == "server-side apply completed" => return grouped_changes(record, sink),
            _ => return None,
        }
        Some(())
    }

    fn event(event: &KubeEvent<'_>, sink: &mut impl Sink) -> Option<()> {
        if event.reason == "Progressing" && event.is_on(KUSTOMIZE, "Kustomization") {
            for (object, outcome) in event.message.lines().filter_map(|line| line.split_once(' ')) {
                applied(event.base(), object, outcome, sink);
            }
            return Some(());
        }
        let action = match event.reason {
            _ if !event.is_on(HELM, "HelmRelease") => return None,
            "DriftCorrected" => "correct cluster drift",
            "RollbackSucceeded" => "rollback",
            "UninstallSucceeded" => "uninstall",
            "UpgradeSucceeded" => {
                let chart = event.message.cut(" with chart ").map(|(_, chart)| hash(chart));
                sink.push(Event { act: Act::Progress { to: chart }, ..event.base() });
                "upgrade"
            }
            "DriftDetected" => "",
            _ => return None,
        };
        release_action(event.base(), action, sink);
        Some(())
    }
}

/// An event about the object under reconcile, if that is of this kind. `flux logs` gives no group.
fn about<'a>(group: &'a str, kind: &'a str, record: &'a Record<'_>) -> Option<Event<'a>> {
    if value(record, "controllerKind")? != kind || value(record, "controllerGroup").is_some_and(|own| own != group) {
        return None;
    }
    let (namespace, name) = (value(record, "namespace"), value(record, "name")?);
    let subject = Subject { group: Some(group), kind: Some(kind), namespace, name };
    Some(Event { subject, controller: value(record, "controller").unwrap_or_default(), ..base(record) })
}

/// One of helm-controller's actions, by the name that its log has for it.
fn release_action(base: Event<'_>, action: &str, sink: &mut impl Sink) {
    let write = |reason| Act::changed(Part::Spec, 0, Change { reason, ..Change::default() });
    let (act, strength) = match action {
        "correct cluster drift" => (write("the cluster drifted from the release"), Strength::Asserted),
        "rollback" => (write("each upgrade fails and is rolled back"), Strength::Asserted),
        "uninstall" => (Act::Delete { naming: Naming::Own }, Strength::Asserted),
        // Any commit may bring new values, and nothing tells which.
        "upgrade" => (write(""), Strength::Reported),
        _ => return sink.read_as_aside(base),
    };
    sink.push(Event { act, strength, template: hash(action), ..base });
}

/// With the `GroupChangeLog` gate, the objects are listed under each outcome. The usual map is read by convention.
fn grouped_changes(record: &Record<'_>, sink: &mut impl Sink) -> Option<()> {
    let groups = json::members(value(record, "output")?);
    groups.first().filter(|group| group.raw.starts_with('['))?;
    let base = about(KUSTOMIZE, "Kustomization", record)?;
    for group in &groups {
        for object in group.raw.split('"').skip(1).step_by(2) {
            applied(base.clone(), object, group.key, sink);
        }
    }
    sink.push(Event { act: Act::Progress { to: Some(hash(value(record, "revision"))) }, ..base });
    Some(())
}

/// What an apply did to an object such as `Deployment/shop/web`. `base` is about its Kustomization.
fn applied(base: Event<'_>, object: &str, outcome: &str, sink: &mut impl Sink) {
    let act = match outcome {
        "configured" => Act::changed(Part::Spec, 0, Change::default()),
        "created" => Act::create(Naming::Own),
        _ => return,
    };
    if let Some((kind, key)) = object.split_once('/') {
        let (subject, owner) = (Subject::from_key(Some(kind), key), Some(base.subject));
        sink.push(family::fold(Event { subject, owner, act, strength: Strength::Reported, label: outcome, ..base }));
    }
}
