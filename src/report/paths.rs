//! Shortens the paths of a bundle, which all start with the same hundred characters or more, and keeps the user's
//! folders out of a report that is to be posted.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::{MAIN_SEPARATOR, PathBuf};

use crate::model::Source;

/// A shorter folder is not worth a line to explain its absence.
const LONG_ROOT: usize = 60;
const MARK: &str = "…/";

/// The long folder that holds every source.
#[derive(Clone, Copy)]
pub struct Root<'a>(&'a str);

impl Root<'_> {
    pub fn of(sources: &[Source]) -> Option<Root<'_>> {
        let [first, others @ ..] = sources else { return None };
        let shared =
            |other: &Source| first.source.bytes().zip(other.source.bytes()).take_while(|(a, b)| a == b).count();
        let length = others.iter().map(shared).min()?;
        let slash = first.source.as_bytes()[..length].iter().rposition(|byte| *byte == b'/')?;
        (slash >= LONG_ROOT).then(|| Root(&first.source[..=slash]))
    }

    pub fn shorten(self, text: &str) -> String {
        text.replace(self.0, MARK)
    }

    pub fn legend(self) -> String {
        format!("{MARK} stands for {}", self.0)
    }
}

/// `text` with its paths shortened and a last paragraph that says how, where that makes it shorter.
pub fn abbreviate(text: String, sources: &[Source]) -> String {
    let shortened = Root::of(sources).map(|root| format!("{}{}\n\n", root.shorten(&text), root.legend()));
    shortened.filter(|shortened| shortened.len() < text.len()).unwrap_or(text)
}

/// The top folder of the must-gather that holds this file, with its last slash.
pub fn must_gather_of(path: &str) -> Option<&str> {
    let is_top = |rest: &str| {
        let parts = Vec::from_iter(rest.splitn(4, '/'));
        matches!(parts[..], ["namespaces", _, "pods" | "core", _] | ["cluster-scoped-resources", _, ..])
    };
    let mut starts = std::iter::once(0).chain(path.match_indices('/').map(|(slash, _)| slash + 1));
    starts.find(|start| is_top(&path[*start..])).map(|start| &path[..start])
}

/// The starts of paths that tell where the user keeps the input, longest first.
pub struct LocalFolders(Vec<String>);

impl LocalFolders {
    /// `given` are the paths on the command line. What tells several of them, or several bundles, apart is kept.
    pub fn of(given: &[PathBuf], sources: &[Source]) -> LocalFolders {
        let bundles: BTreeSet<&str> = sources.iter().filter_map(|source| must_gather_of(&source.source)).collect();
        // A part of a must-gather stands for the whole.
        let widened = |path: &PathBuf| {
            let path = path.to_string_lossy().replace(MAIN_SEPARATOR, "/");
            let is_part_of = |top: &&str| path.strip_prefix(top).is_some_and(|rest| rest.starts_with("namespaces/"));
            bundles.iter().copied().find(is_part_of).unwrap_or(&path).trim_end_matches('/').to_owned()
        };
        let given: BTreeSet<String> = given.iter().map(widened).collect();
        let mut folders = Vec::from_iter(given.iter().map(|path| path.trim_end_matches(|c| c != '/').to_owned()));
        if given.len() == 1 {
            folders.extend(given.iter().map(|only| format!("{only}/")));
        }
        if bundles.len() == 1 {
            folders.extend(bundles.into_iter().map(str::to_owned));
        }
        folders.retain(|folder| folder.len() > 1);
        folders.sort_by_key(|folder| Reverse(folder.len()));
        LocalFolders(folders)
    }

    /// `text` without these folders, wherever a word begins with one.
    pub fn remove_from(&self, text: &str) -> String {
        let (mut out, mut rest) = (String::new(), text);
        while !rest.is_empty() {
            rest = self.0.iter().find_map(|folder| rest.strip_prefix(folder.as_str())).unwrap_or(rest);
            let word = rest.split_inclusive([' ', '`', '"', '(']).next().unwrap_or_default();
            out += word;
            rest = &rest[word.len()..];
        }
        out
    }
}
