//! The same records as each logger writes them.

use chrono::{DateTime, FixedOffset, SecondsFormat, TimeDelta};
use serde_json::{Value, json};

pub type Time = DateTime<FixedOffset>;

pub const START: &str = "2025-03-04T10:00:00.12Z";
/// Only its last line gives the cause, so a finding that names the cause has seen the whole record.
pub const ERROR: &str = "applying the chart:\nstep two of the plan\nservices \"cart\" already exists";
pub const RETRIES: i64 = 60;

#[derive(Clone, Debug)]
pub struct Record {
    pub time: Time,
    pub name: String,
    pub error: Option<String>,
}

pub fn time(text: &str) -> Time {
    DateTime::parse_from_rfc3339(text).expect("an RFC 3339 time")
}

/// Five minutes in which each of many Widgets is reconciled once.
pub fn healthy(start: &str) -> Vec<Record> {
    let record = |step: i64| Record {
        time: time(start) + TimeDelta::seconds(step * 5),
        name: format!("order-{step}"),
        error: None,
    };
    (0..RETRIES).map(record).collect()
}

/// The same, while the Widget `stuck` fails every five seconds.
pub fn looping(start: &str) -> Vec<Record> {
    let failure = |before: &Record| Record {
        time: before.time + TimeDelta::seconds(1),
        name: "stuck".to_owned(),
        error: Some(ERROR.to_owned()),
    };
    healthy(start).iter().flat_map(|record| [record.clone(), failure(record)]).collect()
}

/// The loop in [`looping`], as `Run::briefs` gives it.
pub fn stuck() -> Value {
    json!([["Widget", "shop", "stuck", "already-exists", RETRIES, true]])
}

#[derive(Clone, Copy, Debug)]
pub enum ZapTime {
    Seconds,
    Millis,
    Nanos,
    Iso8601,
    Rfc3339,
    Rfc3339Nano,
}

#[derive(Clone, Copy, Debug)]
pub enum Logger {
    KlogText,
    KlogStructured,
    KlogJson,
    OldKlogr,
    LogrusText,
    LogrusTerminal,
    LogrusJson,
    SlogText,
    SlogJson,
    SlogDefault,
    ZapConsole(ZapTime),
    ZapJson(ZapTime),
}

impl Logger {
    pub fn all() -> Vec<Logger> {
        use Logger::*;
        use ZapTime::*;
        let zap = [Seconds, Millis, Nanos, Iso8601, Rfc3339, Rfc3339Nano].map(|time| [ZapConsole(time), ZapJson(time)]);
        let klog = [KlogText, KlogStructured, KlogJson, OldKlogr];
        let others = [LogrusText, LogrusTerminal, LogrusJson, SlogText, SlogJson, SlogDefault];
        [&klog, &others[..], zap.as_flattened()].concat()
    }

