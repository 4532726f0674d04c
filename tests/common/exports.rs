//! The same lines as log stores and CI systems hand them out.

use chrono::{FixedOffset, SecondsFormat};
use serde_json::{Value, json};

use super::loggers::Time;

pub const POD: &str = "operator-0";

/// One physical line, with what a wrapper may say about it.
pub struct Entry<'a> {
    pub pod: &'a str,
    pub time: Time,
    pub line: &'a str,
}

impl Entry<'_> {
    fn iso(&self) -> String {
        self.time.to_utc().to_rfc3339_opts(SecondsFormat::Millis, true)
    }

    fn utc(&self, pattern: &str) -> String {
        self.time.to_utc().format(pattern).to_string()
    }

    fn local(&self, pattern: &str) -> String {
        self.time.with_timezone(&FixedOffset::east_opt(2 * 3600).expect("a zone")).format(pattern).to_string()
    }

    fn millis(&self) -> i64 {
        self.time.timestamp_millis()
    }

    fn kubernetes(&self) -> Value {
        json!({ "namespace_name": "ops", "pod_name": self.pod, "container_name": "manager" })
    }

    fn link(&self) -> String {
        format!("{}_ops_manager-0123abcd.log", self.pod)
    }

    /// The line as a shipper that parses JSON leaves it.
    fn parsed(&self) -> Value {
        serde_json::from_str::<Value>(self.line).ok().filter(Value::is_object).unwrap_or_else(|| json!(self.line))
    }

    fn google(&self) -> Value {
        let payload = if self.parsed().is_object() { "jsonPayload" } else { "textPayload" };
        let resource = json!({ "type": "k8s_container", "labels": self.kubernetes() });
        json!({ "insertId": "a1", payload: self.parsed(), "resource": resource, "severity": "ERROR", "timestamp": self.iso() })
    }

    fn fluent_bit(&self) -> Value {
        json!({ "time": self.iso(), "stream": "stderr", "_p": "F", "log": self.line, "kubernetes": self.kubernetes() })
    }
}

