//! The loops of one cluster: every history judged, and what they found made into one draft for each bug.

use foldhash::HashSet;

use super::draft::Draft;
use super::namesakes::Namesakes;
use super::{blame, doubt, fold, merge, party, rival, support, turnover};
use crate::detect::{self, Court, Miss, Policy, Windows};
use crate::history::History;
use crate::input::Shelved;
use crate::model::{Excuse, Object, Severity, SourceType};
use crate::recognize::Objects;
use crate::spread;

#[derive(Default)]
pub struct Judged {
    pub drafts: Vec<Draft>,
    /// Each object once for each excuse.
    pub excused: HashSet<(Excuse, Object)>,
}

pub fn find<'s>(
    histories: &[History<'_>],
    shelved: impl Iterator<Item = &'s Shelved>,
    policy: &Policy,
    windows: &Windows,
    threads: usize,
) -> Judged {
    let has_containers = histories.iter().any(|history| history.container.is_some());
    let each = spread::map(histories, threads, |history| {
        let mut judged = judge(history, policy, windows, threads / histories.len());
        turnover::explain(&mut judged.drafts, history);
        doubt::settle(&mut judged.drafts, history, has_containers && history.container.is_none());
        judged
    });
    let (mut drafts, mut excused) = (Vec::new(), HashSet::default());
    for judged in each {
        drafts.extend(judged.drafts);
        excused.extend(judged.excused);
    }
    // Any controller is kept busy by another's storm.
    if drafts.iter().any(|draft| !draft.is_nameless && draft.ruling.severity == Severity::High) {
        drafts.retain(|draft| !(draft.is_nameless && draft.action.is_pass()));
    }
    remove_handiwork(&mut drafts, &excused);
    if drafts.is_empty() {
        return Judged { drafts, excused };
    }

    let objects = &Objects::new(shelved);
    let namesakes = Namesakes::of(&drafts, histories, threads);
    let mut drafts = merge::by_object(drafts, &namesakes);
    drafts.iter_mut().for_each(|draft| blame::assign(draft, &namesakes));
    drafts.iter_mut().for_each(|draft| support::add(draft, objects));
    rival::find(&mut drafts, &namesakes, objects);
    let mut drafts = fold::side_effects(drafts);
    party::add_releases(&mut drafts, objects);
    fold::add_copies(&mut drafts, &namesakes);
    Judged { drafts, excused }
}

/// Takes out what people did by hand. The source that knows who wrote decides.
fn remove_handiwork(drafts: &mut Vec<Draft>, excused: &HashSet<(Excuse, Object)>) {
    let by_hand: HashSet<_> = excused
        .iter()
        .filter(|(excuse, _)| *excuse == Excuse::ByHand)
        .map(|(_, object)| (&object.namespace, &object.name))
        .collect();
    let by_controller: HashSet<String> = drafts
        .iter()
        .filter(|draft| draft.source_type != SourceType::Watch || !draft.writers.is_empty())
        .map(|draft| draft.object.name.clone())
        .collect();
    let is_overruled = |object: &Object| {
        !by_controller.contains(&object.name)
            && by_hand.iter().any(|(namespace, name)| {
                **name == object.name && (object.namespace.is_none() || **namespace == object.namespace)
            })
    };
    drafts.retain(|draft| !is_overruled(&draft.object));
}

fn judge<'a>(history: &'a History<'a>, policy: &'a Policy, windows: &Windows, threads: usize) -> Judged {
    let mut judged = Judged::default();
    for (subject, decisions) in detect::judge(&Court::new(history, policy, windows), threads) {
        let is_flagged = decisions.iter().any(Result::is_ok);
        for decision in decisions {
            match decision {
                Ok(found) => judged.drafts.push(Draft::new(found, history)),
                Err(Miss::Excused(excuse)) if !is_flagged && !subject.name.is_empty() => {
                    judged.excused.extend([(excuse, subject.to_object())])
                }
                Err(_) => {}
            }
        }
    }
    judged
}
