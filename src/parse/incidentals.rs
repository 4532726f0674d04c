//! The values in a record that differ on every pass and say nothing about what was done.

use arrayvec::ArrayVec;

/// They are kept out of the record's fields, so that no reading of it can depend on them.
#[derive(Default)]
pub struct Incidentals<'a> {
    pub all: ArrayVec<&'a str, { Incidentals::MOST }>,
    /// The first that gives the record's time.
    pub stamp: Option<&'a str>,
    pub pass_id: Option<&'a str>,
}

impl<'a> Incidentals<'a> {
    pub const MOST: usize = 6;

    /// False if there is no room for it, so that it must count as a part of the record.
    #[inline]
    pub fn add(&mut self, value: &'a str) -> bool {
        self.all.try_push(value).is_ok()
    }
}

/// An `id` in several words, such as `web-a`, may be all that says what the line is about.
#[inline]
pub fn is_incidental(key: &str, value: &str) -> bool {
    match key {
        "id" => !value.contains(['-', '.']),
        "duration"
        | "took"
        | "elapsed"
        | "latency"
        | "audit-ID"
        | "traceID"
        | "trace_id"
        | "spanID"
        | "span_id"
        | "knative.dev/traceid" => true,
        _ => false,
    }
}
