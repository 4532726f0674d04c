//! What a subject's neighbours do, which tells how far to believe a verb in a message.
//!
//! `Updating` is often printed for every object on every pass. It means more when the others do without it.

use foldhash::{HashMap, HashSet};

use crate::history::{History, Series, Track};
use crate::model::hash;
use crate::recognize::Action;

/// A subject stands out when it is this many times as busy as the usual one of its kind.
const LEAD: u64 = 5;

#[derive(Clone, Copy, Default)]
struct Activity {
    kind: u64,
    passes: u64,
    /// The count of its busiest track.
    most: u64,
}

/// Subjects and kinds are known by their hashes.
#[derive(Default)]
pub struct Neighbours {
    activity: HashMap<u64, Activity>,
    /// For each kind, how many are reconciled again and again, and how busy each is, in order.
    kinds: HashMap<u64, (usize, Vec<u64>)>,
    /// For each template, how many actors say it again and again.
    sayers: HashMap<u64, usize>,
    /// For each template, how many say it just once.
    said_once: HashMap<u64, usize>,
    /// The count of all deletions that are said again and again.
    deletions: u64,
    enough: u64,
}

impl Neighbours {
    /// `enough` repeats are "again and again".
    pub fn of(history: &History<'_>, enough: u64) -> Neighbours {
        let mut all = Neighbours { enough, ..Neighbours::default() };
        let mut said = HashSet::default();
        let deletions = history.tracks().filter(|track| matches!(track.shape().action, Action::Delete(_)));
        all.deletions = deletions.map(Track::count).filter(|count| *count >= enough).sum();
        for track in history.tracks().filter(|track| track.shape().is_about_object()) {
            let (shape, count) = (track.shape(), track.count());
            let activity = all.activity.entry(hash(shape.actor())).or_default();
            activity.kind = hash(shape.actor().kind);
            activity.most = activity.most.max(count);
            activity.passes = activity.passes.max(if shape.action.is_pass() { count } else { 0 });
            if count >= enough && shape.action.alters() && said.insert((shape.template, shape.actor())) {
                *all.sayers.entry(shape.template).or_default() += 1;
            }
            if count == 1 && shape.action.alters() {
                *all.said_once.entry(shape.template).or_default() += 1;
            }
        }
        for activity in all.activity.values() {
            let (reconciled, counts) = all.kinds.entry(activity.kind).or_default();
            *reconciled += usize::from(activity.passes >= enough);
            counts.push(activity.most);
        }
        all.kinds.values_mut().for_each(|(_, counts)| counts.sort_unstable());
        all
    }

    /// The line comes on a good share of its subject's passes. One that comes on few has its own reasons.
    pub fn is_habit(&self, series: &Series<'_>) -> bool {
        series.count() * 4 >= self.own(series).passes
    }

    /// How many others say the same again and again.
    pub fn alike(&self, series: &Series<'_>) -> usize {
        self.sayers.get(&series.shape.template).map_or(0, |sayers| sayers - 1)
    }

    /// The others are reconciled again and again too, and most do without the line.
    pub fn do_without(&self, series: &Series<'_>) -> bool {
        let reconciled = self.kinds.get(&hash(series.shape.actor().kind)).map_or(0, |(reconciled, _)| *reconciled);
        reconciled - usize::from(self.own(series).passes >= self.enough) > self.alike(series) * 3
    }

    /// Most that say the same say it once, so it is no line of every pass.
    pub fn say_it_once(&self, series: &Series<'_>) -> bool {
        self.said_once.get(&series.shape.template).is_some_and(|once| *once > self.alike(series) * 3)
    }

    /// The log deletes something, under whatever name, as often as this line creates.
    pub fn may_undo(&self, series: &Series<'_>) -> bool {
        matches!(series.shape.action, Action::Create(_)) && self.deletions >= series.count()
    }

    /// The others are left alone, so no timer drives this one.
    pub fn are_at_rest(&self, series: &Series<'_>) -> bool {
        let counts = self.kinds.get(&hash(series.shape.actor().kind)).map_or(&[][..], |(_, counts)| counts);
        counts.len() > 1 && counts[(counts.len() - 1) / 2] * LEAD <= series.count()
    }

    fn own(&self, series: &Series<'_>) -> Activity {
        self.activity.get(&hash(series.shape.actor())).copied().unwrap_or_default()
    }
}
