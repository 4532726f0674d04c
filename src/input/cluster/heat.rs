//! Decides which objects change often enough to be watched in full.

use std::time::Duration;

use foldhash::HashMap;
use tokio::task::AbortHandle;
use tokio::time::Instant;

const FULL_WATCHES: usize = 64;
/// A thousand objects in one storm have one story, and must leave room for other stories.
const FULL_WATCHES_OF_A_RESOURCE: usize = 16;
/// A new object is written several times as its controllers take it up.
const YOUTH: Duration = Duration::from_secs(10);
const CHANGES_IN_YOUTH: f64 = 8.0;
/// Heat is a count of changes, in which one that is this old weighs a third.
const COOLING: Duration = Duration::from_secs(60);
const HEAT_TO_DISPLACE: f64 = 4.0;
const RETRY_AFTER: Duration = Duration::from_secs(10);
const FORGET_AFTER: Duration = Duration::from_secs(30 * 60);

/// The objects that have changed lately, by a hash of their resource, namespace and name.
#[derive(Default)]
pub struct Heat {
    objects: HashMap<u64, Seen>,
    full_watches: HashMap<u64, FullWatch>,
}

struct Seen {
    heat: f64,
    changed: Instant,
    /// The end of its youth, or of the wait after a full watch failed.
    spared_until: Instant,
    has_failed: bool,
    /// The newest resourceVersion that was passed on, and whether the full watch brought it.
    newest: (u64, bool),
}

struct FullWatch {
    resource: u64,
    task: AbortHandle,
    is_flowing: bool,
}

impl Seen {
    fn heat(&self) -> f64 {
        self.heat * (-self.changed.elapsed().div_duration_f64(COOLING)).exp()
    }
}

impl Heat {
    /// Counts a change, and says whether the object had changed before.
    pub fn count(&mut self, object: u64, is_new: bool) -> bool {
        let (now, is_known) = (Instant::now(), self.objects.contains_key(&object));
        let blank = Seen { heat: 0.0, changed: now, spared_until: now, has_failed: false, newest: (0, false) };
        let seen = self.objects.entry(object).or_insert(blank);
        (seen.heat, seen.changed) = (seen.heat() + 1.0, now);
        if is_new {
            (seen.heat, seen.spared_until) = (0.0, now + YOUTH);
        }
        is_known
    }

    /// Two watches bring the same revisions, and either may be ahead. Each is passed on once and in order, except
    /// that the first in full may repeat the last without content.
    pub fn is_news(&mut self, object: u64, version: Option<u64>, is_full: bool) -> bool {
        let is_flowing = self.full_watches.get_mut(&object).is_some_and(|watch| {
            watch.is_flowing |= is_full;
            watch.is_flowing
        });
        if is_flowing && !is_full {
            return false;
        }
        let Some((seen, version)) = self.objects.get_mut(&object).zip(version) else { return true };
        let is_news = (version, is_full) > seen.newest || !(is_full || seen.newest.1);
        if is_news {
            seen.newest = (version, is_full);
        }
        is_news
    }

    /// Calls `start` if the object deserves a full watch and there is room for it, or a much cooler one makes room.
    pub fn consider(&mut self, object: u64, resource: u64, start: impl FnOnce() -> AbortHandle) {
        let Some(seen) = self.objects.get(&object).filter(|_| !self.full_watches.contains_key(&object)) else { return };
        if seen.spared_until > Instant::now() && (seen.has_failed || seen.heat < CHANGES_IN_YOUTH) {
            return;
        }
        let alike = self.full_watches.values().filter(|watch| watch.resource == resource).count();
        let is_crowded = alike >= FULL_WATCHES_OF_A_RESOURCE;
        if is_crowded || self.full_watches.len() >= FULL_WATCHES {
            let rivals = self.full_watches.iter().filter(|(_, watch)| !is_crowded || watch.resource == resource);
            let heats = rivals.map(|(rival, _)| (*rival, self.objects.get(rival).map_or(0.0, Seen::heat)));
            match heats.min_by(|a, b| a.1.total_cmp(&b.1)) {
                Some((coolest, heat)) if seen.heat > HEAT_TO_DISPLACE.max(heat * 2.0) => self.end(coolest),
                _ => return,
            }
        }
        self.full_watches.insert(object, FullWatch { resource, task: start(), is_flowing: false });
    }

    /// The object's metadata is passed on again.
    pub fn fail(&mut self, object: u64) {
        self.end(object);
        if let Some(seen) = self.objects.get_mut(&object) {
            (seen.has_failed, seen.spared_until) = (true, Instant::now() + RETRY_AFTER);
        }
    }

    pub fn forget_cold(&mut self) {
        let cold: Vec<_> = self.objects.extract_if(|_, seen| seen.changed.elapsed() > FORGET_AFTER).collect();
        cold.into_iter().for_each(|(object, _)| self.end(object));
    }

    pub fn full_watches(&self) -> usize {
        self.full_watches.len()
    }

    fn end(&mut self, object: u64) {
        self.full_watches.remove(&object).inspect(|watch| watch.task.abort());
    }
}
