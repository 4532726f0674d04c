//! What a run is asked to do, and how it is getting on.

use std::path::PathBuf;
use std::sync::Mutex;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

pub struct Plan {
    pub kubeconfig: Option<PathBuf>,
    pub context: Option<String>,
    /// Empty for the whole cluster.
    pub namespaces: Vec<String>,
    /// `None` goes on until it is stopped.
    pub length: Option<Duration>,
    pub save: Option<PathBuf>,
}

#[derive(Clone, Copy)]
pub struct Progress {
    pub elapsed: Duration,
    pub resources: usize,
    pub changes: u64,
    pub full_watches: usize,
    pub logs: usize,
}

/// What the run's thread shares with the one that started it.
#[derive(Default)]
pub struct Remote {
    is_stopped: AtomicBool,
    progress: Mutex<Option<Progress>>,
}

impl Remote {
    pub fn stop(&self) {
        self.is_stopped.store(true, Relaxed);
    }

    pub fn progress(&self) -> Option<Progress> {
        *self.progress.lock().ok()?
    }

    pub fn is_stopped(&self) -> bool {
        self.is_stopped.load(Relaxed)
    }

    pub fn publish(&self, progress: Progress) {
        self.progress.lock().into_iter().for_each(|mut shared| *shared = Some(progress));
    }
}
