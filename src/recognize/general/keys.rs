//! The object, and what was done to it, in a record's structured keys.

use arrayvec::ArrayVec;

use super::prose::{self, Prose};
use super::vocabulary;
use crate::model::{Action, Subject};
use crate::normalize::kind;
use crate::parse::fields::{Field, Form};
use crate::parse::{Record, json};

#[derive(Default)]
pub struct Keys<'a> {
    /// The object under reconcile, where the keys say that it is.
    pub reconciled: Option<Subject<'a>>,
    /// Other objects, in order.
    pub others: ArrayVec<Subject<'a>, 4>,
    pub namespace: Option<&'a str>,
    pub pass_id: Option<&'a str>,
    pub error: Option<Field<'a>>,
    pub diff: Option<Field<'a>>,
    pub operation: Option<Action>,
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
        let (mut group, mut own_kind, mut reference) = (None, None, None);
        for field in &record.fields {
            let value = field.raw;
            match field.key {
                "controller" => self.controller = value,
                "controllerGroup" | "reconciler group" | "reconcilerGroup" => group = Some(value),
                "controllerKind" | "reconciler kind" | "reconcilerKind" => own_kind = Some(value),
                "reconcileID" => self.pass_id = Some(value),
                "name" | "Name" if first.name.is_empty() => first.name = value,
                "name" | "Name" => last.name = value,
                "namespace" | "Namespace" | "ns" if first.namespace.is_none() => first.namespace = Some(value),
                "namespace" | "Namespace" | "ns" => last.namespace = Some(value),
                "error" | "err" | "exception" if !matches!(value, "" | "null" | "<nil>") => self.error = Some(*field),
                "diff" | "patch" | "changes" => self.diff = Some(*field),
                "output" if field.form == Form::Nested => self.outcomes = Some(value),
                "operation" | "op" | "result" | "res" | "Operation" => self.operation = vocabulary::operation(value),
                "kind" | "Kind" | "gvk" | "resourceKind" => last.kind = Some(prose::type_name(value)),
                "type" if value.contains('.') => last.kind = Some(prose::type_name(value)),
                "type" | "condition" | "conditionType" => self.condition = Some(value),
                "status" => self.status = Some(value),
                "old" | "oldValue" | "current" | "currentValue" | "from" | "before" | "oldStatus" | "oldPhase"
                | "oldState" => self.old_and_new[0] = Some(value),
                "new" | "newValue" | "desired" | "to" | "after" | "newStatus" | "newPhase" | "newState" => {
                    self.old_and_new[1] = Some(value)
                }
                "id" | "v" | "phase" | "reason" | "source" | "path" | "file" | "image" | "url" | "branch" | "repo"
                | "apiVersion" | "revision" => {}
                // Its name and namespace follow as keys of their own, but klog keeps only the last of each.
                key if Some(key) == own_kind => reference = Some(*field),
                _ => self.read_reference(field, record),
            }
        }
        self.namespace = first.namespace;
        if let Some(own) = reference.filter(|field| field.form != Form::Nested).and_then(|field| reference_in(&field))
            && own.name != first.name
        {
            last = Subject { kind: last.kind, ..first };
            first = Subject { namespace: own.namespace.or(Some("")), ..own };
        }
        if !first.name.is_empty() {
            if self.reconciled.is_none()
                && (own_kind.is_some() || self.pass_id.is_some() || !self.controller.is_empty())
            {
                self.reconciled =
                    Some(Subject { kind: last.kind.filter(|_| last.name.is_empty() && own_kind.is_none()), ..first });
            } else if first.namespace.is_some() || last.kind.is_some() {
                self.add(Subject { kind: last.kind, ..first });
            }
        }
        if !last.name.is_empty() {
            self.add(last);
        }
        if let Some(subject) = &mut self.reconciled {
            *subject = Subject {
                group: group.or(subject.group),
                kind: own_kind.or(subject.kind).or(last.kind.filter(|_| first.name.is_empty())),
                ..*subject
            };
        }
        for other in &mut self.others {
            other.namespace = other.namespace.or(first.namespace);
        }
    }

    /// The controller's name, from its own key or else from the logger's name.
    pub fn controller(&self, logger: &'a str) -> &'a str {
        let in_logger =
            || logger.rsplit(['.', '/']).next().filter(|_| logger.contains("ontroller")).unwrap_or_default();
        if self.controller.is_empty() { in_logger() } else { self.controller }
    }

    /// A condition or phase and its new value.
    pub fn state(&self, prose: &Prose<'a>) -> Option<(&'a str, &'a str)> {
        let is_state = |value: &&str| prose::is_state(value);
        match (self.condition, self.status.filter(is_state), self.old_and_new.map(|value| value.filter(is_state))) {
            (condition, _, [Some(old), Some(new)]) if old != new => Some((condition.unwrap_or(prose.topic), new)),
            (Some(condition), Some(status), _) => Some((condition, status)),
            _ => None,
        }
    }

    fn read_reference(&mut self, field: &Field<'a>, record: &Record<'a>) {
        let key = field.key;
        let split = ["name", "Name"].iter().find_map(|suffix| key.strip_suffix(suffix)).filter(|_| key.len() > 4);
        let is_request = |key: &str| {
            [
                "request",
                "req",
                "key",
                "object",
                "object.ref",
                "obj",
                "item",
                "resource",
                "cr",
                "namespacedName",
                "namespaced",
                "instance",
            ]
            .iter()
            .any(|known| known.eq_ignore_ascii_case(key))
        };
        let (label, subject) = match (split, reference_in(field)) {
            (_, Some(subject)) if subject.namespace.is_some() || field.form == Form::Nested => (key, subject),
            (Some(prefix), Some(subject)) => {
                let is_twin = |other: &&Field<'_>| {
                    other.key.strip_prefix(prefix).is_some_and(|rest| rest.eq_ignore_ascii_case("namespace"))
                };
                let namespace = record.fields.iter().find(is_twin).map(|twin| twin.raw);
                let label = prefix.trim_end_matches(['.', '_', '-', ' ']);
                if namespace.is_none() && kind::lookup(label).is_none() {
                    return;
                }
                (label, Subject { namespace, ..subject })
            }
            (None, Some(subject)) if kind::lookup(key).is_some() || (is_request(key) && subject.kind.is_some()) => {
                (key, subject)
            }
            _ => return,
        };
        if is_request(label) && self.reconciled.is_none() {
            self.reconciled = Some(subject);
        } else if is_request(label) {
            self.add(subject);
        } else if label.bytes().all(|byte| byte.is_ascii_alphabetic()) {
            self.add(Subject { kind: subject.kind.or(Some(label)), ..subject });
        }
    }

    fn add(&mut self, subject: Subject<'a>) {
        if prose::is_name(subject.name) {
            let _ = self.others.try_push(subject);
        }
    }
}

/// `"name"`, `"ns/name"`, `{"name":…,"namespace":…}`, or any spelling that is known in prose.
fn reference_in<'a>(field: &Field<'a>) -> Option<Subject<'a>> {
    if field.form != Form::Nested {
        return prose::reference(field.raw)
            .or_else(|| prose::is_name(field.raw).then(|| Subject::from_key(None, field.raw)));
    }
    if field.raw.len() > 400 {
        return None;
    }
    let mut subject = Subject { namespace: Some(""), ..Subject::default() };
    let mut take = |key: &str, value: &'a str| match key {
        "name" | "Name" => subject.name = value,
        "namespace" | "Namespace" => subject.namespace = Some(value),
        "kind" => subject.kind = Some(value),
        _ => {}
    };
    if field.raw.starts_with("{\"") {
        json::each_member(field.raw, |member| take(member.key, member.raw));
    } else if let Some(members) = field.raw.strip_prefix('{') {
        members
            .trim_end_matches('}')
            .split(' ')
            .filter_map(|pair| pair.split_once(':'))
            .for_each(|(key, value)| take(key, value));
    }
    prose::is_name(subject.name).then_some(subject)
}
