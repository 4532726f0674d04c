//! `--follow`: shows loops while the stream is still open.

use std::env;
use std::io::{self, IsTerminal, Write};
use std::time::{Duration, Instant};

use anyhow::Result;
use terminal_size::{Height, Width};

use super::options::Format;
use super::{console, reading};
use crate::analysis::{Analysis, Request};
use crate::config::allow_list::AllowList;
use crate::gate::allow::judged;
use crate::gate::changes::{self, Change};
use crate::model::{Finding, Report, Severity, Time};
use crate::report::live;

const REFRESH: Duration = Duration::from_millis(200);
/// However many objects there are, making reports takes no more than one part in this many of the time.
const TIME_PER_REPORT: u32 = 4;

type LineFormat = fn(Time, &[(Change, &Finding)]) -> String;

pub enum Display {
    /// A table that is redrawn in place.
    Screen { frame: String },
    /// A line for each change.
    Lines { known: Vec<Finding>, line: LineFormat },
}

/// Updates the display until the input ends, a signal arrives or the reader goes away.
pub fn watch(request: Request, display: &mut Display, allow: &AllowList, gate: Severity) -> Result<&'static Analysis> {
    let analysis = reading::start(request);
    let mut hint_due = Some(Instant::now() + reading::HINT_AFTER);
    let mut refresh_due = Instant::now();
    while !analysis.wait(reading::TICK) && !reading::is_interrupted() {
        let tick = Instant::now();
        // Drawing before the first byte would wipe out the error of a kubectl that fails to start.
        if analysis.progress().bytes == 0 {
            if hint_due.take_if(|due| tick >= *due).is_some() {
                console::say("waiting for input; Ctrl-C stops");
            }
        } else if tick >= refresh_due {
            if !display.update(judged(analysis.report(), allow, gate), gate)? {
                break;
            }
            refresh_due = tick + REFRESH.max(tick.elapsed() * TIME_PER_REPORT);
        }
    }
    Ok(analysis)
}

impl Display {
    /// `None` for a format that is one document, which can only be written at the end.
    pub fn for_format(format: Format) -> Option<Display> {
        let can_redraw = io::stdout().is_terminal() && env::var_os("TERM").is_none_or(|term| term != "dumb");
        match format {
            Format::Table | Format::Wide if can_redraw => Some(Display::Screen { frame: String::new() }),
            Format::Table | Format::Wide => Some(Display::Lines { known: Vec::new(), line: live::lines }),
            Format::Json => Some(Display::Lines { known: Vec::new(), line: live::json_lines }),
            Format::Markdown | Format::Junit | Format::Html => None,
        }
    }

    /// Returns false once the reader has gone.
    fn update(&mut self, report: Report, gate: Severity) -> Result<bool> {
        match self {
            Display::Screen { frame } => {
                let (columns, rows) = screen_size();
                let next = live::frame(report, gate, columns, rows);
                if next == *frame {
                    return Ok(true);
                }
                erase(frame)?;
                *frame = next;
                console::print(frame)
            }
            Display::Lines { known, line } => {
                let is_read = print_changes(known, &report.findings, *line)?;
                *known = report.findings;
                Ok(is_read)
            }
        }
    }

    /// Makes way for the final report.
    pub fn finish(&mut self, report: &Report) -> Result<()> {
        match self {
            Display::Screen { frame } => erase(frame),
            Display::Lines { known, line } => print_changes(known, &report.findings, *line).map(drop),
        }
    }
}

fn print_changes(known: &[Finding], current: &[Finding], line: LineFormat) -> Result<bool> {
    console::print(&line(Time::now(), &changes::between(known, current)))
}

/// Goes past anstream, which would strip cursor movements along with the colours under NO_COLOR.
fn erase(frame: &str) -> Result<()> {
    if let rows @ 1.. = live::height(frame, screen_size().0) {
        // Row by row, because tmux copies the screen into its history when all of it is erased at once.
        write!(io::stdout(), "\r\x1b[K{}", "\x1b[A\x1b[K".repeat(rows))?;
    }
    Ok(())
}

fn screen_size() -> (usize, usize) {
    terminal_size::terminal_size().map_or((80, 24), |(Width(columns), Height(rows))| (columns.into(), rows.into()))
}
