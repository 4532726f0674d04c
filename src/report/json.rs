//! `-o json`.

use serde::Serialize;

/// Indented JSON with a final newline.
pub fn render(value: &impl Serialize) -> String {
    finished(serde_json::to_string_pretty(value))
}

/// One line of JSON.
pub fn line(value: &impl Serialize) -> String {
    finished(serde_json::to_string(value))
}

fn finished(json: serde_json::Result<String>) -> String {
    json.expect("reports hold no map whose keys are not strings") + "\n"
}
