//! All that any source says about objects that have the name of one that loops, whether they loop or not.

use foldhash::HashSet;

use super::draft::Draft;
use super::places::Places;
use crate::history::{History, Track};
use crate::model::Object;
use crate::normalize::kind;
use crate::spread;

pub type Sighting<'a> = (&'a History<'a>, &'a Track);

pub type Namesakes<'a> = Places<'a, Sighting<'a>>;

impl<'a> Namesakes<'a> {
    pub fn of(drafts: &[Draft], histories: &'a [History<'a>], threads: usize) -> Namesakes<'a> {
        let names = HashSet::from_iter(drafts.iter().map(|draft| draft.object.name.as_str()));
        let in_history = |history: &&'a History<'a>| {
            let tracks = history.tracks().filter(|track| names.contains(track.shape().subject().name));
            Vec::from_iter(tracks.map(|track| (*history, track)))
        };
        let mut all = Namesakes::default();
        for sighting in spread::map(&Vec::from_iter(histories), threads, in_history).concat() {
            let subject = sighting.1.shape().subject();
            all.add(subject.name, subject.namespace, sighting);
        }
        all
    }

    /// All that write, create or delete this object.
    pub fn writes_to(&self, object: &Object) -> Vec<Sighting<'a>> {
        let is_write = |(_, track): &Sighting<'_>| {
            let kinds = object.kind.as_deref().zip(track.shape().subject().kind);
            kinds.is_none_or(|(a, b)| a == b || kind::is_spelling_of(b, a)) && track.shape().action.alters()
        };
        self.near(object).into_iter().filter(is_write).collect()
    }
}
