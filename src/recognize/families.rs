//! The members of families with generated names, as a watch shows them come and go.

use super::Batch;
use super::recent::Recent;
use crate::model::{Act, Change, Event, Naming, Object, Strength, Subject, hash};
use crate::normalize::family;
use crate::normalize::name;

/// A member that lives longer than this was replaced in a rollout, not in a loop.
pub const SHORT_LIFE_SECONDS: f64 = 600.0;

/// The families that one workload has had, such as a Deployment's ReplicaSets.
#[derive(Clone)]
struct Kin {
    latest: Object,
    /// The one before, and whether the latest had been there before it.
    earlier: Option<(u64, bool)>,
}

pub struct Families {
    kins: Recent<Kin>,
    /// A watch begins by listing what is there. That is over once any object comes a second time.
    pub is_listing: bool,
}

impl Default for Families {
    fn default() -> Families {
        Families { kins: Recent::new(50_000), is_listing: true }
    }
}

impl Families {
    /// `base` is about the family of `member`. One that is not known to be new was made on an occasion of its own.
    pub fn arrive(&mut self, base: Event<'_>, member: Subject<'_>, is_new: bool, fields: &str, batch: &mut Batch) {
        let (family, key) = (base.subject.to_object(), kin_of(member));
        let earlier = self.kins.get(key).and_then(|kin| match kin.latest == family {
            true => kin.earlier,
            false => Some((hash(&kin.latest), kin.earlier.is_some_and(|(earlier, _)| earlier == hash(&family)))),
        });
        if is_new {
            self.kins.replace(key, Kin { latest: family, earlier });
        }
        let occasion = if is_new { 0 } else { hash(member) };
        let act = Act::Create { naming: Naming::Generated, occasion, change: Change::of(fields) };
        batch.push(Event { act, strength: Strength::Proven, ..base });
    }

    /// A member that has done its work is no sign of a loop, however many follow it.
    pub fn finish(&self, base: Event<'_>, batch: &mut Batch) {
        batch.push(Event { act: Act::Progress { to: None }, ..base });
    }

    pub fn leave(&self, base: Event<'_>, member: Subject<'_>, was_young: bool, batch: &mut Batch) {
        let kin = self.kins.get(kin_of(member));
        let is_replaced_by_its_like = kin.is_none_or(|kin| kin.latest.as_subject() == base.subject);
        let has_returned = kin.and_then(|kin| kin.earlier).is_some_and(|(_, has_returned)| has_returned);
        // An old member, or one of the family before, makes way in a rollout.
        if let Some(kin) = kin.filter(|_| !was_young || !(is_replaced_by_its_like || has_returned)) {
            self.finish(Event { subject: kin.latest.as_subject(), ..base.clone() }, batch);
        }
        if was_young {
            batch.push(Event { act: Act::Delete { naming: Naming::Generated }, strength: Strength::Proven, ..base });
        }
    }
}

fn kin_of(member: Subject<'_>) -> u64 {
    let stem = family::stem(member).unwrap_or(member.name);
    hash((member.kind, member.namespace, name::without_generated_suffix(member.name).min(stem)))
}
