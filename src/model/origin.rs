//! Where a stream of records came from.

use std::hash::{Hash, Hasher};

use super::{same, same_if_any};

/// The container that wrote a log, as far as a path or an envelope tells.
#[derive(Clone, Debug, Default, Eq, PartialOrd, Ord)]
pub struct Container {
    pub namespace: Option<String>,
    pub pod: String,
    pub name: String,
}

impl PartialEq for Container {
    fn eq(&self, other: &Self) -> bool {
        same(&self.pod, &other.pod)
            && same(&self.name, &other.name)
            && same_if_any(self.namespace.as_deref(), other.namespace.as_deref())
    }
}

impl Hash for Container {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.namespace, &self.pod, &self.name).hash(state);
    }
}

impl Container {
    /// From the name of a link in `/var/log/containers`: `POD_NAMESPACE_CONTAINER-ID.log`.
    pub fn of_link(file: &str) -> Option<Container> {
        let [pod, namespace, name_and_id] = file.strip_suffix(".log")?.split('_').collect::<Vec<_>>()[..] else {
            return None;
        };
        let name = name_and_id.rsplit_once('-')?.0.to_owned();
        Some(Container { namespace: Some(namespace.to_owned()), pod: pod.to_owned(), name })
    }
}

#[derive(Clone, Debug, Default)]
pub struct Origin {
    /// The path, through any archives.
    pub name: String,
    /// The user named it, so it must not be passed over in silence.
    pub named: bool,
    pub container: Option<Container>,
}
