//! Suggests what a path that leads nowhere was meant to be.

use std::path::{Path, PathBuf};

use super::console;
use crate::input::is_stdin;

/// Two slips of the finger, or one in a short name.
const MOST_EDITS: usize = 2;
const CHARACTERS_PER_EDIT: usize = 4;

pub fn suggest_for(path: &Path) {
    if !is_stdin(path)
        && let Some(meant) = nearest_path(path)
    {
        console::say(&format!("{} does not exist; did you mean {}?", path.display(), meant.display()));
    }
}

/// The path with its first part that does not exist replaced by a neighbour of nearly that name.
fn nearest_path(path: &Path) -> Option<PathBuf> {
    let is_missing = |part: &&Path| part.file_name().is_some() && part.try_exists().is_ok_and(|exists| !exists);
    let missing = path.ancestors().take_while(is_missing).last()?;
    let (folder, typed) = (missing.parent()?, missing.file_name()?.to_str()?);
    let neighbours = Path::new(".").join(folder).read_dir().ok()?.flatten();
    let names = neighbours.filter_map(|entry| entry.file_name().into_string().ok());
    let (edits, name) = names.map(|name| (strsim::osa_distance(typed, &name), name)).min()?;
    let meant: PathBuf = folder.join(name).iter().chain(path.strip_prefix(missing).ok()?).collect();
    (edits <= MOST_EDITS.min(typed.len() / CHARACTERS_PER_EDIT) && meant.exists()).then_some(meant)
}
