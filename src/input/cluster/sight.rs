//! Keeps account of what could not be seen, and for how long.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use http::StatusCode;
use tokio::time::Instant;

use super::api::Failure;
use super::discovery::Resource;

/// A watch that is back within this time has gone on from its last version, or missed next to nothing.
const BLINK: Duration = Duration::from_secs(3);
const MOST_NAMED: usize = 60;

/// How one watch, or the server as a whole, has fared.
#[derive(Default)]
pub struct Sight {
    has_seen: Cell<bool>,
    blind_since: Cell<Option<Instant>>,
    blind_before: Cell<Duration>,
    failure: RefCell<Option<Failure>>,
}

impl Sight {
    pub fn lose(&self, failure: &Failure) {
        self.blind_since.update(|since| since.or(Some(Instant::now())));
        self.failure.replace(Some(failure.clone()));
    }

    /// True if it had been lost.
    pub fn regain(&self) -> bool {
        let since = self.blind_since.take();
        if self.has_seen.replace(true) {
            self.blind_before.update(|before| before + since.map_or(Duration::ZERO, |since| since.elapsed()));
        }
        since.is_some()
    }

    pub fn has_seen(&self) -> bool {
        self.has_seen.get()
    }

    pub fn sees(&self) -> bool {
        self.has_seen() && self.blind_since.get().is_none()
    }

    /// It works, or fails for a reason that will not be over in a moment.
    pub fn is_settled(&self) -> bool {
        self.has_seen() || self.failure().is_some_and(|failure| !failure.is(StatusCode::TOO_MANY_REQUESTS))
    }

    /// A server that has just restarted refuses for a moment what it allowed before, so only a first answer is final.
    pub fn is_refused(&self) -> bool {
        let refusals = [StatusCode::FORBIDDEN, StatusCode::METHOD_NOT_ALLOWED, StatusCode::NOT_ACCEPTABLE];
        !self.has_seen() && self.failure().is_some_and(|failure| refusals.iter().any(|status| failure.is(*status)))
    }

    pub fn failure(&self) -> Option<Failure> {
        self.failure.borrow().clone()
    }

    pub fn cause(&self) -> String {
        self.failure().map_or("the server did not get round to it".to_owned(), |failure| failure.to_string())
    }

    /// How long it was blind after it had first seen, unless that was only a blink.
    pub fn gap(&self) -> Option<Duration> {
        let now = self.blind_since.get().map_or(Duration::ZERO, |since| since.elapsed());
        Some(self.blind_before.get() + now).filter(|gap| *gap > BLINK)
    }

    /// It is blind now, or was for most of a run of this length.
    pub fn is_lost(&self, length: Duration) -> bool {
        !self.sees() || self.gap().is_some_and(|gap| gap > length / 2)
    }

    fn is_forbidden(&self) -> bool {
        self.is_refused() && self.failure().is_some_and(|failure| failure.is(StatusCode::FORBIDDEN))
    }
}

pub type Watched<'a> = (&'a Resource, &'a Sight);

/// Any user may watch a few cluster-wide resources, and Leases are never judged, so those do not count.
pub fn is_anything_allowed(watched: &[Watched<'_>]) -> bool {
    watched.iter().any(|(resource, sight)| resource.is_namespaced && resource.kind != "Lease" && !sight.is_forbidden())
}

/// Why "clean" would be a guess after watching these for so long.
pub fn blocker(watched: &[Watched<'_>], length: Duration) -> Option<String> {
    let allowed: Vec<&Watched<'_>> = watched.iter().filter(|(_, sight)| !sight.is_forbidden()).collect();
    if !is_anything_allowed(watched) {
        let advice = "If your rights are in one namespace, name it with -n.";
        return Some(format!("This user may not list and watch any namespaced resource. {advice}"));
    }
    let blind: Vec<&Sight> = allowed.iter().map(|(_, sight)| *sight).filter(|sight| sight.is_lost(length)).collect();
    (blind.len() * 2 > allowed.len())
        .then(|| format!("Most watches were down at the end, or for most of the time: {}.", blind[0].cause()))
}

pub fn notes(watched: &[Watched<'_>]) -> Vec<String> {
    let mut notes = Vec::new();
    let (forbidden, allowed): (Vec<Watched<'_>>, Vec<_>) = watched.iter().partition(|(_, sight)| sight.is_forbidden());
    if !forbidden.is_empty() {
        notes
            .push(format!("This user may not list and watch {}, so no loop in them could be seen.", names(&forbidden)));
    }
    let mut unseen: BTreeMap<Option<StatusCode>, Vec<Watched<'_>>> = BTreeMap::new();
    let mut interrupted = Vec::new();
    for (resource, sight) in allowed {
        if !sight.has_seen() {
            unseen.entry(sight.failure().and_then(|failure| failure.status)).or_default().push((resource, sight));
        } else if sight.gap().is_some() {
            interrupted.push((resource, sight));
        }
    }
    notes.extend(unseen.values().map(|alike| format!("Could not watch {}: {}.", names(alike), alike[0].1.cause())));
    if let Some((gap, worst)) = interrupted.iter().filter_map(|(_, it)| Some((it.gap()?, it))).max_by_key(|it| it.0) {
        let which = if interrupted.len() * 2 > watched.len() { "most resources".into() } else { names(&interrupted) };
        notes.push(format!(
            "The watch of {which} was down for up to {}, so changes may be missing: {}.",
            in_words(gap),
            worst.cause()
        ));
    }
    notes
}

pub fn in_words(length: Duration) -> String {
    humantime::format_duration(Duration::from_secs(length.as_secs())).to_string()
}

/// The core group comes first.
fn names(watched: &[Watched<'_>]) -> String {
    let resources: BTreeSet<&Resource> = watched.iter().map(|(resource, _)| *resource).collect();
    listed(resources.into_iter().map(Resource::name))
}

pub fn listed(mut names: impl Iterator<Item = String>) -> String {
    let named = names.by_ref().take(MOST_NAMED).collect::<Vec<_>>().join(", ");
    match names.count() {
        0 => named,
        more => format!("{named} and {more} more"),
    }
}
