//! `hotloop cluster`: watch a live cluster.

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use clap::Args;
use globset::GlobMatcher;
use indicatif::ProgressBar;

use super::scan::{self, Reporting};
use super::status::Status;
use super::{console, reading};
use crate::analysis::{Analysis, Request};
use crate::input::cluster::{Collector, Plan, Progress};
use crate::report::words::{counted, duration};

const USUAL_LENGTH: Duration = Duration::from_secs(120);

#[derive(Args)]
pub struct Options {
    /// How long to watch [default: 2m, or until Ctrl-C with --follow]
    #[arg(long = "for", value_name = "LENGTH", value_parser = humantime::parse_duration)]
    length: Option<Duration>,
    /// Also write what was seen to this file, a tar.gz that `hotloop FILE` reads
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// The kubeconfig [default: $KUBECONFIG, ~/.kube/config, or the pod's service account]
    #[arg(long, value_name = "FILE")]
    kubeconfig: Option<PathBuf>,
    /// The kubeconfig's context [default: its current one]
    #[arg(long, value_name = "NAME")]
    context: Option<String>,
    #[command(flatten)]
    reporting: Reporting,
}

pub fn run(Options { length, save, kubeconfig, context, reporting }: Options) -> Result<Status> {
    let length = length.or((!reporting.follow).then_some(USUAL_LENGTH));
    // The report names its sources as it will when the saved file is read.
    let paths = Vec::from_iter(save.clone());
    let mut saved = Ok(());
    let status = scan::judge(
        reporting,
        || Ok(paths),
        |request, follower| {
            let namespaces = plain_names(&request.filter.namespaces).unwrap_or_default();
            let (collector, feeds) = Collector::start(Plan { kubeconfig, context, namespaces, length, save })?;
            let request = Request { paths: Vec::new(), feeds, ..request };
            let analysis = match follower {
                Some(follow) => {
                    announce("the cluster", &collector, length);
                    follow(request)
                }
                None => Ok(show_progress(reading::start(request), &collector, length)),
            };
            // Ctrl-C ends the capture in good order, and the capture itself says if that was too soon.
            saved = collector.finish();
            let analysis = analysis?;
            while !analysis.wait(reading::TICK) {}
            Ok(analysis.report())
        },
    )?;
    saved.map(|()| status)
}

/// `None` if one of them is a pattern, which only a watch of the whole cluster can serve.
fn plain_names(globs: &[GlobMatcher]) -> Option<Vec<String>> {
    let is_plain = |name: &&str| !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
    globs.iter().map(|glob| Some(glob.glob().glob()).filter(is_plain).map(str::to_owned)).collect()
}

fn announce(what: &str, collector: &Collector, length: Option<Duration>) {
    let end = length.map_or("until Ctrl-C".to_owned(), |length| format!("for {}", duration(length.as_secs_f64())));
    console::say(&format!("watching {what} at {} {end}", collector.address));
}

fn show_progress(analysis: &'static Analysis, collector: &Collector, length: Option<Duration>) -> &'static Analysis {
    let spinner = io::stderr().is_terminal().then(ProgressBar::new_spinner);
    let mut is_announced = false;
    while !analysis.wait(reading::TICK) && !reading::is_interrupted() {
        let progress = collector.progress();
        if let Some(Progress { resources, .. }) = progress.filter(|_| !is_announced) {
            let say = || announce(&counted(resources, "resource"), collector, length);
            spinner.as_ref().map_or_else(say, |spinner| spinner.suspend(say));
            is_announced = true;
        }
        if let Some(spinner) = &spinner {
            spinner.set_message(progress.map_or("Opening the watches".to_owned(), |it| describe(it, length)));
            spinner.tick();
        }
    }
    spinner.inspect(ProgressBar::finish_and_clear);
    analysis
}

fn describe(progress: Progress, length: Option<Duration>) -> String {
    let left = |length: Duration| length.saturating_sub(progress.elapsed).as_secs() + 1;
    format!(
        "Saw {}; following {} in full and {}{}",
        counted(progress.changes as usize, "change"),
        counted(progress.full_watches, "object"),
        counted(progress.logs, "log"),
        length.map(|length| format!("; {}s left", left(length))).unwrap_or_default()
    )
}