    pub fn write(self, record: &Record) -> String {
        let Record { time, name, error } = record;
        let pick = |info: &'static str, failure: &'static str| if error.is_some() { failure } else { info };
        let (message, lower, upper) =
            (pick("Reconciling", "Reconciler error"), pick("info", "error"), pick("INFO", "ERROR"));
        let identity = [
            ("controllerGroup", "shop.example.com"),
            ("controllerKind", "Widget"),
            ("namespace", "shop"),
            ("name", name),
        ];
        let pairs = |error_key: Option<&str>, write: fn(&str, &str) -> String, gap: &str| {
            let all = error_key.zip(error.as_deref()).into_iter().chain(identity);
            all.map(|(key, value)| write(key, &json!(value).to_string())).collect::<Vec<_>>().join(gap)
        };
        let logfmt = |error_key| pairs(error_key, |key, value| format!("{key}={value}"), " ");
        let members = |error_key| pairs(Some(error_key), |key, value| format!("\"{key}\":{value}"), ",");
        let klog = format!("{}{}       1 widget.go:88]", pick("I", "E"), time.format("%m%d %H:%M:%S%.6f"));
        let rfc3339 = |digits| time.to_rfc3339_opts(digits, true);
        let (seconds, millis) = (rfc3339(SecondsFormat::Secs), rfc3339(SecondsFormat::Millis));
        match (self, error) {
            (Logger::KlogText, None) => format!("{klog} Reconciling Widget shop/{name}"),
            (Logger::KlogText, Some(error)) => format!("{klog} Error syncing Widget shop/{name}: {error}"),
            (Logger::KlogStructured, None) => format!("{klog} \"{message}\" {}", logfmt(None)),
            (Logger::KlogStructured, Some(error)) => {
                format!("{klog} \"{message}\" err=<\n\t{}\n > {}", error.replace('\n', "\n\t"), logfmt(None))
            }
            (Logger::KlogJson, _) => {
                let (ts, verbosity) = (time.timestamp_millis(), pick("\"v\":0,", ""));
                format!(r#"{{"ts":{ts}.25,"caller":"a/widget.go:88","msg":"{message}",{verbosity}{}}}"#, members("err"))
            }
            (Logger::OldKlogr, _) => {
                let pairs = pairs(Some("error"), |key, value| format!("\"{key}\"={value}"), " ");
                format!("{klog} controller/widget \"msg\"=\"{message}\" {pairs}")
            }
            (Logger::LogrusText, _) => {
                format!("time=\"{seconds}\" level={lower} msg=\"{message}\" {}", logfmt(Some("error")))
            }
            (Logger::LogrusTerminal, _) => {
                let uptime = (*time - self::time(START)).num_seconds();
                let pairs = pairs(Some("error"), |key, value| format!("\x1b[36m{key}\x1b[0m={value}"), " ");
                format!("\x1b[36m{upper:.4}\x1b[0m[{uptime:04}] {message:44}  {pairs}")
            }
            (Logger::LogrusJson, _) => {
                format!(r#"{{{},"level":"{lower}","msg":"{message}","time":"{seconds}"}}"#, members("error"))
            }
            (Logger::SlogText, _) => format!("time={millis} level={upper} msg=\"{message}\" {}", logfmt(Some("err"))),
            (Logger::SlogJson, _) => {
                format!(r#"{{"time":"{millis}","level":"{upper}","msg":"{message}",{}}}"#, members("err"))
            }
            (Logger::SlogDefault, _) => {
                format!("{} {upper} {message} {}", time.format("%Y/%m/%d %H:%M:%S"), logfmt(Some("err")))
            }
            (Logger::ZapConsole(encoding), _) => {
                let fields = pairs(Some("error"), |key, value| format!("\"{key}\": {value}"), ", ");
                let stack = pick("", "\nexample.com/shop/widget.(*Controller).run\n\t/src/widget/controller.go:88");
                format!("{}\t{upper}\twidget\t{message}\t{{{fields}}}{stack}", encoding.write(time, false))
            }
            (Logger::ZapJson(encoding), _) => {
                let ts = encoding.write(time, true);
                format!(r#"{{"level":"{lower}","ts":{ts},"msg":"{message}",{}}}"#, members("error"))
            }
        }
    }
}

impl ZapTime {
    fn write(self, time: &Time, is_json: bool) -> String {
        let number = |value: f64| if is_json { value.to_string() } else { format!("{value:e}").replace('e', "e+0") };
        let text = |text: String| if is_json { json!(text).to_string() } else { text };
        match self {
            ZapTime::Seconds => number(time.timestamp_millis() as f64 / 1e3),
            ZapTime::Millis => number(time.timestamp_millis() as f64),
            ZapTime::Nanos => format!("{}000", time.timestamp_micros()),
            ZapTime::Iso8601 => text(time.format("%FT%T%.3f%z").to_string()),
            ZapTime::Rfc3339 => text(time.to_rfc3339_opts(SecondsFormat::Secs, true)),
            ZapTime::Rfc3339Nano => text(time.to_rfc3339_opts(SecondsFormat::AutoSi, true)),
        }
    }
}

/// Physical lines with their times. The loggers take turns.
pub fn lines(records: &[Record], loggers: &[Logger]) -> Vec<(Time, String)> {
    let texts = records.iter().zip(loggers.iter().cycle()).map(|(record, logger)| (record.time, logger.write(record)));
    texts.flat_map(|(time, text)| text.lines().map(|line| (time, line.to_owned())).collect::<Vec<_>>()).collect()
}
