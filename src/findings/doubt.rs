//! Holds back loops that rest on words alone, in a log that may not be a controller's.

use super::draft::Draft;
use crate::history::History;
use crate::model::{Severity, SourceType, Strength};
use crate::normalize::kind;
use crate::recognize::Action;

/// An application saves, creates and syncs things all day. Its lines are minor if the user asked about its log, and
/// nothing in a bundle.
pub fn settle(drafts: &mut Vec<Draft>, history: &History<'_>, is_beside_containers: bool) {
    // Lines that name nothing are most likely about the loop that others name.
    let has_named = drafts.iter().any(|draft| !draft.is_nameless && draft.ruling.severity > Severity::Low);
    // Beside its containers, a bundle holds the logs of its hosts and of the tools that gathered it.
    drafts.retain(|draft| !draft.is_nameless || !(has_named || is_beside_containers));
    fold_loose(drafts);
    if history.source_type != SourceType::Log || !drafts.iter().any(rests_on_words) {
        return;
    }
    let is_controller = is_controller(history);
    drafts.retain_mut(|draft| {
        let line = draft.message.as_deref().or(draft.error.as_deref()).unwrap_or_default();
        // A server names what it is asked for.
        let is_doubtful = rests_on_words(draft)
            && (draft.action == Action::Mention || !(is_controller || speaks_of_kubernetes(line)));
        draft.ruling.severity = if is_doubtful { Severity::Low } else { draft.ruling.severity };
        !is_doubtful || history.is_named()
    });
}

/// One pass names many things. Of the storms on bare names that run together, the first is the one to report, unless
/// a better known object loops then.
fn fold_loose(drafts: &mut Vec<Draft>) {
    let is_loose =
        |draft: &Draft| rests_on_words(draft) && !draft.is_nameless && draft.ruling.severity == Severity::High;
    let rank = |draft: &&Draft| {
        (is_loose(draft), draft.action == Action::Mention, draft.ruling.extent.map(|(first, _)| first))
    };
    let Some(lead) =
        drafts.iter().filter(|draft| draft.ruling.severity == Severity::High && !draft.is_nameless).min_by_key(rank)
    else {
        return;
    };
    let (object, extent, period) = (lead.object.clone(), lead.ruling.extent, lead.ruling.period.unwrap_or_default());
    let starts_with_it = |draft: &Draft| {
        extent.zip(draft.ruling.extent).is_some_and(|((a, _), (b, _))| a.seconds_since(b).abs() <= period * 2.0 + 1.0)
    };
    let steps = Vec::from_iter(
        drafts
            .extract_if(.., |draft| is_loose(draft) && draft.object.name != object.name && starts_with_it(draft))
            .map(|draft| draft.object),
    );
    drafts
        .iter_mut()
        .filter(|draft| draft.object == object)
        .for_each(|lead| lead.related.extend(steps.iter().cloned()));
}

fn rests_on_words(draft: &Draft) -> bool {
    let is_loose = draft.object.kind.is_none() && draft.object.namespace.is_none() && draft.controller.is_none();
    draft.is_nameless || (is_loose && draft.strength == Strength::Hinted && draft.action != Action::Error)
}

fn is_controller(history: &History<'_>) -> bool {
    history.has_klog()
        || history.program.is_some_and(speaks_of_kubernetes)
        || history.tracks().map(|track| track.shape()).any(|shape| {
            !shape.controller().is_empty()
                || shape.subject().kind.is_some_and(|kind| !kind::is_hint(kind))
                || speaks_of_reconciling(shape.label())
        })
}

fn speaks_of_reconciling(text: &str) -> bool {
    text.contains("econcil")
}

fn speaks_of_kubernetes(text: &str) -> bool {
    let mut words = text.split(|c: char| !c.is_ascii_alphabetic());
    speaks_of_reconciling(text)
        || words.any(|word| word.eq_ignore_ascii_case("controller") || kind::lookup_resource(word).is_some())
}
