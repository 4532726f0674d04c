//! What all of a run's watches share.

use std::cell::{Cell, RefCell};

use serde::Serialize;
use serde_json::Value;

use super::api::Api;
use super::capture::{Recorder, Stream};
use super::conceal::Concealer;
use super::heat::Heat;
use super::watch::{Detail, Verb};

/// A watch event with two more keys.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Line {
    #[serde(rename = "type")]
    verb: Verb,
    observed_at: String,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    metadata_only: bool,
    object: Value,
}

pub struct Scene {
    pub api: Api,
    pub recorder: Recorder,
    pub heat: RefCell<Heat>,
    pub changes: Cell<u64>,
    concealer: Concealer,
}

impl Scene {
    pub fn new(api: Api, recorder: Recorder) -> Scene {
        let (heat, changes, concealer) = Default::default();
        Scene { api, recorder, heat, changes, concealer }
    }

    pub fn record(&self, verb: Verb, object: Value, detail: Detail) {
        self.record_in(Stream::Watch, verb, object, detail);
    }

    pub fn record_in(&self, stream: Stream, verb: Verb, mut object: Value, detail: Detail) {
        self.concealer.conceal(&mut object);
        let line = Line { verb, observed_at: self.api.now().precise(), metadata_only: detail != Detail::Full, object };
        self.recorder.write_line(stream, &line);
    }
}
