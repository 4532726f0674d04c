//! The identity of a Kubernetes object, as far as the input tells it.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Subject;

/// A part is `null` when the input does not tell, and `""` for the core group or cluster scope.
#[derive(Clone, Debug, Default, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Object {
    pub group: Option<String>,
    pub kind: Option<String>,
    pub namespace: Option<String>,
    pub name: String,
}

impl PartialEq for Object {
    fn eq(&self, other: &Object) -> bool {
        self.as_subject() == other.as_subject()
    }
}

impl Hash for Object {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.as_subject().hash(state);
    }
}

/// Part by part. Empty texts, such as the core group, are slow to compare: see [`super::same`].
impl Ord for Object {
    fn cmp(&self, other: &Object) -> Ordering {
        fn parts(object: &Object) -> impl Ord {
            let scope = [&object.group, &object.kind, &object.namespace];
            (scope.map(|part| part.as_deref().map(|text| (!text.is_empty()).then_some(text))), &object.name)
        }
        parts(self).cmp(&parts(other))
    }
}

impl PartialOrd for Object {
    fn partial_cmp(&self, other: &Object) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Object {
    /// True when no known part of the group, kind and namespace differs. Names are not compared.
    pub fn scope_fits(&self, other: &Object) -> bool {
        let fits = |a: &Option<String>, b: &Option<String>| match (a, b) {
            (Some(a), Some(b)) => a.eq_ignore_ascii_case(b),
            _ => true,
        };
        fits(&self.group, &other.group) && fits(&self.kind, &other.kind) && fits(&self.namespace, &other.namespace)
    }

    pub fn may_share_namespace(&self, other: &Object) -> bool {
        self.namespace.is_none() || other.namespace.is_none() || self.namespace == other.namespace
    }

    pub fn as_subject(&self) -> Subject<'_> {
        let Object { group, kind, namespace, name } = self;
        Subject { group: group.as_deref(), kind: kind.as_deref(), namespace: namespace.as_deref(), name }
    }

    /// `namespace/name`, or the name alone.
    pub fn key(&self) -> String {
        Object { kind: None, ..self.clone() }.to_string()
    }

    pub fn is_kind(&self, kind: &str) -> bool {
        self.as_subject().is_kind(kind)
    }
}

/// `Kind namespace/name`, less the parts that are unknown.
impl fmt::Display for Object {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(kind) = &self.kind {
            write!(out, "{kind} ")?;
        }
        if let Some(namespace) = self.namespace.as_deref().filter(|namespace| !namespace.is_empty()) {
            write!(out, "{namespace}/")?;
        }
        out.write_str(&self.name)
    }
}
