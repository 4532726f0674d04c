//! `--require`: sources without which a run must not pass.

use globset::GlobMatcher;

use crate::model::{Source, SourceStatus};
use crate::normalize::name::controller_spellings;

/// A sentence on each glob that matches no source that was read whole and was long enough to judge.
pub fn unmet(globs: &[GlobMatcher], sources: &[Source]) -> Vec<String> {
    let objection = |glob: &GlobMatcher| {
        let matching = sources.iter().filter(|source| names(source).any(|name| glob.is_match(name)));
        let statuses: Vec<SourceStatus> = matching.map(|source| source.status).collect();
        let fault = match () {
            () if statuses.contains(&SourceStatus::Read) => return None,
            () if statuses.contains(&SourceStatus::TooShort) => "what matches is too short to judge",
            () if statuses.is_empty() => "no log of such a controller, and no such file with records, was found",
            () => "what matches is empty, unrecognised or not read to its end",
        };
        Some(format!("--require {} is not met: {fault}.", glob.glob()))
    };
    globs.iter().filter_map(objection).collect()
}

/// Its authors, its path, each ending of the path, and the folders and archives that hold it.
fn names(source: &Source) -> impl Iterator<Item = &str> {
    let path = source.source.as_str();
    let parts = path.match_indices('/').flat_map(|(at, _)| [&path[..at], &path[..=at], &path[at + 1..]]);
    source.authors().flat_map(controller_spellings).chain([path]).chain(parts)
}
