//! Turns a live cluster into the streams that the pipeline reads from files: a watch, Events and logs.
//!
//! Nothing else in hotloop opens a connection or runs asynchronously.

mod api;
mod capture;
mod conceal;
mod connect;
mod counters;
mod discovery;
mod heat;
mod leaders;
mod manifest;
mod objects;
mod plan;
mod run;
mod scene;
mod sight;
mod watch;

use std::sync::{Arc, mpsc};
use std::thread::{self, JoinHandle};

use anyhow::{Result, anyhow};
pub use capture::Feed;
pub use manifest::Manifest;
pub use plan::{Plan, Progress};
use tokio::runtime;
use tokio::task::LocalSet;

use self::capture::Recorder;
use self::plan::Remote;
use self::run::Run;

pub struct Collector {
    /// The API server's host and port.
    pub address: String,
    remote: Arc<Remote>,
    thread: JoinHandle<Result<()>>,
}

impl Collector {
    /// Returns once the cluster has answered. The feeds end when the run does.
    pub fn start(plan: Plan) -> Result<(Collector, Vec<Feed>)> {
        allow_many_connections();
        let (recorder, feeds) = Recorder::new(plan.save.as_deref())?;
        let (remote, (begin, begun)) = (Arc::<Remote>::default(), mpsc::channel());
        let shared = remote.clone();
        let thread = thread::spawn(move || {
            let runtime = runtime::Builder::new_current_thread().enable_all().build()?;
            let result = LocalSet::new().block_on(&runtime, async {
                let run = Run::begin(plan, recorder).await?;
                begin.send(run.scene.api.address.clone())?;
                run.finish(&shared).await
            });
            // A name lookup that hangs must not keep the report waiting.
            runtime.shutdown_background();
            result
        });
        let collector = Collector { address: String::new(), remote, thread };
        match begun.recv() {
            Ok(address) => Ok((Collector { address, ..collector }, feeds)),
            Err(ended) => collector.finish().and(Err(ended.into())),
        }
    }

    /// `None` until the watches are open.
    pub fn progress(&self) -> Option<Progress> {
        self.remote.progress()
    }

    /// Ends the run if it is still going, and says whether the capture was saved.
    pub fn finish(self) -> Result<()> {
        self.remote.stop();
        self.thread.join().map_err(|_| anyhow!("watching the cluster failed"))?
    }
}

/// Each watch is a connection, and a cluster may have more resources than the usual limit of 256 or 1,024 open files.
fn allow_many_connections() {
    #[cfg(unix)]
    {
        use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
        // macOS refuses more than this. If it fails, coverage names the watches that could not be opened.
        const WANTED: u64 = 10_240;
        let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
        let current = current.map(|current| current.max(maximum.unwrap_or(WANTED).min(WANTED)));
        let _ = setrlimit(Resource::Nofile, Rlimit { current, maximum });
    }
}
