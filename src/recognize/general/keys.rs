//! The object, and what was done to it, in a record's structured keys.

use arrayvec::ArrayVec;

use super::reference::{self, is_name, is_plainly_a_name, type_name};
use super::vocabulary::{self, Deed};
use crate::model::Subject;
use crate::normalize::kind;
use crate::normalize::state::is_state;
use crate::parse::fields::{Field, Form};
use crate::parse::{Record, Text, clip, json};

/// Keys for the object under reconcile, whatever its kind.
const REQUEST_KEYS: [&str; 11] =
    ["request", "req", "key", "object", "object.ref", "obj", "item", "resource", "cr", "namespacedName", "instance"];

/// Keys whose values are the same on every line, or say where the line comes from.
const OF_THE_LOGGER: [&str; 12] = [
    "name",
    "hostname",
    "host",
    "component",
    "controller",
    "module",
    "subsys",
    "app",
    "service",
    "func",
    "method",
    "event",
];

/// How the keys end whose values may look like names, and are none.
const NO_NAMES: [&str; 20] = [
    "id",
    "version",
    "mode",
    "type",
    "action",
    "step",
    "stage",
    "state",
    "status",
    "reason",
    "result",
    "group",
    "namespace",
    "region",
    "zone",
    "address",
    "caller",
    "thread",
    "worker",
    "provider",
];

#[derive(Default)]
pub struct Keys<'a> {
    /// The object under reconcile, where the keys say that it is.
    pub reconciled: Option<Subject<'a>>,
    /// Other objects, in order.
    pub others: ArrayVec<Subject<'a>, 4>,
    namespace: Option<&'a str>,
    pub pass_id: Option<&'a str>,
    pub error: Option<Field<'a>>,
    pub diff: Option<Field<'a>>,
    pub operation: Option<Deed>,
    pub reason: Option<&'a str>,
    /// A commit, image or version.
    pub revision: Option<&'a str>,
    pub outcomes: Option<&'a str>,
    pub old_and_new: [Option<&'a str>; 2],
    controller: &'a str,
    condition: Option<&'a str>,
    status: Option<&'a str>,
}

impl<'a> Keys<'a> {
    pub fn read(&mut self, record: &Record<'a>) {
        // Reconcilers add their own `name` for a child after the framework's, so the first and last may differ.
        let (mut first, mut last) = (Subject::default(), Subject::default());
        let (mut group, mut own_kind, mut own_key) = (None, None, None);
        let mut is_first_name =
            record.fields.first().is_some_and(|field| matches!(field.key, "pid" | "name" | "hostname"));
        self.pass_id = record.pass_id;
        for field in &record.fields {
            let value = field.raw;
            match field.key {
                "controller" => self.controller = value,
                "controllerGroup" | "reconciler group" | "reconcilerGroup" => group = Some(value),
                "controllerKind" | "reconciler kind" | "reconcilerKind" => own_kind = Some(value),

                // The Ansible operator runs one job for each pass.
                "job" if value.len() > 12 && value.parse::<u64>().is_ok() => self.pass_id = Some(value),
                // pino and bunyan give their own name, beside the process's.
                "name" if is_first_name && record.field("pid").is_some() && record.field("hostname").is_some() => {
                    is_first_name = false
                }
                "name" | "Name" | "knative.dev/name" if first.name.is_empty() => first.name = value,
                "name" | "Name" => last.name = value,
                "namespace" | "Namespace" | "ns" | "knative.dev/namespace" if first.namespace.is_none() => {
                    first.namespace = Some(value)
                }
                "namespace" | "Namespace" | "ns" => last.namespace = Some(value),
                "error" | "err" | "exception" if !matches!(value, "" | "null" | "<nil>") => self.error = Some(*field),
                "diff" | "Diff" | "patch" | "changes" => self.diff = Some(*field),
                "output" if field.form == Form::Nested => self.outcomes = Some(value),
                "operation" | "op" | "result" | "res" | "Operation" => self.operation = vocabulary::operation(value),
                "kind" | "Kind" | "gvk" | "resourceKind" | "resource_kind" | "knative.dev/kind" => {
                    last.kind = Some(type_name(value))
                }
                "type" if value.contains('.') => last.kind = Some(type_name(value)),
                "type" | "condition" | "conditionType" => self.condition = Some(value),
                "status" => self.status = Some(value),
                "old" | "oldValue" | "current" | "currentValue" | "from" | "before" | "oldStatus" | "oldPhase"
                | "oldState" => {
                    self.old_and_new[0] = Some(value);
                }
                "new" | "newValue" | "desired" | "to" | "after" | "newStatus" | "newPhase" | "newState" => {
                    self.old_and_new[1] = Some(value);
                }
                "reason" | "trigger" => self.reason = Some(value),
                "revision" | "commit" | "sha" | "image" | "digest" | "newVersion" | "targetVersion"
                | "desiredVersion" | "chartVersion" => {
                    self.revision = Some(value).filter(|value| value.parse::<u64>().is_err());
                }
                // Their values can look like `namespace/name`, or they name the logger's own pod.
                "id" | "v" | "phase" | "source" | "path" | "file" | "url" | "branch" | "repo" | "apiVersion"
                | "chart" | "contentType" | "knative.dev/pod" => {}
                key if Some(key) == own_kind => own_key = Some(field),
                _ => self.read_reference(field, record),
            }
        }
        if let Some(whole) = reference::parse(first.name).filter(|whole| whole.kind.is_none()) {
            first = whole;
        }
        self.namespace = first.namespace;
        // klog keeps only the last `name`, so the key that is named for the kind is the surer one.
        if let Some(own) = own_key
            .filter(|field| first.name.is_empty() || (field.form != Form::Nested && !field.raw.ends_with(first.name)))
            .and_then(reference_in)
        {
            last = Subject { kind: last.kind, ..first };
            first = Subject { namespace: own.namespace.or(Some("")), ..own };
        }
        // A kind among the keys belongs to the last object named.
        let loose_kind = last.kind.filter(|_| last.name.is_empty());
        let is_framework = own_kind.is_some() || self.pass_id.is_some() || !self.controller.is_empty();
        match &mut self.reconciled {
            Some(subject) if first.name.is_empty() => subject.kind = subject.kind.or(loose_kind),
            None if is_framework && !first.name.is_empty() => {
                self.reconciled = Some(Subject { kind: loose_kind, ..first })
            }
            _ if first.namespace.is_some() || loose_kind.is_some() => self.add(Subject { kind: loose_kind, ..first }),
            _ => {}
        }
        self.add(last);
        if let Some(subject) = &mut self.reconciled {
            (subject.group, subject.kind) = (group.or(subject.group), own_kind.or(subject.kind));
        } else if self.others.is_empty() && !record.fields.is_empty() {
            self.guess(record);
        }
        for other in &mut self.others {
            other.namespace = other.namespace.or(first.namespace);
        }
    }

