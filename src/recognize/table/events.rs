//! A row of `kubectl get events`.

use super::ages::{Tallies, Tally};
use crate::model::{Place, Subject, hash};
use crate::normalize::kind;
use crate::parse::Text;
use crate::parse::table::{Header, Row};
use crate::programs::KubeEvent;
use crate::recognize::kube_event;
use crate::recognize::{Batch, Recognizer};

pub fn take(
    recognizer: &Recognizer,
    header: &Header,
    row: &Row<'_>,
    at: Place<'_>,
    tallies: &mut Tallies,
    batch: &mut Batch,
) -> Option<()> {
    let cell = |name: &str| row.get(header.column(name));
    let (kind, name) = cell("OBJECT")?.cut_at(b'/')?;
    let tally = cell("LAST SEEN").and_then(|age| Tally::read(age, cell("COUNT").zip(cell("FIRST SEEN"))));
    let key = hash(["NAMESPACE", "OBJECT", "REASON", "MESSAGE"].map(cell));
    let at = tally.map_or(at, |tally| tallies.place(key, tally, at, &mut batch.facts));
    let event = KubeEvent {
        subject: kind::canonical(Subject { group: None, kind: Some(kind), namespace: cell("NAMESPACE"), name }),
        is_warning: cell("TYPE") == Some("Warning"),
        reason: cell("REASON")?,
        message: cell("MESSAGE").unwrap_or_default(),
        reporter: "",
        at,
    };
    kube_event::interpret(recognizer, &event, batch);
    Some(())
}
