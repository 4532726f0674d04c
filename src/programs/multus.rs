//! Multus, which echoes each request of the container runtime to wire a pod. The requests that fail are left alone.

use super::profile::{Profile, Sink, base};
use crate::parse::{Record, Text};

pub struct Multus;

impl Profile for Multus {
    #[inline(always)]
    fn log(record: &Record<'_>, sink: &mut impl Sink) -> Option<()> {
        let (verb, rest) = record.message.split_at_checked(4)?;
        let is_echo = match verb {
            "ADD " | "DEL " => {
                rest.starts_with("starting CNI request ")
                    || (rest.starts_with("finished CNI request ") && rest.ends_with("err: <nil>"))
            }
            "Add:" | "Del:" => record.at.text.cut("[verbose] ").is_some(),
            _ => false,
        };
        is_echo.then(|| sink.read_as_aside(base(record)))
    }
}
