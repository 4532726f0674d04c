//! The daemons of Open vSwitch and OVN. They add, update and delete flows all day, and know no Kubernetes object.

use super::profile::{Profile, Sink, base};
use crate::parse::Record;

/// In a file, and on the console.
const TIME_LENGTHS: [usize; 2] = ["2026-03-01T10:00:00.000Z".len(), "2026-03-01T10:00:00Z".len()];

pub struct OpenVswitch;

impl Profile for OpenVswitch {
    /// `ovs|00012|bridge|INFO|…` in a journal, and with a time in place of `ovs` elsewhere.
    #[inline(always)]
    fn log(record: &Record<'_>, sink: &mut impl Sink) -> Option<()> {
        let line = record.at.text.as_bytes();
        let has_serial_at = |at: usize| {
            let Some([b'|', rest @ ..]) = line.get(at..) else { return false };
            let digits = rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
            digits >= 5 && rest.get(digits) == Some(&b'|')
        };
        let is_own = (line.starts_with(b"ovs") && has_serial_at(3)) || TIME_LENGTHS.into_iter().any(has_serial_at);
        is_own.then(|| sink.read_as_aside(base(record)))
    }
}
