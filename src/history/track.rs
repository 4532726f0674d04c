//! The bounded history of one thing done to one subject, in one source.

use super::dormant::Dormant;
use super::timeline::Timeline;
use crate::model::{Lag, SECOND, Sample};
use crate::recognize::{Action, Batch, Shape, Texts};

const VARIANTS: usize = 12;
/// An object that makes progress has a new variant each time, and nobody asks for the old ones.
const VARIANTS_IN_PROGRESS: usize = 3;
/// It takes many passes in quick succession to make a loop, and a few quotes show it.
const QUOTE_EVERY: u64 = 16;
const BRISK: u64 = 10 * SECOND as u64;

#[derive(Clone, Debug, Default)]
pub struct Quote {
    pub line: u32,
    token: u32,
    text: String,
    ends: [u32; Texts::COUNT],
}

impl Quote {
    pub fn texts(&self) -> Texts<'_> {
        Texts::within(&self.text, 0, self.ends)
    }

    fn set(&mut self, sample: &Sample, texts: Texts<'_>) {
        (self.line, self.token) = (sample.line, sample.token);
        self.text.clear();
        self.text.reserve_exact(texts.len());
        self.ends = texts.append_to(&mut self.text);
    }
}

/// The events of a track that have one content.
#[derive(Debug)]
pub struct Variant {
    pub shape: Shape,
    pub count: u64,
    pub last_line: u32,
    /// The latest that differed or else the first, and then the latest.
    pub quotes: Vec<Quote>,
}

impl Variant {
    fn quote(&mut self, sample: &Sample, texts: Texts<'_>, is_first: bool) {
        match &mut self.quotes[..] {
            [_] if is_first => {}
            [earlier, last] if last.token != sample.token => std::mem::swap(earlier, last),
            [_, _] => {}
            _ => {
                self.quotes.reserve_exact(1);
                self.quotes.push(Quote::default());
            }
        }
        self.quotes.last_mut().into_iter().for_each(|last| last.set(sample, texts));
    }
}

#[derive(Debug, Default)]
pub struct Track {
    pub timeline: Timeline,
    /// Never empty once an event is in.
    pub variants: Vec<Variant>,
    pub lag: Lag,
}

impl Track {
    /// Any variant's shape tells what the track is of.
    pub fn shape(&self) -> &Shape {
        &self.variants[0].shape
    }

    pub fn count(&self) -> u64 {
        self.timeline.count
    }

    pub fn may_show_loop(&self) -> bool {
        self.count() > Dormant::most_events(self.shape())
    }

    pub fn last_line(&self) -> u32 {
        self.timeline.recent.last().map_or(0, |sample| sample.line)
    }

    /// The event has the batch's shape at `index`. `texts` gives its texts, if they are to be quoted.
    #[inline]
    pub fn push<'a>(
        &mut self,
        batch: &Batch,
        index: usize,
        sample: Sample,
        is_superseded: bool,
        texts: impl FnOnce() -> Option<Texts<'a>>,
    ) {
        let shape = &batch.shapes[index];
        let is_weak = shape.action.is_weak();
        let is_brisk = || self.timeline.recent.last().is_some_and(|before| before.at.abs_diff(sample.at) <= BRISK);
        let is_due = !is_weak || sample.repeats > 1 || (self.count() % QUOTE_EVERY == QUOTE_EVERY / 2 && is_brisk());
        self.timeline.push(sample, shape.action);
        self.lag = self.lag.max(shape.lag);
        let variant = match self.variants.iter().position(|variant| variant.shape.variant == shape.variant) {
            Some(known) => &mut self.variants[known],
            None => self.add_variant(&batch.shape(index)),
        };
        if is_due
            && (is_weak || !is_superseded || variant.count == 0 || variant.quotes.is_empty())
            && let Some(texts) = texts()
        {
            variant.quote(&sample, texts, variant.count == 0);
        }
        (variant.count, variant.last_line) = (variant.count + u64::from(sample.repeats), sample.line);
    }

    fn add_variant(&mut self, shape: &Shape<&str>) -> &mut Variant {
        let is_progress = self.count() > VARIANTS as u64
            && self.variants.iter().all(|variant| variant.count == 1)
            && matches!(shape.action, Action::Change(_) | Action::Progress { .. });
        if is_progress && self.variants.len() > VARIANTS_IN_PROGRESS {
            self.variants.drain(..self.variants.len() - VARIANTS_IN_PROGRESS);
            self.variants.shrink_to_fit();
        }
        if self.variants.len() < if is_progress { VARIANTS_IN_PROGRESS } else { VARIANTS } {
            self.variants.reserve_exact(1);
            return self.variants.push_mut(Variant { shape: shape.kept(), count: 0, last_line: 0, quotes: Vec::new() });
        }
        let rarity = |index: &usize| (self.variants[*index].count, self.variants[*index].last_line);
        let rarest = (0..self.variants.len()).min_by_key(rarity).unwrap_or_default();
        // Each write to an object that makes progress is a new variant, so the memory is used again.
        let variant = &mut self.variants[rarest];
        variant.shape.set(shape);
        variant.quotes.truncate(1);
        variant.count = 0;
        variant
    }
}
