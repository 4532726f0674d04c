//! A source as it stands, and the times that hold for all sources of one cluster.

use super::ledger::Ledger;
use crate::model::{Container, Time};
use crate::normalize::name;

/// Container names that say nothing about the program in them.
const GENERIC_CONTAINERS: [&str; 7] = ["manager", "controller", "operator", "main", "app", "server", ""];

pub struct Input<'a> {
    pub ledger: &'a Ledger,
    pub end: End,
    /// How long a live source has said nothing.
    pub silence: i64,
}

impl<'a> Input<'a> {
    pub fn program(&self) -> Option<&'a str> {
        let in_container = |container: &'a Container| {
            let is_generic = GENERIC_CONTAINERS.contains(&container.name.as_str());
            if is_generic { name::without_generated_suffix(&container.pod) } else { &container.name }
        };
        self.ledger.facts.program.or(self.ledger.origin.container.as_ref().map(in_container))
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum End {
    /// Still being read.
    Open,
    Read,
    /// Read, and there was nothing in it but white space.
    Blank,
    /// It holds only kubectl's word that there was nothing to be had.
    Absent,
    /// Read, but its end matters if it holds evidence.
    Doubtful(String),
    Failed(String),
}

#[derive(Clone, Copy)]
pub struct Frame {
    pub newest: Option<Time>,
    pub gather_time: Option<Time>,
    pub since: Time,
    pub until: Time,
}
