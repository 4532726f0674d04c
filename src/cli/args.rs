//! The grammar of the command line.

use std::env;
use std::ffi::OsString;

use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser, Subcommand};

use super::console::invoked_name;
use super::{baseline, cluster, compare, console, count, fleet, generate, scan, top, why};

const AFTER_HELP: &str = "\
Examples:
  hotloop cluster
  hotloop must-gather.tar.gz
  kubectl logs deploy/my-operator --tail=-1 | hotloop -o wide
  kubectl get configmaps -w -o yaml --show-managed-fields | hotloop -f

Exit status:
  0  everything was read, and nothing reached --fail-on
  1  a loop reached it
  2  inconclusive (empty, damaged or too little input), or bad usage";

/// Finds Kubernetes controllers that are stuck in reconcile loops
#[derive(Parser)]
#[command(name = "hotloop", version, after_help = AFTER_HELP, max_term_width = 100, args_override_self = true)]
#[command(override_usage = format!("{0} [OPTIONS] [PATH]...\n       {0} <COMMAND> [OPTIONS]", invoked_name()))]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub scan: scan::Options,
}

#[derive(Subcommand)]
pub enum Command {
    /// Watch a live cluster, and find the loops in it
    Cluster(cluster::Options),
    /// Count what was done to each object, like a kind-aware `sort | uniq -c`
    Count(count::Options),
    /// Show the evidence about an object, and why it was or was not flagged
    Why(why::Options),
    /// Rank who writes most, from audit logs, APIRequestCounts or metrics scrapes
    Top(top::Options),
    /// Say what a rule or cause means, and the usual fix
    Explain {
        /// A rule or a cause; none lists them all
        name: Option<String>,
    },
    /// List the fixed, new and remaining loops between two runs
    Compare(compare::Options),
    /// Print an allow-list that covers today's findings
    Baseline(baseline::Options),
    /// Rank loops over many JSON reports
    Fleet(fleet::Options),
    /// Print shell completions, the man page or a JSON Schema
    Generate(generate::Options),
}

/// Exits on bad usage, `--help` and `--version`.
pub fn parse() -> Cli {
    let mut words: Vec<OsString> = env::args_os().collect();
    let mut matches = matches_or_exit(&words);
    // kubectl lets options come before the command's name, and its users expect that.
    let position = matches.subcommand_name().and_then(|name| words.iter().skip(1).position(|word| word == name));
    if let Some(position @ 1..) = position {
        words[1..=position + 1].rotate_right(1);
        matches = matches_or_exit(&words);
    }
    Cli::from_arg_matches_mut(&mut matches).unwrap_or_else(|error| error.exit())
}

fn matches_or_exit(words: &[OsString]) -> ArgMatches {
    let parse = |words: &[OsString]| Cli::command().bin_name(invoked_name()).try_get_matches_from(words);
    parse(words).unwrap_or_else(|error| {
        // clap quotes a bad argument as it is, so the message is made from a printable copy.
        let printable = words.iter().map(|word| console::printable(&word.to_string_lossy()).into());
        parse(&printable.collect::<Vec<_>>()).err().unwrap_or(error).exit()
    })
}
