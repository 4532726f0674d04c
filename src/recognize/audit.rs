//! What a request to the API server did.

use super::arrival::Arrival;
use super::object::subject_of;
use super::request::Request;
use super::{Batch, watch};
use crate::model::{Act, Cause, Change, Effect, Event, Excuse, Naming, Part, Place, Strength, Subject, hash};
use crate::normalize::{family, kind, message};
use crate::parse::fields::unescape;
use crate::parse::json;
use crate::programs;

/// Written all the time by design. Each has a name of its own, so they are not told apart.
const BOOKKEEPING: [&str; 5] =
    ["events", "apirequestcounts", "oauthaccesstokens", "oauthauthorizetokens", "podnetworkconnectivitychecks"];
/// The groups of the reviews, and the resource that only imports an image.
const NOT_STORED_GROUPS: [&str; 3] = ["authorization.k8s.io", "authentication.k8s.io", "authorization.openshift.io"];
const NOT_STORED: [&str; 5] = [
    "imagestreamimports",
    "tokenreviews",
    "podsecuritypolicyreviews",
    "podsecuritypolicysubjectreviews",
    "podsecuritypolicyselfsubjectreviews",
];

impl Request<'_> {
    pub(super) fn interpret(&self, at: Place<'_>, batch: &mut Batch) -> Option<()> {
        let resource = self.subject.kind.filter(|_| self.stage == "ResponseComplete")?;
        let is_review =
            resource.ends_with("reviews") && self.subject.group.is_some_and(|group| NOT_STORED_GROUPS.contains(&group));
        if is_review || (self.is_built_in() && (NOT_STORED.contains(&resource) || BOOKKEEPING.contains(&resource))) {
            return None;
        }
        let mut event = Event {
            subject: self.subject,
            strength: Strength::Requested,
            writer: self.user,
            label: self.verb,
            at,
            ..Event::default()
        };
        if let Some(excuse) = self.excuse(resource) {
            return (!self.subject.name.is_empty()).then(|| batch.push(Event { act: Act::Excused(excuse), ..event }));
        }
        let text = [self.verb, " ", self.uri.split('?').next()?, " by ", self.user, ": ", self.code].concat();
        event.at = Place { text: &text, request: if self.id.is_empty() { 0 } else { hash(self.id) as u16 | 1 }, ..at };
        if !self.code.starts_with('2') {
            return self.push_refusal(event, batch);
        }

        let mutations = self.mutations();
        event.act = self.act().unwrap_or_default();
        if let Act::Write { change, .. } | Act::Create { change, .. } = &mut event.act {
            change.reason = &mutations;
        }
        if self.agent.starts_with("kubectl/") || self.agent.starts_with("oc/") {
            event.strength = Strength::ByHand;
        }
        programs::amend_request(&mut event, self.verb);
        let has_body = !self.response.is_empty() && self.subresource != "scale";
        match event.act {
            Act::Mention => {}
            Act::Write { .. } | Act::Create { .. } if has_body && self.verb != "deletecollection" => {
                return self.push_revision(&event, &mutations, batch);
            }
            _ if event.subject.name.is_empty() => {}
            _ => batch.push(family::fold(event)),
        }
        Some(())
    }

    /// Any other group may have a resource of the same name, which means something else.
    fn is_built_in(&self) -> bool {
        let group = self.subject.group.unwrap_or_default();
        group.is_empty() || group.ends_with(".k8s.io") || group.ends_with(".openshift.io")
    }

    fn excuse(&self, resource: &str) -> Option<Excuse> {
        match () {
            () if resource == "leases" && self.is_built_in() => Some(Excuse::Lock),
            () if self.is_lock() => Some(Excuse::Lock),
            () if resource == "nodes" && self.subresource == "status" => Some(Excuse::Kubelet),
            () if !matches!(self.subresource, "" | "status" | "scale") => Some(Excuse::NotStored),
            () if self.uri.contains('?') && self.uri.contains("dryRun=") => Some(Excuse::NotStored),
            // Many controllers create or delete without looking first.
            () if matches!((self.verb, self.code), ("create", "409") | ("delete", "404")) => {
                Some(Excuse::ExpectedRefusal)
            }
            () => None,
        }
    }

    fn act(&self) -> Option<Act<'static>> {
        Some(match (self.verb, self.code) {
            ("create", _) | ("patch", "201") => Act::create(Naming::Own),
            ("update" | "patch", _) => {
                let replaces =
                    (self.verb == "update" && !self.resource_version.is_empty()).then(|| hash(self.resource_version));
                let change = Change::of(if self.subresource == "scale" { "spec.replicas" } else { "" });
                Act::Write { part: self.part(), effect: Effect::Unknown { replaces }, change }
            }
            ("delete", _) => Act::Delete { naming: Naming::Own },
            _ => return None,
        })
    }

    fn part(&self) -> Part {
        let home = || self.user.strip_prefix("system:serviceaccount:")?.split(':').next();
        match (self.subresource, self.verb, self.subject.kind) {
            ("status", ..) => Part::Status,
            // Before Leases, a program held its lock in one of these, in its own namespace.
            ("", "update", Some("configmaps" | "endpoints")) if home() == self.subject.namespace => Part::OwnRecord,
            _ => Part::Spec,
        }
    }

    fn push_revision(&self, request: &Event<'_>, mutations: &str, batch: &mut Batch) -> Option<()> {
        let object = json::parse(self.response).ok()?;
        let returned = subject_of(object.root(), None)?;
        // A client that asks for metadata alone gets it under a kind of its own.
        let subject = if returned.is_kind("PartialObjectMetadata") {
            kind::canonical(Subject { name: returned.name, ..self.subject })
        } else {
            returned
        };
        let audited = watch::Audited {
            user: self.user.to_owned(),
            mutations: mutations.to_owned(),
            time: request.at.time,
            is_create: matches!(request.act, Act::Create { .. }),
            is_corrective: request.strength == Strength::Asserted,
            subject: (subject != returned).then(|| Box::new(subject.to_object())),
        };
        watch::push(object.root(), subject, Arrival::default(), Some(audited), request.at.line, batch);
        Some(())
    }

    /// A server that is overloaded or down says nothing about the object.
    fn push_refusal(&self, event: Event<'_>, batch: &mut Batch) -> Option<()> {
        let cause = match self.code {
            "409" => Some(Cause::CONFLICT),
            "404" => Some(Cause::NOT_FOUND),
            "403" => Some(Cause::FORBIDDEN),
            "422" => Some(Cause::INVALID),
            "400" | "413" => None,
            "500" if self.message.contains("webhook") => None,
            _ => return None,
        };
        let text = unescape(self.message);
        let act = Act::Error {
            text: &text,
            print: message::fingerprint(if text.is_empty() { self.code } else { &text }),
            cause,
        };
        let mut event = Event { act, ..event };
        programs::amend_request(&mut event, "");
        (!self.subject.name.is_empty() && self.act().is_some()).then(|| batch.push(event))
    }
}
