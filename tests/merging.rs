//! What several sources saw of one object becomes one finding.

mod common;

use common::logs::{Storm, log_during, storm};
use common::{Scratch, api};
use serde_json::{Value, json};

/// Two Events that take turns for nine seconds, until client-go's spam filter stops them.
fn capped_events() -> String {
    let event = |(reason, count): (&str, u32)| {
        json!({
            "apiVersion": "v1", "kind": "Event", "metadata": { "name": reason, "uid": reason },
            "involvedObject": { "apiVersion": "shop.example.com/v1", "kind": "Widget", "namespace": "shop", "name": "cart" },
            "type": "Warning", "reason": reason, "message": format!("{reason}: cannot make the shelf"), "count": count,
            "firstTimestamp": "2026-03-01T10:00:00Z", "lastTimestamp": "2026-03-01T10:00:09Z",
        })
    };
    api::to_json(&[api::list(&[("CreationFailed", 13), ("InternalError", 12)].map(event))])
}

fn beside_a_storm_of(seconds: u32) -> Value {
    let log = log_during(0..seconds, &[Storm { seconds: 0..seconds, ..storm("cart") }]);
    let scratch = Scratch::new();
    scratch.write("events.json", capped_events()).write("a.log", log);
    scratch.run(&["-o", "json", "events.json", "a.log"]).finding()
}

#[test]
fn a_source_that_outlasts_the_events_gives_the_size_of_the_loop() {
    for (seconds, count, last_seen) in [(300, 300, "2026-03-01T10:04:59Z"), (40, 25, "2026-03-01T10:00:09Z")] {
        let finding = beside_a_storm_of(seconds);
        assert_eq!(finding["rule"], "flapping-condition");
        assert_eq!((&finding["count"], &finding["last_seen"]), (&json!(count), &json!(last_seen)));
    }
}
