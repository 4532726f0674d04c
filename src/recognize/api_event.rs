//! Event objects from either API. Their counts are cumulative, so only an increase is news.

use super::kube_event::{self, group_of};
use super::object::time_at;
use super::recent::Recent;
use super::{Batch, Recognizer};
use crate::model::{Lag, Place, Subject, Time, hash};
use crate::parse::tree::Node;
use crate::programs::KubeEvent;

pub struct EventCounts(Recent<(u64, Option<Time>)>);

impl Default for EventCounts {
    fn default() -> EventCounts {
        EventCounts(Recent::new(200_000))
    }
}

impl EventCounts {
    pub fn take(&mut self, recognizer: &Recognizer, event: Node<'_>, line: u64, batch: &mut Batch) -> Option<()> {
        let first_of = |paths: &[&str]| {
            let at = |path: &&str| path.split('.').fold(event, Node::get);
            paths.iter().map(at).find(|value| value.exists() && !value.is(""))
        };
        let text = |paths: &[&str]| first_of(paths).and_then(Node::text).unwrap_or_default();
        let first = first_of(&["firstTimestamp", "eventTime", "deprecatedFirstTimestamp"]).and_then(time_at);
        let last = first_of(&["series.lastObservedTime", "lastTimestamp", "deprecatedLastTimestamp"])
            .and_then(time_at)
            .or(first);
        let count = text(&["series.count", "count", "deprecatedCount"]).parse::<u64>().unwrap_or(1).max(1);
        [first, last].into_iter().flatten().for_each(|time| batch.facts.include(time));

        let key = hash((text(&["metadata.uid"]), text(&["metadata.name"]), text(&["metadata.namespace"])));
        let (counted, since) = self.0.get(key).copied().unwrap_or((0, first));
        self.0.replace(key, (count.max(counted), last));
        let repeats = u32::try_from(count.checked_sub(counted).filter(|news| *news > 0)?).unwrap_or(u32::MAX);

        let object = first_of(&["involvedObject", "regarding"])?;
        let subject = Subject {
            group: object.get("apiVersion").text().and_then(group_of),
            kind: object.get("kind").text(),
            namespace: object.get("namespace").text().or(Some("")),
            name: object.get("name").text()?,
        };
        let (reason, message) = (text(&["reason"]), text(&["message", "note"]));
        let quote =
            format!("Event {reason} (count {count}): {}", message.lines().take(2).collect::<Vec<_>>().join(" "));
        let lag = if event.get("series").exists() { Lag::Series } else { Lag::Throttled };
        let at = Place { time: last, since, repeats, line, text: &quote, request: 0, lag };
        let reporter = text(&["source.component", "reportingComponent", "reportingController"]);
        let is_warning = event.get("type").is("Warning");
        kube_event::interpret(recognizer, &KubeEvent { subject, is_warning, reason, message, reporter, at }, batch);
        Some(())
    }
}
