//! Finds log records where no record should be: behind a prefix, or inside a wrapper.
//!
//! Any word of a line may be tried here, so a header must be whole to count.

use std::sync::LazyLock;

use memchr::memmem::Finder;

use super::header::{self, Logger};
use super::text::{Text, clip, first_line};
use super::{json, stamp};

/// Loki's labels make the longest prefixes.
const PREFIX_BYTES: usize = 2048;
/// The keys that make a JSON object a record, or a wrapper around one.
const RECORD_KEYS: [&str; 7] = ["msg", "message", "MESSAGE", "log", "auditID", "objectRef", "protoPayload"];

/// Each stands once in a record of controller-runtime or of the API server, however that is escaped.
static MARKS: LazyLock<[Finder<'static>; 4]> =
    LazyLock::new(|| ["reconcileID", "auditID", "Reconciler error", "reconciler kind"].map(Finder::new));

static HINTS: LazyLock<[Finder<'static>; 2]> = LazyLock::new(|| ["econcile", "auditID"].map(Finder::new));

/// True if `text` begins with the header of klog, logrus, slog or zap, or is a JSON record.
pub fn is_record(text: &str) -> bool {
    match text.as_bytes() {
        [b'{', ..] => {
            let mut has_key = false;
            json::each_member(text, |field| has_key |= RECORD_KEYS.contains(&field.key));
            has_key
        }
        [b'I' | b'W' | b'E' | b'F', b'0' | b'1', ..] => is_klog(text),
        _ => header::parse(text, false).is_some_and(|header| match header.logger {
            Logger::Logfmt => first_line(text).cut(" msg=").is_some_and(|(_, value)| !value.starts_with('\\')),
            Logger::Padded => header.time.is_some(),
            // zap: a time, a level and nothing else between tabs, or between what a paste made of them.
            Logger::Console => {
                let (head, rest) = text.split_at(header.body);
                let has_fields = || rest.find(" {\"").is_some_and(|at| !is_record(&rest[at + 1..]));
                header.has_level
                    && header.time.is_some()
                    && head.split_whitespace().count() == 2
                    && !head.contains(['"', ',', ';', '|'])
                    && (rest.starts_with('\t') || (rest.starts_with("  ") && has_fields()))
            }
            _ => false,
        }),
    }
}

/// True also for any time with a level, which a wrapper may have as well as a logger.
pub fn may_be_record(text: &str) -> bool {
    is_record(text) || header::parse(text, false).is_some_and(|header| header.has_level && header.time.is_some())
}

/// Where the first record behind a prefix begins.
pub fn find(line: &str, is_record: impl Fn(&str) -> bool) -> Option<usize> {
    let bytes = clip(line, PREFIX_BYTES).as_bytes();
    let begins_word = |at: &usize| match (bytes[at - 1], bytes[*at]) {
        // The rest of a time, or of a JSON object.
        (b':', b'0'..=b'9') if *at > 1 && bytes[at - 2].is_ascii_digit() => stamp::dated(&bytes[*at..]).is_some(),
        (b':', b'{') if *at > 1 && bytes[at - 2] == b'"' => false,
        (before, first) => {
            matches!(before, b' ' | b'\t' | b'|' | b':' | b'>' | b']' | b',' | b';' | b'=' | 0x1e)
                && (first.is_ascii_alphanumeric() || matches!(first, b'{' | b'['))
        }
    };
    (1..bytes.len()).filter(begins_word).find(|at| is_record(&line[*at..]))
}

/// How many records of a controller or of the API server `text` holds at least, in whatever form.
pub fn count_marks(text: &str) -> u64 {
    let bytes = text.as_bytes();
    // An application's lines come here too, and nearly all have none of these.
    if text.cut_at(b']').is_none() && HINTS.iter().all(|hint| hint.find(bytes).is_none()) {
        return 0;
    }
    let klog_headers = memchr::memchr_iter(b'.', bytes)
        .filter_map(|dot| text.get(dot.checked_sub("I0304 10:00:00".len())?..))
        .filter(|rest| is_klog(rest));
    MARKS.iter().map(|mark| mark.find_iter(bytes).count()).fold(klog_headers.count(), usize::max) as u64
}

/// `I0304 10:00:00.120000       1 file.go:88]`
pub fn is_klog(text: &str) -> bool {
    let [b'I' | b'W' | b'E' | b'F', rest @ ..] = text.as_bytes() else { return false };
    let after_time = stamp::month_first(rest).and_then(|(_, length)| clip(text, 200).get(1 + length..));
    let place = || {
        let (thread_and_place, _) = after_time?.strip_prefix(' ')?.cut_at(b']')?;
        Some(thread_and_place.trim_ascii().cut_at(b' ')?.1.trim_ascii_start())
    };
    place().is_some_and(|place| place.cut_at(b' ').is_none())
}
