//! What a capture says about itself. This is a stored format: keys may be added, with defaults.

use std::io::{self, Read};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::model::{Time, limits};

/// It goes up when an older release would misread the capture.
pub const VERSION: u32 = 1;
const VERSION_KEY: &str = "hotloop_capture";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Manifest {
    /// The format's version. It comes first, as it is what the file is known by.
    pub hotloop_capture: u32,
    pub tool_version: String,
    pub server_version: Option<String>,
    pub started: Time,
    /// The last moment at which the cluster was in sight.
    pub ended: Time,
    /// Empty if all were watched.
    pub namespaces: Vec<String>,
    /// The kinds that were watched, whether anything happened to them or not.
    pub kinds: Vec<String>,
    pub blockers: Vec<String>,
    pub notes: Vec<String>,
}

impl Manifest {
    pub fn opens(head: &[u8]) -> bool {
        let key = head.strip_prefix(b"{").and_then(|rest| rest.trim_ascii_start().strip_prefix(b"\""));
        key.is_some_and(|key| key.starts_with(VERSION_KEY.as_bytes()))
    }

    pub fn read(file: impl Read) -> io::Result<Manifest> {
        let value: Value = serde_json::from_reader(file.take(limits::RECORD_BYTES as u64))?;
        if value[VERSION_KEY] != VERSION {
            return Err(io::Error::other(format!(
                "it is a capture of version {}, and this release reads version {VERSION}; upgrade hotloop",
                value[VERSION_KEY]
            )));
        }
        Ok(serde_json::from_value(value)?)
    }
}
