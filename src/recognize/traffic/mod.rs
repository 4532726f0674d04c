//! What the input says about how much is written, for `hotloop top`. No other command gathers it.

mod counts;
mod scrape;

use foldhash::HashMap;

pub use self::counts::{RequestCount, counts_resource_of, read_documents, read_line, updates};
pub use self::scrape::{Counter, Scrape, Scrapes};
use super::request::Request;
use crate::model::{Time, hash};
use crate::normalize::name::without_generated_suffix;

/// The verbs that change an object.
const WRITE_VERBS: [&str; 5] = ["create", "update", "patch", "delete", "deletecollection"];

/// A kind of write. A part that the source does not tell is empty, as the core group is.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Deed {
    pub writer: String,
    pub group: String,
    pub resource: String,
    pub subresource: String,
    pub verb: String,
    /// It renews a leader's lock that is no Lease.
    pub is_lock: bool,
}

/// One audited write, in hashes.
#[derive(Debug)]
pub struct Write {
    /// The same in every log and at every stage that records the request.
    pub request: u64,
    pub deed: u64,
    pub target: Target,
}

/// The object of a write, less any suffix that a new pod would have anew.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Target {
    pub namespace: u32,
    pub name: u32,
}

impl Target {
    pub fn of(namespace: &str, name: &str) -> Target {
        Target { namespace: hash(namespace) as u32, name: hash(without_generated_suffix(name)) as u32 }
    }
}

/// What one stream showed.
#[derive(Debug, Default)]
pub struct Traffic {
    /// Audit records, those of reads too.
    pub audited: u64,
    /// The earliest and the latest of them.
    pub extent: Option<(Time, Time)>,
    pub deeds: HashMap<u64, Deed>,
    pub writes: Vec<Write>,
    pub request_counts: Vec<RequestCount>,
}

impl Traffic {
    pub fn extend(&mut self, other: Traffic) {
        self.audited += other.audited;
        self.extent = Time::cover(self.extent, other.extent);
        self.deeds.extend(other.deeds);
        self.writes.extend(other.writes);
        self.request_counts.extend(other.request_counts);
    }

    pub(super) fn count_record(&mut self, time: Option<Time>) {
        self.audited += 1;
        time.into_iter().for_each(|time| self.extent = time.widen(self.extent));
    }

    pub(super) fn count_request(&mut self, request: &Request<'_>, record: &str) {
        let Request { id, verb, user, subject, subresource, .. } = *request;
        // The first stage does not yet know whom a user impersonates, and every request has a later one.
        let is_write = WRITE_VERBS.contains(&verb) && request.stage != "RequestReceived";
        let Some(resource) = subject.kind.filter(|_| is_write) else { return };
        let group = subject.group.unwrap_or_default();
        let is_lock = request.is_lock();
        let deed = hash((user, group, resource, subresource, verb, is_lock));
        self.deeds.entry(deed).or_insert_with(|| {
            let [writer, group, resource, subresource, verb] =
                [user, group, resource, subresource, verb].map(str::to_owned);
            Deed { writer, group, resource, subresource, verb, is_lock }
        });
        let target = Target::of(subject.namespace.unwrap_or_default(), subject.name);
        let request = if id.is_empty() { hash(record) } else { hash((id, verb, request.uri)) };
        self.writes.push(Write { request, deed, target });
    }
}