    pub fn subject(&self) -> Option<Subject<'a>> {
        self.reconciled.or(self.others.first().copied())
    }

    /// Gives an object from the message the namespace in the keys, if it has none.
    pub fn place(&self, named: Option<Subject<'a>>) -> Option<Subject<'a>> {
        named.map(|subject| Subject { namespace: subject.namespace.or(self.namespace), ..subject })
    }

    /// The controller's name, from its own key or else from the logger's name.
    pub fn controller(&self, logger: &'a str) -> &'a str {
        let in_logger = || logger.cut("ontroller").and_then(|_| logger.rsplit(['.', '/']).next()).unwrap_or_default();
        if self.controller.is_empty() { in_logger() } else { self.controller }
    }

    /// The condition and its old value, as far as they are given, and its new value.
    pub fn state(&self) -> Option<(Option<&'a str>, Option<&'a str>, &'a str)> {
        match (self.condition, self.status, self.old_and_new) {
            (condition, _, [Some(old), Some(new)]) if old != new && is_state(old) && is_state(new) => {
                Some((condition, Some(old), new))
            }
            (Some(_), Some(status), _) if is_state(status) => Some((self.condition, None, status)),
            _ => None,
        }
    }

    fn read_reference(&mut self, field: &Field<'a>, record: &Record<'a>) {
        let Some(subject) = reference_in(field) else { return };
        let key = field.key.strip_prefix("knative.dev/").unwrap_or(field.key);
        let prefix = without_name_suffix(key);
        let label = prefix.map_or(key, |prefix| prefix.trim_end_matches(['.', '_', '-', ' ']));
        let is_twin = |other: &&Field<'_>| {
            let parts = prefix.and_then(|prefix| Some((prefix, other.key.split_at_checked(prefix.len())?)));
            parts.is_some_and(|(prefix, (start, rest))| {
                rest.eq_ignore_ascii_case("namespace") && start.eq_ignore_ascii_case(prefix)
            })
        };
        let namespace =
            subject.namespace.or_else(|| prefix.and_then(|_| record.fields.iter().find(is_twin)).map(|twin| twin.raw));
        let is_request =
            REQUEST_KEYS.iter().any(|known| known.eq_ignore_ascii_case(label) || known.eq_ignore_ascii_case(key));
        // A bare word under `key` or `resource` may be anything.
        let is_surely_a_name =
            || is_request && (prefix.is_some() || field.key != key || matches!(key, "cr" | "instance"));
        if namespace.is_none() && subject.kind.is_none() && kind::lookup(label).is_none() && !is_surely_a_name() {
            return;
        }
        let subject = Subject { namespace, ..subject };
        if is_request && self.reconciled.is_none() {
            self.reconciled = Some(subject);
        } else if !label.starts_with("current-") && !label.starts_with("related") && !label.contains('.') {
            let is_kind = !is_request && label.bytes().all(|byte| byte.is_ascii_alphabetic());
            self.add(Subject { kind: subject.kind.or(is_kind.then_some(label)), ..subject });
        }
    }

    /// With no better key: one that is named after the controller, or after a word of the message.
    fn guess(&mut self, record: &Record<'a>) {
        let is_topic = |field: &&Field<'a>| {
            let label = without_name_suffix(field.key).map(|prefix| prefix.trim_end_matches(['.', '_', '-']));
            let is_in_message =
                || record.message.split_ascii_whitespace().take(8).any(|word| word.eq_ignore_ascii_case(field.key));
            field.key == self.controller
                || (self.namespace.is_some()
                    && field.key != "namespace"
                    && !OF_THE_LOGGER.contains(&field.key)
                    && (label.is_some() || is_in_message()))
        };
        // A logger that is given a name and a namespace prints them side by side.
        let place = record.fields.iter().position(|field| matches!(field.key, "namespace" | "ns"));
        let beside = || {
            record
                .fields
                .get(place?.checked_sub(1)?)
                .filter(|field| is_name(field.raw) && !OF_THE_LOGGER.contains(&field.key))
        };
        if let Some(field) = record.fields.iter().filter(is_topic).find(|field| is_name(field.raw)).or_else(beside) {
            self.add(Subject::from_key(None, field.raw));
        }
    }

    fn add(&mut self, subject: Subject<'a>) {
        if is_name(subject.name) {
            let _ = self.others.try_push(subject);
        }
    }
}

