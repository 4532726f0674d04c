//! Runs the real binary, as a user would.

// Each test file uses its own part of this module.
#![allow(dead_code)]

pub mod api;
pub mod api_server;
pub mod envelopes;
pub mod exports;
pub mod findings;
pub mod loggers;
pub mod logs;
pub mod packing;

use std::ffi::OsStr;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, Command, Output, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;
use std::{env, fs, thread};

use serde_json::Value;
use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_hotloop");
pub const ROOT: &str = env!("CARGO_MANIFEST_DIR");
/// Only turns a hang into a failure: no test depends on speed.
pub const PATIENCE: Duration = Duration::from_secs(120);

/// A program that runs in the project's root with no input, no colour settings, and `hotloop` on its PATH.
pub fn command(program: impl AsRef<OsStr>) -> Command {
    let bin_dir = Path::new(BINARY).parent().expect("the binary is in a folder");
    let mut command = Command::new(program);
    command.current_dir(ROOT).stdin(Stdio::null());
    command.env("PATH", format!("{}:{}", bin_dir.display(), env::var("PATH").unwrap_or_default()));
    for variable in ["NO_COLOR", "CLICOLOR", "CLICOLOR_FORCE", "CI", "COLUMNS"] {
        command.env_remove(variable);
    }
    // No test may reach the cluster of whoever runs it.
    command.env("KUBECONFIG", Path::new(ROOT).join("no-kubeconfig")).env_remove("KUBERNETES_SERVICE_HOST");
    command
}

/// `hotloop ARGS` in the project's root.
pub fn run(args: &[&str]) -> Run {
    Run::of(command(BINARY).args(args))
}

/// `hotloop ARGS` with `input` on a pipe.
pub fn pipe(args: &[&str], input: impl AsRef<[u8]>) -> Run {
    Run::fed(command(BINARY).args(args), input.as_ref())
}

/// The bytes of a file in `fixtures/`.
pub fn fixture(name: &str) -> Vec<u8> {
    fs::read(Path::new(ROOT).join("fixtures").join(name)).unwrap_or_else(|error| panic!("fixtures/{name}: {error}"))
}

/// The text of a page, such as `docs/ci.md`.
pub fn doc_page(page: &str) -> String {
    fs::read_to_string(Path::new(ROOT).join(page)).unwrap_or_else(|error| panic!("{page}: {error}"))
}

/// The fenced blocks of one language on a page.
pub fn doc_blocks(page: &str, language: &str) -> Vec<String> {
    let text = doc_page(page);
    let fenced = text.split("\n```").skip(1).step_by(2);
    fenced
        .filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n'))
        .map(|body| format!("{body}\n"))
        .collect()
}

/// The first fenced block of one language that holds `marker`.
pub fn doc_block(page: &str, language: &str, marker: &str) -> String {
    let block = doc_blocks(page, language).into_iter().find(|block| block.contains(marker));
    block.unwrap_or_else(|| panic!("{page} has no {language} block with {marker:?}"))
}

/// A finished run.
#[derive(Debug)]
pub struct Run {
    /// -1 when a signal ended the program.
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn of(command: &mut Command) -> Run {
        command.output().unwrap_or_else(|error| panic!("{command:?}: {error}")).into()
    }

    pub fn fed(command: &mut Command, input: &[u8]) -> Run {
        let (child, mut stdin) = spawn_piped(command);
        thread::scope(|scope| {
            // The program may refuse the input before it has read it all.
            scope.spawn(move || stdin.write_all(input).is_ok());
            child.wait_with_output().expect("the program ends").into()
        })
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Run {
        assert_eq!(self.status, status, "exit status\n{}", self.transcript());
        self
    }

    /// Standard output holds `text`, however its lines were wrapped.
    #[track_caller]
    pub fn prints(self, text: &str) -> Run {
        assert!(holds(&self.stdout, text), "stdout lacks {text:?}\n{}", self.transcript());
        self
    }

    /// Neither output holds `text`.
    #[track_caller]
    pub fn omits(self, text: &str) -> Run {
        assert!(!holds(&self.stdout, text) && !holds(&self.stderr, text), "found {text:?}\n{}", self.transcript());
        self
    }

    /// Standard error holds `text`.
    #[track_caller]
    pub fn says(self, text: &str) -> Run {
        assert!(holds(&self.stderr, text), "stderr lacks {text:?}\n{}", self.transcript());
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}\n{}", self.transcript()))
    }

    /// The report that ends the output of `--follow -o json`.
    #[track_caller]
    pub fn last_json(&self) -> Value {
        let last = self.stdout.lines().last().unwrap_or_default();
        serde_json::from_str(last).unwrap_or_else(|error| panic!("{error}\n{}", self.transcript()))
    }

    fn transcript(&self) -> String {
        format!("--- stdout\n{}\n--- stderr\n{}", self.stdout, self.stderr)
    }
}

impl From<Output> for Run {
    fn from(output: Output) -> Run {
        let text = |bytes| String::from_utf8(bytes).expect("the output is UTF-8");
        Run { status: output.status.code().unwrap_or(-1), stdout: text(output.stdout), stderr: text(output.stderr) }
    }
}

