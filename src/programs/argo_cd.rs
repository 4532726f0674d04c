//! Argo CD's application controller. An Application goes through OutOfSync and Progressing on every commit, so the
//! sign of a loop is that it syncs one revision again.

use super::profile::{KubeEvent, Profile, Sink, base, value};
use crate::model::{Act, Change, Event, Part, Strength, Subject, hash};
use crate::normalize::error;
use crate::parse::{Level, Record, Text};

const KIND: &str = "Application";

pub struct ArgoCd;

impl Profile for ArgoCd {
    #[inline(always)]
    fn log(record: &Record<'_>, sink: &mut impl Sink) -> Option<()> {
        // Its sync engine names the object, and not the Application, for each one that it applies.
        if record.message.starts_with("Applying resource ") && value(record, "manager") == Some("argocd-controller") {
            sink.read_as_aside(base(record));
            return Some(());
        }
        let key = value(record, "application")?;
        let message = &*record.message;
        let is_its_own = ["app-namespace", "dest-server", "syncId"].iter().any(|key| value(record, key).is_some());
        let synced = revision(message);
        if !is_its_own && synced.is_none() {
            return None;
        }
        // Its `namespace` and `name` keys are those of what it deploys.
        let named = Subject::from_key(Some(KIND), key);
        let subject = Subject {
            group: Some("argoproj.io"),
            namespace: value(record, "app-namespace").or(named.namespace),
            ..named
        };
        let base = Event { subject, ..base(record) };
        sink.identify("argocd-application-controller");
        let detail = ["error", "message"].iter().find_map(|key| record.field(key)).map(|field| field.text());
        match synced {
            // The echo of an Event, which is logged on its own too.
            _ if value(record, "reason").is_some() && value(record, "type").is_some() => {}
            Some(revision) => sync(base, revision, sink),
            None if message == "Apply failed"
                || value(record, "msg") == Some("Apply failed")
                || record.level == Level::Error =>
            {
                sink.push(Event { act: error::act(detail.as_deref().unwrap_or(message)), ..base });
            }
            None if message.starts_with("Refreshing app status") => sink.push(Event { act: Act::PASS, ..base }),
            None => sink.read_as_aside(base),
        }
        Some(())
    }

    fn event(event: &KubeEvent<'_>, sink: &mut impl Sink) -> Option<()> {
        match event.reason {
            _ if !event.subject.is_kind(KIND) => None,
            "OperationStarted" => revision(event.message).map(|revision| sync(event.base(), revision, sink)),
            "ResourceUpdated" | "OperationCompleted" if !event.is_warning => {
                sink.read_as_aside(event.base());
                Some(())
            }
            _ => None,
        }
    }

    /// It applies an object only in a sync.
    fn request(request: &mut Event<'_>, verb: &str) -> Option<()> {
        let is_sync = verb == "patch"
            && request.writer.ends_with(":argocd-application-controller")
            && request.subject.group != Some("argoproj.io");
        is_sync.then(|| request.strength = Strength::Reported)
    }
}

fn revision(message: &str) -> Option<&str> {
    Some(message.strip_prefix("Initiated automated sync to '")?.cut_at(b'\'')?.0)
}

fn sync(base: Event<'_>, revision: &str, sink: &mut impl Sink) {
    let change =
        Change { reason: "it is out of sync again with a revision that was synced already", ..Change::default() };
    sink.push(Event { act: Act::changed(Part::Spec, hash(revision), change), strength: Strength::Proven, ..base });
}