type Write = dyn Fn(&[Entry<'_>]) -> String;

pub struct Export {
    pub name: &'static str,
    pub names_pods: bool,
    write: Box<Write>,
}

impl Export {
    pub fn write(&self, entries: &[Entry<'_>]) -> String {
        (self.write)(entries)
    }

    pub fn wrap<'a>(&self, lines: impl IntoIterator<Item = &'a (Time, String)>) -> String {
        self.write(&Vec::from_iter(lines.into_iter().map(|(time, line)| Entry { pod: POD, time: *time, line })))
    }
}

fn lines<T: ToString + 'static>(name: &'static str, names_pods: bool, line: fn(&Entry<'_>) -> T) -> Export {
    let write = move |entries: &[Entry<'_>]| entries.iter().map(|entry| line(entry).to_string() + "\n").collect();
    Export { name, names_pods, write: Box::new(write) }
}

fn whole(name: &'static str, names_pods: bool, row: fn(&Entry<'_>) -> Value, all: fn(Vec<Value>) -> String) -> Export {
    Export { name, names_pods, write: Box::new(move |entries| all(entries.iter().map(row).collect()) + "\n") }
}

fn csv(name: &'static str, names_pods: bool, header: &'static str, row: fn(&Entry<'_>) -> Vec<String>) -> Export {
    let delimiter = if header.contains(';') { ";" } else { "," };
    let line =
        move |entry: &Entry<'_>| Vec::from_iter(row(entry).iter().map(|cell| in_quotes(cell))).join(delimiter) + "\r\n";
    let write = move |entries: &[Entry<'_>]| format!("{header}\r\n{}", String::from_iter(entries.iter().map(line)));
    Export { name, names_pods, write: Box::new(write) }
}

fn in_quotes(cell: &str) -> String {
    format!("\"{}\"", cell.replace('"', "\"\""))
}

/// Exports whose names and shapes hotloop knows.
#[rustfmt::skip]
pub fn known() -> Vec<Export> {
    vec![
        lines("logcli", true, |e| format!("{} {{container=\"manager\", pod=\"{}\"}}   {}", e.local("%FT%T%:z"), e.pod, e.line)),
        lines("logcli jsonl", true, |e| json!({ "labels": { "pod": e.pod }, "line": e.line, "timestamp": e.iso() })),
        whole("loki api", true,
            |e| json!({ "stream": { "pod": e.pod }, "values": [[format!("{}000000", e.millis()), e.line]] }),
            |streams| json!({ "status": "success", "data": { "resultType": "streams", "result": streams } }).to_string()),
        lines("grafana text", false, |e| format!("{}\t{}", e.local("%F %T%.3f"), e.line)),
        whole("grafana json", true,
            |e| json!({ "line": e.line, "timestamp": format!("{}000000", e.millis()), "fields": { "pod": e.pod } }),
            |rows| json!(rows).to_string()),
        csv("grafana csv", false, "\u{feff}\"Time\",\"Line\",\"tsNs\"", |e| vec![e.local("%F %T"), e.line.into(), format!("{}000000", e.millis())]),
        lines("aws logs tail", true, |e| format!("{} {} {}", e.utc("%FT%T%.6f+00:00"), e.pod, e.line)),
        lines("aws logs tail of fluent bit", true, |e| format!("{} kube.var.log.containers.{} {}", e.utc("%FT%T%.6f+00:00"), e.link(), e.fluent_bit())),
        whole("cloudwatch events", true,
            |e| json!({ "logStreamName": e.pod, "timestamp": e.millis(), "message": e.line, "ingestionTime": e.millis() + 4000 }),
            |rows| format!("{:#}", json!({ "events": rows, "searchedLogStreams": [] }))),
        whole("cloudwatch insights", true,
            |e| json!([{ "field": "@timestamp", "value": e.utc("%F %T%.3f") }, { "field": "@message", "value": e.fluent_bit().to_string() }]),
            |rows| format!("{:#}", json!({ "results": rows, "status": "Complete" }))),
        csv("cloudwatch csv", false, "@timestamp,@message", |e| vec![e.utc("%F %T%.3f"), e.line.into()]),
        whole("gcloud json", true, |e| e.google(), |rows| format!("{:#}", json!(rows))),
        lines("gcloud yaml", true, |e| format!("---\ninsertId: a1\nresource:\n  labels:\n    pod_name: {}\ntextPayload: {}\ntimestamp: '{}'", e.pod, json!(e.line), e.iso())),
        csv("google csv", true, "insertId,resource.labels.pod_name,textPayload,timestamp", |e| vec!["a1".into(), e.pod.into(), e.line.into(), e.iso()]),
        whole("az monitor", true,
            |e| json!({ "TimeGenerated": e.iso(), "PodName": e.pod, "PodNamespace": "ops", "ContainerName": "manager", "LogMessage": e.parsed() }),
            |rows| format!("{:#}", json!(rows))),
        whole("azure api", true, |e| json!([e.iso(), e.pod, e.line]), |rows| {
            let columns = ["TimeGenerated", "PodName", "LogMessage"].map(|name| json!({ "name": name, "type": "string" }));
            json!({ "tables": [{ "name": "PrimaryResult", "columns": columns, "rows": rows }] }).to_string()
        }),
        csv("azure csv", true, "TimeGenerated [UTC],PodName,LogMessage", |e| vec![e.utc("%-m/%-d/%Y, %-I:%M:%S%.3f %p"), e.pod.into(), e.line.into()]),
        whole("elasticsearch", true,
            |e| json!({ "_id": "a1", "_source": { "@timestamp": e.iso(), "kubernetes": { "pod": { "name": e.pod } }, "message": e.line } }),
            |rows| json!({ "took": 3, "hits": { "total": { "value": 9 }, "hits": rows } }).to_string()),
        csv("kibana csv", true, "\"@timestamp\",\"kubernetes.pod.name\",message", |e| vec![e.local("%b %-d, %Y @ %T%.3f"), e.pod.into(), e.line.into()]),
        lines("splunk json", true, |e| json!({ "preview": false, "result": { "_raw": e.line, "_time": e.utc("%F %T%.3f GMT"), "source": format!("/var/log/containers/{}", e.link()) } })),
        csv("splunk csv", true, "\"_raw\",\"_time\",pod", |e| vec![e.line.into(), e.local("%FT%T%.3f%z"), e.pod.into()]),
        lines("fluent bit", true, |e| e.fluent_bit()),
        lines("fluent bit in docker's order", true, |e| format!(r#"{{"log":{},"stream":"stderr","time":"{}","kubernetes":{}}}"#, json!(e.line), e.iso(), e.kubernetes())),
        lines("fluent bit file", true, |e| format!("kube.app: [{}.120, {}]", e.time.timestamp(), e.fluent_bit())),
        lines("fluent bit stdout", false, |e| format!("[0] kube.app: [[{}.120, {{}}], {{\"log\"=>\"{}\", \"stream\"=>\"stderr\"}}]", e.time.timestamp(), e.line)),
        lines("openshift logging", true, |e| json!({ "@timestamp": e.iso(), "kubernetes": e.kubernetes(), "level": "default", "message": e.line })),
        lines("journal short-iso", true, |e| format!("{} {} k3s[812]: {}", e.local("%FT%T%z"), e.pod, e.line)),
        lines("journal short-full", true, |e| format!("{} {} k3s[812]: {}", e.local("%a %F %T CEST"), e.pod, e.line)),
        lines("journal short-unix", true, |e| format!("{}.120000 {} k3s[812]: {}", e.time.timestamp(), e.pod, e.line)),
        lines("journal short-monotonic", true, |e| format!("[{:5}.120000] {} k3s[812]: {}", e.time.timestamp() % 9000, e.pod, e.line)),
        lines("journal export", true, |e| format!("__CURSOR=s=1\n__REALTIME_TIMESTAMP={}000\n_HOSTNAME={}\nMESSAGE={}\n", e.millis(), e.pod, e.line)),
        lines("journal verbose", true, |e| format!("{} [s=1;i=2]\n    _HOSTNAME={}\n    MESSAGE={}", e.utc("%a %F %T%.6f UTC"), e.pod, e.line)),
        lines("journal json-sse", true, |e| format!("data: {}\n", json!({ "MESSAGE": e.line, "_HOSTNAME": e.pod, "__REALTIME_TIMESTAMP": format!("{}000", e.millis()) }))),
        lines("rsyslog file", true, |e| format!("{} {} k3s: {}", e.local("%FT%T%.6f%:z"), e.pod, e.line.replace('\t', "#011"))),
        lines("rsyslog rfc 5424", true, |e| format!("<30>1 {} {} k3s 812 - - {}", e.iso(), e.pod, e.line)),
        lines("docker compose", true, |e| format!("{:<12}| {}", e.pod, e.line)),
        lines("docker compose -t", true, |e| format!("{:<12}| {} {}", e.pod, e.utc("%FT%T%.9fZ"), e.line)),
        lines("jenkins", false, |e| format!("[{}] {}", e.iso(), e.line)),
        lines("github", false, |e| format!("{}0000Z {}", e.utc("%FT%T%.3f"), e.line)),
        lines("gh run view", true, |e| format!("e2e\tCollect logs\t{}0000Z [pod/{}/manager] {}", e.utc("%FT%T%.3f"), e.pod, e.line)),
    ]
}

/// Shapes that are in none of hotloop's tables.
#[rustfmt::skip]
pub fn unknown() -> Vec<Export> {
    vec![
        lines("a node", false, |e| format!("master-0.example.com {}", e.line)),
        lines("grep -Hn", false, |e| format!("logs/operator.log:{}:{}", e.time.timestamp() % 9000, e.line)),
        lines("nl", false, |e| format!("{:6}\t{}", 1000 + e.time.timestamp() % 9000, e.line)),
        lines("brackets", false, |e| format!("{} |shipper-7| <{}> {}", e.iso(), e.pod, e.line)),
        lines("epoch and host", false, |e| format!("{} node-a {}", e.millis(), e.line)),
        lines("a level of its own", false, |e| format!("{} INFO  [tail] {}", e.utc("%F %T,%3f"), e.line)),
        lines("right-aligned", false, |e| format!("{:>14} │ {}", e.pod, e.line)),
        lines("a table in markdown", false, |e| format!("| {} | {} |", e.utc("%F %T%.3f"), e.line)),
        lines("tabs on both sides", false, |e| format!("EVENTS\t381\t{}\t{}\t{}\t{}", e.millis(), e.pod, e.line, e.millis())),
        lines("pipes", false, |e| format!("prod|{}|{}|{}", e.iso(), e.pod, e.line)),
        lines("pairs", true, |e| format!("at={} pod={} text={}", e.iso(), e.pod, json!(e.line))),
        lines("csv without a header", false, |e| format!("{},{}", e.iso(), in_quotes(e.line))),
        csv("csv with other names", true, "Wann;Pod;Inhalt", |e| vec![e.iso(), e.pod.into(), e.line.into()]),
        lines("nested text", false, |e| json!({ "seq": 7, "seen": e.millis(), "envelope": { "what": e.line } })),
        lines("nested record", true, |e| json!({ "at": e.iso(), "origin": { "podName": e.pod }, "x": { "y": e.parsed() } })),
        lines("cri inside", false, |e| json!({ "id": 7, "blob": format!("{} stderr F {}", e.utc("%FT%T%.9fZ"), e.line) })),
        whole("pages", true,
            |e| json!({ "id": "a1", "attributes": { "pod_name": e.pod, "observed": e.iso(), "text": e.line } }),
            |rows| rows.chunks(50).map(|page| format!("{:#}\n", json!({ "data": page, "meta": { "status": "done" } }))).collect()),
        whole("opentelemetry", false,
            |e| json!({ "timeUnixNano": format!("{}000000", e.millis()), "body": { "stringValue": e.line } }),
            |rows| json!({ "resourceLogs": [{ "scopeLogs": [{ "logRecords": rows }] }] }).to_string()),
        whole("a list of lines", false, |e| json!(e.line), |rows| format!("{:#}", json!(rows))),
    ]
}

pub fn all() -> Vec<Export> {
    known().into_iter().chain(unknown()).collect()
}

pub fn named(name: &str) -> Export {
    all().into_iter().find(|export| export.name == name).expect("an export of that name")
}
