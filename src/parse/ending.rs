//! What follows a capture's last log record, and shows that the capture cannot be judged as it is.

use super::clip;
use super::start::{starts_record, starts_stern_record};

/// What kubectl says when it fails, which lands in a capture made with `2>&1`.
const FAILURES: [&str; 6] = [
    "Error from server",
    "The connection to the server ",
    "Unable to connect to the server",
    "error: You must be logged in",
    "error: unexpected EOF",
    "error: http2: ",
];
/// A log's last message may quote an object, or its old and new revision.
const QUOTED_OBJECTS: usize = 2;

#[derive(Debug, Default)]
pub struct Ending {
    has_record: bool,
    /// Objects in YAML or indented JSON after the last record.
    objects: usize,
    failure: Option<String>,
}

impl Ending {
    pub fn of(text: &str, is_log: bool) -> Ending {
        let lines = text.trim_end().rsplit('\n');
        let failure = lines.clone().next().filter(|line| FAILURES.iter().any(|start| line.starts_with(start)));
        let failure = failure.map(|line| clip(line, 300).to_owned());
        let mut ending = Ending { failure, ..Ending::default() };
        for line in lines.take_while(|_| is_log) {
            if line.starts_with("  ") {
                let key = line.trim_start_matches([' ', '"']).strip_prefix("resourceVersion");
                ending.objects += usize::from(key.is_some_and(|rest| rest.starts_with([':', '"'])));
            } else if starts_record(line) || starts_stern_record(line).is_some() {
                ending.has_record = true;
                break;
            }
        }
        ending
    }

    /// Moves on to the end of the text that follows.
    pub fn extend(&mut self, later: Ending) {
        self.objects = later.objects + if later.has_record { 0 } else { self.objects };
        self.has_record |= later.has_record;
        self.failure = later.failure;
    }

    pub fn problem(&self) -> Option<String> {
        match &self.failure {
            Some(line) => Some(format!("it ends with an error from kubectl: {line}")),
            None => (self.has_record && self.objects > QUOTED_OBJECTS)
                .then(|| "objects follow the log; give them as a file of their own".to_owned()),
        }
    }
}
