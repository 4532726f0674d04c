//! A row of `kubectl get events`.

use crate::model::{Place, Subject};
use crate::normalize::kind;
use crate::parse::Text;
use crate::parse::table::{Header, Row, age};
use crate::programs::KubeEvent;
use crate::recognize::kube_event;
use crate::recognize::{Batch, Recognizer};

pub fn take(recognizer: &Recognizer, header: &Header, row: &Row<'_>, at: Place<'_>, batch: &mut Batch) -> Option<()> {
    let cell = |name: &str| row.get(header.column(name));
    let (kind, name) = cell("OBJECT")?.cut_at(b'/')?;
    // In a watch each repeat is a row of its own, and is seen at once.
    let last_seen = cell("LAST SEEN").filter(|cell| !cell.starts_with("0s"));
    let repeats = last_seen.and_then(|age| rapid_repeats(age, cell("COUNT").zip(cell("FIRST SEEN"))));
    let event = KubeEvent {
        subject: kind::canonical(Subject { group: None, kind: Some(kind), namespace: cell("NAMESPACE"), name }),
        is_warning: cell("TYPE") == Some("Warning"),
        reason: cell("REASON")?,
        message: cell("MESSAGE").unwrap_or_default(),
        reporter: "",
        at: Place { repeats: repeats.unwrap_or(1), ..at },
    };
    kube_event::interpret(recognizer, &event, batch);
    Some(())
}

/// The count of an Event in a list, if it came once a minute or more: with no clock, the rules cannot tell its pace.
pub fn rapid_repeats(last_seen: &str, columns: Option<(&str, &str)>) -> Option<u32> {
    // `5s (x12 over 3m)`, or the columns of `-o wide`.
    let inline = last_seen.cut("(x").and_then(|(_, rest)| rest.trim_end_matches(')').split_once(" over "));
    let (count, length) = inline.or(columns)?;
    count.parse().ok().filter(|count: &u32| age(length).is_some_and(|seconds| seconds <= u64::from(*count) * 60))
}
