//! Any operator's log, by the conventions that they share. This includes controller-runtime's own lines.

mod change;
mod keys;
mod line;
mod mention;
mod nameless;
mod prose;
mod reference;
mod verb;
mod vocabulary;
mod word;

use std::borrow::Cow;

use self::keys::Keys;
use self::line::Line;
use self::prose::Prose;
use self::verb::Stage;
use self::vocabulary::Deed;
use super::sink::BatchSink;
use crate::model::{Act, Event, Excuse, Place, Strength, Subject, hash};
use crate::normalize::error;
use crate::normalize::state::is_state;
use crate::parse::fields::{Field, Form, unescape};
use crate::parse::{Level, Record, Text, first_line, json, lines};

const MOST_PRINTED: usize = 4;

/// `given` holds the subject and controller when the message is an Event's.
pub fn recognize(record: &Record<'_>, given: Option<&Event<'_>>, sink: &mut BatchSink<'_>) {
    read_line(record, given, sink);
    if record.level == Level::Info && record.at.text.cut_at(b'\n').is_some() {
        read_printed_lines(record, sink);
    }
}

/// What a program prints past its logger comes as the rest of the record before it.
fn read_printed_lines(record: &Record<'_>, sink: &mut BatchSink<'_>) {
    let printed = (0..)
        .zip(lines(record.at.text))
        .skip(1)
        .filter(|(_, text)| text.starts_with(|c: char| c.is_ascii_alphabetic()));
    for (offset, text) in printed.take(MOST_PRINTED) {
        let prose = Prose::read(text);
        if prose.verb().deed > Deed::Touch && !prose.verb().is_failure && prose.subject().or(prose.thing()).is_some() {
            let at = Place { text, line: record.at.line + offset, ..record.at };
            read_line(&Record::from_message(text, Level::Info, at), None, sink);
        }
    }
}

fn read_line(record: &Record<'_>, given: Option<&Event<'_>>, sink: &mut BatchSink<'_>) {
    let text = if record.message.is_empty() { words_in_keys(record) } else { first_line(&record.message) };
    let mut keys = Keys::default();
    keys.read(record);
    let prose = Prose::read(text);
    let line = Line { record, keys: &keys, prose: &prose, is_event: given.is_some() };
    let reconciled = given.map(|event| event.subject).or(keys.reconciled);
    let controller = given.map_or_else(|| keys.controller(record.logger), |event| event.controller);
    let mut event = Event { controller, template: prose.template(), label: text, at: record.at, ..Event::default() };

    if let Some((subject, id)) = reconciled.zip(keys.pass_id) {
        let act = Act::Pass { id: Some(hash(id)) };
        sink.batch.push(Event { subject, act, controller, label: "reconcile", at: record.at, ..Event::default() });
    }
    let is_error = keys.error.is_some() || record.level == Level::Error || prose.verb().is_failure;
    let error = is_error.then(|| keys.error.map_or(record.message.as_ref().into(), error_text));
    let named = reconciled
        .or_else(|| keys.subject())
        .or_else(|| keys.place(prose.subject()))
        .or_else(|| prose.namespace_as_subject().filter(|_| !is_error))
        .or_else(|| error::conflicting_object(error.as_deref()?))
        .or_else(|| {
            let verb = prose.verb();
            let is_work = !verb.is_inward && (verb.stage != Stage::None || verb.deed > Deed::Touch);
            keys.place(
                prose
                    .thing()
                    .filter(|_| !verb.is_inward && (verb.at.is_some() || !is_error || prose.is_thing_quoted()))
                    .or_else(|| is_work.then(|| keys::any_name(record, text))?),
            )
        });
    let Some(mut subject) = named else { return nameless::push(event, &line, error.as_deref(), sink) };
    // operator-sdk's scaffold names the kind only in its message.
    if subject.kind.is_none() {
        let word = text.strip_prefix("Reconciling ").and_then(|rest| rest.split('.').next());
        subject.kind = word.filter(|word| is_state(word));
    }
    event.subject = subject;

    if let Some(text) = &error {
        let strength = if line.is_event { Strength::Reported } else { Strength::Hinted };
        return sink.batch.push(Event { act: error::act(text), strength, ..event });
    }
    if let Some(to) = line.progress() {
        sink.batch.push(event.progress(to));
    }
    if prose.verb().is_waiting && !sink.keeps_everything {
        sink.batch.push(Event {
            subject,
            act: Act::Excused(Excuse::Waiting),
            label: text,
            at: record.at,
            ..Event::default()
        });
    }
    if change::push(&event, &line, sink.batch) {
        return;
    }
    match prose.verb().stage {
        _ if (keys.pass_id.is_some() || prose.verb().is_denial) && !sink.keeps_everything => {}
        Stage::Pass if keys.pass_id.is_none() => sink.batch.push(Event { act: Act::PASS, ..event }),
        Stage::PassEnd if keys.pass_id.is_none() => sink.batch.push(Event { act: Act::PassEnd, ..event }),
        // An Event is sent when something was done, whatever its words.
        _ if line.is_event && !prose.verb().is_waiting => {
            sink.batch.push(Event { strength: Strength::Reported, ..event })
        }
        _ => sink.batch.push(event),
    }
}

/// go-kit has no message: `"start reconcile":"ns/name"` or `info="running upgrade"` says it all.
fn words_in_keys<'a>(record: &Record<'a>) -> &'a str {
    let is_prose = |text: &&str| text.starts_with(char::is_alphabetic) && text.contains(' ');
    let fields = || record.fields.iter().filter(|field| !matches!(field.key, "error" | "err"));
    fields().map(|field| field.key).chain(fields().map(|field| field.raw)).find(is_prose).unwrap_or_default()
}

/// The commit, digest, image or version that a text names.
pub fn revision_in(text: &str) -> Option<&str> {
    Prose::read(text).revision()
}

pub fn subject_in_keys<'a>(record: &Record<'a>) -> Option<Subject<'a>> {
    let mut keys = Keys::default();
    keys.read(record);
    keys.subject()
}

/// JavaScript's loggers give an error as an object.
fn error_text(field: Field<'_>) -> Cow<'_, str> {
    let message = (field.form == Form::Nested).then(|| json::first_string(field.raw, "message")).flatten();
    message.map_or_else(|| field.text(), unescape)
}
