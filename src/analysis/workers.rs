//! The threads. Each takes whole files while there are any, and then helps with the blocks of those still being read.
//!
//! So many small files spread by file, and one large file or archive by block.

use std::io;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;
use std::time::Duration;

use crossbeam_channel::{Receiver, Sender};

use super::block::{self, Exported};
use super::shared::{Shared, Stream};
use super::{Request, lock, traffic};
use crate::input::cluster::Manifest;
use crate::input::{self, Block, Blocks, Shelved, Visitor};
use crate::model::{Origin, limits};
use crate::parse::export::Export;
use crate::parse::{Format, Layout, clean, metrics, stamp};
use crate::recognize::{Facts, Recognizer};

/// Blocks of one stream, for each thread, that may be read ahead of the one that its reducer waits for.
const AHEAD: u64 = 3;

struct Job {
    stream: Arc<Stream>,
    index: u64,
    work: Work,
}

enum Work {
    Block(Block, Layout),
    Exported(Box<Exported>),
}

pub fn start(mut request: Request) -> (Arc<Shared>, Receiver<()>) {
    let mut feeds = std::mem::take(&mut request.feeds);

    // A pipe holds its thread until it ends, which it may never do.
    let pipes = request.paths.iter().filter(|path| input::is_pipe(path)).count();
    let needed = feeds.len() + pipes + usize::from(pipes < request.paths.len());
    let threads = request.threads.max(needed);
    let shared = Arc::new(Shared::new(request));
    let (jobs, queued) = crossbeam_channel::bounded(threads * 2);
    let (alive, running) = crossbeam_channel::bounded(0);
    for started in 0..threads {
        let mut worker = Worker {
            shared: shared.clone(),
            recognizer: Recognizer::new(shared.request.rules.clone(), shared.request.tally, shared.request.traffic),
            jobs: Some(jobs.clone()),
            queued: queued.clone(),
        };
        let (alive, feed) = (alive.clone(), feeds.pop());
        let spawned = thread::Builder::new().spawn(move || {
            feed.into_iter().for_each(|feed| input::read_feed(feed, &mut worker));
            worker.work();
            drop(alive);
        });
        if let Err(error) = spawned {
            if started < needed {
                let cause = format!(
                    "no thread could be started ({error}); raise the limit on threads: `ulimit -u`, or a container's pids limit"
                );
                lock(&shared.register(Origin { name: "the input".to_owned(), named: true, container: None }).reducer)
                    .fail(cause);
            }
            break;
        }
    }
    (shared, running)
}

struct Worker {
    shared: Arc<Shared>,
    recognizer: Recognizer,
    /// Dropped when this thread has no more files, so that the channel closes after the last one.
    jobs: Option<Sender<Job>>,
    queued: Receiver<Job>,
}

impl Worker {
    fn work(mut self) {
        let shared = self.shared.clone();
        std::iter::from_fn(|| shared.next_entries()).flatten().for_each(|entry| input::read(entry, &mut self));
        self.jobs = None;
        shared.helpers.fetch_add(1, Relaxed);
        self.queued.iter().for_each(|job| self.run(job));
    }

    /// Hands the job to a helper if one has room for it, and otherwise does it now.
    fn dispatch(&self, job: Job) {
        while job.index > lock(&job.stream.queue).next + AHEAD * self.shared.request.threads.max(1) as u64 {
            match self.queued.try_recv() {
                Ok(earlier) => self.run(earlier),
                Err(_) => thread::sleep(Duration::from_micros(100)),
            }
        }
        match self.jobs.as_ref().filter(|_| self.shared.helpers.load(Relaxed) > 0) {
            Some(jobs) => jobs.try_send(job).unwrap_or_else(|refused| self.run(refused.into_inner())),
            None => self.run(job),
        }
    }

    fn run(&self, Job { stream, index, work }: Job) {
        let mut parsed = match work {
            Work::Block(block, layout) => {
                let parsed = block::parse(&block, index == 0, layout, &self.recognizer);
                self.shared.buffers.recycle(block);
                parsed
            }
            Work::Exported(exported) => exported.parse(&self.recognizer),
        };
        for mut object in parsed.lanes.iter_mut().flat_map(|lane| lane.batch.listed.drain(..)) {
            object.source.clone_from(&stream.name);
            lock(&self.shared.shelf).put(object);
        }
        let mut queue = lock(&stream.queue);
        queue.waiting.insert(index, parsed);
        // Whoever brings the awaited block reduces it and all that follow, while the others go back to parsing.
        loop {
            let next = queue.next;
            let Some(parsed) = queue.waiting.remove(&next) else { break };
            drop(queue);
            let mut reducer = lock(&stream.reducer);
            let before = reducer.tracks();
            reducer.reduce(parsed, &self.recognizer, &self.shared.request);
            self.shared.tracks.fetch_add(reducer.tracks().wrapping_sub(before), Relaxed);
            stream.is_refused.store(reducer.has_too_many_writers(), Relaxed);
            drop(reducer);
            queue = lock(&stream.queue);
            queue.next += 1;
        }
    }
}

