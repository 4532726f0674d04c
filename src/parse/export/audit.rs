//! Puts the audit records that clouds hand out back into the API server's own form.

use super::label::{Label, Role};
use super::row::{Row, json_of, object};
use crate::parse::fields::Field;

const API_VERSION: &str = "\"audit.k8s.io/v1\"";

/// The columns of Azure's AKSAudit tables, and the keys that they were made from.
const AZURE_TEXTS: [(&str, &str); 5] = [
    ("AuditId", "auditID"),
    ("Stage", "stage"),
    ("RequestUri", "requestURI"),
    ("Verb", "verb"),
    ("UserAgent", "userAgent"),
];
const AZURE_OBJECTS: [(&str, &str); 4] = [
    ("User", "user"),
    ("ObjectRef", "objectRef"),
    ("ResponseStatus", "responseStatus"),
    ("ResponseObject", "responseObject"),
];

/// Google's status codes, and the HTTP codes that the API server gives for the same failures.
const GOOGLE_CODES: [(&str, &str); 8] =
    [("", "200"), ("0", "200"), ("3", "422"), ("5", "404"), ("6", "409"), ("7", "403"), ("10", "409"), ("16", "401")];

/// A cloud's time goes into `label`.
pub fn restore(raw: &str, label: &mut Label) -> String {
    let row = Row::new(raw);
    if row.get("AuditId").is_some() {
        ["TimeGenerated", "TimeGenerated [UTC]", "StageReceivedTime", "StageReceivedTime [UTC]"]
            .iter()
            .for_each(|key| label.set(Role::Time, row.raw(key)));
        from_azure(&row)
    } else if row.get("protoPayload").is_some() {
        label.set(Role::Time, row.raw("timestamp"));
        from_google(&row)
    } else if row.get("apiVersion").is_some() && matches!(raw.as_bytes().get(2), Some(b'k' | b'a')) {
        raw.to_owned()
    } else {
        // The items of an EventList do not repeat its version.
        format!("{{\"apiVersion\":{API_VERSION},{}", &raw[1..])
    }
}

fn from_azure(row: &Row<'_>) -> String {
    let texts = AZURE_TEXTS.iter().filter_map(|(column, key)| Some((*key, json_of(&row.get(column)?))));
    // These are JSON inside a string in most exports, and a remark where they were too large.
    let objects = AZURE_OBJECTS.iter().filter_map(|(column, key)| Some((*key, row.get(column)?.text().into_owned())));
    let objects =
        objects.filter(|(_, value)| value.starts_with('{')).map(|(key, value)| (key, value.replace('\n', "")));
    object([("apiVersion", API_VERSION.to_owned())].into_iter().chain(texts).chain(objects))
}

fn from_google(entry: &Row<'_>) -> String {
    let text = |raw: &str| format!("\"{raw}\"");
    let payload = entry.child("protoPayload");
    let (path, status) = (payload.raw("resourceName"), payload.child("status"));
    // GROUP/VERSION/[namespaces/NAMESPACE/]RESOURCE[/NAME[/SUBRESOURCE]]
    let parts: Vec<&str> = path.split('/').collect();
    let (namespace, rest) = match parts.get(2..).unwrap_or_default() {
        rest @ ["namespaces", _, "status" | "finalize"] => ("", rest),
        ["namespaces", _, rest @ ..] if rest.first() == Some(&"namespaces") => ("", rest),
        ["namespaces", namespace, rest @ ..] if !rest.is_empty() => (*namespace, rest),
        rest => ("", rest),
    };
    let scope = [
        ("apiGroup", if parts[0] == "core" { "" } else { parts[0] }),
        ("namespace", namespace),
        ("resourceVersion", payload.child("request").child("metadata").raw("resourceVersion")),
    ];
    let target = ["resource", "name", "subresource"].into_iter().zip(rest.iter().copied()).chain(scope);
    let code = GOOGLE_CODES.iter().find(|(code, _)| *code == status.raw("code")).map_or("500", |(_, code)| code);
    let id = entry.child("operation").get("id").or(entry.get("insertId"));
    let has_body = payload.child("response").child("metadata").get("name").is_some();
    let request = [
        ("apiVersion", API_VERSION.to_owned()),
        ("auditID", text(id.map_or("", |Field { raw, .. }| raw))),
        ("stage", text("ResponseComplete")),
        ("requestURI", text(path)),
        ("verb", text(payload.raw("methodName").rsplit('.').next().unwrap_or_default())),
        ("user", object([("username", text(payload.child("authenticationInfo").raw("principalEmail")))])),
        ("userAgent", text(payload.child("requestMetadata").raw("callerSuppliedUserAgent"))),
        ("objectRef", object(target.map(|(key, value)| (key, text(value))))),
        ("responseStatus", object([("code", code.to_owned()), ("message", text(status.raw("message")))])),
    ];
    object(request.into_iter().chain(has_body.then(|| ("responseObject", payload.raw("response").to_owned()))))
}
