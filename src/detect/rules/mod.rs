//! One file a rule. Each looks at one series, with its subject's others beside it. `docs/rules.md` describes them.

mod controller_fight;
mod flapping_condition;
mod recreate_loop;
mod repeated_update;
pub(super) mod requeue_storm;

use super::case::Case;
use super::decision::Decision;
use crate::history::Series;

type Find = for<'a> fn(&Series<'a>, &Case<'_, 'a>) -> Decision<'a>;

pub const ALL: [Find; 5] =
    [controller_fight::find, recreate_loop::find, flapping_condition::find, repeated_update::find, requeue_storm::find];
