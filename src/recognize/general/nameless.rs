//! Lines that name no object. Each distinct one is counted, in case it repeats as only a loop does.

use super::change;
use super::line::Line;
use super::verb::Stage;
use super::vocabulary::Deed;
use crate::model::{Act, Event, Strength, hash};
use crate::normalize::{error, message};
use crate::parse::Level;
use crate::recognize::sink::BatchSink;

pub fn push(base: Event<'_>, line: &Line<'_, '_>, error: Option<&str>, sink: &mut BatchSink<'_>) {
    let (record, verb) = (line.record, line.prose.verb());
    let act = error.map(error::act);
    if let Some(Act::Outage) = act {
        sink.batch.push(Event { act: Act::Outage, ..base.clone() });
    }
    let distinct = || Event { template: content(line, base.label), ..base.clone() };
    let is_judged = match (act, verb.stage) {
        (Some(Act::Outage), _) => false,
        (Some(act), _) => {
            // A server's clients, and a peer that does not answer, fail without any reconcile.
            let is_own = !verb.is_inward && error.is_some_and(|text| !error::is_network(text));
            let is_judged = is_own && (record.level == Level::Error || line.keys.error.is_some() || verb.is_about_work);
            let strength = if verb.is_about_work { Strength::Reported } else { Strength::Hinted };
            is_judged.then(|| sink.batch.push(Event { act, strength, ..distinct() })).is_some()
        }
        (None, _) if line.deed() > Deed::None || line.prose.step().is_some() => {
            change::push(&distinct(), line, sink.batch)
        }
        // A server is `handling` and `processing` requests all day.
        (None, stage) if stage == Stage::None || verb.is_inward || !is_of_a_loop(base.label) => false,
        (None, stage) => {
            sink.batch.push(Event { act: if stage == Stage::Pass { Act::PASS } else { Act::PassEnd }, ..distinct() });
            true
        }
    };
    if !is_judged && sink.keeps_everything {
        sink.batch.push(Event { template: message::fingerprint(base.label).normal, controller: "", ..base });
    }
}

/// All that the line says, less its numbers and ids. An object whose key is not known still tells two lines apart.
fn content(line: &Line<'_, '_>, text: &str) -> u64 {
    let values =
        line.record.fields.iter().filter(|field| field.raw.len() <= 256 && !matches!(field.key, "error" | "err"));
    values.fold(message::gist(text), |content, field| hash((content, message::gist(field.raw))))
}

fn is_of_a_loop(text: &str) -> bool {
    ["econcil", "ync", "equeu", "nsuring"].iter().any(|stem| text.contains(stem))
}
