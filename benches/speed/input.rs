//! Puts a workload's input into its folder.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use flate2::write::GzEncoder;

use crate::bundle::{Bundle, Packing, append};
use crate::stream::Stream;
use crate::template::WORDS;

pub const MB: u64 = 1_000_000;

/// Sizes and counts are those of `--scale 1`.
#[derive(Clone, Copy)]
pub enum Input {
    File(Stream),
    SmallFile(Stream),
    Pipe(Stream),
    /// Two files, `input/before` and `input/after`.
    Pair(Stream),
    /// A file, and `rules.toml` beside it.
    WithRules(Stream),
    /// Generated straight into hotloop, and never stored.
    Unstored {
        stream: Stream,
        bytes: u64,
    },
    Bundle {
        packing: Packing,
        pods: u64,
        bytes: u64,
    },
    Reports {
        count: u64,
    },
    /// As `hotloop cluster --save` packs it.
    Capture(Stream),
}

pub fn scaled(amount: u64, scale: f64) -> u64 {
    (amount as f64 * scale).ceil() as u64
}

impl Input {
    /// Writes `input` in `folder`, and returns the size of its content.
    pub fn write(self, folder: &Path, scale: f64, hotloop: &Path) -> Result<u64> {
        let (path, log_bytes) = (folder.join("input"), scaled(100 * MB, scale));
        match self {
            Input::File(stream) | Input::Pipe(stream) => write_file(stream, log_bytes, &path),
            Input::SmallFile(stream) => write_file(stream, 10_000, &path),
            Input::Pair(stream) => {
                fs::create_dir_all(&path)?;
                let [before, after] =
                    ["before", "after"].map(|name| write_file(stream, log_bytes / 2, &path.join(name)));
                Ok(before? + after?)
            }
            Input::WithRules(stream) => {
                fs::write(folder.join("rules.toml"), fifty_rules())?;
                write_file(stream, log_bytes, &path)
            }
            Input::Unstored { bytes, .. } => Ok(scaled(bytes, scale)),
            Input::Bundle { packing, pods, bytes } => {
                Bundle { pods: scaled(pods, scale), bytes: scaled(bytes, scale), seed: 0 }.write(packing, &path)
            }
            Input::Capture(stream) => write_capture(stream, log_bytes, &path),
            Input::Reports { count } => write_reports(scaled(count, scale), &path, hotloop),
        }
    }
}

pub fn write_buffered(stream: Stream, bytes: u64, out: impl Write) -> Result<u64> {
    let mut out = BufWriter::with_capacity(1 << 16, out);
    let size = stream.write(bytes, &mut out)?;
    out.flush()?;
    Ok(size)
}

fn write_file(stream: Stream, bytes: u64, path: &Path) -> Result<u64> {
    write_buffered(stream, bytes, File::create(path)?)
}

fn write_capture(stream: Stream, bytes: u64, path: &Path) -> Result<u64> {
    let manifest = r#"{"hotloop_capture":1,"tool_version":"0.1.0","started":"2026-03-01T10:00:00Z","ended":"2026-03-01T10:02:00Z","namespaces":[],"kinds":[],"blockers":[],"notes":[]}"#;
    let (mut watch, mut tar) = (Vec::new(), tar::Builder::new(GzEncoder::new(File::create(path)?, Default::default())));
    let size = stream.write(bytes, &mut watch)?;
    append(&mut tar, "capture/manifest.json", manifest.as_bytes())?;
    append(&mut tar, "capture/watch.jsonl", &watch)?;
    tar.into_inner()?.finish()?;
    Ok(size)
}

/// Half are anchored and match a part of the chatter, half are unanchored and match nothing, and one finds the loop.
fn fifty_rules() -> String {
    let rule = |text: &str, action: &str| {
        let object = r"(?<namespace>[a-z-]+)/(?<name>\S+)";
        format!("[[rule]]\npattern = '{text} {object}'\naction = '{action}'\nkind = 'Widget'\n\n")
    };
    let passes = WORDS.iter().map(|word| rule(&format!("^{word} check passed for"), "pass"));
    let errors = WORDS.iter().skip(1).map(|word| rule(&format!(r"{word} check \w+ out for"), "error"));
    passes.chain(errors).chain([rule("^shipped", "write")]).collect()
}

/// Copies of hotloop's own reports on a few bundles, so that they always have its current schema.
fn write_reports(count: u64, folder: &Path, hotloop: &Path) -> Result<u64> {
    let mut reports = Vec::new();
    for seed in 0..10 {
        let bundle = folder.with_file_name("bundle.tar");
        Bundle { pods: 40 + seed, bytes: MB, seed }.write(Packing::Tar, &bundle)?;
        let scan = Command::new(hotloop).arg(&bundle).args(["-o", "json", "--fail-on", "never"]).output()?;
        ensure!(scan.status.success(), "scanning a bundle: {}", String::from_utf8_lossy(&scan.stderr));
        reports.push(scan.stdout);
    }
    fs::create_dir_all(folder)?;
    let mut size = 0;
    for (number, report) in (0..count).zip(reports.iter().cycle()) {
        fs::write(folder.join(format!("{number}.json")), report)?;
        size += report.len() as u64;
    }
    Ok(size)
}
