//! Hands the same bytes to the pipeline and to the file that `--save` names, so that both give the same findings.

use std::cell::RefCell;
use std::fs::File;
use std::io::{self, PipeWriter, Read, Seek, Write};
#[cfg(unix)]
use std::os::fd::OwnedFd as Owned;
#[cfg(windows)]
use std::os::windows::io::OwnedHandle as Owned;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use flate2::Compression;
use flate2::write::GzEncoder;
use serde::Serialize;
use tempfile::NamedTempFile;

use super::manifest::Manifest;
use crate::model::SECOND;

/// Not `cluster`, which on a command line is the command.
const FOLDER: &str = "capture";

#[derive(Clone, Copy)]
pub enum Stream {
    Manifest,
    Watch,
    Events,
    Logs,
}

/// In the order of [`Stream`].
const FILES: [&str; 4] = ["manifest.json", "watch.jsonl", "events.jsonl", "logs.jsonl"];

/// One of the capture's files, while it is being written.
pub struct Feed {
    pub name: String,
    pub pipe: File,
}

pub struct Recorder {
    pipes: RefCell<Vec<PipeWriter>>,
    saving: Option<Saving>,
}

/// A tar gives each file's size before its content, so the streams wait in files that have no name.
struct Saving {
    path: PathBuf,
    spools: Vec<File>,
    error: RefCell<Option<io::Error>>,
}

impl Recorder {
    /// A path that cannot be written fails here, before the work.
    pub fn new(save: Option<&Path>) -> Result<(Recorder, Vec<Feed>)> {
        let saving = save.map(|path| Saving::prepare(path).with_context(|| failure(path))).transpose()?;
        let archive = save.map(|path| format!("{}/", path.display())).unwrap_or_default();
        let (mut pipes, mut feeds) = (Vec::new(), Vec::new());
        for file in FILES {
            let (reader, writer) = io::pipe()?;
            feeds.push(Feed { name: format!("{archive}{FOLDER}/{file}"), pipe: Owned::from(reader).into() });
            pipes.push(writer);
        }
        Ok((Recorder { pipes: pipes.into(), saving }, feeds))
    }

    pub fn write_line(&self, stream: Stream, value: &impl Serialize) {
        let mut line = serde_json::to_vec(value).unwrap_or_default();
        line.push(b'\n');
        // A reader that gives up has put its reason into the report.
        let _ = self.pipes.borrow_mut().get_mut(stream as usize).map(|pipe| pipe.write_all(&line));
        if let Some(saving) = &self.saving
            && let Err(error) = (&saving.spools[stream as usize]).write_all(&line)
        {
            saving.error.replace(Some(error));
        }
    }

    /// Ends the streams and writes the file. `extras` are further files, by name.
    pub fn finish(&self, manifest: &Manifest, extras: &[(String, String)]) -> Result<()> {
        self.write_line(Stream::Manifest, manifest);
        self.pipes.take();
        let Some(saving) = &self.saving else { return Ok(()) };
        saving.pack(manifest, extras).with_context(|| failure(&saving.path))
    }
}

impl Saving {
    fn prepare(path: &Path) -> Result<Saving> {
        // The finished file is renamed into place, which would replace a device or a link to one.
        let is_file = !path.exists() || path.symlink_metadata()?.is_file();
        ensure!(is_file && path != "-", "it must be a plain file");
        let spools = FILES.iter().map(|_| tempfile::tempfile_in(folder_of(path))).collect::<io::Result<_>>()?;
        Ok(Saving { path: path.to_owned(), spools, error: RefCell::default() })
    }

    fn pack(&self, manifest: &Manifest, extras: &[(String, String)]) -> io::Result<()> {
        self.error.take().map_or(Ok(()), Err)?;
        let draft = NamedTempFile::new_in(folder_of(&self.path))?;
        let mut archive = tar::Builder::new(GzEncoder::new(draft, Compression::fast()));
        let mut append = |name: &str, size: u64, content: &mut dyn Read| {
            let mut header = tar::Header::new_ustar();
            header.set_size(size);
            header.set_mode(0o644);
            header.set_mtime((manifest.ended.0 / SECOND) as u64);
            archive.append_data(&mut header, format!("{FOLDER}/{name}"), content)
        };
        for (name, mut spool) in FILES.into_iter().zip(&self.spools) {
            spool.rewind()?;
            append(name, spool.metadata()?.len(), &mut spool)?;
        }
        for (name, text) in extras {
            append(name, text.len() as u64, &mut text.as_bytes())?;
        }
        archive.into_inner()?.finish()?.persist(&self.path)?;
        Ok(())
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| *parent != "").unwrap_or(Path::new("."))
}

fn failure(path: &Path) -> String {
    format!("cannot save the capture to {}", path.display())
}
