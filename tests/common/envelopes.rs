//! The same lines as each tool wraps them.

use chrono::{FixedOffset, SecondsFormat};
use serde_json::{Value, json};

use super::loggers::{self, Logger, Record, Time, time};

/// Where the runtimes split a line. The real ones wait for 16 KiB.
const PIECE_BYTES: usize = 50;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Envelope {
    Bare,
    Timestamps,
    Prefix,
    PrefixAndTimestamps,
    Stern,
    SternAllNamespaces,
    SternColourAndLocalTime,
    SternShortTime,
    SternJson,
    SternExtjson,
    SternPpextjson,
    Cri,
    CriPartial,
    Docker,
    DockerPartialOnTerminal,
    Journal,
    JournalJson,
    OldJournalJsonAsBytes,
}

use Envelope::*;

pub const ALL: [Envelope; 18] = [
    Bare,
    Timestamps,
    Prefix,
    PrefixAndTimestamps,
    Stern,
    SternAllNamespaces,
    SternColourAndLocalTime,
    SternShortTime,
    SternJson,
    SternExtjson,
    SternPpextjson,
    Cri,
    CriPartial,
    Docker,
    DockerPartialOnTerminal,
    Journal,
    JournalJson,
    OldJournalJsonAsBytes,
];

impl Envelope {
    pub fn names_pods(self) -> bool {
        !matches!(self, Bare | Timestamps | Cri | CriPartial | Docker | DockerPartialOnTerminal)
    }

    /// The loggers take turns.
    pub fn log(self, records: &[Record], loggers: &[Logger]) -> String {
        self.wrap(&loggers::lines(records, loggers))
    }

    /// The log of [`loggers::looping`].
    pub fn looping(self, start: &str, loggers: &[Logger]) -> String {
        self.log(&loggers::looping(start), loggers)
    }

    pub fn wrap(self, lines: &[(Time, String)]) -> String {
        lines.iter().map(|(time, line)| self.wrap_line("operator-0", time, line)).collect()
    }

    pub fn wrap_line(self, pod: &str, time: &Time, line: &str) -> String {
        let stamp = time.to_utc().to_rfc3339_opts(SecondsFormat::Nanos, true);
        let local = time.with_timezone(&FixedOffset::east_opt(2 * 3600).expect("a zone"));
        let (quoted, micros) = (json!(line), time.timestamp_micros());
        let embedded = if serde_json::from_str::<Value>(line).is_ok() { line.to_owned() } else { quoted.to_string() };
        let docker = |log: &str| format!(r#"{{"log":{},"stream":"stderr","time":"{stamp}"}}"#, json!(log));
        let in_pieces = |write: &dyn Fn(&str, bool) -> String| {
            let (mut rest, mut pieces) = (line, Vec::new());
            while rest.len() > PIECE_BYTES {
                let piece;
                (piece, rest) = rest.split_at(rest.floor_char_boundary(PIECE_BYTES));
                pieces.push(write(piece, false));
            }
            pieces.push(write(rest, true));
            pieces.join("\n")
        };
        let wrapped = match self {
            Bare => line.to_owned(),
            Timestamps => format!("{stamp} {line}"),
            Prefix => format!("[pod/{pod}/manager] {line}"),
            PrefixAndTimestamps => format!("[pod/{pod}/manager] {stamp} {line}"),
            Stern => format!("{pod} manager {line}"),
            SternAllNamespaces => format!("ops {pod} manager {line}"),
            SternColourAndLocalTime => {
                format!("\x1b[96m{pod}\x1b[0m \x1b[36mmanager\x1b[0m {} {line}", local.format("%FT%T%.9f%:z"))
            }
            SternShortTime => format!("{pod} manager {} {line}", local.format("%m-%d %T")),
            SternJson => format!(
                r#"{{"message":{quoted},"nodeName":"n1","namespace":"ops","podName":"{pod}","containerName":"manager"}}"#
            ),
            SternExtjson => format!(r#"{{"pod": "{pod}", "container": "manager", "message": {embedded}}}"#),
            SternPpextjson => {
                format!("{{\n  \"pod\": \"{pod}\",\n  \"container\": \"manager\",\n  \"message\": {embedded}\n}}")
            }
            Cri => format!("{stamp} stderr F {line}"),
            CriPartial => {
                in_pieces(&|piece, is_last| format!("{stamp} stderr {} {piece}", if is_last { "F" } else { "P" }))
            }
            Docker => docker(&format!("{line}\n")),
            DockerPartialOnTerminal => {
                in_pieces(&|piece, is_last| docker(&format!("{piece}{}", if is_last { "\r\n" } else { "" })))
            }
            Journal => format!("{} {pod} manager[712]: {line}", local.format("%b %d %T")),
            JournalJson => format!(
                r#"{{"UNIT":"m.service","MESSAGE":{quoted},"_HOSTNAME":"{pod}","__REALTIME_TIMESTAMP":"{micros}"}}"#
            ),
            OldJournalJsonAsBytes => format!(
                r#"{{ "__REALTIME_TIMESTAMP" : "{micros}", "_HOSTNAME" : "{pod}", "MESSAGE" : {} }}"#,
                json!(line.as_bytes())
            ),
        };
        wrapped + "\n"
    }
}

/// Takes apart a log that has the `--timestamps` envelope.
pub fn unwrap(log: &str) -> Vec<(Time, String)> {
    let parts = log.lines().map(|line| line.split_once(' ').unwrap_or((line, "")));
    parts.map(|(stamp, text)| (time(stamp), text.to_owned())).collect()
}
