//! The tables of `kubectl get -w` and `kubectl get events`. They have no clock and show only a few fields.

mod ages;
mod description;
mod events;
mod objects;

pub use self::description::Description;
use self::objects::{Columns, Objects};
use super::{Batch, Recognizer, WatchSign};
use crate::model::{Place, SourceType};
use crate::parse::table::{Fit, Header, Row, TornRows};
use crate::parse::{buried, lines};

#[derive(Default)]
pub struct Table {
    section: Option<Section>,
    objects: Objects,
    tallies: ages::Tallies,
}

/// The rows under one header.
struct Section {
    header: Header,
    /// `None` for a table of Events.
    columns: Option<Columns>,
    torn_rows: TornRows,
}

impl Table {
    pub fn take(&mut self, recognizer: &Recognizer, text: &str, batch: &mut Batch) {
        let mut row = Row::default();
        for (line, text) in (1..).zip(lines(text)) {
            if let Some(header) = Header::parse(text) {
                let columns = (!header.has("REASON") || !header.has("OBJECT")).then(|| Columns::of(&header));
                if header.has("EVENT") {
                    batch.facts.see_watch(WatchSign::Unchanged);
                }
                self.section = Some(Section { header, columns, torn_rows: TornRows::default() });
            } else if text.starts_with(['F', 'E'])
                && let Some(at) = text.find("too old resource version")
            {
                batch.facts.broke_off = Some((line, format!("410 Expired: {}", &text[at..])));
            } else if let Some(Section { header, columns, torn_rows }) = &mut self.section {
                let fit = header.read(text, &mut row);
                if fit != Fit::Whole && buried::is_record(text) {
                    batch.facts.count_unread(line, 1);
                    continue;
                }
                if !text.trim_ascii().is_empty() && torn_rows.count(fit) {
                    batch.facts.damage(line, "many rows do not fit the header; they may have been wrapped".to_owned());
                }
                let at = Place { line, text, ..Place::default() };
                let found = match columns {
                    Some(columns) => self.objects.take(columns, &row, at, batch).map(|()| SourceType::Watch),
                    None => events::take(recognizer, header, &row, at, &mut self.tallies, batch)
                        .map(|()| SourceType::Events),
                };
                if let Some(source_type) = found {
                    batch.facts.broke_off = None;
                    batch.facts.mark(source_type);
                    batch.facts.count_record(None, true);
                }
            }
        }
    }
}
