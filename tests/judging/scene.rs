//! One loop of any kind and pace, with healthy history around it, and the finding that it must give.

use std::ops::Range;

use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};

use crate::records::*;

const CYCLE: f64 = 200.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Passes,
    Errors,
    Writes,
    Fight,
    Flap,
    Recreation,
    Cycles,
}

impl Kind {
    pub fn is_audited(self) -> bool {
        matches!(self, Kind::Writes | Kind::Fight | Kind::Recreation)
    }

    /// The tenths of a second between repeats at which it is plainly a loop.
    fn periods(self) -> Range<u32> {
        match self {
            Kind::Passes => 10..20,
            Kind::Errors | Kind::Writes => 10..45,
            Kind::Fight | Kind::Flap | Kind::Recreation => 10..120,
            Kind::Cycles => 2000..2001,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Names {
    object: &'static str,
    users: [&'static str; 2],
    resource: &'static str,
    /// A good state and a bad one.
    states: [&'static str; 2],
}

pub const PLAIN: Names =
    Names { object: "cart", users: ["ops:blue", "ops:green"], resource: "configmaps", states: ["Ready", "Failed"] };

/// Names that hold a word by which something harmless is known.
pub fn misleading_names() -> impl Strategy<Value = Names> {
    let objects = ["node-selection", "leaderboard", "package-lock", "leader-election", "lease", "heartbeat", "status"];
    let users = ["ci:spark-job-operator", "ops:job-controller", "ops:kubelet-tuner", "ops:kubectl", "ops:leader"];
    let resources =
        ["previews.shop.example.com", "releases.shop.example.com", "tokens.shop.example.com", "endpoints", "secrets"];
    let good = select(vec!["Ready", "Available", "Synced", "Active"]);
    let bad = select(vec!["Error", "Degraded", "Unhealthy", "SyncFailed"]);
    (select(objects.to_vec()), select(users.to_vec()), select(resources.to_vec()), good, bad).prop_map(
        |(object, user, resource, good, bad)| Names {
            object,
            users: [user, "ops:lock-keeper"],
            resource,
            states: [good, bad],
        },
    )
}

#[derive(Clone, Copy, Debug)]
pub struct Scene {
    pub kind: Kind,
    pub names: Names,
    /// None for a healthy scene.
    pub repeats: u32,
    pub period: f64,
    pub days_before: u32,
    /// With none, the loop is still going.
    pub days_after: u32,
}

/// A loop of more than ten minutes, with up to this many days on each side.
pub fn scenes(kind: Kind, days: u32) -> impl Strategy<Value = Scene> {
    let after = prop_oneof![Just(0), 0..=days];
    (kind.periods(), 0..150u32, 0..=days, after).prop_map(move |(tenths, more, days_before, days_after)| {
        // A flap ends in the state that it began in, and a fight with the writer that had the object before.
        let repeats = (3300 / tenths + 5 + more) * 2 + u32::from(kind == Kind::Fight);
        Scene { kind, names: PLAIN, repeats, period: f64::from(tenths) / 10.0, days_before, days_after }
    })
}

impl Scene {
    pub fn start(&self) -> f64 {
        f64::from(self.days_before) * DAY
    }

    pub fn end(&self) -> f64 {
        self.start() + f64::from(self.repeats) * self.period
    }

    /// The loop's repeats, each up to a fifth of the period late.
    fn times(&self) -> impl Iterator<Item = f64> {
        (0..self.repeats)
            .map(|step| self.start() + (f64::from(step) + f64::from(step * step % 11) / 50.0) * self.period)
    }

    /// Times before and after the loop, no nearer to it than half their period.
    fn calm(&self, period: f64) -> impl Iterator<Item = f64> + use<> {
        let after = every(period, self.end() + period / 2.0, self.end() + f64::from(self.days_after) * DAY);
        every(period, period / 2.0, self.start()).chain(after)
    }

    /// The healthy history is about the same object, and does the same things to it, only seldom.
    pub fn records(&self) -> Records {
        let Names { object: name, users, resource, states: [good, bad] } = self.names;
        let by = |user: usize, verb| Request { user: users[user], verb, resource, name, ..UPDATE };
        let resyncs = || records(self.calm(10.0 * MINUTE), |_, at| pass(at, name));
        let updates = || by(0, "update").repeated(self.calm(10.0 * MINUTE));
        match self.kind {
            Kind::Passes => resyncs().and(self.times(), |_, at| pass(at, name)),
            Kind::Errors => resyncs()
                .and(self.calm(6.0 * HOUR).chain(self.times()), |_, at| error(at, name, "the bucket has no owner")),
            Kind::Writes => updates().and(self.times(), |_, at| by(0, "update").at(at)),
            Kind::Fight => updates().and(self.times(), |step, at| by(step % 2, "update").at(at)),
            Kind::Flap => {
                let blips = self.calm(8.0 * HOUR).flat_map(|at| [at, at + MINUTE]);
                let flip = |step: usize, at| transition(at, name, [good, bad][step % 2], [bad, good][step % 2]);
                resyncs().and(blips, flip).and(self.times(), flip)
            }
            Kind::Recreation => {
                let creates = Vec::from_iter(self.calm(8.0 * HOUR).chain(self.times()));
                let others = Request { name: "stock", ..by(0, "update") }.repeated(self.calm(10.0 * MINUTE));
                others
                    .and(creates.iter().map(|at| at + 0.4), |_, at| by(1, "delete").at(at))
                    .and(creates, |_, at| by(0, "create").at(at))
            }
            Kind::Cycles => {
                let starts = every(CYCLE, -1.0, self.end() + f64::from(self.days_after) * DAY - 1.0);
                records(starts, |_, at| cycle(at)).and(self.calm(DAY).chain(self.times()), |_, at| correction(at, name))
            }
        }
    }

    pub fn expected(&self) -> Value {
        let rule = match self.kind {
            Kind::Passes | Kind::Errors => "requeue-storm",
            Kind::Writes | Kind::Cycles => "repeated-update",
            Kind::Fight => "controller-fight",
            Kind::Flap => "flapping-condition",
            Kind::Recreation => "recreate-loop",
        };
        let ongoing = self.days_after == 0;
        let severity = if ongoing && self.kind != Kind::Cycles { "high" } else { "medium" };
        json!({
            "name": self.names.object, "rule": rule, "severity": severity, "ongoing": ongoing, "count": self.repeats,
            "first_seen": time(self.start()),
        })
    }
}
