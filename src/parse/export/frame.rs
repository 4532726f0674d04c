//! How an export sets its entries apart.

use super::csv::Csv;
use super::entries::{Entries, Syntax};
use super::unwrap::Unwrapper;
use super::values::Values;
use crate::parse::text::lines;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Frame {
    Lines,
    /// Values that are spread over lines.
    Json,
    Csv {
        delimiter: u8,
        header_line: u64,
    },
    Entries(Syntax),
}

pub enum Splitter {
    Lines,
    Json(Values),
    Csv(Csv),
    Entries(Entries),
}

impl Splitter {
    pub fn new(frame: Frame) -> Splitter {
        match frame {
            Frame::Lines => Splitter::Lines,
            Frame::Json => Splitter::Json(Values::default()),
            Frame::Csv { delimiter, header_line } => Splitter::Csv(Csv::new(delimiter, header_line)),
            Frame::Entries(syntax) => Splitter::Entries(Entries::new(syntax)),
        }
    }

    pub fn line(&mut self, line: &str, number: u64, unwrapper: &mut Unwrapper) {
        match self {
            Splitter::Lines => unwrapper.line(line, number),
            Splitter::Json(values) => values.line(line, number, unwrapper),
            Splitter::Csv(csv) => csv.line(line, number, unwrapper),
            Splitter::Entries(entries) => entries.line(line, number, unwrapper),
        }
    }

    pub fn finish(&mut self, unwrapper: &mut Unwrapper) {
        match self {
            Splitter::Lines => {}
            Splitter::Json(values) => values.finish(unwrapper),
            Splitter::Csv(csv) => csv.finish(unwrapper),
            Splitter::Entries(entries) => entries.finish(unwrapper),
        }
    }
}

/// What is left after a sample has been read in this frame.
pub fn try_on(sample: &str, frame: Frame) -> (Splitter, Unwrapper) {
    let (mut splitter, mut unwrapper) = (Splitter::new(frame), Unwrapper::default());
    (1..).zip(lines(sample)).for_each(|(number, line)| splitter.line(line, number, &mut unwrapper));
    splitter.finish(&mut unwrapper);
    (splitter, unwrapper)
}
