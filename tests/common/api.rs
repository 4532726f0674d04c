//! Watches, Events and audit logs with a loop in them, as kubectl and the API server print them.

use serde::Serialize;
use serde_json::ser::{PrettyFormatter, Serializer};
use serde_json::{Value, json};

fn time(second: u32) -> String {
    format!("2025-03-04T10:{:02}:{:02}Z", second / 60, second % 60)
}

/// Revisions of one object, whose content goes back and forth between two values.
pub fn revisions(kind: &str, key: &str, values: [Value; 2]) -> Vec<Value> {
    let revision = |(step, value): (u32, &Value)| {
        let manager =
            json!({ "manager": format!("writer-{}", step % 2), "operation": "Update", "time": time(step * 5) });
        let metadata = json!({
            "name": "tug", "namespace": "shop", "uid": "u1", "resourceVersion": (100 + step).to_string(),
            "managedFields": [manager],
        });
        json!({ "apiVersion": "v1", "kind": kind, "metadata": metadata, key: value })
    };
    (0..60).zip(values.iter().cycle()).map(revision).collect()
}

pub fn tug_of_war() -> Vec<Value> {
    revisions("Service", "spec", [json!({ "type": "ClusterIP" }), json!({ "type": "NodePort" })])
}

/// Six Events, of which the third counts a loop.
pub fn events() -> Vec<Value> {
    let event = |index: u32| {
        let (count, reason, message) = match index {
            2 => (200, "DeploymentUpdated", "Updated Deployment.apps/cart -n shop because it changed"),
            _ => (1, "OperatorStarted", "The operator is ready"),
        };
        json!({
            "apiVersion": "v1", "kind": "Event", "count": count, "reason": reason, "message": message, "type": "Normal",
            "firstTimestamp": time(0), "lastTimestamp": time(290), "source": { "component": "shop-operator" },
            "involvedObject": { "apiVersion": "apps/v1", "kind": "Deployment", "name": "operator", "namespace": "ops" },
            "metadata": { "name": format!("operator.{index}"), "namespace": "ops", "uid": format!("e{index}") },
        })
    };
    (0..6).map(event).collect()
}

pub fn list(items: &[Value]) -> Value {
    json!({ "apiVersion": "v1", "items": items, "kind": "List", "metadata": { "resourceVersion": "" } })
}

/// The audit event of a successful request about an object in `shop`. `resource` is `plural.group/subresource`, or less.
pub fn request(time: &str, user: &str, verb: &str, resource: &str, name: &str) -> Value {
    let id = format!("{:x}", xxhash_rust::xxh3::xxh3_64([time, user, verb, resource, name].join(" ").as_bytes()));
    let (resource, subresource) = resource.split_once('/').unwrap_or((resource, ""));
    let (resource, group) = resource.split_once('.').unwrap_or((resource, ""));
    json!({
        "kind": "Event", "apiVersion": "audit.k8s.io/v1", "auditID": id, "stage": "ResponseComplete", "verb": verb,
        "user": { "username": user }, "requestURI": format!("/api/v1/namespaces/shop/{resource}/{name}"),
        "objectRef": {
            "resource": resource, "apiGroup": group, "subresource": subresource, "namespace": "shop", "name": name,
            "apiVersion": "v1",
        },
        "responseStatus": { "code": 200 }, "stageTimestamp": time,
    })
}

/// With the kind first, as the API server writes it.
pub fn audit_line(mut event: Value) -> String {
    event.as_object_mut().expect("an object").retain(|key, _| key != "kind" && key != "apiVersion");
    format!("{{\"kind\":\"Event\",\"apiVersion\":\"audit.k8s.io/v1\",{}\n", &event.to_string()[1..])
}

/// One line for each update, with the object as its request and response.
pub fn audit(resource: &str, revisions: &[Value]) -> Vec<String> {
    let line = |(step, object): (u32, &Value)| {
        let user = format!("system:serviceaccount:ops:writer-{}", step % 2);
        let mut event = request(&time(step * 5), &user, "update", resource, "tug");
        (event["requestObject"], event["responseObject"]) = (object.clone(), object.clone());
        audit_line(event)
    };
    (0..).zip(revisions).map(line).collect()
}

pub fn csv_table() -> String {
    let phases = ["Failed", "Pending", "InstallReady"].into_iter().cycle().take(30);
    let rows: String =
        phases.map(|phase| format!("lantern.v1.4.0   Lantern Lamp   1.4.0                {phase}\n")).collect();
    format!("NAME             DISPLAY        VERSION   REPLACES   PHASE\n{rows}")
}

/// Each value indented by four, as kubectl prints it.
pub fn to_json(values: &[Value]) -> String {
    let mut bytes = Vec::new();
    for value in values {
        let mut printer = Serializer::with_formatter(&mut bytes, PrettyFormatter::with_indent(b"    "));
        value.serialize(&mut printer).expect("JSON in memory");
        bytes.push(b'\n');
    }
    String::from_utf8(bytes).expect("JSON is UTF-8")
}

pub fn to_yaml(values: &[Value]) -> String {
    values.iter().map(|value| yaml_lines(value).join("\n") + "\n").collect::<Vec<_>>().join("---\n")
}

fn yaml_lines(value: &Value) -> Vec<String> {
    let mut lines = Vec::new();
    for (key, value) in value.as_object().expect("an object") {
        match value {
            Value::Object(_) => {
                lines.push(format!("{key}:"));
                lines.extend(yaml_lines(value).iter().map(|line| format!("  {line}")));
            }
            Value::Array(items) if !items.is_empty() => {
                lines.push(format!("{key}:"));
                let item_lines = items.iter().flat_map(|item| yaml_lines(item).into_iter().enumerate());
                lines.extend(item_lines.map(|(index, line)| format!("{} {line}", if index == 0 { '-' } else { ' ' })));
            }
            Value::String(word) if word.starts_with(char::is_alphabetic) && !word.contains([':', '\n']) => {
                lines.push(format!("{key}: {word}"));
            }
            scalar => lines.push(format!("{key}: {scalar}")),
        }
    }
    lines
}

/// The fixtures with a loop, and one input of each other kind.
pub fn looping_inputs() -> Vec<(&'static str, String)> {
    let fixtures = super::findings::LOOPING.map(|name| (name, super::findings::fixture_text(name)));
    let wrapped = |object: &Value| format!("{{\"type\":\"MODIFIED\",\"object\":{object}}}\n");
    let others = [
        ("watch.json", to_json(&tug_of_war())),
        ("watch-events.json", tug_of_war().iter().map(wrapped).collect()),
        ("events.yaml", to_yaml(&[list(&events())])),
        ("events.json", to_json(&[list(&events())])),
        ("audit.log", audit("services", &tug_of_war()).concat()),
        ("table.txt", csv_table()),
    ];
    fixtures.into_iter().chain(others).collect()
}
