//! Lists the files under the paths that the user gave, each once.

use std::collections::{BTreeSet, HashSet};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use walkdir::{DirEntry, WalkDir};

use crate::model::NO_SUCH_PATH;

pub struct Entry {
    /// `-` is stdin.
    pub path: PathBuf,
    pub named: bool,
    /// Why the walk could not go on here.
    pub error: Option<io::Error>,
}

pub fn is_stdin(path: &Path) -> bool {
    path.as_os_str() == "-"
}

pub fn is_pipe(path: &Path) -> bool {
    is_stdin(path) || path.metadata().is_ok_and(|found| !found.is_file() && !found.is_dir())
}

/// Lazy, so that reading can begin while a large tree is still being listed.
pub fn walk(mut paths: Vec<PathBuf>) -> impl Iterator<Item = Entry> + Send {
    let mut given = BTreeSet::new();
    paths.retain(|path| given.insert(if is_stdin(path) { path.clone() } else { real_path(path) }));
    let given = Arc::new(given);
    paths.into_iter().flat_map(move |path| {
        let is_folder = !is_stdin(&path) && path.is_dir();
        let inner = if is_folder { given_inside(&path, &given) } else { HashSet::new() };
        let mut files =
            is_folder.then(|| files_under(path.clone(), inner, given.clone())).into_iter().flatten().peekable();
        let is_missing = !is_stdin(&path) && path.try_exists().is_ok_and(|exists| !exists);
        let fault = if is_folder { Some("the folder holds no files") } else { is_missing.then_some(NO_SUCH_PATH) };
        let error = fault.map(io::Error::other);
        let is_bare = files.peek().is_none() && !(is_folder && holds_files(&path));
        is_bare.then_some(Entry { path, named: true, error }).into_iter().chain(files)
    })
}

fn holds_files(folder: &Path) -> bool {
    WalkDir::new(folder).follow_links(true).into_iter().flatten().any(|found| found.file_type().is_file())
}

/// What was given beside a folder and lies in it, spelled as its walk will find it.
fn given_inside(folder: &Path, given: &BTreeSet<PathBuf>) -> HashSet<PathBuf> {
    let root = real_path(folder);
    let later = given.range(root.clone()..).filter(|path| **path != root);
    later.map_while(|path| path.strip_prefix(&root).ok()).map(|inner| folder.join(inner)).collect()
}

fn files_under(
    folder: PathBuf,
    read_elsewhere: HashSet<PathBuf>,
    given: Arc<BTreeSet<PathBuf>>,
) -> impl Iterator<Item = Entry> {
    let mut targets = HashSet::new();
    // A link into what was given, as from /var/log/containers to /var/log/pods, leads to what is read anyway.
    // A cycle is let through, for the walk to report.
    let is_new = move |found: &DirEntry| {
        let Some(parent) = found.path().parent().filter(|_| found.depth() > 0 && found.path_is_symlink()) else {
            return !read_elsewhere.contains(found.path());
        };
        let target = real_path(found.path());
        let is_cycle = real_path(parent).starts_with(&target);
        is_cycle || (!target.ancestors().any(|path| given.contains(path)) && targets.insert(target))
    };
    let tree = WalkDir::new(&folder).follow_links(true).into_iter().filter_entry(is_new);
    tree.filter_map(move |found| match found {
        // Opening a FIFO or a device that happens to lie in a folder could block for ever.
        Ok(file) => file.file_type().is_file().then(|| Entry { path: file.into_path(), named: false, error: None }),
        Err(error) => {
            let path = error.path().unwrap_or(&folder).to_owned();
            let error =
                error.into_io_error().unwrap_or_else(|| io::Error::other("a link leads back to its own folder"));
            Some(Entry { path, named: false, error: Some(error) })
        }
    })
}

/// A path that leads nowhere stays as it is, to be reported when it is opened.
fn real_path(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}
