//! What follows a capture's last log record, and shows that the capture cannot be judged as it is.

use super::clip;
use super::start::{starts_record, starts_stern_record, starts_table};

/// What kubectl says when it fails, which lands in a capture made with `2>&1`.
const FAILURES: [&str; 8] = [
    "Error from server",
    "The connection to the server ",
    "Unable to connect to the server",
    "unable to retrieve container logs for ",
    "Request log error: ",
    "error: You must be logged in",
    "error: unexpected EOF",
    "error: http2: ",
];
/// Any program may say `error: `. With one of these words it is taken for kubectl.
const KUBECTL_WORDS: [&str; 9] =
    ["from server", "the server ", " pod ", " pods ", "container", "namespace", "resource", "kubeconfig", "context "];
/// A log's last message may quote an object, or its old and new revision.
const QUOTED_OBJECTS: usize = 2;
const QUOTED_ROWS: usize = 5;

#[derive(Debug, Default)]
pub struct Ending {
    has_record: bool,
    /// Objects in YAML or indented JSON after the last record.
    objects: usize,
    /// Lines after the last record, and how many of them stand under a table's header.
    lines: usize,
    rows: usize,
    failure: Option<String>,
}

impl Ending {
    pub fn of(text: &str, is_log: bool) -> Ending {
        let lines = text.trim_end().rsplit('\n');
        let failure = lines.clone().next().filter(|line| is_failure(line));
        let failure = failure.map(|line| clip(line, 300).to_owned());
        let mut ending = Ending { failure, ..Ending::default() };
        for line in lines.take_while(|_| is_log) {
            if line.starts_with("  ") {
                let key = line.trim_start_matches([' ', '"']).strip_prefix("resourceVersion");
                ending.objects += usize::from(key.is_some_and(|rest| rest.starts_with([':', '"'])));
            } else if starts_record(line) || starts_stern_record(line).is_some() {
                ending.has_record = true;
                break;
            } else if starts_table(line) {
                ending.rows = ending.lines + 1;
            }
            ending.lines += 1;
        }
        ending
    }

    /// Moves on to the end of the text that follows.
    pub fn extend(&mut self, later: Ending) {
        self.objects = later.objects + if later.has_record { 0 } else { self.objects };
        self.rows = if later.has_record || self.rows == 0 { later.rows } else { self.rows + later.lines };
        self.has_record |= later.has_record;
        self.failure = later.failure;
    }

    /// kubectl's error says that there was nothing to be had.
    pub fn lacks_nothing(&self) -> bool {
        let reasons = [
            "previous terminated container",
            "is waiting to start: ContainerCreating",
            "is waiting to start: PodInitializing",
        ];
        self.failure.as_ref().is_some_and(|line| reasons.iter().any(|reason| line.contains(reason)))
    }

    pub fn has_failure(&self) -> bool {
        self.failure.is_some()
    }

    pub fn problem(&self) -> Option<String> {
        match &self.failure {
            Some(line) => Some(format!("it ends with an error from kubectl: {line}")),
            None => (self.has_record && (self.objects > QUOTED_OBJECTS || self.rows > QUOTED_ROWS))
                .then(|| "objects follow the log; give them as a file of their own".to_owned()),
        }
    }
}

fn is_failure(line: &str) -> bool {
    FAILURES.iter().any(|start| line.starts_with(start))
        || (line.starts_with("error: ") && KUBECTL_WORDS.iter().any(|word| line.contains(word)))
}
