//! What an audited request did.

use super::object::subject_of;
use super::request::Request;
use super::{Batch, generated, watch};
use crate::model::{Action, Cause, Event, Place, Proof, aspect, hash};
use crate::parse::json;

/// Written all the time by design, or never stored.
const ROUTINE_RESOURCES: [&str; 6] = [
    "events",
    "apirequestcounts",
    "oauthaccesstokens",
    "oauthauthorizetokens",
    "imagestreamimports",
    "podnetworkconnectivitychecks",
];

/// The label of a request made with kubectl. It can be one side of a fight, but is no controller.
pub const BY_HAND: &str = "request from the command line";

impl Request<'_> {
    fn is_routine(&self, resource: &str) -> bool {
        let is_lock = matches!(resource, "configmaps" | "endpoints") && self.agent.ends_with("leader-election");
        // The kubelet reports on its node and pods, and removes the pods that others deleted.
        let is_kubelet = self.user.starts_with("system:node:") || (resource == "nodes" && self.subresource == "status");
        is_lock
            || is_kubelet
            || ROUTINE_RESOURCES.contains(&resource)
            || resource.ends_with("reviews")
            || !matches!(self.subresource, "" | "status" | "scale")
            || (self.uri.contains('?') && self.uri.contains("dryRun="))
    }

    pub(super) fn interpret(&self, at: Place<'_>, batch: &mut Batch) -> Option<()> {
        let resource =
            self.subject.kind.filter(|resource| self.stage == "ResponseComplete" && !self.is_routine(resource))?;
        if resource == "leases" {
            // A Lease marks the ConfigMap of the same name as a lock.
            batch.push(Event {
                subject: self.subject,
                writer: self.user,
                variant: hash(self.user),
                label: self.verb,
                at,
                ..Event::default()
            });
            return None;
        }
        let action = match self.verb {
            "patch" if self.code == "201" => Action::Create,
            "update" | "patch" => Action::Write,
            "create" => Action::Create,
            "delete" => Action::Delete,
            _ => return None,
        };
        let path = self.uri.split('?').next()?;
        let text = [self.verb, " ", path, " by ", self.user, ": ", self.code].concat();
        let is_by_hand = self.agent.starts_with("kubectl/") || self.agent.starts_with("oc/");
        let label = if is_by_hand { BY_HAND } else { self.verb };
        let event = Event {
            subject: self.subject,
            wording: if self.id.is_empty() { 0 } else { hash(self.id) },
            proof: Proof::Sent,
            writer: self.user,
            label,
            at: Place { text: &text, ..at },
            ..Event::default()
        };
        if !self.code.starts_with('2') {
            return self.push_failure(event, action, batch);
        }
        if !self.response.is_empty() && self.subresource != "scale" && action != Action::Delete {
            let object = json::parse(self.response).ok()?;
            let subject = subject_of(object.root(), None)?;
            watch::push(object.root(), subject, false, Some((self.user.to_owned(), at.time)), at.line, batch);
            return Some(());
        }
        // These replace pods and Jobs by design; a loop among them shows on their owner.
        let is_workload_controller =
            || ["daemon-set-", "job-", "replicaset-", "garbage-collector"].iter().any(|name| self.user.contains(name));
        if self.subject.name.is_empty() || (action != Action::Write && is_workload_controller()) {
            return None;
        }
        let aspect = if action != Action::Write {
            ""
        } else if self.subresource == "status" {
            aspect::STATUS
        } else {
            aspect::SPEC
        };
        batch.push(generated::fold(Event {
            action,
            aspect,
            variant: hash((self.user, self.verb)),
            fields: if self.subresource == "scale" { "spec.replicas" } else { "" },
            // An update names the version that it replaces, so two with the same one prove that the first was idle.
            token: if self.verb == "update" && !self.resource_version.is_empty() {
                hash(self.resource_version)
            } else {
                0
            },
            ..event
        }));
        Some(())
    }

    fn push_failure(&self, event: Event<'_>, action: Action, batch: &mut Batch) -> Option<()> {
        let cause = match (self.code, action) {
            // Many controllers create or delete without looking first, and expect these.
            ("409", Action::Create) | ("404", Action::Delete) => return None,
            ("409", _) => Cause::CONFLICT,
            ("404", _) => Cause::NOT_FOUND,
            ("403", _) => Cause::FORBIDDEN,
            ("422", _) => Cause::INVALID,
            _ => return None,
        };
        let detail = crate::parse::fields::unescape(self.message);
        let event = Event {
            action: Action::Error,
            variant: hash((self.user, self.code)),
            cause: Some(cause),
            detail: &detail,
            ..event
        };
        (!self.subject.name.is_empty()).then(|| batch.push(event))
    }
}
