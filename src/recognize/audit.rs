//! The API server's audit log.

use std::sync::LazyLock;

use memchr::memmem::Finder;

use super::object::subject_of;
use super::{Batch, generated, watch};
use crate::model::{Action, Cause, Event, Place, Proof, SourceType, Subject, aspect, hash};
use crate::parse::assemble::Raw;
use crate::parse::{json, stamp};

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

static API_VERSION: LazyLock<Finder<'static>> = LazyLock::new(|| Finder::new("\"audit.k8s.io/"));
static VERB: LazyLock<Finder<'static>> = LazyLock::new(|| Finder::new("\"verb\":"));
static STAGE_TIME: LazyLock<memchr::memmem::FinderRev<'static>> =
    LazyLock::new(|| memchr::memmem::FinderRev::new("\"stageTimestamp\":"));

#[derive(Default)]
struct Request<'a> {
    id: &'a str,
    stage: &'a str,
    uri: &'a str,
    verb: &'a str,
    user: &'a str,
    agent: &'a str,
    subject: Subject<'a>,
    subresource: &'a str,
    resource_version: &'a str,
    code: &'a str,
    message: &'a str,
    response: &'a str,
}

pub fn recognize(raw: &Raw<'_>, batch: &mut Batch) -> bool {
    let bytes = raw.text.as_bytes();
    // The first key is `kind`, or `apiVersion` or `annotations` once a tool has sorted them.
    if !matches!(bytes.get(2), Some(b'k' | b'a')) || API_VERSION.find(bytes).is_none() {
        return false;
    }
    let value_after = |end_of_key: usize| {
        let rest = bytes[end_of_key..].trim_ascii_start();
        rest.strip_prefix(b"\"").unwrap_or(rest)
    };
    let time = STAGE_TIME
        .rfind(bytes)
        .and_then(|at| stamp::dated(value_after(at + STAGE_TIME.needle().len())))
        .map(|(time, _)| time);
    batch.facts.mark(SourceType::Audit);
    batch.facts.count_record(time, true);
    // Most requests are reads, and need no parsing.
    let verb = VERB.find(bytes).map(|at| value_after(at + VERB.needle().len()));
    if !matches!(verb, Some([b'g' | b'l' | b'w', ..])) {
        let mut request = Request::default();
        request.read(&raw.text);
        request.interpret(Place { time, line: raw.line, ..Place::default() }, batch);
    }
    true
}

impl<'a> Request<'a> {
    fn read(&mut self, text: &'a str) {
        json::each_member(text, |field| match field.key {
            "auditID" => self.id = field.raw,
            "stage" => self.stage = field.raw,
            "requestURI" => self.uri = field.raw,
            "verb" => self.verb = field.raw,
            "userAgent" => self.agent = field.raw,
            "responseObject" => self.response = field.raw,
            "user" | "impersonatedUser" => self.user = json::first_string(field.raw, "username").unwrap_or_default(),
            "objectRef" | "responseStatus" => json::each_member(field.raw, |member| match member.key {
                "resource" => self.subject.kind = Some(member.raw),
                "apiGroup" => self.subject.group = Some(member.raw),
                "namespace" => self.subject.namespace = Some(member.raw),
                "name" => self.subject.name = member.raw,
                "subresource" => self.subresource = member.raw,
                "resourceVersion" => self.resource_version = member.raw,
                "code" => self.code = member.raw,
                "message" => self.message = member.raw,
                _ => {}
            }),
            _ => {}
        });
        self.subject.group = self.subject.group.or(Some(""));
        self.subject.namespace = self.subject.namespace.or(Some(""));
    }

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

    fn interpret(&self, at: Place<'_>, batch: &mut Batch) -> Option<()> {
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
