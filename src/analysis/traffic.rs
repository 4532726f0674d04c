//! Hands `hotloop top` what was counted, and keeps metrics scrapes from being read as logs.

use std::io;
use std::path::Path;
use std::sync::atomic::Ordering::Relaxed;

use super::shared::Shared;
use super::{Analysis, lock};
use crate::input::Blocks;
use crate::model::{Coverage, Origin, Time};
use crate::parse::clean;
use crate::recognize::traffic::{Scrape, Scrapes, Traffic};

pub struct Counted {
    /// Each with the name of its source.
    pub streams: Vec<(String, Traffic)>,
    pub scrapes: Vec<Scrape>,
    /// Each with the path of the file that gave it.
    pub gather_times: Vec<(String, Time)>,
}

impl Analysis {
    /// Hands over what a request with `traffic` has counted so far.
    pub fn take_traffic(&self) -> Counted {
        let streams = lock(&self.shared.streams).clone();
        let mut counted = Counted {
            streams: streams.iter().filter_map(|stream| lock(&stream.reducer).take_traffic()).collect(),
            scrapes: std::mem::take(&mut lock(&self.shared.scrapes)),
            gather_times: lock(&self.shared.gather_times).clone(),
        };
        counted.streams.sort_by(|(a, _), (b, _)| a.cmp(b));
        counted.scrapes.sort_by(|a, b| a.source.cmp(&b.source));
        counted
    }

    /// A file that the user named is not passed over in silence.
    pub(super) fn note_scrapes(&self, coverage: &mut Coverage) {
        if let Some(name) = lock(&self.shared.named_scrapes).iter().min() {
            coverage.notes.push(format!("Metrics such as {name} name no object, so only `hotloop top` reads them."));
        }
    }
}

pub fn read_scrapes(shared: &Shared, origin: &Origin, mut blocks: Blocks<'_, '_>) -> io::Result<()> {
    let mut scrapes = Scrapes::default();
    loop {
        let block = blocks.next(|bytes| memchr::memrchr(b'\n', bytes).map(|end| end + 1));
        shared.bytes.fetch_add(block.bytes().len() as u64, Relaxed);
        scrapes.read(&clean(block.bytes()));
        if block.is_last {
            break;
        }
    }
    blocks.finish()?;
    if let Some(line) = scrapes.foreign {
        return Err(io::Error::other(format!(
            "by line {line} it holds more than metrics; give one kind of input in each file"
        )));
    }
    if !shared.request.traffic {
        shared.skipped_files.fetch_add(1, Relaxed);
        lock(&shared.named_scrapes).extend(origin.named.then(|| origin.name.clone()));
    } else if let Some(line) = scrapes.broken {
        return Err(io::Error::other(format!("the counter on line {line} is cut off or wrapped")));
    } else {
        lock(&shared.scrapes).extend(scrapes.finish(&origin.name, saved_at(origin)));
    }
    Ok(())
}

/// Unknown for a file in an archive.
fn saved_at(origin: &Origin) -> Option<Time> {
    match Path::new(&origin.name).metadata() {
        Ok(file) if file.is_file() => file.modified().ok().map(Time::from),
        _ => origin.named.then(Time::now),
    }
}
