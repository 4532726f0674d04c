//! The identity of a Kubernetes object, as far as the input tells it.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Subject;

/// A part is `null` when the input does not tell, and `""` for the core group or cluster scope.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Object {
    pub group: Option<String>,
    pub kind: Option<String>,
    pub namespace: Option<String>,
    pub name: String,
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
