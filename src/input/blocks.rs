//! Cuts a stream into blocks that end where a record may end.

use std::io;
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, Sender};

use super::Stream;
use crate::model::limits;

/// How much of a stream decides its layout, whatever the block size.
const SAMPLE_BYTES: usize = 32 << 10;
/// How long a live pipe's data may wait for more.
const PATIENCE: Duration = Duration::from_millis(250);

/// Buffers go round, since a fresh one costs page faults.
pub struct BufferPool(Sender<Vec<u8>>, Receiver<Vec<u8>>);

impl Default for BufferPool {
    fn default() -> BufferPool {
        let (sender, receiver) = crossbeam_channel::unbounded();
        BufferPool(sender, receiver)
    }
}

impl BufferPool {
    fn take(&self) -> Block {
        Block { buffer: self.1.try_recv().unwrap_or_default(), length: 0, is_last: false, is_pause: false }
    }

    pub fn recycle(&self, block: Block) {
        // A buffer that grew for one huge record is not worth its memory.
        if block.buffer.len() <= 4 << 20 {
            let _ = self.0.send(block.buffer);
        }
    }
}

pub struct Block {
    buffer: Vec<u8>,
    length: usize,
    pub is_last: bool,
    /// The stream is live and went quiet after this block, so its last record counts as complete.
    pub is_pause: bool,
}

impl Block {
    pub fn bytes(&self) -> &[u8] {
        &self.buffer[..self.length]
    }

    fn make_room(&mut self, size: usize) {
        if self.buffer.len() < size {
            let mut larger = vec![0; size];
            larger[..self.length].copy_from_slice(self.bytes());
            self.buffer = larger;
        }
    }

    fn push(&mut self, bytes: &[u8]) {
        self.make_room(self.length + bytes.len());
        self.buffer[self.length..][..bytes.len()].copy_from_slice(bytes);
        self.length += bytes.len();
    }
}

pub struct Blocks<'a, 'p> {
    stream: Stream<'a>,
    pool: &'p BufferPool,
    size: usize,
    follow: bool,
    pending: Block,
    ended: bool,
    /// Something has arrived since the last pause.
    owes_pause: bool,
    /// Lines end in a bare carriage return.
    has_bare_returns: bool,
    /// Held back until the bytes before it have been handed out.
    error: Option<io::Error>,
}

impl<'a, 'p> Blocks<'a, 'p> {
    pub fn new(stream: Stream<'a>, pool: &'p BufferPool, size: usize, follow: bool) -> Blocks<'a, 'p> {
        let mut pending = pool.take();
        pending.make_room(size.max(SAMPLE_BYTES));
        pending.push(&stream.head);
        Blocks {
            stream,
            pool,
            size: size.max(1),
            follow,
            pending,
            ended: false,
            owes_pause: false,
            has_bare_returns: false,
            error: None,
        }
    }

    /// The start of the stream. A live pipe's may be short, once it `is_telling`.
    pub fn sample(&mut self, is_telling: impl Fn(&[u8]) -> bool) -> &[u8] {
        self.fill(SAMPLE_BYTES, true);
        while !self.ended && self.pending.length < SAMPLE_BYTES && !is_telling(self.pending.bytes()) {
            self.fill(SAMPLE_BYTES, false);
        }
        let length = self.pending.length.min(SAMPLE_BYTES);
        let inner = &self.pending.bytes()[..length.saturating_sub(1)];
        self.has_bare_returns = !inner.contains(&b'\n') && inner.iter().filter(|byte| **byte == b'\r').count() > 1;
        self.end_lines_from(0);
        &self.pending.bytes()[..length]
    }

    /// The next block. `cut` says where the last record that is surely whole ends.
    pub fn next(&mut self, cut: impl Fn(&[u8]) -> Option<usize>) -> Block {
        let mut goal = self.size;
        loop {
            let is_quiet = self.fill(goal, goal == self.size);
            let bytes = self.pending.bytes();
            if self.ended && bytes.len() <= goal {
                self.pending.is_last = true;
                return self.split(self.pending.length);
            }
            if is_quiet && self.follow && bytes.last().is_none_or(|last| *last == b'\n') {
                self.pending.is_pause = true;
                return self.split(self.pending.length);
            }
            if let Some(end) = cut(&bytes[..bytes.len().min(goal)]).filter(|end| *end > 0) {
                return self.split(end);
            }
            if bytes.len() >= limits::RECORD_BYTES {
                self.error =
                    Some(io::Error::new(io::ErrorKind::FileTooLarge, limits::record_too_large("a line or document")));
                (self.ended, self.pending.length) = (true, 0);
            }
            goal = (self.pending.length.min(goal) * 2).max(self.size + 1).min(limits::RECORD_BYTES);
        }
    }

    /// The error that ended the stream early.
    pub fn finish(self) -> io::Result<()> {
        self.pool.recycle(self.pending);
        self.error.map_or(Ok(()), Err)
    }

    /// Reads until `goal` bytes are pending, the stream ends or a live pipe has had its time. True if it went quiet.
    fn fill(&mut self, goal: usize, may_return_at_once: bool) -> bool {
        self.pending.make_room(goal);
        let mut deadline = None;
        let mut has_news = may_return_at_once && (self.pending.length > 0 || self.owes_pause);
        while !self.ended && self.pending.length < goal {
            if let Some(pipe) = self.stream.pipe.filter(|_| has_news) {
                if !pipe.is_ready_within(PATIENCE) {
                    return true;
                }
                if *deadline.get_or_insert_with(|| Instant::now() + PATIENCE) < Instant::now() {
                    break;
                }
            }
            match self.stream.rest.read(&mut self.pending.buffer[self.pending.length..goal]) {
                Ok(0) => self.ended = true,
                Ok(read) => {
                    self.pending.length += read;
                    self.end_lines_from(self.pending.length - read);
                }
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => (self.ended, self.error) = (true, Some(error)),
            }
            has_news = true;
        }
        false
    }

    fn end_lines_from(&mut self, start: usize) {
        if self.has_bare_returns {
            let bytes = &mut self.pending.buffer[start..self.pending.length];
            // A line feed shows that they were only a progress bar's.
            self.has_bare_returns = !bytes.contains(&b'\n');
            let bare = bytes.iter_mut().take_while(|byte| **byte != b'\n').filter(|byte| **byte == b'\r');
            bare.for_each(|byte| *byte = b'\n');
        }
    }

    fn split(&mut self, end: usize) -> Block {
        let mut rest = self.pool.take();
        rest.push(&self.pending.bytes()[end..]);
        self.pending.length = end;
        self.owes_pause = self.follow && !self.pending.is_pause;
        std::mem::replace(&mut self.pending, rest)
    }
}
