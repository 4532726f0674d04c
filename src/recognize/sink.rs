//! Gives the profiles in `programs` a batch to fill, and the readers that they share with all programs.

use super::request::Request;
use super::{Batch, general};
use crate::model::{Act, Event, Place, Subject};
use crate::normalize::message;
use crate::parse::Record;
use crate::programs::{KubeEvent, Sink};

pub struct BatchSink<'b> {
    pub batch: &'b mut Batch,
    /// Keep every line, for `hotloop count`, and not only those that could show a loop.
    pub keeps_everything: bool,
}

impl Sink for BatchSink<'_> {
    #[inline]
    fn push(&mut self, event: Event<'_>) {
        self.batch.push(event);
    }

    fn read_as_log(&mut self, event: &KubeEvent<'_>) {
        general::recognize(&Record::from_message(event.message, event.level(), event.at), None, self);
    }

    fn read_request(&mut self, verb: &str, uri: &str, agent: &str, code: &str, at: Place<'_>) {
        if let Some((subject, subresource)) = target_of(uri) {
            let user = agent.split('/').next().unwrap_or_default();
            Request {
                stage: "ResponseComplete",
                uri,
                verb,
                user,
                agent,
                subject,
                subresource,
                code,
                ..Request::default()
            }
            .interpret(at, self.batch);
        }
    }

    fn read_as_aside(&mut self, event: Event<'_>) {
        if self.keeps_everything {
            let template = message::fingerprint(event.label).normal;
            self.batch.push(Event { act: Act::Mention, template, ..event });
        }
    }

    fn identify(&mut self, program: &'static str) {
        self.batch.facts.program = Some(program);
    }
}

/// The object and subresource in `/api/v1/…` or `/apis/<group>/<version>/…`.
fn target_of(uri: &str) -> Option<(Subject<'_>, &str)> {
    let parts: Vec<&str> = uri.split('?').next()?.split('/').skip(1).collect();
    let (group, rest) = match parts[..] {
        ["api", _, ref rest @ ..] => ("", rest),
        ["apis", group, _, ref rest @ ..] => (group, rest),
        _ => return None,
    };
    let (namespace, rest) = match *rest {
        ["namespaces", namespace, resource, ..] if !matches!(resource, "status" | "finalize") => {
            (namespace, &rest[2..])
        }
        _ => ("", rest),
    };
    let part = |index: usize| rest.get(index).copied().unwrap_or_default();
    Some((
        Subject { group: Some(group), kind: Some(rest.first()?), namespace: Some(namespace), name: part(1) },
        part(2),
    ))
}
