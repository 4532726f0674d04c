//! What an event is about.

use std::hash::{Hash, Hasher};

use super::{Object, same, same_if_any};

/// An [`Object`] that borrows from the record.
#[derive(Clone, Copy, Debug, Default, Eq, PartialOrd, Ord)]
pub struct Subject<'a> {
    pub group: Option<&'a str>,
    /// A kind in lower case is only a hint, such as a plural from an audit log.
    pub kind: Option<&'a str>,
    pub namespace: Option<&'a str>,
    pub name: &'a str,
}

impl PartialEq for Subject<'_> {
    fn eq(&self, other: &Self) -> bool {
        same(self.name, other.name)
            && same_if_any(self.namespace, other.namespace)
            && same_if_any(self.kind, other.kind)
            && same_if_any(self.group, other.group)
    }
}

impl Hash for Subject<'_> {
    #[inline(always)]
    fn hash<H: Hasher>(&self, state: &mut H) {
        let scope = [self.group, self.kind, self.namespace];
        state.write_u8(scope.iter().fold(0, |known, part| known << 1 | u8::from(part.is_some())));
        scope.iter().flatten().for_each(|part| state.write(part.as_bytes()));
        state.write(self.name.as_bytes());
    }
}

impl<'a> Subject<'a> {
    /// Reads `namespace/name`, `/name` (cluster-scoped) or `name` (scope unknown).
    pub fn from_key(kind: Option<&'a str>, key: &'a str) -> Subject<'a> {
        let (namespace, name) =
            key.bytes().position(|byte| byte == b'/').map_or((None, key), |at| (Some(&key[..at]), &key[at + 1..]));
        Subject { group: None, kind, namespace, name }
    }

    pub fn is_kind(self, kind: &str) -> bool {
        self.kind == Some(kind)
    }

    /// In any spelling.
    pub fn is_a_pod(self) -> bool {
        self.kind.is_some_and(|kind| kind.eq_ignore_ascii_case("Pod") || kind == "pods")
    }

    /// A pod or a node, which the kubelet reports on and retries at a pace of its own.
    pub fn is_run_by_kubelet(self) -> bool {
        matches!(self.kind, Some("Pod" | "Node"))
    }

    /// The Lease that would stand beside this object if it were a lock of the older kind.
    pub fn as_lease(self) -> Option<Subject<'a>> {
        let may_be_lock = matches!(self.kind, Some("ConfigMap" | "Endpoints") | None);
        may_be_lock.then_some(Subject { group: Some("coordination.k8s.io"), kind: Some("Lease"), ..self })
    }

    pub fn to_object(self) -> Object {
        Object {
            group: self.group.map(str::to_owned),
            kind: self.kind.map(str::to_owned),
            namespace: self.namespace.map(str::to_owned),
            name: self.name.to_owned(),
        }
    }
}
