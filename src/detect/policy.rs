//! The policy: how much repetition it takes to rule out the innocent explanation. `docs/detection.md` is this table.

use crate::config::thresholds::Thresholds;
use crate::model::{HOUR, MINUTE, SECOND};

/// Longer than a retry on a conflict, or than one line logged twice.
pub const A_MOMENT: i64 = 5 * SECOND;
/// Longer than it takes a new object to settle.
const A_WHILE: i64 = 30 * SECOND;
/// A healthy install outpaces real loops for about half of this.
pub const SUSTAINED: i64 = MINUTE;
/// A loop that ran for this long gates even when it has stopped, and in an install that has not finished.
pub const LONG: i64 = 10 * MINUTE;
/// A loop that is still going at this pace is of high severity.
pub const FAST: i64 = 15 * SECOND;
/// No burst is large enough.
const NEVER: u64 = u64::MAX;

#[derive(Clone, Copy, Debug)]
pub struct Row {
    pub name: &'static str,
    pub repeats: u64,
    /// The longest mean time between them.
    pub gap: i64,
    /// The shortest time that they must go on for.
    pub lasts: i64,
    /// Repeats that a short burst needs to be a `low` finding once it is over.
    pub burst: u64,
    /// Repeats that suffice with no clock.
    pub unclocked: u64,
}

pub struct Policy {
    pub corrective: Row,
    pub proven: Row,
    pub repeated: Row,
    pub persistent: Row,
    pub flap: Row,
    pub fast_flap: Row,
    pub returning: Row,
    pub churn: Row,
    pub steady: Row,
    pub write_storm: Row,
    pub pass_storm: Row,
    pub chatter: Row,
    pub flood: Row,
    pub stuck: Row,
    pub hopeless: Row,
    pub never_idle: Row,
}

impl Policy {
    #[rustfmt::skip]
    pub fn new(thresholds: &Thresholds) -> Policy {
        let [storm, proven, flips] = [thresholds.storm_repeats, thresholds.proven_repeats, thresholds.flips].map(|number| u64::from(number.get()));
        let [write, pass] = [thresholds.writes_per_minute, thresholds.passes_per_minute].map(|number| MINUTE / i64::from(number.get()));
        let (few, several) = ((proven * 3).div_ceil(5), (proven * 8).div_ceil(5));
        let row = |name, repeats: u64, gap, lasts, burst: u64, unclocked| Row { name, repeats, gap, lasts, burst: burst.max(repeats), unclocked };
        Policy {
            //               name           repeats        gap          lasts      burst      unclocked
            corrective:  row("corrective",  few,           20 * MINUTE, A_MOMENT,  storm,     few),
            proven:      row("proven",      proven,        20 * MINUTE, A_MOMENT,  storm,     proven),
            repeated:    row("repeated",    several,       HOUR,        A_WHILE,   storm,     several),
            persistent:  row("persistent",  proven * 4,    20 * MINUTE, A_MOMENT,  storm,     proven * 4),
            flap:        row("flap",        flips * 2,     5 * MINUTE,  A_MOMENT,  storm,     flips * 2),
            fast_flap:   row("fast-flap",   flips,         40 * SECOND, A_MOMENT,  storm,     flips),
            returning:   row("returning",   flips * 2,     30 * SECOND, A_MOMENT,  storm,     flips * 3),
            churn:       row("churn",       storm,         MINUTE,      SUSTAINED, storm * 3, storm),
            steady:      row("steady",      storm,         write * 3,   SUSTAINED, storm * 8, storm * 3 / 2),
            write_storm: row("write-storm", storm,         write,       SUSTAINED, storm * 8, NEVER),
            pass_storm:  row("pass-storm",  storm,         pass,        SUSTAINED, storm * 8, NEVER),
            chatter:     row("chatter",     storm * 2,     pass / 2,    SUSTAINED, storm * 32, NEVER),
            flood:       row("flood",       storm * 3 / 2, 10 * SECOND, SUSTAINED, storm * 8, storm),
            stuck:       row("stuck",       storm,         MINUTE,      LONG,      NEVER,     NEVER),
            hopeless:    row("hopeless",    proven,        20 * MINUTE, A_MOMENT,  NEVER,     proven),
            never_idle:  row("never-idle",  flips * 2,     LONG,        SUSTAINED, NEVER,     NEVER),
        }
    }

    /// Fewer passes than this are in no row's band.
    pub fn least_if_weak(&self) -> u64 {
        self.never_idle.repeats.min(self.pass_storm.repeats) * 3 / 4
    }
}

impl Row {
    /// The same row, for evidence that comes in turns of several events.
    pub fn needing(self, repeats: u64) -> Row {
        Row { repeats, unclocked: self.unclocked.saturating_sub(self.repeats).saturating_add(repeats), ..self }
    }

    /// The `low` band under the row: a quarter fewer repeats, or half the pace for a long time.
    pub fn band(self) -> [Row; 2] {
        [self.needing(self.repeats - self.repeats / 4), Row { gap: self.gap * 2, lasts: LONG, ..self }]
    }

    /// It is the pace that makes the loop, and not the number.
    pub fn is_storm(&self) -> bool {
        self.lasts >= SUSTAINED
    }
}
