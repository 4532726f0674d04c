//! One record, with what its keys and its words say.

use super::keys::{self, Keys};
use super::prose::Prose;
use super::reference::is_plainly_a_name;
use super::vocabulary::Deed;
use crate::model::{Strength, hash};
use crate::normalize::{message, name};
use crate::parse::Record;

pub struct Line<'l, 'a> {
    pub record: &'l Record<'a>,
    pub keys: &'l Keys<'a>,
    pub prose: &'l Prose<'l>,
    /// The message is a Kubernetes Event's.
    pub is_event: bool,
}

impl<'l> Line<'l, '_> {
    pub fn deed(&self) -> Deed {
        let verb = self.prose.verb();
        // A line that carries a diff is about to act on it, whatever its verb.
        let has_diff =
            self.keys.diff.is_some_and(|field| field.key.eq_ignore_ascii_case("diff") && field.raw.len() > 8)
                && !verb.is_denial;
        self.keys.operation.unwrap_or(if has_diff && verb.deed <= Deed::Write { Deed::Write } else { verb.deed })
    }

    /// How much the line's own words prove.
    pub fn strength(&self) -> Strength {
        let verb = self.prose.verb();
        match self.deed() {
            // A status follows the world, so it differs all the time.
            _ if verb.is_of_status && self.keys.operation.is_none() => Strength::Hinted,
            Deed::Disrupt | Deed::Recreate | Deed::Remove => Strength::Asserted,
            _ if verb.has_difference => Strength::Asserted,
            _ if self.keys.operation.is_some() => Strength::Reported,
            Deed::Create | Deed::Delete if self.is_event => Strength::Reported,
            // Some controllers send an Event for each refresh.
            Deed::Write if self.is_event => Strength::Requested,
            _ => Strength::Hinted,
        }
    }

    /// `Some` if the line shows its object moving on, with what to if it names that.
    #[inline]
    pub fn progress(&self) -> Option<Option<u64>> {
        let to = self.revision().map(hash);
        (to.is_some() || self.prose.verb().ends_a_life).then_some(to)
    }

    #[inline]
    pub fn revision(&self) -> Option<&'l str> {
        self.keys.revision.or(self.prose.revision())
    }

    /// What a change is of, with its old and its new value.
    pub fn step(&self) -> Option<(&'l str, [&'l str; 2])> {
        let in_keys = match self.keys.old_and_new {
            [Some(old), Some(new)] => Some(("", [old, new])),
            _ => keys::step(self.record),
        };
        in_keys.or_else(|| self.prose.step().map(|(topic, values)| (topic.unwrap_or_default(), values)))
    }

    /// A hash of the other things that it names. A step that is taken for one member after another is not repeated.
    pub fn particulars(&self) -> u64 {
        let is_telling = |text: &&str| is_plainly_a_name(text) && !message::is_id(text);
        let in_keys = self
            .record
            .fields
            .iter()
            .filter(|field| !field.key.to_ascii_lowercase().contains("trace"))
            .map(|field| field.raw)
            .filter(is_telling);

        let all = in_keys.chain(self.prose.thing().map(|thing| thing.name));
        all.map(|text| hash(name::without_generated_suffix(text))).fold(0, u64::wrapping_add)
    }

    pub fn reason(&self) -> &'l str {
        self.keys.reason.or(self.prose.reason()).unwrap_or_default()
    }
}
