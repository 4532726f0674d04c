//! What the threads of one run have in common.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::sync::{Arc, Mutex};

use super::block::Parsed;
use super::reducer::Reducer;
use super::{Request, lock};
use crate::input::cluster::Manifest;
use crate::input::{self, BufferPool, Entry, Shelf};
use crate::model::{Origin, Time};
use crate::recognize::traffic::Scrape;

const FILES_AT_ONCE: usize = 16;

pub struct Shared {
    pub request: Request,
    pub streams: Mutex<Vec<Arc<Stream>>>,
    pub gather_times: Mutex<Vec<(String, Time)>>,
    pub captures: Mutex<BTreeMap<String, Manifest>>,
    pub bytes: AtomicU64,
    pub files: AtomicU64,
    pub skipped_files: AtomicU64,
    pub shelf: Mutex<Shelf>,
    pub scrapes: Mutex<Vec<Scrape>>,
    /// Those that a command other than `top` was given by name.
    pub named_scrapes: Mutex<Vec<String>>,
    entries: Mutex<Box<dyn Iterator<Item = Entry> + Send>>,
    pub buffers: BufferPool,
    /// Threads that have no file of their own.
    pub helpers: AtomicUsize,
    pub tracks: AtomicUsize,
}

impl Shared {
    pub fn new(request: Request) -> Shared {
        Shared {
            entries: Mutex::new(Box::new(input::walk(request.paths.clone()))),
            request,
            streams: Mutex::default(),
            gather_times: Mutex::default(),
            captures: Mutex::default(),
            bytes: AtomicU64::new(0),
            files: AtomicU64::new(0),
            skipped_files: AtomicU64::new(0),
            shelf: Mutex::default(),
            scrapes: Mutex::default(),
            named_scrapes: Mutex::default(),
            buffers: BufferPool::default(),
            helpers: AtomicUsize::new(0),
            tracks: AtomicUsize::new(0),
        }
    }

    pub fn register(&self, origin: Origin) -> Arc<Stream> {
        let (name, reducer) = (origin.name.clone(), Mutex::new(Reducer::new(origin)));
        let stream = Arc::new(Stream { name, reducer, queue: Mutex::default(), is_refused: AtomicBool::new(false) });
        lock(&self.streams).push(stream.clone());
        stream
    }

    /// A few of a folder's files at once, so that threads seldom wait for each other to list it. A file that the user
    /// named may be a pipe that never ends, so nothing is taken after one.
    pub fn next_entries(&self) -> Option<Vec<Entry>> {
        let mut entries = lock(&self.entries);
        let mut taken = vec![entries.next()?];
        while taken.len() < FILES_AT_ONCE && taken.last().is_some_and(|entry| !entry.named) {
            let Some(entry) = entries.next() else { break };
            taken.push(entry);
        }
        Some(taken)
    }
}

pub struct Stream {
    pub name: String,
    pub reducer: Mutex<Reducer>,
    pub queue: Mutex<Queue>,
    /// The reducer is past a limit, so reading on is of no use.
    pub is_refused: AtomicBool,
}

/// Parsed blocks that wait for their turn.
#[derive(Default)]
pub struct Queue {
    pub waiting: BTreeMap<u64, Parsed>,
    /// The block that is being reduced, or is awaited.
    pub next: u64,
}
