//! Waits for an analysis on the user's behalf: progress, hints, and Ctrl-C.

use std::io::{self, IsTerminal};
use std::sync::Once;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use indicatif::{HumanBytes, ProgressBar};

use super::console;
use super::status::Status;
use crate::analysis::{Analysis, Request};
use crate::config::Config;
use crate::config::rules::{MessageRule, Use};
use crate::input::is_stdin;
use crate::model::{Coverage, Report};
use crate::report::words::counted;

/// How often a wait looks for a signal. The end of the input ends it at once.
pub const TICK: Duration = Duration::from_millis(100);
const PROGRESS_AFTER: Duration = Duration::from_millis(500);
pub const HINT_AFTER: Duration = Duration::from_secs(2);
/// A pipe that brings less than this in `HINT_AFTER` is a live stream, not a file on its way.
const TRICKLE_BYTES: u64 = 256 * 1024;
const GRACE: Duration = Duration::from_secs(3);

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

pub fn is_interrupted() -> bool {
    INTERRUPTED.load(Ordering::Relaxed)
}

/// Starts reading. The analysis is never freed: exiting is quicker, and a reader may still be blocked.
pub fn start(request: Request) -> &'static Analysis {
    static HANDLER: Once = Once::new();
    HANDLER.call_once(|| {
        // Without a handler, a signal ends the run as it ends any other program.
        let _ = ctrlc::set_handler(|| {
            if INTERRUPTED.swap(true, Ordering::Relaxed) {
                // `timeout` signals twice at once, so even a second signal leaves time for the report.
                std::thread::sleep(GRACE);
                std::process::exit(Status::Inconclusive as i32);
            }
        });
    });
    Box::leak(Box::new(Analysis::start(request)))
}

/// Reads until the input ends or a signal arrives.
pub fn to_end(request: Request) -> &'static Analysis {
    let reads_stdin = request.paths.iter().any(|path| is_stdin(path));
    let is_pasted = reads_stdin && io::stdin().is_terminal();
    if is_pasted {
        console::say("reading what you paste; Ctrl-D on an empty line ends it");
    }
    let mut shows_progress = !is_pasted && io::stderr().is_terminal();
    let mut stall_check = (reads_stdin && !is_pasted).then_some((HINT_AFTER, 0));
    let mut spinner: Option<ProgressBar> = None;

    let (started, analysis) = (Instant::now(), start(request));
    while !analysis.wait(TICK) && !is_interrupted() {
        let (elapsed, progress) = (started.elapsed(), analysis.progress());
        if let Some((_, bytes_then)) = stall_check.filter(|(due, _)| elapsed >= *due) {
            stall_check = Some((elapsed + HINT_AFTER, progress.bytes));
            if progress.bytes - bytes_then < TRICKLE_BYTES {
                spinner.take().inspect(ProgressBar::finish_and_clear);
                console::say(
                    "waiting for standard input to end. Ctrl-C prints the report so far; \
                     `hotloop --follow` shows loops as they happen.",
                );
                (stall_check, shows_progress) = (None, false);
            }
        }
        if shows_progress && elapsed >= PROGRESS_AFTER {
            let files = counted(progress.files as usize, "file");
            let spinner = spinner.get_or_insert_with(ProgressBar::new_spinner);
            spinner.set_message(format!("Read {} from {files}", HumanBytes(progress.bytes)));
            spinner.tick();
        }
    }
    spinner.inspect(ProgressBar::finish_and_clear);
    analysis
}

/// The report at the end of a wait.
pub fn final_report(analysis: &Analysis) -> Report {
    let mut report = analysis.report();
    mark_interruption(&mut report.coverage);
    report
}

/// Ctrl-C also ends the program that feeds a pipe, so that a stream which was cut off can look complete.
pub fn mark_interruption(coverage: &mut Coverage) {
    if is_interrupted() && coverage.blockers.is_empty() {
        coverage.block("The run was interrupted, so the input may be incomplete.".to_owned());
    }
}

/// A note on each `[[rule]]` that taught nothing about what was read.
pub fn idle_rule_notes(config: &Config) -> Vec<String> {
    let note = |rule: &MessageRule| {
        let outcome = match rule.best_use() {
            Use::None => "matched no line of the input",
            Use::NoObject => "matched only lines that name no object; capture one with `(?<name>...)`",
            Use::Applied => return None,
        };
        Some(format!("The [[rule]] on line {} of the config {outcome}.", rule.line))
    };
    config.rules.iter().filter_map(note).collect()
}
