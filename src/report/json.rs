//! `-o json`.

use serde::Serialize;

/// Indented JSON with a final newline.
pub fn render(value: &impl Serialize) -> String {
    serde_json::to_string_pretty(value).expect("reports hold no map whose keys are not strings") + "\n"
}
