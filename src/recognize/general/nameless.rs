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
    let is_outage = error.is_some_and(error::is_outage);
    if is_outage {
        sink.batch.push(Event { act: Act::Outage, ..base.clone() });
    }
    let distinct = || Event { template: hash((message::gist(base.label), values(line))), ..base.clone() };
    let is_judged = match (error, verb.stage) {
        (Some(text), _) => {
            // A server's clients, and a peer that does not answer, fail without any reconcile.
            let is_own = || !verb.is_inward && !is_outage && !error::is_network(text);
            let is_judged = (record.level > Level::Info || line.keys.error.is_some() || verb.is_about_work) && is_own();
            let strength = if verb.is_about_work { Strength::Reported } else { Strength::Hinted };
            is_judged.then(|| sink.batch.push(Event { act: error::act(text), strength, ..distinct() })).is_some()
        }
        (None, _) if line.deed() > Deed::None || line.prose.step().is_some() => {
            change::push(&distinct(), line, sink.batch)
        }
        (None, Stage::None) if verb.bracket != Stage::None && !verb.is_inward => {
            sink.batch.push(Event {
                act: stage_act(verb.bracket),
                template: hash((line.prose.tail(), values(line))),
                ..base.clone()
            });
            true
        }
        // A server is `handling` and `processing` requests all day.
        (None, stage) if stage == Stage::None || verb.is_inward || !is_of_a_loop(base.label) => false,
        (None, stage) => {
            sink.batch.push(Event { act: stage_act(stage), strength: Strength::Reported, ..distinct() });
            true
        }
    };
    if !is_judged && sink.keeps_everything {
        sink.batch.push(Event { template: message::fingerprint(base.label).normal, controller: "", ..base });
    }
}

fn stage_act(stage: Stage) -> Act<'static> {
    if stage == Stage::Pass { Act::PASS } else { Act::PassEnd }
}

/// All that the keys say, less numbers and ids. An object whose key is not known still tells two lines apart.
fn values(line: &Line<'_, '_>) -> u64 {
    let values =
        line.record.fields.iter().filter(|field| field.raw.len() <= 256 && !matches!(field.key, "error" | "err"));
    values.map(|field| message::gist(field.raw)).fold(0, u64::wrapping_add)
}

fn is_of_a_loop(text: &str) -> bool {
    ["econcil", "ync", "equeu", "nsuring"].iter().any(|stem| text.contains(stem))
}
