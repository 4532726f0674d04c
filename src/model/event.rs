//! What recognisers say about a record: one thing that happened to one object.

use std::hash::{Hash, Hasher};

use super::{Cause, Object, Time, same, same_if_any};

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
        let (namespace, name) = key.split_once('/').map_or((None, key), |(namespace, name)| (Some(namespace), name));
        Subject { group: None, kind, namespace, name }
    }

    pub fn is_kind(self, kind: &str) -> bool {
        self.kind == Some(kind)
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

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Action {
    /// A reconcile started, or is under way.
    Pass,
    PassEnd,
    /// The line is about the object and says nothing that is understood.
    #[default]
    Mention,
    Write,
    Create,
    Delete,
    /// A condition, phase or message took the value in `label`.
    State,
    Error,
    /// A line about no object that could be found.
    Untied,
    /// A sync cycle began in the state named by `aspect`, or succeeded.
    Cycle,
    /// The API server could not be reached.
    Outage,
}

impl Action {
    /// It says that work is going on, and nothing about what.
    pub fn is_weak(self) -> bool {
        matches!(self, Action::Pass | Action::PassEnd | Action::Mention | Action::Untied | Action::Outage)
    }
}

/// How sure it is that a write, create or delete reached the API server and was not asked for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Proof {
    /// A verb in a message. It may be a cache, a task name or a line that every pass prints.
    #[default]
    Claimed,
    /// The request was made, but what it changed is not known.
    Sent,
    /// The variant identifies the change, so a variant that comes back is the same change again.
    Content,
    /// Made by a controller that acts only on a difference, once in each sync cycle.
    Cyclic,
}

/// The part of an object that an event touches, where that changes how repeats are judged.
pub mod aspect {
    pub const SPEC: &str = "spec";
    pub const STATUS: &str = "status";
    /// A state that the log does not give a name to.
    pub const STATE: &str = "state";
    /// A part of the spec that follows the world, as a status does.
    pub const FOLLOWING: &str = "following";
    pub const PHASE: &str = "phase";
    /// Revisions that differ in nothing that matters; the variant's cause says in what.
    pub const NOISE: &str = "noise";
    /// Objects that replace each other under generated names.
    pub const GENERATED: &str = "generated";
    /// A copy of a ClusterServiceVersion.
    pub const COPY: &str = "copy";
    /// Passes that carry their own id.
    pub const IDENTIFIED: &str = "identified";
    pub const RECONCILING: &str = "Reconciling";
    /// The end of a sync cycle that had no errors.
    pub const SUCCEEDED: &str = "succeeded";
}

#[derive(Clone, Debug, Default)]
pub struct Event<'a> {
    pub subject: Subject<'a>,
    pub action: Action,
    pub proof: Proof,
    /// Events about one subject are counted apart by action, aspect, template and controller.
    pub aspect: &'a str,
    /// A hash of the message's fixed words.
    pub template: u64,
    pub controller: &'a str,
    /// The object whose reconcile did this to the subject.
    pub owner: Option<Subject<'a>>,

    /// A hash of the normalised content. The next four fields describe it.
    pub variant: u64,
    /// The state, or else the message.
    pub label: &'a str,
    pub writer: &'a str,
    /// Changed paths, one a line.
    pub fields: &'a str,
    pub cause: Option<Cause>,

    /// Tells two events of one variant apart: a hash of the raw text, a pass id or a resourceVersion.
    pub token: u64,
    /// A hash of the raw text's words in any order, or of an audited request's id.
    pub wording: u64,
    /// The error or value in full.
    pub detail: &'a str,
    /// The value that `detail` replaced, where the record shows both.
    pub replaced: &'a str,
    pub at: Place<'a>,
}

/// Where and when an event was seen.
#[derive(Clone, Copy, Debug)]
pub struct Place<'a> {
    pub time: Option<Time>,
    pub line: u64,
    /// The text to quote as evidence.
    pub text: &'a str,
    /// How many repeats this stands for, as in `uniq -c` output or an Event's count.
    pub repeats: u32,
    /// When the first of several repeats happened.
    pub since: Option<Time>,
}

impl Default for Place<'_> {
    fn default() -> Self {
        Place { time: None, line: 0, text: "", repeats: 1, since: None }
    }
}
