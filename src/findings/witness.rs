//! Names for points of view. A source could have shown a loop only if it shares one with the finding.

use crate::model::SourceType;
use crate::recognize::Shape;

/// What was seen. Unknown parts are empty.
#[derive(Clone, Copy, Default, Hash)]
pub struct View<'a> {
    pub controller: &'a str,
    pub kind: &'a str,
    pub writer: &'a str,
    /// The Lease that the line is about. A program that has gone silent still holds its own.
    pub lease: &'a str,
}

impl View<'_> {
    pub fn of(shape: &Shape) -> View<'_> {
        // Once a child is no longer rewritten, the log mentions only its owner.
        let kind = shape.actor().kind.unwrap_or_default();
        let lease = if kind == "Lease" && shape.label().contains("successfully ") { shape.actor().name } else { "" };
        View { controller: shape.controller(), kind, writer: shape.writer(), lease }
    }
}

pub fn witnesses(
    source_type: SourceType,
    program: Option<&str>,
    View { controller, kind, writer, lease }: View<'_>,
) -> Vec<String> {
    let controller = Some(controller).filter(|name| !name.is_empty());
    match source_type {
        SourceType::Log if !lease.is_empty() => vec![format!("lease:{lease}")],
        SourceType::Log if program.is_none() && controller.is_none() => vec![format!("log:{kind}")],
        SourceType::Log => program.into_iter().chain(controller).map(|name| format!("log:{name}")).collect(),
        SourceType::Watch => vec![format!("watch:{kind}")],
        // A controller that has stopped looping still renews its lease.
        SourceType::Audit => vec![format!("audit:{writer}")],
        SourceType::Events => vec!["events".to_owned()],
        SourceType::Snapshot => vec![format!("snapshot:{kind}")],
    }
}
