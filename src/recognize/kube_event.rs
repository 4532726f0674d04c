//! Kubernetes Events, wherever they are seen: in the API, in a table, or echoed to a log.

use super::shape::Action;
use super::{Batch, Recognizer, general};
use crate::model::{Naming, Place, Strength, Subject};
use crate::parse::{ECHOED_EVENT, Record, Text, json};
use crate::programs::{self, KubeEvent};

/// Events on these kinds come from the kubelet, the scheduler and controllers whose job is to repeat.
pub fn is_routine(kind: &str) -> bool {
    ["Pod", "Node", "CronJob", "Lease"].contains(&kind)
}

/// Takes a log record that echoes an Event.
pub fn recognize(recognizer: &Recognizer, record: &Record<'_>, batch: &mut Batch) -> bool {
    let message = &*record.message;

    let note;
    let event = if let Some(dump) = message.strip_prefix(ECHOED_EVENT) {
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
    let combined = event.message.strip_prefix("(combined from similar events): ");
    let event = &KubeEvent { message: combined.unwrap_or(event.message), ..*event };
    let (record, first) = (Record::from_message(event.message, event.level(), event.at), batch.entries.len());
    if !(recognizer.rules.recognize(&record, Some(event.subject), batch)
        || programs::read_event(event, &mut recognizer.sink(batch)))
    {
        general::recognize(&record, Some(&event.base()), &mut recognizer.sink(batch));
    }
    // A combined Event counts different messages and shows the last. Only some things hold for them all.
    for entry in batch.entries[first..].iter_mut().filter(|_| combined.is_some()) {
        let shape = &batch.shapes[entry.shape];
        let is_alike = matches!(
            shape.action,
            Action::Error
                | Action::Create(Naming::Generated)
                | Action::Delete(Naming::Generated)
                | Action::Progress { has_value: false }
        );
        if !is_alike && (shape.strength > Strength::Asserted || shape.has_owner() || !shape.action.alters()) {
            entry.sample.repeats = 1;
        }
    }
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
    let mut members = Vec::new();
    json::each_pair(object.raw, |key, value| members.push((key, value)));
    let member =
        |wanted: &str| members.iter().rfind(|(key, _)| key.eq_ignore_ascii_case(wanted)).map(|(_, value)| *value);
    let raw = |key: &str| member(key).or(record.field(key).map(|field| field.raw));
    let subject = match member("name") {
        Some(name) => Subject { namespace: raw("namespace").or(Some("")), name, ..Subject::default() },
        None => Subject::from_key(None, object.raw),
    };
    let subject = Subject { group: raw("apiVersion").and_then(group_of), kind: raw("kind"), ..subject };
    Some(KubeEvent { subject, is_warning: event_type == "Warning", reason, message, reporter: "", at: record.at })
}

pub fn group_of(api_version: &str) -> Option<&str> {
    (!api_version.is_empty()).then(|| api_version.cut_at(b'/').map_or("", |(group, _)| group))
}
