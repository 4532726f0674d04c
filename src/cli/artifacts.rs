//! `--artifact-dir`: the files that a CI system picks up, under the names that Prow looks for.

use std::fs;
use std::io::ErrorKind::NotFound;
use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use tempfile::NamedTempFile;

use super::options::Format;
use crate::input::OWN_ARTIFACTS;

pub struct ArtifactDir(PathBuf);

impl ArtifactDir {
    /// Creates the folder and proves that it can be written, so that a bad path fails before the work. An earlier
    /// run's files go now, or CI would take them for those of a run that fails or is killed.
    pub fn prepare(path: PathBuf) -> Result<ArtifactDir> {
        let dir = ArtifactDir(path);
        fs::create_dir_all(&dir.0).and_then(|()| dir.draft("")).with_context(|| dir.failure())?;
        for name in OWN_ARTIFACTS {
            ensure!(!dir.0.join(name).is_dir(), "{}: {name} is a folder", dir.failure());
            match fs::remove_file(dir.0.join(name)) {
                Err(error) if error.kind() == NotFound => {}
                removed => removed.with_context(|| dir.failure())?,
            }
        }
        Ok(dir)
    }

    /// No file gets its name until all are written whole.
    pub fn write(&self, render: impl Fn(Format) -> String) -> Result<()> {
        let drafts: io::Result<Vec<_>> =
            [Format::Junit, Format::Html, Format::Json].into_iter().map(|format| self.draft(&render(format))).collect();
        for (draft, name) in drafts.with_context(|| self.failure())?.into_iter().zip(OWN_ARTIFACTS) {
            draft.persist(self.0.join(name)).map_err(io::Error::from).with_context(|| self.failure())?;
        }
        Ok(())
    }

    fn draft(&self, text: &str) -> io::Result<NamedTempFile> {
        // Temporary files are private by default, and the uploader of artifacts may be another user.
        let mut draft = tempfile::Builder::new().make_in(&self.0, |path| fs::File::create_new(path))?;
        draft.write_all(text.as_bytes())?;
        Ok(draft)
    }

    fn failure(&self) -> String {
        format!("cannot write artifacts to {}", self.0.display())
    }
}
