//! What recognisers say about a record: one thing that happened to one subject.

use super::{Cause, Excuse, Subject, Time};

#[derive(Clone, Debug, Default)]
pub struct Event<'a> {
    /// Its name is empty when the record is about nothing that could be named.
    pub subject: Subject<'a>,
    pub act: Act<'a>,
    pub strength: Strength,
    /// A hash of the message's fixed words. Each template is counted apart.
    pub template: u64,
    pub controller: &'a str,
    /// The user or field manager, where the record tells.
    pub writer: &'a str,
    /// The object whose reconcile did this to the subject.
    pub owner: Option<Subject<'a>>,
    /// The message, or a few words in its place.
    pub label: &'a str,
    pub at: Place<'a>,
}

/// What happened.
#[derive(Clone, Debug, Default)]
pub enum Act<'a> {
    /// The line says nothing that is understood.
    #[default]
    Mention,
    /// A reconcile started, or is under way. Lines with one `id` are one pass.
    Pass {
        id: Option<u64>,
    },
    PassEnd,
    Write {
        part: Part,
        effect: Effect,
        change: Change<'a>,
    },
    /// `occasion` tells creations apart that had different grounds.
    Create {
        naming: Naming,
        occasion: u64,
        change: Change<'a>,
    },
    Delete {
        naming: Naming,
    },
    Transition(Transition<'a>),
    Error {
        text: &'a str,
        print: Fingerprint,
        cause: Option<Cause>,
    },
    /// The subject moved on: to the commit, image or version that `to` stands for, or else by finishing a job or
    /// beginning a new life.
    Progress {
        to: Option<u64>,
    },
    Cycle(Cycle),
    /// The API server could not be reached.
    Outage,
    /// Something that repeats by design.
    Excused(Excuse),
}

/// How much an event proves, the least first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Strength {
    /// A person did it. That can be one side of a fight, but is no controller.
    ByHand,
    /// A verb in a message. It may be about a cache, or be printed on every pass.
    #[default]
    Hinted,
    /// The request was made, as many controllers do on each resync without looking.
    Requested,
    /// It is reported only when something was changed, though each change may have had its own reason.
    Reported,
    /// The controller found a difference, or did something that no healthy one does often.
    Asserted,
    /// The content is known, so the same change can be seen coming back.
    Proven,
    /// Done by a controller that acts only on a difference, once in each sync cycle.
    Cyclic,
}

/// The part of an object that a write touches.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Part {
    #[default]
    Spec,
    /// All of an object that its writer may be holding as a lock.
    OwnRecord,
    /// A part of the spec that follows the world, as a count of replicas follows the load.
    Following,
    Status,
}

#[derive(Clone, Copy, Debug)]
pub enum Effect {
    /// Two requests that name one version to replace prove that the first changed nothing.
    Unknown { replaces: Option<u64> },
    /// Equal `content` is the same change again. `counters` stands for numbers that may only be counting up.
    Changed { content: u64, counters: u64 },
    /// Nothing that matters changed; the cause says what did.
    Idle { values: u64 },
}

/// What a record shows of a change. Any part may be empty.
#[derive(Clone, Debug, Default)]
pub struct Change<'a> {
    /// Changed paths, one a line.
    pub fields: &'a str,
    pub cause: Option<Cause>,
    pub before: &'a str,
    pub after: &'a str,
    /// The changed lines of a diff, each as its sign, its path, a tab and its value.
    pub lines: &'a str,
    /// Why it was made, in the controller's words.
    pub reason: &'a str,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Naming {
    #[default]
    Own,
    /// Under its own name, by a controller that does so in every rollout.
    Rolled,
    /// One of a family with generated or numbered names. The subject stands for the family.
    Generated,
    /// A pod of one of the subject's revisions, which the occasion tells apart.
    OfRevision,
}

#[derive(Clone, Debug, Default)]
pub struct Transition<'a> {
    pub role: Role,
    /// The condition's type, or the name of the field or column.
    pub topic: &'a str,
    pub from: Option<&'a str>,
    pub to: &'a str,
    pub mood: Mood,
    /// The message that came with it.
    pub message: &'a str,
    /// The record is that of an onlooker, who did not make the change.
    pub is_hearsay: bool,
}

/// What it is that takes a new value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Role {
    #[default]
    State,
    Message,
    /// A number or setting that a controller chose.
    Value,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mood {
    #[default]
    Unknown,
    Good,
    /// On the way to another state, as in any rollout or scheduled run.
    Busy,
    Bad,
}

/// The marks of a controller that works in sync cycles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Cycle {
    /// One began that should find nothing to do.
    Steady,
    /// One began that installs or upgrades.
    Rollout,
    Succeeded,
}

/// Hashes of a text, from the loosest to the strictest.
#[derive(Clone, Copy, Debug, Default)]
pub struct Fingerprint {
    /// The words in any order, with volatile ones masked.
    pub normal: u64,
    /// The words in any order.
    pub wording: u64,
    pub raw: u64,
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
    /// A hash of the id of the request, which two servers may both log. Zero without one.
    pub request: u16,
    pub lag: Lag,
}

impl Default for Place<'_> {
    fn default() -> Self {
        Place { time: None, line: 0, text: "", repeats: 1, since: None, request: 0, lag: Lag::None }
    }
}

/// How far a source may be behind with the repeats of one event.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Lag {
    #[default]
    None,
    /// client-go's spam filter lets a burst through for each object, and then one Event in five minutes.
    Throttled,
    /// A running `events.k8s.io` series is written every half hour.
    Series,
}

impl<'a> Event<'a> {
    /// Its subject moved on, whatever else it says.
    pub fn progress(&self, to: Option<u64>) -> Event<'a> {
        Event { subject: self.subject, act: Act::Progress { to }, label: "progress", at: self.at, ..Event::default() }
    }
}

impl<'a> Act<'a> {
    pub const PASS: Act<'static> = Act::Pass { id: None };

    /// A write of which nothing more is known.
    pub fn write(part: Part) -> Act<'a> {
        Act::Write { part, effect: Effect::Unknown { replaces: None }, change: Change::default() }
    }

    /// A write that is the same as any other with this content.
    pub fn changed(part: Part, content: u64, change: Change<'a>) -> Act<'a> {
        Act::Write { part, effect: Effect::Changed { content, counters: 0 }, change }
    }

    pub fn create(naming: Naming) -> Act<'a> {
        Act::Create { naming, occasion: 0, change: Change::default() }
    }
}

impl<'a> Change<'a> {
    pub fn of(fields: &'a str) -> Change<'a> {
        Change { fields, ..Change::default() }
    }
}
