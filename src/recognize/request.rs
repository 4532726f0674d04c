//! Reads the records of the API server's audit log.

use std::sync::LazyLock;

use memchr::memmem::Finder;

use super::Batch;
use crate::model::{Place, SourceType, Subject, Time};
use crate::parse::assemble::Raw;
use crate::parse::fields::unescape;
use crate::parse::{json, stamp};

static API_VERSION: LazyLock<Finder<'static>> = LazyLock::new(|| Finder::new("\"audit.k8s.io/"));
static VERB: LazyLock<Finder<'static>> = LazyLock::new(|| Finder::new("\"verb\":"));
static STAGE_TIME: LazyLock<Finder<'static>> = LazyLock::new(|| Finder::new("\"stageTimestamp\":"));

static MUTATION: LazyLock<Finder<'static>> = LazyLock::new(|| Finder::new("mutation.webhook.admission.k8s.io/"));

/// Begins the reason of a request that webhooks changed. Their names follow.
pub const MUTATED_BY: &str = "mutated by ";

#[derive(Default)]
pub struct Request<'a> {
    pub id: &'a str,
    pub stage: &'a str,
    pub uri: &'a str,
    pub verb: &'a str,
    pub user: &'a str,
    pub agent: &'a str,
    pub subject: Subject<'a>,
    pub subresource: &'a str,
    pub resource_version: &'a str,
    pub code: &'a str,
    pub message: &'a str,
    pub response: &'a str,
    pub annotations: &'a str,
}

pub fn recognize(raw: &Raw<'_>, counts_traffic: bool, batch: &mut Batch) -> bool {
    let bytes = raw.text.as_bytes();
    // The items of a list are unwrapped before they come here.
    if raw.text.starts_with("{\"kind\":\"EventList\"") {
        return false;
    }
    // The first key is `kind`, or `apiVersion` or `annotations` once a tool has sorted them.
    if !matches!(bytes.get(2), Some(b'k' | b'a')) || API_VERSION.find(bytes).is_none() {
        return false;
    }
    let value_after = |end_of_key: usize| {
        let rest = bytes[end_of_key..].trim_ascii_start();
        rest.strip_prefix(b"\"").unwrap_or(rest)
    };
    // A body may have such a key too, and comes first. Searching backwards is far slower.
    let time = STAGE_TIME
        .find_iter(bytes)
        .last()
        .and_then(|at| stamp::dated(value_after(at + STAGE_TIME.needle().len())))
        .map(|(time, _)| time)
        .or_else(|| older_time(&raw.text))
        .or(raw.time);
    batch.facts.mark(SourceType::Audit);
    batch.facts.count_record(time, true);
    if counts_traffic {
        batch.traffic.get_or_insert_default().count_record(time);
    }
    // Most requests are reads, and need no parsing.
    let verb = VERB.find(bytes).map(|at| value_after(at + VERB.needle().len()));
    if !matches!(verb, Some([b'g' | b'l' | b'w', ..])) {
        let mut request = Request::default();
        request.read(&raw.text);
        if counts_traffic {
            batch.traffic.get_or_insert_default().count_request(&request, &raw.text);
        }
        request.interpret(Place { time, line: raw.line, ..Place::default() }, batch);
    }
    true
}

/// v1beta1 began with only a `timestamp`.
#[cold]
fn older_time(text: &str) -> Option<Time> {
    ["requestReceivedTimestamp", "timestamp"].iter().find_map(|key| stamp::whole(json::first_string(text, key)?))
}

impl<'a> Request<'a> {
    /// It renews a leader's lock that is no Lease.
    pub fn is_lock(&self) -> bool {
        matches!(self.subject.kind, Some("configmaps" | "endpoints")) && self.agent.ends_with("leader-election")
    }

    /// The API server notes each mutating webhook that it called, at every audit level. Empty if none changed anything.
    pub fn mutations(&self) -> String {
        let mut webhooks = indexmap::IndexSet::new();
        if MUTATION.find(self.annotations.as_bytes()).is_some() {
            json::each_member(self.annotations, |field| {
                let note = field.key.as_bytes().starts_with(MUTATION.needle()).then(|| unescape(field.raw));
                let note = note.filter(|note| note.contains("\"mutated\":true"));
                webhooks.extend(note.and_then(|note| Some(json::first_string(&note, "webhook")?.to_owned())));
            });
        }
        if webhooks.is_empty() {
            String::new()
        } else {
            MUTATED_BY.to_owned() + &Vec::from_iter(webhooks).join(" and ")
        }
    }

    fn read(&mut self, text: &'a str) {
        json::each_member(text, |field| match field.key {
            "auditID" => self.id = field.raw,
            "stage" => self.stage = field.raw,
            "requestURI" => self.uri = field.raw,
            "verb" => self.verb = field.raw,
            "userAgent" => self.agent = field.raw,
            "annotations" => self.annotations = field.raw,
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
}
