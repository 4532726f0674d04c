//! Errors, from any recogniser.

use std::cell::RefCell;

use super::Batch;
use super::memo::Memo;
use crate::model::{Action, Cause, Event, Place, hash};
use crate::normalize::error;
use crate::normalize::message::{self, Fingerprint};

/// `None` for an outage.
type Reading = Option<(Fingerprint, Option<Cause>)>;

thread_local! {
    static READINGS: RefCell<Memo<Reading>> = const { RefCell::new(Memo::new()) };
}

/// An error about the subject of `base`, unless it is the API server that failed.
pub fn push(base: Event<'_>, text: &str, batch: &mut Batch) {
    let read = || (!error::is_outage(text)).then(|| (message::fingerprint(text), error::cause(text)));
    let Some((print, cause)) = READINGS.with_borrow_mut(|readings| readings.get(hash(text), read)) else {
        return push_outage(base.at, batch);
    };
    let Fingerprint { normal: variant, raw: token, wording } = print;
    batch.push(Event { action: Action::Error, variant, token, wording, cause, label: text, detail: text, ..base });
}

pub fn push_outage(at: Place<'_>, batch: &mut Batch) {
    batch.push(Event { action: Action::Outage, at: Place { text: "", ..at }, ..Event::default() });
}
