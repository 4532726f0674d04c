//! The work on one block that needs nothing from the blocks before it.

use foldhash::fast::RandomState;
use indexmap::IndexMap;

use crate::input::Block;
use crate::parse::assemble::Assembler;
use crate::parse::envelope::{self, Writer, WriterKey};
use crate::parse::export::{Export, Frame, Unwrapped};
use crate::parse::{Ending, Format, Layout, clean, count_lines, lines, skim};
use crate::recognize::{Batch, Recognizer};

/// What one writer said in a block.
pub struct Lane {
    pub writer: WriterKey,
    /// The lines at both ends of the block that may be parts of longer records.
    pub ends: Assembler<'static>,
    pub batch: Batch,
}

impl Lane {
    /// Of the stream itself, with no lines left over.
    fn whole(batch: Batch) -> Lane {
        Lane { writer: WriterKey::default(), ends: Assembler::in_mid_stream(), batch }
    }
}

pub struct Parsed {
    pub lanes: Vec<Lane>,
    pub lines: u64,
    /// Its lines count from the start of the stream, and not of the block.
    pub counts_from_start: bool,
    pub is_blank: bool,
    pub ending: Ending,
    pub is_last: bool,
    pub is_pause: bool,
}

pub fn parse(block: &Block, is_first: bool, layout: Layout, recognizer: &Recognizer) -> Parsed {
    let text = layout.restore(clean(block.bytes()));
    let (lanes, lines) = match layout.format {
        Format::Lines { stern_columns } => read_lines(&text, stern_columns, recognizer),
        format => {
            let mut batch = recognizer.batch();
            recognizer.documents(&text, format, is_first, block.is_last, &mut batch);
            (vec![Lane::whole(batch)], count_lines(&text))
        }
    };
    let ending = Ending::of(&text, matches!(layout.format, Format::Lines { .. }));
    Parsed {
        lanes,
        lines,
        counts_from_start: false,
        is_blank: text.trim_start().is_empty(),
        ending,
        is_last: block.is_last,
        is_pause: block.is_pause,
    }
}

/// A block of an export, between the thread that unwraps the stream and the one that reads the lines.
pub struct Exported {
    unwrapped: Unwrapped,
    /// Without its lanes.
    parsed: Parsed,
}

impl Exported {
    pub fn unwrap(block: &Block, layout: Layout, export: &mut Export, is_live: bool) -> Exported {
        let text = layout.restore(clean(block.bytes()));
        let unwrapped = export.take(&text, block.is_last, is_live);
        let parsed = Parsed {
            lanes: Vec::new(),
            lines: unwrapped.lines,
            counts_from_start: true,
            is_blank: text.trim_start().is_empty(),
            ending: Ending::of(&text, layout.export == Some(Frame::Lines)),
            is_last: block.is_last,
            is_pause: block.is_pause,
        };
        Exported { unwrapped, parsed }
    }

    pub fn parse(self, recognizer: &Recognizer) -> Parsed {
        let Exported { unwrapped, mut parsed } = self;
        for (writer, written) in unwrapped.writers {
            let (mut ends, mut batch) = (Assembler::in_mid_stream(), recognizer.batch());
            written.lines().for_each(|line| ends.push(line, &mut |raw| recognizer.record(raw, &mut batch)));
            parsed.lanes.push(Lane { writer, ends: ends.into_owned(), batch });
        }
        if let Some((line, cause)) = unwrapped.flaw {
            let mut batch = Batch::default();
            batch.facts.damage(line, cause);
            parsed.lanes.push(Lane::whole(batch));
        }
        parsed
    }
}

fn read_lines(text: &str, stern_columns: usize, recognizer: &Recognizer) -> (Vec<Lane>, u64) {
    let new_lane = || (Assembler::in_mid_stream(), recognizer.batch());
    let mut plain = new_lane();
    let mut named: IndexMap<Writer<'_>, (Assembler<'_>, Batch), RandomState> = IndexMap::default();
    let (mut number, mut latest) = (0, 0);
    let mut noted_second = None;
    for physical in lines(text) {
        number += 1;
        if let Some((message, second)) =
            skim::klog_info(physical).filter(|_| stern_columns == 0 && plain.0.is_in_step())
            && recognizer.drop_chatter(message, &mut plain.1)
        {
            plain.0.skip_record(&mut |raw| recognizer.record(raw, &mut plain.1));
            if noted_second.replace(second) != Some(second) {
                skim::time(physical).into_iter().for_each(|time| plain.1.facts.include(time.whole_second()));
            }
            continue;
        }
        let (writer, line) = envelope::open(physical, number, stern_columns);
        let (assembler, batch) = match writer {
            None => &mut plain,
            Some(writer) => {
                if named.get_index(latest).is_none_or(|(before, _)| *before != writer) {
                    let entry = named.entry(writer);
                    latest = entry.index();
                    entry.or_insert_with(new_lane);
                }
                &mut named[latest]
            }
        };
        assembler.push(line, &mut |raw| recognizer.record(raw, batch));
    }
    let mut lanes = Vec::with_capacity(named.len() + 1);
    for (writer, (ends, batch)) in std::iter::once((Writer::default(), plain)).chain(named) {
        match ends.is_untouched() {
            true => recognizer.recycle(batch),
            false => lanes.push(Lane { writer: writer.to_key(), ends: ends.into_owned(), batch }),
        }
    }
    (lanes, number)
}