fn holds(output: &str, text: &str) -> bool {
    let unwrapped = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    unwrapped(output).contains(&unwrapped(text))
}

fn spawn_piped(command: &mut Command) -> (Child, ChildStdin) {
    let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = piped.spawn().expect("the program starts");
    let stdin = child.stdin.take().expect("stdin is piped");
    (child, stdin)
}

/// The object names in a JSON list of findings.
#[track_caller]
pub fn names(findings: &Value) -> Vec<&str> {
    let findings = findings.as_array().expect("a list of findings");
    findings.iter().map(|finding| finding["object"]["name"].as_str().expect("a name")).collect()
}

#[track_caller]
pub fn sorted_names(findings: &Value) -> Vec<&str> {
    let mut names = names(findings);
    names.sort_unstable();
    names
}

/// An empty folder to run in, removed afterwards.
pub struct Scratch(TempDir);

impl Scratch {
    pub fn new() -> Scratch {
        Scratch(TempDir::new().expect("a temporary folder"))
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Creates the file's folders too.
    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Scratch {
        let path = self.path(name);
        fs::create_dir_all(path.parent().expect("a file in a folder")).expect("the folder can be made");
        fs::write(path, contents).expect("the file can be written");
        self
    }

    #[track_caller]
    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = command(program);
        command.current_dir(self.0.path());
        command
    }

    /// `hotloop ARGS` in this folder.
    pub fn run(&self, args: &[&str]) -> Run {
        Run::of(self.command(BINARY).args(args))
    }

    /// A bash script in this folder. It stops at the first failure.
    pub fn shell(&self, script: &str) -> Run {
        Run::of(self.command("bash").args(["-euo", "pipefail", "-c", script]))
    }
}

/// A run whose input stays open. It is killed if the test ends first.
pub struct Live {
    child: Child,
    stdin: Option<ChildStdin>,
    stdout: Receiver<String>,
    stderr: Receiver<String>,
}

impl Live {
    pub fn start(args: &[&str]) -> Live {
        Live::of(command(BINARY).args(args))
    }

    pub fn of(command: &mut Command) -> Live {
        let (mut child, stdin) = spawn_piped(command);
        let stdout = lines_of(child.stdout.take().expect("stdout is piped"));
        let stderr = lines_of(child.stderr.take().expect("stderr is piped"));
        Live { child, stdin: Some(stdin), stdout, stderr }
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub fn send(&mut self, input: &str) {
        self.stdin.as_ref().expect("stdin is open").write_all(input.as_bytes()).expect("hotloop is reading");
    }

    /// Hands the input over, for another program to write.
    pub fn take_stdin(&mut self) -> ChildStdin {
        self.stdin.take().expect("stdin is open")
    }

    /// Waits for the next line of standard output that holds `text`.
    #[track_caller]
    pub fn line_with(&self, text: &str) -> String {
        next_with(&self.stdout, text)
    }

    #[track_caller]
    pub fn message_with(&self, text: &str) -> String {
        next_with(&self.stderr, text)
    }

    /// Sends `INT` or `TERM`, and returns the output that was not waited for.
    pub fn signal(self, name: &str) -> Run {
        Run::of(command("bash").args(["-c", &format!("kill -{name} {}", self.child.id())])).exits(0);
        self.wait()
    }

    /// Ends the input, and returns the output that was not waited for.
    pub fn close(mut self) -> Run {
        self.stdin = None;
        self.wait()
    }

    fn wait(mut self) -> Run {
        let rest = |lines: &Receiver<String>| -> String {
            std::iter::from_fn(|| lines.recv_timeout(PATIENCE).ok()).map(|line| line + "\n").collect()
        };
        let (stdout, stderr) = (rest(&self.stdout), rest(&self.stderr));
        Run { status: self.child.wait().expect("hotloop ends").code().unwrap_or(-1), stdout, stderr }
    }
}

impl Drop for Live {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

fn lines_of(output: impl std::io::Read + Send + 'static) -> Receiver<String> {
    let (sender, lines) = mpsc::channel();
    thread::spawn(move || BufReader::new(output).lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
    lines
}

#[track_caller]
fn next_with(lines: &Receiver<String>, text: &str) -> String {
    let mut passed = Vec::new();
    while let Ok(line) = lines.recv_timeout(PATIENCE) {
        if line.contains(text) {
            return line;
        }
        passed.push(line);
    }
    panic!("no line with {text:?} came, only:\n{}", passed.join("\n"));
}

/// Polls until `attempt` gives a value.
#[track_caller]
pub fn eventually<T>(mut attempt: impl FnMut() -> Result<T, String>) -> T {
    let started = std::time::Instant::now();
    loop {
        match attempt() {
            Ok(value) => return value,
            Err(state) if started.elapsed() > PATIENCE => panic!("gave up waiting:\n{state}"),
            Err(_) => thread::sleep(Duration::from_millis(100)),
        }
    }
}
