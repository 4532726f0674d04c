//! Seeded logs and documents: the templates of `streams.toml`, filled in along a simulated clock.

use std::collections::HashMap;
use std::io::Write;
use std::sync::LazyLock;
use std::time::{Duration, UNIX_EPOCH};

use anyhow::{Context, Result};
use serde::Deserialize;

use crate::template::{Moment, Template};

/// 2026-03-01T10:00:00Z, in seconds since the epoch.
const START: u64 = 1_772_359_200;

static SCRIPTS: LazyLock<HashMap<String, Script>> =
    LazyLock::new(|| toml::from_str(include_str!("streams.toml")).expect("streams.toml is valid"));

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Script {
    /// Healthy objects. Each gets one piece of `chatter` in every `revisit_seconds`.
    objects: u64,
    revisit_seconds: f64,
    /// A short stream has fewer objects, so that its clock still runs long enough to show the loop.
    min_bytes_per_object: u64,
    chatter: Vec<Template>,
    /// One turn of the loop, written in every `loop_seconds`.
    planted: Template,
    loop_seconds: f64,
    head: Template,
    tail: Template,
}

impl Default for Script {
    fn default() -> Script {
        let (chatter, planted, head, tail) = Default::default();
        Script {
            objects: 3000,
            revisit_seconds: 300.0,
            min_bytes_per_object: 1000,
            chatter,
            planted,
            loop_seconds: 2.0,
            head,
            tail,
        }
    }
}

#[derive(Clone, Copy)]
pub enum Envelope {
    Bare,
    Timestamps,
    Cri,
    Docker,
    Prefix,
    Compose,
    FluentBit,
    Csv,
}

#[derive(Clone, Copy)]
pub struct Stream {
    pub script: &'static str,
    pub envelope: Envelope,
    /// Overrides the script's number.
    pub objects: Option<u64>,
    pub has_loop: bool,
    pub seed: u64,
}

pub const fn stream(script: &'static str, envelope: Envelope) -> Stream {
    Stream { script, envelope, objects: None, has_loop: true, seed: 0 }
}

impl Stream {
    /// Writes whole records until there are `bytes` of them, and returns the exact size.
    pub fn write(self, bytes: u64, out: &mut impl Write) -> Result<u64> {
        let script = SCRIPTS.get(self.script).with_context(|| format!("no [{}] in streams.toml", self.script))?;
        let objects = self.objects.unwrap_or(script.objects).min(bytes / script.min_bytes_per_object).max(1);
        let mut moment = Moment::new(self.seed);
        if matches!(self.envelope, Envelope::Csv) {
            writeln!(out, "timestamp,pod,message")?;
        }
        let (mut text, mut wrapped) = (String::new(), Vec::new());
        let mut emit = |template: &Template, moment: &mut Moment| -> Result<u64> {
            text.clear();
            wrapped.clear();
            template.fill(moment, &mut text);
            self.envelope.wrap(&text, &moment.time, &mut wrapped)?;
            out.write_all(&wrapped)?;
            Ok(wrapped.len() as u64)
        };

        let mut written = emit(&script.head, &mut moment)?;
        let (mut visits, mut turns) = (0, 0);
        while written < bytes {
            let next_visit = visits as f64 * script.revisit_seconds / objects as f64;
            let next_turn = turns as f64 * script.loop_seconds;
            let template = if self.has_loop && next_turn <= next_visit {
                turns += 1;
                moment.advance(timestamp(next_turn), objects, turns);
                &script.planted
            } else {
                moment.advance(timestamp(next_visit), visits % objects, visits / objects + 1);
                visits += 1;
                &script.chatter[moment.random() as usize % script.chatter.len()]
            };
            written += emit(template, &mut moment)?;
        }
        Ok(written + emit(&script.tail, &mut moment)?)
    }
}

fn timestamp(seconds: f64) -> String {
    let time = UNIX_EPOCH + Duration::from_secs(START) + Duration::from_secs_f64(seconds);
    humantime::format_rfc3339_nanos(time).to_string()
}

impl Envelope {
    fn wrap(self, text: &str, time: &str, out: &mut Vec<u8>) -> Result<()> {
        for line in text.split_inclusive('\n') {
            match self {
                Envelope::Bare => out.extend(line.as_bytes()),
                Envelope::Timestamps => write!(out, "{time} {line}")?,
                Envelope::Cri => write!(out, "{time} stderr F {line}")?,
                Envelope::Prefix => write!(out, "[pod/shop-operator-7d9f8b6c5-x7k2p/manager] {line}")?,
                Envelope::Compose => write!(out, "operator-1  | {line}")?,
                Envelope::FluentBit => {
                    let (log, pod) = (
                        serde_json::to_string(line.trim_end())?,
                        r#"{"pod_name":"operator-0","namespace_name":"shop","container_name":"manager"}"#,
                    );
                    writeln!(out, r#"{{"time":"{time}","stream":"stderr","log":{log},"kubernetes":{pod}}}"#)?;
                }
                Envelope::Csv => writeln!(out, r#"{time},operator-0,"{}""#, line.trim_end().replace('"', r#""""#))?,
                Envelope::Docker => {
                    writeln!(out, r#"{{"log":{},"stream":"stderr","time":"{time}"}}"#, serde_json::to_string(line)?)?;
                }
            }
        }
        Ok(())
    }
}