/// For a line about a pass or a change that names nothing in any known way: the first value that can only be a name.
pub fn any_name<'a>(record: &Record<'a>, text: &str) -> Option<Subject<'a>> {
    let says_what = |key: &str| !OF_THE_LOGGER.contains(&key) || key == "name";
    let is_said = |name: &str| text.strip_suffix(name).is_some_and(|before| before.ends_with(" for "));
    let is_named = |field: &&Field<'a>| {
        says_what(field.key)
            && !NO_NAMES.iter().any(|word| field.key.to_ascii_lowercase().ends_with(word))
            && (is_plainly_a_name(field.raw) || (is_name(field.raw) && is_said(field.raw)))
    };
    record.fields.iter().find(is_named).map(|field| Subject { name: field.raw, ..Subject::default() })
}

/// The values of a pair of keys such as `oldSize` and `newSize`, and the word for what they are of.
pub fn step<'a>(record: &Record<'a>) -> Option<(&'a str, [&'a str; 2])> {
    const OLD: [&str; 6] = ["old", "original", "previous", "current", "existing", "actual"];
    const NEW: [&str; 4] = ["new", "desired", "expected", "target"];
    let topic = |field: &Field<'a>, starts: &[&str]| {
        let mut cuts = starts.iter().filter_map(|start| {
            field.key.split_at_checked(start.len()).filter(|(head, _)| head.eq_ignore_ascii_case(start))
        });
        cuts.next().map(|(_, rest)| rest.trim_start_matches([' ', '_', '-', '.']))
    };
    record.fields.iter().find_map(|old| {
        let of = topic(old, &OLD).filter(|of| !of.contains("eneration") && !of.contains("esourceVersion"))?;
        record.fields.iter().find(|new| topic(new, &NEW) == Some(of)).map(|new| (of, [old.raw, new.raw]))
    })
}

fn without_name_suffix(key: &str) -> Option<&str> {
    key.strip_suffix("name").or(key.strip_suffix("Name")).filter(|prefix| !prefix.is_empty())
}

/// `"name"`, `"ns/name"`, `{"name":…,"namespace":…}`, or any spelling that is known in prose.
fn reference_in<'a>(field: &Field<'a>) -> Option<Subject<'a>> {
    // The whole object, as the API gives it.
    if field.form == Form::Nested
        && let Some(metadata) =
            clip(field.raw, 128).cut("\"metadata\":{").filter(|(before, _)| before.matches('{').count() == 1)
    {
        let raw = &field.raw[metadata.0.len() + "\"metadata\":".len()..];
        return members_as_subject(raw);
    }
    if field.raw.len() > 400 {
        return None;
    }
    if field.form != Form::Nested {
        return if is_name(field.raw) {
            Some(Subject { name: field.raw, ..Subject::default() })
        } else {
            reference::parse(field.raw)
        };
    }
    members_as_subject(field.raw)
}

fn members_as_subject(text: &str) -> Option<Subject<'_>> {
    let mut subject = Subject { namespace: Some(""), ..Subject::default() };
    json::each_pair(text, |key, value| match key {
        "name" | "Name" => subject.name = value,
        "namespace" | "Namespace" => subject.namespace = Some(value),
        "kind" | "Kind" => subject.kind = Some(value).filter(|kind| !kind.is_empty()),
        _ => {}
    });
    is_name(subject.name).then_some(subject)
}
