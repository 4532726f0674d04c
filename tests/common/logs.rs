//! Logs of a made-up controller-runtime operator, with loops where a test wants them.

use std::ops::Range;

use serde_json::json;

/// A Widget that fails on every pass, with no back-off.
#[derive(Clone)]
pub struct Storm {
    pub kind: &'static str,
    pub namespace: &'static str,
    pub name: &'static str,
    pub seconds: Range<u32>,
    pub period: usize,
}

/// Once a second for the first ten minutes, in the namespace `shop`.
pub fn storm(name: &'static str) -> Storm {
    Storm { kind: "Widget", namespace: "shop", name, seconds: 0..600, period: 1 }
}

/// Ten minutes of healthy traffic, and these storms.
pub fn log(storms: &[Storm]) -> String {
    log_during(0..600, storms)
}

/// `seconds` are those of [`time`].
pub fn log_during(seconds: Range<u32>, storms: &[Storm]) -> String {
    let mut log = String::new();
    for second in seconds {
        if second % 5 == 0 {
            log += &line(second, "Widget", "shop", &format!("order-{second}"), None);
        }
        for storm in storms.iter().filter(|storm| storm.seconds.contains(&second)) {
            if (second as usize).is_multiple_of(storm.period) {
                let error = "secrets \"tls\" is forbidden: User \"operator\" cannot get resource \"secrets\"";
                log += &line(second, storm.kind, storm.namespace, storm.name, Some(error));
            }
        }
    }
    log
}

/// So many seconds after 2026-03-01T10:00:00Z.
pub fn time(second: u32) -> String {
    format!("2026-03-01T{:02}:{:02}:{:02}Z", 10 + second / 3600, second / 60 % 60, second % 60)
}

fn line(second: u32, kind: &str, namespace: &str, name: &str, error: Option<&str>) -> String {
    let (level, message) = if error.is_some() { ("error", "Reconciler error") } else { ("info", "Reconciling") };
    let id = format!("{second:08x}-0000-4000-8000-{:012x}", name.len());
    let (object, name) = (json!({ "name": name, "namespace": namespace }), json!(name));
    let error = error.map(|error| format!(r#","error":{}"#, json!(error))).unwrap_or_default();
    format!(
        concat!(
            r#"{{"level":"{}","ts":"{}","msg":"{}","controller":"{}","controllerGroup":"shop.example.com","#,
            r#""controllerKind":"{}","{}":{},"namespace":"{}","name":{},"reconcileID":"{}"{}}}"#,
            "\n"
        ),
        level,
        time(second),
        message,
        kind.to_lowercase(),
        kind,
        kind,
        object,
        namespace,
        name,
        id,
        error
    )
}
