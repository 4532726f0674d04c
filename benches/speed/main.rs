//! Times hotloop beside grep and ripgrep on generated inputs, and prints a Markdown table.

mod bundle;
mod input;
mod measure;
mod stream;
mod template;
mod workloads;

use std::path::{Path, PathBuf, absolute};
use std::{env, fs, thread};

use anyhow::{Context, Result, ensure};
use clap::Parser;
use clap::builder::PossibleValuesParser;

use crate::input::MB;
use crate::measure::{GREP, RIPGREP, Runner, version};
use crate::workloads::{WORKLOADS, Workload};

/// Times hotloop beside grep and ripgrep. Set HOTLOOP to measure another binary than this build's.
#[derive(Parser)]
#[command(bin_name = "cargo bench --bench speed --")]
struct Options {
    /// The workloads to run. By default, all but those that only measure memory.
    #[arg(value_parser = PossibleValuesParser::new(WORKLOADS.iter().map(|workload| workload.name)))]
    workloads: Vec<String>,
    /// Multiplies sizes and counts. At 1, a log has 100 MB.
    #[arg(long, default_value_t = 1.0)]
    scale: f64,
    /// Leaves each workload's input in DIR/WORKLOAD, for profiling.
    #[arg(long, value_name = "DIR")]
    keep: Option<PathBuf>,
    /// Passed by `cargo bench`, and not by `cargo test --all-targets`.
    #[arg(long, hide = true)]
    bench: bool,
}

struct Tools {
    hotloop: PathBuf,
    ripgrep: Option<String>,
    has_gnu_time: bool,
}

fn main() -> Result<()> {
    // Before parsing, because `cargo test` passes on options of its own.
    if !env::args().any(|argument| argument == "--bench") {
        return Ok(());
    }
    let options = Options::parse();
    ensure!(options.scale > 0.0 && options.scale.is_finite(), "--scale must be a number above 0");
    let tools = Tools {
        hotloop: absolute(env::var_os("HOTLOOP").unwrap_or(env!("CARGO_BIN_EXE_hotloop").into()))?,
        ripgrep: version("rg"),
        has_gnu_time: version("time").is_some_and(|version| version.contains("GNU")),
    };
    print_heading(&tools, options.scale)?;

    let is_chosen = |workload: &&Workload| match options.workloads.as_slice() {
        [] => !workload.memory_only,
        names => names.iter().any(|name| name == workload.name),
    };
    let mut failures = String::new();
    for workload in WORKLOADS.iter().filter(is_chosen) {
        let temporary = tempfile::tempdir()?;
        let folder = options.keep.as_deref().unwrap_or(temporary.path()).join(workload.name);
        let cells = measure_row(workload, &folder, &tools, options.scale).unwrap_or_else(|error| {
            failures += &format!("\n{}: {error:#}", workload.name);
            "failed".into()
        });
        println!("| {} | {cells} |", workload.name);
    }
    ensure!(failures.is_empty(), "some workloads failed:{failures}");
    Ok(())
}

fn print_heading(tools: &Tools, scale: f64) -> Result<()> {
    let hotloop = version(&tools.hotloop).with_context(|| format!("cannot run {}", tools.hotloop.display()))?;
    let grep = version("grep").context("grep is not on PATH")?;
    let ripgrep = tools.ripgrep.as_deref().unwrap_or("no ripgrep on PATH");
    println!("{hotloop}, {grep}, {ripgrep}; {} cores; scale {scale}.", thread::available_parallelism()?);
    println!(
        "Median wall times, with a warm page cache. A ratio is hotloop's time over the other's. Sizes are unpacked."
    );
    if !tools.has_gnu_time {
        println!("Peak memory is not measured, because GNU time is not on PATH.");
    }
    println!("\n| Workload | Input | hotloop | MB/s | Peak memory | grep | Ratio | ripgrep | Ratio |");
    println!("|---|--:|--:|--:|--:|--:|--:|--:|--:|");
    Ok(())
}

fn measure_row(workload: &Workload, folder: &Path, tools: &Tools, scale: f64) -> Result<String> {
    // Files left by an earlier `--keep` would be read, but not counted in the size.
    ensure!(!folder.exists(), "{} already exists", folder.display());
    fs::create_dir_all(folder)?;
    let megabytes = workload.input.write(folder, scale, &tools.hotloop)? as f64 / MB as f64;
    let runner = Runner { workload, folder, hotloop: &tools.hotloop, scale };
    let (seconds, peak) = runner.hotloop(tools.has_gnu_time)?;
    let peak = peak.map_or("-".into(), |kibibytes| format!("{:.0} MB", kibibytes * 1024.0 / MB as f64));
    let size = if megabytes < 1.0 { format!("{:.0} kB", megabytes * 1e3) } else { format!("{megabytes:.0} MB") };
    // A single run, which the generator may hold back, says nothing about speed.
    if workload.memory_only {
        return Ok(format!("{size} | - | - | {peak} | - | - | - | -"));
    }
    let beside = |other: f64| format!("{:.1} ms | {:.2}", other * 1e3, seconds / other);
    let grep = beside(runner.search(GREP).context("grep")?);
    let ripgrep = match tools.ripgrep {
        Some(_) => beside(runner.search(RIPGREP).context("ripgrep")?),
        None => "- | -".into(),
    };
    Ok(format!("{size} | {:.1} ms | {:.0} | {peak} | {grep} | {ripgrep}", seconds * 1e3, megabytes / seconds))
}