impl Visitor for Worker {
    fn stream(&mut self, source: input::Stream<'_>) -> io::Result<()> {
        let shared = &*self.shared;
        shared.files.fetch_add(1, Relaxed);
        let (origin, is_pipe) = (source.origin.clone(), source.is_pipe());
        let mut blocks = Blocks::new(source, &shared.buffers, shared.request.block_size, shared.request.follow);
        let sample = blocks.sample(Layout::is_told_by);
        let is_gathered = !origin.named && input::is_snapshot(&origin.name);
        if origin.container.is_none() && !is_gathered && metrics::is_scrape(sample) {
            return traffic::read_scrapes(shared, &origin, blocks);
        }
        let gather_time = stamp::dated(sample).filter(|_| input::is_gather_time(&origin.name));
        let kind_version = input::is_kind_version(&origin.name).then(|| clean(sample).trim().to_owned());
        let layout = Layout::of(sample, &origin, is_gathered);
        let mut export = layout.export.map(|frame| Export::new(frame, &layout.restore(clean(sample))));
        let unread = (layout.format == Format::Foreign).then(|| Layout::foreign_records(sample));
        let is_bulk_data = !origin.named && origin.container.is_none() && Layout::is_bulk_data(sample);
        let is_void = sample.is_empty() || unread.is_some_and(|records| records < Facts::MANY_UNREAD);
        if gather_time.is_some() || (!origin.named && is_void) {
            lock(&shared.gather_times).extend(gather_time.map(|(time, _)| (origin.name, time)));
            shared.skipped_files.fetch_add(1, Relaxed);
            return blocks.finish();
        }
        let stream = self.shared.register(origin);
        if let Some(version) = kind_version {
            lock(&stream.reducer).name_cluster(version);
        }
        if let Some(records) = unread {
            lock(&stream.reducer).give_up(records);
            return Ok(());
        }
        if let Some(doubt) = layout.doubt() {
            lock(&stream.reducer).fail(doubt);
        }
        for index in 0.. {
            if shared.tracks.load(Relaxed) > limits::TRACKS {
                lock(&stream.reducer)
                    .fail(format!("the input is over the limit of {} tracked objects", limits::TRACKS));
                break;
            }
            let block = blocks.next(|bytes| if index == 0 { layout.first_cut(bytes) } else { layout.cut(bytes) });
            shared.bytes.fetch_add(block.bytes().len() as u64, Relaxed);
            let is_last = block.is_last;
            let work = match &mut export {
                Some(export) => {
                    let exported = Exported::unwrap(&block, layout, export, shared.request.follow && is_pipe);
                    shared.buffers.recycle(block);
                    Work::Exported(Box::new(exported))
                }
                None => Work::Block(block, layout),
            };
            self.dispatch(Job { stream: stream.clone(), index, work });
            if is_last || stream.is_refused.load(Relaxed) {
                break;
            }
        }
        if let Err(error) = blocks.finish()
            && !(is_bulk_data && error.kind() == io::ErrorKind::FileTooLarge)
        {
            lock(&stream.reducer).fail(error.to_string());
        }
        Ok(())
    }

    fn wants(&self, path: &str) -> bool {
        self.shared.request.traffic && path.contains("apiserver.openshift.io/apirequestcounts")
    }

    fn captured(&mut self, origin: Origin, manifest: Manifest) {
        let stream = self.shared.register(Origin { named: false, ..origin.clone() });
        manifest.server_version.iter().for_each(|version| lock(&stream.reducer).name_cluster(version.clone()));
        lock(&stream.reducer).give_up(0);
        lock(&self.shared.gather_times).push((origin.name.clone(), manifest.ended));
        lock(&self.shared.captures).insert(origin.name, manifest);
    }

    fn skipped(&mut self, object: Option<Shelved>) {
        object.into_iter().for_each(|object| lock(&self.shared.shelf).put(object));
        self.shared.skipped_files.fetch_add(1, Relaxed);
    }

    fn damaged(&mut self, origin: Origin, error: io::Error) {
        lock(&self.shared.register(origin).reducer).fail(error.to_string());
    }
}
