//! Argo CD's application controller. An Application goes through OutOfSync and Progressing on every commit, so the
//! sign of a loop is that it syncs one revision again.

use super::profile::{KubeEvent, Profile, Sink, base, value};
use crate::model::{Act, Change, Event, Part, Strength, Subject, hash};
use crate::normalize::error;
use crate::parse::{Level, Record, Text};

const GROUP: &str = "argoproj.io";
const KIND: &str = "Application";
const CONTROLLER: &str = "argocd-application-controller";
/// How the lines of each refresh or sync begin.
const OLDER_STARTS: [&str; 5] = [
    "Refreshing app status",
    "Comparing app state",
    "Initialized new operation",
    "Resuming in-progress operation",
    "Skipping auto-sync",
];

pub struct ArgoCd;

impl Profile for ArgoCd {
    #[inline(always)]
    fn log(record: &Record<'_>, sink: &mut impl Sink) -> Option<()> {
        // Its sync engine names the object, and not the Application, for each one that it applies.
        if record.message.starts_with("Applying resource ") && record.message.contains(" in cluster: ") {
            sink.read_as_aside(base(record));
            return Some(());
        }
        let key = value(record, "application")?;
        let message = &*record.message;
        let is_its_own = ["app-namespace", "dest-server", "syncId"].iter().any(|key| value(record, key).is_some())
            // Before 2.12 most lines have no other key.
            || OLDER_STARTS.iter().any(|start| message.starts_with(start))
            || (message.starts_with("updated '") && message.contains("' operation (phase: "))
            || (message == "Update successful" && key.contains('/'));
        let synced = revision(message);
        if !is_its_own && synced.is_none() {
            return None;
        }
        // Its `namespace` and `name` keys are those of what it deploys.
        let named = Subject::from_key(Some(KIND), key);
        let subject =
            Subject { group: Some(GROUP), namespace: value(record, "app-namespace").or(named.namespace), ..named };
        let base = Event { subject, ..base(record) };
        // Its API server and notifications controller have the same keys.
        if synced.is_some() || message.starts_with("Refreshing app status") {
            sink.identify(CONTROLLER);
        }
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
            _ if !event.is_on(GROUP, KIND) => None,
            "OperationStarted" => revision(event.message).map(|revision| sync(event.base(), revision, sink)),
            "ResourceUpdated" | "OperationCompleted" if !event.is_warning => {
                sink.read_as_aside(event.base());
                Some(())
            }
            _ => None,
        }
    }

    /// It applies an object only in a sync. Its operator puts a prefix on the account's name, and in other clusters it
    /// has another account.
    fn request(request: &mut Event<'_>, verb: &str) -> Option<()> {
        let is_sync = verb == "patch"
            && (request.writer.ends_with(CONTROLLER) || request.writer.ends_with(":argocd-manager"))
            && request.subject.group != Some(GROUP);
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
