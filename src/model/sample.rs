//! When an event happened, and what tells it from the others of its shape. It is the same from a block to a verdict.

use super::{SECOND, Time};

const TENTH: i64 = SECOND / 10;

#[derive(Clone, Copy, Debug, Default)]
pub struct Sample {
    /// The time, or [`Sample::NO_TIME`]. In a series with no clock it is the line.
    pub at: i64,
    pub line: u32,
    pub repeats: u32,
    /// A hash of the normalised content.
    pub variant: u32,
    /// Tells two events of one variant apart: the raw text, the pass, the version replaced or the state left.
    pub token: u32,
    /// How long a pass took, or how long ago the first of several repeats was.
    pub tenths: u32,
    /// A hash of an error's words in any order, or of a request's id.
    pub wording: u16,
    pub novelty: Novelty,
    /// Its time is a guess, between a first and a last that are known.
    pub is_estimate: bool,
}

/// How a sample's variant stands to those around it. A loop comes back to where it was, and progress does not.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Novelty {
    /// No other has it.
    #[default]
    Unique,
    /// It has not changed.
    Same,
    /// It changed, to one that is also seen at another time.
    Back,
}

impl Sample {
    /// An `Option` would make every sample a quarter larger.
    pub const NO_TIME: i64 = i64::MIN;

    pub fn time(&self) -> Option<Time> {
        (self.at != Sample::NO_TIME).then_some(Time(self.at))
    }

    pub fn length(&self) -> i64 {
        i64::from(self.tenths) * TENTH
    }

    pub fn set_length(&mut self, micros: u64) {
        self.tenths = u32::try_from(micros / TENTH as u64).unwrap_or(u32::MAX);
    }

    /// False for one that stands for older events, of which only number, time and novelty are kept.
    pub fn is_detailed(&self) -> bool {
        self.line != 0
    }

    /// Of a transition: it says which state it left, and that is not the one it entered.
    pub fn is_step(&self) -> bool {
        self.token != 0 && self.token != self.variant
    }
}

pub fn count(samples: &[Sample]) -> u64 {
    samples.iter().map(|sample| u64::from(sample.repeats)).sum()
}
