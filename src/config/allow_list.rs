//! The `[[allow]]` entries, filed by name and namespace, since a baseline may have tens of thousands.

use foldhash::HashMap;

use super::allow::Allowance;
use super::pattern::Pattern;
use crate::model::{Object, hash};
use crate::normalize::name::{possible_stems, stem};

#[derive(Debug, Default)]
pub struct AllowList {
    pub entries: Vec<Allowance>,
    /// Places in `entries`, by the hashes of a name and a namespace. `None` stands for a glob, or no such key.
    by_place: HashMap<(Option<u64>, Option<u64>), Vec<usize>>,
    /// The same by name alone, for objects whose namespace is unknown.
    by_name: HashMap<Option<u64>, Vec<usize>>,
}

impl AllowList {
    pub fn new(entries: Vec<Allowance>) -> AllowList {
        let mut list = AllowList::default();
        for (index, entry) in entries.iter().enumerate() {
            let [name, namespace] = [&entry.name, &entry.namespace].map(|key| key.as_ref().and_then(Pattern::word));
            let mut names = name.map_or(vec![None], |name| possible_stems(name).map(key).to_vec());
            names.dedup();
            for name in names {
                list.by_place.entry((name, namespace.and_then(key))).or_default().push(index);
                list.by_name.entry(name).or_default().push(index);
            }
        }
        AllowList { entries, ..list }
    }

    /// The entries that may be about this object, in the order of the file.
    pub fn candidates(&self, object: &Object) -> impl Iterator<Item = &Allowance> {
        let mut found: Vec<usize> = Vec::new();
        if !self.entries.is_empty() {
            for name in [key(&object.name), key(stem(object)), None] {
                let lists = match object.namespace.as_deref() {
                    Some(namespace) => [key(namespace), None].map(|namespace| self.by_place.get(&(name, namespace))),
                    None => [self.by_name.get(&name), None],
                };
                found.extend(lists.into_iter().flatten().flatten());
            }
        }
        found.sort_unstable();
        found.dedup();
        found.into_iter().map(|index| &self.entries[index])
    }
}

fn key(word: &str) -> Option<u64> {
    Some(hash(word.to_ascii_lowercase()))
}
