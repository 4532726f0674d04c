//! Names for points of view. A source could have shown a loop only if it shares one with the finding.

use crate::model::SourceType;
use crate::recognize::Shape;

/// What was seen. Unknown parts are empty.
#[derive(Clone, Copy, Default, Hash)]
pub struct View<'a> {
    pub controller: &'a str,
    pub kind: &'a str,
    pub writer: &'a str,
}

impl View<'_> {
    pub fn of(shape: &Shape) -> View<'_> {
        // Once a child is no longer rewritten, the log mentions only its owner.
        View { controller: shape.controller(), kind: shape.actor().kind.unwrap_or_default(), writer: shape.writer() }
    }
}

pub fn witnesses(
    source_type: SourceType,
    program: Option<&str>,
    View { controller, kind, writer }: View<'_>,
) -> Vec<String> {
    let controller = Some(controller).filter(|name| !name.is_empty());
    match source_type {
        SourceType::Log if program.is_none() && controller.is_none() => vec![format!("log:{kind}")],
        SourceType::Log => program.into_iter().chain(controller).map(|name| format!("log:{name}")).collect(),
        SourceType::Watch => vec![format!("watch:{kind}")],
        // A controller that has stopped looping still renews its lease.
        SourceType::Audit => vec![format!("audit:{writer}")],
        SourceType::Events => vec!["events".to_owned()],
        SourceType::Snapshot => vec![format!("snapshot:{kind}")],
    }
}
