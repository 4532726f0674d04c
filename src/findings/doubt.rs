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
    if history.source_type != SourceType::Log || !drafts.iter().any(rests_on_words) || is_controller(history) {
        return;
    }
    drafts.retain_mut(|draft| {
        let line = draft.message.as_deref().or(draft.error.as_deref()).unwrap_or_default();
        let is_doubtful = rests_on_words(draft) && !speaks_of_kubernetes(line);
        draft.ruling.severity = if is_doubtful { Severity::Low } else { draft.ruling.severity };
        !is_doubtful || history.is_named()
    });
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
