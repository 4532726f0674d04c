//! All that any source says about objects that have the name of one that loops, whether they loop or not.

use foldhash::HashMap;

use super::draft::Draft;
use crate::history::{History, Track};
use crate::model::Object;
use crate::normalize::kind;
use crate::spread;

pub type Sighting<'a> = (&'a History<'a>, &'a Track);

/// By name, and then by namespace, as one name can be in very many of them.
#[derive(Default)]
pub struct Namesakes<'a>(HashMap<String, HashMap<Option<&'a str>, Vec<Sighting<'a>>>>);

impl<'a> Namesakes<'a> {
    pub fn of(drafts: &[Draft], histories: &'a [History<'a>], threads: usize) -> Namesakes<'a> {
        let mut all = Namesakes(drafts.iter().map(|draft| (draft.object.name.clone(), HashMap::default())).collect());
        let in_history = |history: &&'a History<'a>| {
            let tracks = history.tracks().filter(|track| all.0.contains_key(track.shape().subject().name));
            Vec::from_iter(tracks.map(|track| (*history, track)))
        };
        for sighting in spread::map(&Vec::from_iter(histories), threads, in_history).concat() {
            let subject = sighting.1.shape().subject();
            if let Some(spaces) = all.0.get_mut(subject.name) {
                spaces.entry(subject.namespace).or_default().push(sighting);
            }
        }
        all
    }

    /// Those of this name, in any namespace.
    pub fn named(&self, name: &str) -> impl Iterator<Item = Sighting<'a>> {
        self.0.get(name).into_iter().flat_map(|spaces| spaces.values().flatten().copied())
    }

    /// All that write, create or delete this object.
    pub fn writes_to(&self, object: &Object) -> Vec<Sighting<'a>> {
        let is_write = |(_, track): &Sighting<'_>| {
            let kinds = object.kind.as_deref().zip(track.shape().subject().kind);
            kinds.is_none_or(|(a, b)| a == b || kind::is_spelling_of(b, a)) && track.shape().action.alters()
        };
        self.near(object).into_iter().filter(is_write).collect()
    }

    /// Those of its name that may be in its namespace.
    pub fn near(&self, object: &Object) -> Vec<Sighting<'a>> {
        let (Some(namespace), Some(spaces)) = (object.namespace.as_deref(), self.0.get(&object.name)) else {
            return self.named(&object.name).collect();
        };
        let spaces: &HashMap<Option<&str>, Vec<Sighting<'a>>> = spaces;
        [Some(namespace), None].iter().filter_map(|namespace| spaces.get(namespace)).flatten().copied().collect()
    }
}
