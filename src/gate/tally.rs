//! Which rows `hotloop count` lists, and in what order.

use std::cmp::Reverse;

use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexMap;
use serde::Serialize;

use crate::model::{Object, TallyRow};

/// Each action with its rank: changes, then failures, then passes, then lines that say nothing that is understood.
pub const ACTIONS: [(&str, u8); 7] =
    [("write", 0), ("create", 0), ("delete", 0), ("state", 0), ("error", 1), ("pass", 2), (OTHER, 3)];
const OTHER: &str = "other";
/// The limit is for each action, so that a flood of passes is not crowded out by writes that were made once.
const ROWS_OF_AN_ACTION: usize = 20;
/// Weaker rows get this many places even when better ones have taken all, since the commonest may be a storm.
const ROWS_OF_A_GRADE: usize = 5;

/// How much a row tells, the most first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Grade {
    Known,
    Hinted,
    Nameless,
}

/// The rows that the user asked for.
pub struct Selection {
    /// Empty for no choice.
    pub actions: Vec<String>,
    pub top: Option<usize>,
    pub all: bool,
}

/// One line of `hotloop count --by`.
#[derive(Serialize)]
pub struct Sum {
    pub count: u64,
    pub action: &'static str,
    /// The kind, namespace or controller. `None` when the input does not tell, and empty for cluster scope.
    pub key: Option<String>,
}

pub trait Counted {
    fn action(&self) -> &'static str;
    fn count(&self) -> u64;

    fn grade(&self) -> Grade {
        Grade::Known
    }
}

impl Counted for TallyRow {
    fn action(&self) -> &'static str {
        self.action
    }

    fn count(&self) -> u64 {
        self.count
    }

    fn grade(&self) -> Grade {
        match self.object {
            None => Grade::Nameless,
            Some(_) if self.is_hinted => Grade::Hinted,
            Some(_) => Grade::Known,
        }
    }
}

impl Counted for Sum {
    fn action(&self) -> &'static str {
        self.action
    }

    fn count(&self) -> u64 {
        self.count
    }
}

impl Selection {
    /// Ranks the rows and keeps those that were asked for. Returns the number that only a default or `top` left out.
    pub fn apply(&self, rows: &mut Vec<impl Counted>) -> usize {
        rows.retain(|row| self.actions.is_empty() || self.actions.iter().any(|action| action == row.action()));
        let asked_for = rows.len();
        let rank = |action: &str| ACTIONS.iter().find(|(name, _)| *name == action).map(|(_, rank)| *rank);
        rows.sort_by_cached_key(|row| {
            let is_nameless = row.grade() == Grade::Nameless;
            (row.action() == OTHER, is_nameless, rank(row.action()), row.grade(), Reverse(row.count()))
        });
        if !self.all && self.actions.is_empty() {
            let shows_other = rows.first().is_some_and(|row| row.action() == OTHER);
            rows.retain(|row| shows_other || row.action() != OTHER);
            if self.top.is_none() {
                keep_commonest(rows);
            }
        }
        rows.truncate(self.top.unwrap_or(usize::MAX));
        asked_for - rows.len()
    }
}

/// Of an action with too many rows, those that happened once would be an arbitrary pick, so none of them is kept.
fn keep_commonest(rows: &mut Vec<impl Counted>) {
    let mut totals: HashMap<&str, usize> = HashMap::default();
    rows.iter().for_each(|row| *totals.entry(row.action()).or_default() += 1);
    let any_repeats = rows.iter().any(|row| row.count() > 1);
    rows.retain(|row| totals[row.action()] <= ROWS_OF_AN_ACTION || row.count() > 1 || !any_repeats);
    let mut places: HashMap<(&str, Option<Grade>), usize> = HashMap::default();
    rows.retain(|row| {
        let [of_action, of_grade] = [None, Some(row.grade())]
            .map(|grade| *places.entry((row.action(), grade)).and_modify(|place| *place += 1).or_insert(1));
        of_action <= ROWS_OF_AN_ACTION || of_grade <= ROWS_OF_A_GRADE
    });
}

/// Adds up the rows that would be printed alike, such as those of two replicas.
pub fn merged(mut rows: Vec<TallyRow>) -> Vec<TallyRow> {
    fn printed(row: &TallyRow) -> impl Ord {
        let object = row.object.as_ref().map(|Object { kind, namespace, name, .. }| {
            (kind.as_deref(), namespace.as_deref().unwrap_or_default(), name.as_str())
        });
        (object, row.action, row.message.as_str())
    }
    rows.sort_by(|a, b| printed(a).cmp(&printed(b)));
    rows.dedup_by(|row, kept| {
        let is_alike = printed(row) == printed(kept);
        if is_alike {
            kept.count += row.count;
            kept.is_hinted &= row.is_hinted;
            kept.controller.take_if(|controller| Some(controller) != row.controller.as_mut());
        }
        is_alike
    });
    rows
}

/// The total for each action and key.
pub fn sums(rows: &[TallyRow], key: impl Fn(&TallyRow) -> Option<&str>) -> Vec<Sum> {
    let mut totals: IndexMap<_, u64, RandomState> = IndexMap::default();
    rows.iter().for_each(|row| *totals.entry((key(row), row.action)).or_default() += row.count);
    totals.sort_unstable_keys();
    totals.into_iter().map(|((key, action), count)| Sum { count, action, key: key.map(str::to_owned) }).collect()
}
