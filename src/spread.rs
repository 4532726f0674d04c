//! Shares independent work among threads.

use std::sync::{Mutex, PoisonError};
use std::thread;

/// Items differ widely in cost, so each thread takes a few at a time.
const TURNS_PER_THREAD: usize = 256;

/// `work` on every item.
pub fn for_each<T: Send>(items: &mut [T], threads: usize, work: impl Fn(&mut T) + Sync) {
    let threads = threads.clamp(1, items.len().max(1));
    let turns = Mutex::new(items.chunks_mut(items.len() / (threads * TURNS_PER_THREAD) + 1));
    let next_turn = || turns.lock().unwrap_or_else(PoisonError::into_inner).next();
    let take_turns = || std::iter::from_fn(next_turn).flatten().for_each(&work);
    thread::scope(|scope| {
        for _ in 1..threads {
            // At a limit on threads, those that run take more turns.
            let _ = thread::Builder::new().spawn_scoped(scope, take_turns);
        }
        take_turns();
    });
}

/// `work` on every item, with the results in the items' order.
pub fn map<T: Sync, R: Send>(items: &[T], threads: usize, work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let mut results: Vec<(&T, Option<R>)> = items.iter().map(|item| (item, None)).collect();
    for_each(&mut results, threads, |(item, result)| *result = Some(work(item)));
    results.into_iter().filter_map(|(_, result)| result).collect()
}
