//! Finds objects on the shelf, and reads only those.

use std::cell::OnceCell;

use foldhash::HashMap;

use super::object::subject_of;
use super::snapshot::Snapshot;
use crate::input::Shelved;
use crate::model::Object;
use crate::normalize::kind;
use crate::parse::tree::{Node, Tree, Type};
use crate::parse::{Format, clean, json, outline};

/// The objects of one cluster, as they were when the input was taken.
pub struct Objects<'a> {
    by_namespace: HashMap<&'a str, Vec<(&'a Shelved, OnceCell<Tree>)>>,
}

impl<'a> Objects<'a> {
    pub fn new(shelved: impl Iterator<Item = &'a Shelved>) -> Objects<'a> {
        let mut by_namespace: HashMap<_, Vec<_>> = HashMap::default();
        for file in shelved {
            by_namespace.entry(file.address.namespace.as_str()).or_default().push((file, OnceCell::new()));
        }
        for files in by_namespace.values_mut() {
            files.sort_unstable_by(|(a, _), (b, _)| a.address.name.bytes().cmp(b.address.name.bytes()));
        }
        Objects { by_namespace }
    }

    pub fn is_empty(&self) -> bool {
        self.by_namespace.is_empty()
    }

    /// The latest copy. Namesakes in several groups are none of them known to be the one.
    pub fn get(&self, object: &Object) -> Option<Snapshot<'_>> {
        let (kind, name) = (object.kind.as_deref()?, object.name.as_str());
        let files = self.by_namespace.get(object.namespace.as_deref().unwrap_or_default())?;
        let named = |name: &'_ str| {
            let start = files.partition_point(|(file, _)| file.address.name.as_str() < name);
            &files[start..][..files[start..].partition_point(|(file, _)| file.address.name == name)]
        };
        let is_it = |found: &Snapshot<'_>| {
            found.subject.name == name && object.group.as_deref().is_none_or(|group| found.subject.group == Some(group))
        };
        let found = Vec::from_iter(of_kind(named(name).iter().chain(named("")), kind).filter(is_it));
        let is_one = found.iter().all(|other| other.subject.group == found[0].subject.group);
        found.into_iter().filter(|_| is_one).max_by_key(|found| (found.version(), found.file.source.as_str()))
    }

    /// Those of a kind in one namespace or in any, by name. A file that is named for an object is read only if
    /// `may_be_named` takes its name.
    pub fn all(&self, kind: &str, namespace: Option<&str>, may_be_named: impl Fn(&str) -> bool) -> Vec<Snapshot<'_>> {
        let spaces = self.by_namespace.iter().filter(|(space, _)| namespace.is_none_or(|wanted| **space == wanted));
        let files = spaces.flat_map(|(_, files)| files);
        let files = files.filter(|(file, _)| file.address.name.is_empty() || may_be_named(&file.address.name));
        let mut found = Vec::from_iter(of_kind(files, kind).filter(|found| may_be_named(found.subject.name)));
        found.sort_by_key(|found| (found.subject, std::cmp::Reverse(found.version())));
        found.dedup_by_key(|found| found.subject);
        found
    }
}

fn of_kind<'t>(
    files: impl Iterator<Item = &'t (&'t Shelved, OnceCell<Tree>)>,
    kind: &str,
) -> impl Iterator<Item = Snapshot<'t>> {
    let in_file = |(file, tree): &'t (&'t Shelved, OnceCell<Tree>)| {
        let root = tree.get_or_init(|| parse(file).unwrap_or_default()).root();
        let list = if root.of_type() == Type::List { root } else { root.get("items") };
        let snapshot = |node: Node<'t>| Some(Snapshot { file, node, subject: subject_of(node, None)? });
        list.children().chain([root]).filter_map(snapshot)
    };
    let is_of_kind =
        move |found: &Snapshot<'_>| found.subject.kind.is_some_and(|real| kind::is_spelling_of(kind, real));
    files.filter(move |(file, _)| file.address.holds(kind)).flat_map(in_file).filter(is_of_kind)
}

fn parse(file: &Shelved) -> Option<Tree> {
    let bytes = file.read().ok()?;
    let text = clean(&bytes);
    if file.format != Format::Yaml {
        return json::parse(&text).ok();
    }
    let unread: &[&str] = match () {
        () if file.address.holds("Pod") => &["managedFields", "annotations", "volumes", "status"],
        () if file.address.holds("InstallPlan") => &["plan"],
        () => &["spec", "data", "annotations", "currentHour"],
    };
    outline::read(&text, unread, 4).ok()
}
