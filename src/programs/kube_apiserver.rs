//! kube-apiserver's own log, which from `-v=3` has a line for every request.

use super::profile::{Profile, Sink, value};
use crate::parse::Record;

pub struct KubeApiserver;

impl Profile for KubeApiserver {
    #[inline(always)]
    fn chatter(message: &str) -> Option<Option<&'static str>> {
        let verb = message.strip_prefix("\"HTTP\" verb=\"")?;
        ["GET", "LIST", "WATCH", "HEAD", "CONNECT"].iter().any(|read| verb.starts_with(read)).then_some(None)
    }

    #[inline(always)]
    fn log(record: &Record<'_>, sink: &mut impl Sink) -> Option<()> {
        let (method, uri) = (record.message == "HTTP").then(|| value(record, "verb").zip(value(record, "URI")))??;
        let verb = match method {
            "PUT" => "update",
            "PATCH" | "APPLY" => "patch",
            "POST" => "create",
            "DELETE" => "delete",
            _ => return Some(()),
        };
        let [agent, code] = ["userAgent", "resp"].map(|key| value(record, key).unwrap_or_default());
        sink.read_request(verb, uri, agent, code, record.at);
        Some(())
    }
}
