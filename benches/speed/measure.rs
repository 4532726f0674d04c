//! Runs hotloop and the search pipelines on one workload.

use std::fs;
use std::path::Path;
use std::process::{Command, Output, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};

use crate::bundle::Packing;
use crate::input::{Input, scaled, write_buffered};
use crate::template::PLANTED;
use crate::workloads::Workload;

pub const GREP: &str = "grep -aioh";
pub const RIPGREP: &str = "rg --no-config --no-ignore -aioI";

/// Every command gets at least this many timed runs, and more until they add up to `MIN_SECONDS`.
const MIN_RUNS: usize = 3;
const MIN_SECONDS: f64 = 0.5;

pub struct Runner<'a> {
    pub workload: &'a Workload,
    pub folder: &'a Path,
    pub hotloop: &'a Path,
    pub scale: f64,
}

impl Runner<'_> {
    /// Seconds, and the peak memory in KiB where there is GNU time.
    pub fn hotloop(&self, has_gnu_time: bool) -> Result<(f64, Option<f64>)> {
        // The first run warms the page cache and takes the memory, so that GNU time is no part of the timed ones.
        let first = self.hotloop_once(if has_gnu_time { "env time -q -f %M -o peak" } else { "" })?;
        let read_peak = || anyhow::Ok(fs::read_to_string(self.folder.join("peak"))?.trim().parse()?);
        let peak = has_gnu_time.then(read_peak).transpose()?;
        Ok((if self.workload.memory_only { first } else { median(|| self.hotloop_once(""))? }, peak))
    }

    fn hotloop_once(&self, wrapper: &str) -> Result<f64> {
        let Workload { input, arguments, exit_status, .. } = self.workload;
        let feed = if matches!(input, Input::Pipe(_)) { "cat input |" } else { "" };
        let (seconds, output) = self.shell(&format!(r#"{feed} {wrapper} "$HOTLOOP" {arguments}"#))?;
        expect_status(&output, *exit_status)?;
        ensure!(String::from_utf8_lossy(&output.stdout).contains(PLANTED), "hotloop missed the planted loop");
        Ok(seconds)
    }

    /// Seconds for the usual hunt by hand, with `searcher` in the place of grep.
    pub fn search(&self, searcher: &str) -> Result<f64> {
        let recursive = if searcher == GREP { "-r input" } else { "input" };
        let (feed, path) = match self.workload.input {
            Input::Pipe(_) => ("cat input |", "-"),
            Input::Bundle { packing: Packing::Folder, .. } => ("", recursive),
            Input::Bundle { packing: Packing::Zip, .. } => ("unzip -p input |", "-"),
            Input::Bundle { .. } | Input::Capture(_) => ("tar -xOf input |", "-"),
            _ => ("", recursive),
        };
        // Finding nothing is no failure.
        let pipeline =
            format!("{feed} {{ {searcher} 'updating.*due to diff.*' {path} || [ $? = 1 ]; }} | sort | uniq -c");
        median(|| {
            let (seconds, output) = self.shell(&pipeline)?;
            expect_status(&output, 0).map(|()| seconds)
        })
    }

    fn shell(&self, script: &str) -> Result<(f64, Output)> {
        let mut command = Command::new("bash");
        command.args(["-o", "pipefail", "-c", script]).current_dir(self.folder);
        command.env("HOTLOOP", self.hotloop).env("LC_ALL", "C.UTF-8");
        let start = Instant::now();
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        if let Input::Unstored { stream, bytes } = self.workload.input {
            write_buffered(stream, scaled(bytes, self.scale), child.stdin.take().context("no pipe to hotloop")?)?;
        }
        let output = child.wait_with_output()?;
        Ok((start.elapsed().as_secs_f64(), output))
    }
}

fn expect_status(output: &Output, expected: i32) -> Result<()> {
    let (status, stderr) = (output.status, String::from_utf8_lossy(&output.stderr));
    ensure!(status.code() == Some(expected), "{status}, expected {expected}. {}", stderr.trim());
    Ok(())
}

fn median(mut run: impl FnMut() -> Result<f64>) -> Result<f64> {
    let mut times = Vec::new();
    while times.len() < MIN_RUNS || times.iter().sum::<f64>() < MIN_SECONDS {
        times.push(run()?);
    }
    times.sort_by(f64::total_cmp);
    Ok(times[times.len() / 2].midpoint(times[(times.len() - 1) / 2]))
}

/// The first line of `program --version`, if the program is on PATH.
pub fn version(program: impl AsRef<Path>) -> Option<String> {
    let output = Command::new(program.as_ref()).arg("--version").output().ok()?;
    String::from_utf8_lossy(&output.stdout).lines().next().map(str::to_owned)
}
