//! A shortcut to the message of the commonest kind of line, for dropping chatter before anything is parsed.

use super::{find_any, stamp};
use crate::model::Time;

/// The length of `--timestamps`' prefix as the kubelet writes it, and of klog's header up to the caller.
const ENVELOPE: usize = 31;
const KLOG_HEADER: usize = 30;

/// For a klog info line that is bare or has a timestamp in UTC: its message, and bytes that change with each second.
#[inline]
pub fn klog_info(line: &str) -> Option<(&str, &[u8; 19])> {
    let bytes = line.as_bytes();
    let start = if bytes.get(ENVELOPE - 2..ENVELOPE) == Some(b"Z ") { ENVELOPE } else { 0 };
    let header: &[u8; KLOG_HEADER] = bytes[start..].first_chunk()?;
    if header[0] != b'I' || header[5] != b' ' || header[14] != b'.' {
        return None;
    }
    let end = find_any(bytes, start + KLOG_HEADER, [b']'])?;
    Some((line.get(end + 2..)?, bytes.first_chunk()?))
}

/// The time of a line that [`klog_info`] took.
pub fn time(line: &str) -> Option<Time> {
    stamp::dated(line.as_bytes()).or_else(|| stamp::month_first(&line.as_bytes()[1..])).map(|(time, _)| time)
}
