//! Kubernetes Events, wherever they are seen: in the API, in a table, or echoed to a log.

use super::{Batch, Recognizer, general, library_go, olm};
use crate::model::{Action, Event, Place, Proof, Subject, aspect, hash};
use crate::parse::Text;
use crate::parse::{Level, Record, fields, json};

pub struct KubeEvent<'a> {
    pub subject: Subject<'a>,
    pub is_warning: bool,
    pub reason: &'a str,
    pub message: &'a str,
    /// The component that reported it.
    pub reporter: &'a str,
    pub at: Place<'a>,
}

/// Events on these kinds come from the kubelet, the scheduler and controllers whose job is to repeat.
pub fn is_routine(kind: &str) -> bool {
    ["Pod", "Node", "CronJob", "Job", "Lease"].iter().any(|routine| routine.eq_ignore_ascii_case(kind))
}

/// Takes a log record that echoes an Event.
pub fn recognize(recognizer: &Recognizer, record: &Record<'_>, batch: &mut Batch) -> bool {
    let message = &*record.message;

    let note;
    let event = if let Some(dump) = message.strip_prefix("Event(v1.ObjectReference{") {
        from_client_go(dump, record.at)
    } else if let Some(dump) = message.strip_prefix("&Event{") {
        from_dump(dump, record.at)
    } else if record.field("reason").is_some() {
        note = record.field("message").or(record.field("note")).map(|note| note.text());
        from_fields(record, note.as_deref().unwrap_or(message))
    } else {
        return false;
    };
    event.map(|event| interpret(recognizer, &event, batch)).is_some()
}

pub fn interpret(recognizer: &Recognizer, event: &KubeEvent<'_>, batch: &mut Batch) {
    let message = event.message.strip_prefix("(combined from similar events): ").unwrap_or(event.message);
    let base = Event { subject: event.subject, controller: event.reporter, at: event.at, ..Event::default() };
    let record = Record::from_message(message, if event.is_warning { Level::Error } else { Level::Info }, event.at);
    let is_known = recognizer.rules.recognize(&record, Some(event.subject), batch)
        || olm::recognize_event(&base, event.is_warning, event.reason, message, batch)
        || library_go::recognize_event(&base, event.reason, message, batch)
        || scaling(&base, event.reason, message, batch)
        || (event.subject.kind.is_some_and(is_routine) && !recognizer.keeps_everything);
    if !is_known {
        // library-go files every Event on the operator's own Deployment, whatever it is about.
        let is_stand_in = event.subject.kind == Some("Deployment")
            && event.subject.name.ends_with("-operator")
            && event.reporter != "deployment-controller";
        general::recognize(&record, Some(&base).filter(|_| !is_stand_in), recognizer.keeps_everything, batch);
    }
}

/// `Scaled up replica set web-5d8f from 1 to 4`. A rollout never repeats one of these, and a fight does.
fn scaling(base: &Event<'_>, reason: &str, message: &str, batch: &mut Batch) -> bool {
    let is_scaling = reason == "ScalingReplicaSet";
    if is_scaling {
        let (action, proof, aspect, fields) = (Action::Write, Proof::Content, aspect::FOLLOWING, "spec.replicas");
        batch.push(Event { action, proof, aspect, fields, variant: hash(message), label: message, ..base.clone() });
    }
    is_scaling
}

/// `Kind:"Deployment", Namespace:"a", Name:"b", …}): type: 'Normal' reason: 'Why' message`
fn from_client_go<'a>(dump: &'a str, at: Place<'a>) -> Option<KubeEvent<'a>> {
    let (reference, rest) = dump.cut("): type: '")?;
    let mut quotes = memchr::memchr_iter(b'"', reference.as_bytes());
    let mut values = std::iter::from_fn(|| reference.get(quotes.next()? + 1..quotes.next()?));
    let (kind, namespace, name, api_version) = (values.next()?, values.next()?, values.next()?, values.nth(1)?);
    let (event_type, rest) = rest.cut("' reason: '")?;
    let (reason, message) = rest.cut("' ")?;
    let subject = Subject { group: group_of(api_version), kind: Some(kind), namespace: Some(namespace), name };
    Some(KubeEvent { subject, is_warning: event_type == "Warning", reason, message, reporter: "", at })
}

/// The whole Event as Go prints it, from library-go's logging recorder. Its reference is a dummy.
fn from_dump<'a>(dump: &'a str, at: Place<'a>) -> Option<KubeEvent<'a>> {
    let (reason, rest) = dump.cut(",Reason:")?.1.cut(",Message:")?;
    let message = rest.cut(",Source:")?.0;
    let subject = Subject { kind: Some("Pod"), ..Subject::default() };
    Some(KubeEvent { subject, is_warning: rest.contains(",Type:Warning"), reason, message, reporter: "", at })
}

/// client-go's `Event occurred`, and controller-runtime's echo.
fn from_fields<'a>(record: &'a Record<'_>, message: &'a str) -> Option<KubeEvent<'a>> {
    let (reason, object) = (record.field("reason")?.raw, record.field("object")?);
    let event_type = record.field("type").map_or(&*record.message, |field| field.raw);
    if !matches!(event_type, "Normal" | "Warning") {
        return None;
    }
    let members = json::members(object.raw);
    let raw = |key: &str| fields::find(&members, key).or(record.field(key)).map(|field| field.raw);
    let subject = match fields::find(&members, "name") {
        Some(name) => Subject { namespace: raw("namespace").or(Some("")), name: name.raw, ..Subject::default() },
        None => Subject::from_key(None, object.raw),
    };
    let subject = Subject { group: raw("apiVersion").and_then(group_of), kind: raw("kind"), ..subject };
    Some(KubeEvent { subject, is_warning: event_type == "Warning", reason, message, reporter: "", at: record.at })
}

pub fn group_of(api_version: &str) -> Option<&str> {
    (!api_version.is_empty()).then(|| api_version.cut_at(b'/').map_or("", |(group, _)| group))
}
