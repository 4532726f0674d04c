//! Text with `${slot}`s, and the seeded names, ids and numbers that fill them.

use std::fmt::{self, Write};

use anyhow::{Context, Result, bail};
use serde::Deserialize;
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// The name of the object that loops, in every input.
pub const PLANTED: &str = "runaway";

pub const WORDS: [&str; 25] = [
    "audit", "backup", "billing", "cart", "catalog", "checkout", "console", "coupon", "export", "gateway", "index",
    "invoice", "ledger", "mailer", "metrics", "orders", "payment", "pricing", "proxy", "quota", "review", "router",
    "search", "storage", "webhook",
];
const KINDS: [[&str; 2]; 4] =
    [["ConfigMap", "configmap"], ["Service", "service"], ["Secret", "secret"], ["ServiceAccount", "serviceaccount"]];

/// What the slots of one record are filled from.
#[derive(Default)]
pub struct Moment {
    /// RFC 3339 with nine decimals.
    pub time: String,
    seed: u64,
    draws: u64,
    object: u64,
    /// How often this object has come up.
    round: u64,
    pass: u64,
}

impl Moment {
    pub fn new(seed: u64) -> Moment {
        Moment { seed, ..Moment::default() }
    }

    pub fn advance(&mut self, time: String, object: u64, round: u64) {
        // Streams with other seeds tell of other objects, out of a few thousand in all.
        (self.time, self.object, self.round) = (time, object + self.seed % 200 * 20, round);
        self.pass = self.random();
    }

    pub fn random(&mut self) -> u64 {
        self.draws += 1;
        xxh3_64_with_seed(&self.draws.to_le_bytes(), self.seed)
    }
}

type Slot = fn(&mut Moment, &mut String) -> fmt::Result;

fn slot(name: &str) -> Result<Slot> {
    Ok(match name {
        "time" => |at, out| write!(out, "{}Z", &at.time[..19]),
        "micro_time" => |at, out| write!(out, "{}Z", &at.time[..26]),
        "klog_time" => |at, out| write!(out, "{}{} {}", &at.time[5..7], &at.time[8..10], &at.time[11..26]),
        "planted" => |_, out| out.write_str(PLANTED),
        "name" => |at, out| write!(out, "{}{}-{}", pick(&WORDS, at.object), at.object, pick(&WORDS, at.object / 7)),
        "namespace" => |at, out| write!(out, "team-{}", pick(&WORDS, at.object / 3)),
        "kind" => |at, out| out.write_str(pick(&KINDS, at.object)[0]),
        "lower_kind" => |at, out| out.write_str(pick(&KINDS, at.object)[1]),
        "index" => |at, out| write!(out, "{}", at.object + 1),
        "uid" => |at, out| write_uuid(at.object, out),
        "pass_id" => |at, out| write_uuid(at.pass, out),
        "round" => |at, out| write!(out, "{}", at.round),
        "flip" => |at, out| out.write_str(pick(&["True", "False"], at.round)),
        "version" => |at, out| write!(out, "{}", 100_000 + at.draws),
        "word" => |at, out| out.write_str(pick(&WORDS, at.random())),
        "number" => |at, out| write!(out, "{}", at.random() % 999 + 1),
        "hex" => |at, out| write!(out, "{:016x}", at.random()),
        "short_id" => |at, out| write!(out, "{:05x}", at.random() >> 44),
        _ => bail!("unknown slot {name}"),
    })
}

fn pick<T: Copy>(choices: &[T], number: u64) -> T {
    choices[number as usize % choices.len()]
}

fn write_uuid(of: u64, out: &mut String) -> fmt::Result {
    let [high, low] = [0, 1].map(|seed| xxh3_64_with_seed(&of.to_le_bytes(), seed));
    write!(
        out,
        "{:08x}-{:04x}-4{:03x}-8{:03x}-{:012x}",
        high >> 32,
        high as u16,
        low & 0xfff,
        low >> 52,
        low << 4 >> 16
    )
}

#[derive(Default, Deserialize)]
#[serde(try_from = "String")]
pub struct Template {
    start: String,
    /// Each slot, with the text after it.
    slots: Vec<(Slot, String)>,
}

impl TryFrom<String> for Template {
    type Error = anyhow::Error;

    fn try_from(text: String) -> Result<Template> {
        let mut pieces = text.split("${");
        let start = pieces.next().unwrap_or_default().to_owned();
        let slots = pieces.map(|piece| {
            let (name, after) = piece.split_once('}').context("unclosed slot")?;
            Ok((slot(name)?, after.to_owned()))
        });
        Ok(Template { start, slots: slots.collect::<Result<_>>()? })
    }
}

impl Template {
    pub fn fill(&self, moment: &mut Moment, out: &mut String) {
        out.push_str(&self.start);
        for (slot, after) in &self.slots {
            slot(moment, out).expect("writing to a String cannot fail");
            out.push_str(after);
        }
    }
}
