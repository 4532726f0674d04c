//! Holds back loops that rest on words alone, in a log that may not be a controller's.

use super::draft::Draft;
use super::steps;
use crate::history::History;
use crate::model::{Severity, SourceType};
use crate::normalize::kind;
use crate::recognize::Action;

/// An application saves, creates and syncs things all day. Its lines are minor if the user asked about its log, and
/// nothing in a bundle.
pub fn settle(drafts: &mut Vec<Draft>, history: &History<'_>, is_beside_containers: bool) {
    // Lines that name nothing are most likely about the loop that others name.
    let has_named = drafts.iter().any(|draft| !draft.is_nameless && draft.ruling.severity > Severity::Low);
    // Beside its containers, a bundle holds the logs of its hosts and of the tools that gathered it.
    drafts.retain(|draft| !draft.is_nameless || !(has_named || is_beside_containers));
    steps::fold(drafts);
    if history.source_type != SourceType::Log || !drafts.iter().any(Draft::rests_on_words) {
        return;
    }
    let is_controller = is_controller(history);
    drafts.retain_mut(|draft| {
        let line = draft.message.as_deref().or(draft.error.as_deref()).unwrap_or_default();
        // A server names what it is asked for.
        let is_doubtful = draft.rests_on_words()
            && (draft.action == Action::Mention || !(is_controller || speaks_of_kubernetes(line)));
        draft.ruling.severity = if is_doubtful { Severity::Low } else { draft.ruling.severity };
        !is_doubtful || history.is_named()
    });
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
