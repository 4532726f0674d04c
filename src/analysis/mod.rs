//! Runs the stages on all cores, and makes a report from what has been read at any moment.

mod block;
mod captures;
mod live;
pub mod mask;
mod reducer;
mod shared;
mod traffic;
mod workers;

use std::path::PathBuf;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use crossbeam_channel::{Receiver, RecvTimeoutError};
use globset::GlobMatcher;
pub use mask::mask;

use self::shared::Shared;
pub use self::traffic::Counted;
use crate::config::rules::MessageRule;
use crate::config::thresholds::Thresholds;
use crate::findings::Reporter;
pub use crate::findings::{Bound, Filter, NO_SUCH_CONTROLLER};
use crate::history::Purpose;
use crate::input::cluster::Feed;
use crate::model::{Coverage, Explanation, Report, Severity, TallyRow};
pub use crate::normalize::value::Values;

/// Large enough to make the hand-over cheap, and small enough to stay in a core's own cache.
pub const BLOCK_SIZE: usize = 256 << 10;

pub struct Request {
    /// `-` is stdin.
    pub paths: Vec<PathBuf>,
    /// The streams of a live cluster.
    pub feeds: Vec<Feed>,
    pub threads: usize,
    pub block_size: usize,
    pub follow: bool,
    pub filter: Filter,
    pub rules: Vec<MessageRule>,
    pub thresholds: Thresholds,
    /// Keep every line, for [`Analysis::tally`].
    pub tally: bool,
    /// Keep every object, for [`Analysis::why`].
    pub explains: bool,
    /// Count every write, for [`Analysis::take_traffic`].
    pub traffic: bool,
    pub values: Values,
}

impl Request {
    fn purpose(&self) -> Purpose {
        match self.filter.since.or(self.filter.until) {
            bound if self.tally => Purpose::Tally { has_window: bound.is_some() },
            _ => Purpose::Verdict { lists_quiet: self.explains || self.follow || self.filter.picks_objects() },
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Progress {
    pub bytes: u64,
    pub files: u64,
}

pub struct Analysis {
    shared: Arc<Shared>,
    /// Nothing is sent: it closes when the last worker is done.
    running: Receiver<()>,
}

impl Analysis {
    pub fn start(request: Request) -> Analysis {
        let (shared, running) = workers::start(request);
        Analysis { shared, running }
    }

    /// True once all input is read.
    pub fn wait(&self, timeout: Duration) -> bool {
        self.running.recv_timeout(timeout) == Err(RecvTimeoutError::Disconnected)
    }

    pub fn progress(&self) -> Progress {
        Progress { bytes: self.shared.bytes.load(Relaxed), files: self.shared.files.load(Relaxed) }
    }

    /// The report so far, with secrets masked. It is never clean before all input is read.
    pub fn report(&self) -> Report {
        let is_done = self.wait(Duration::ZERO);
        let mut report = self.detect(|reporter| reporter.report());
        self.shared.request.filter.hide_other_controllers(&mut report);
        captures::cover(&self.shared, &mut report.coverage);
        self.note_early_end(is_done, &mut report.coverage);
        self.note_scrapes(&mut report.coverage);
        report.judge(Severity::Medium);
        mask(&mut report, self.shared.request.values);
        report
    }

    pub fn tally(&self) -> (Vec<TallyRow>, Coverage) {
        let is_done = self.wait(Duration::ZERO);
        let (mut rows, mut coverage) = self.detect(|reporter| reporter.tally());
        captures::cover(&self.shared, &mut coverage);
        self.note_early_end(is_done, &mut coverage);
        self.note_scrapes(&mut coverage);
        mask::mask_tally(&mut rows, &mut coverage, self.shared.request.threads);
        (rows, coverage)
    }

    pub fn why(&self, name: &GlobMatcher) -> (Vec<Explanation>, Coverage) {
        let is_done = self.wait(Duration::ZERO);
        let (mut explanations, mut coverage) = self.detect(|reporter| reporter.why(name));
        self.note_early_end(is_done, &mut coverage);
        mask::mask_explanations(&mut explanations, &mut coverage);
        (explanations, coverage)
    }

    fn detect<T>(&self, run: impl FnOnce(&Reporter<'_>) -> T) -> T {
        let streams = lock(&self.shared.streams).clone();
        let reducers: Vec<_> = streams.iter().map(|stream| lock(&stream.reducer)).collect();
        let mut inputs: Vec<_> = reducers.iter().flat_map(|reducer| reducer.inputs()).collect();
        inputs.sort_by(|a, b| {
            (&a.ledger.origin.name, &a.ledger.origin.container)
                .cmp(&(&b.ledger.origin.name, &b.ledger.origin.container))
        });
        let request = &self.shared.request;
        run(&Reporter {
            inputs: &inputs,
            gather_times: &lock(&self.shared.gather_times),
            shelf: &lock(&self.shared.shelf),
            skipped_files: self.shared.skipped_files.load(Relaxed),
            filter: &request.filter,
            thresholds: request.thresholds,
            threads: request.threads,
        })
    }

    fn note_early_end(&self, is_done: bool, coverage: &mut Coverage) {
        if !is_done && !coverage.sources.iter().any(|source| source.status == crate::model::SourceStatus::Interrupted) {
            coverage.block("The input was not read to its end.".to_owned());
        }
    }
}

/// A panic ends the process, so a lock's data is never seen half changed.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
