//! The bounded history of one thing done to one object, in one source.

use super::pace::Burst;
use super::samples::{Sample, Samples};
use crate::model::Action;
use crate::recognize::Shape;

const VARIANTS: usize = 12;
const QUOTE_EVERY: u64 = 16;

#[derive(Clone, Debug, Default)]
pub struct Quote {
    pub line: u64,
    token: u32,
    text: String,
    /// Where the detail, and the value that it replaced, begin in `text`.
    starts: [u32; 2],
}

impl Quote {
    pub fn text(&self) -> &str {
        &self.text[..self.starts[0] as usize]
    }

    pub fn detail(&self) -> &str {
        &self.text[self.starts[0] as usize..self.starts[1] as usize]
    }

    pub fn replaced(&self) -> &str {
        &self.text[self.starts[1] as usize..]
    }

    fn set(&mut self, sample: Sample, [text, detail, replaced]: [&str; 3]) {
        (self.line, self.token) = (sample.line.into(), sample.token);
        self.text.clear();
        self.text.reserve_exact(text.len() + detail.len() + replaced.len());
        self.text.extend([text, detail, replaced].into_iter().filter(|part| !part.is_empty()));
        self.starts = [text.len() as u32, (text.len() + detail.len()) as u32];
    }
}

#[derive(Debug)]
pub struct Variant {
    pub shape: Shape,
    /// It leaves out plain events that came while all were scattered.
    pub count: u64,
    /// The latest that differed or else the first, and then the latest. There are none while the track's events are all
    /// scattered.
    quotes: Vec<Quote>,
    first_line: u32,
    /// The line of the latest quote. Without one, `quotes` is only spare memory.
    pub last_line: Option<u32>,
}

impl Variant {
    pub fn id(&self) -> u32 {
        self.shape.variant as u32
    }

    pub fn quotes(&self) -> &[Quote] {
        if self.last_line.is_some() { &self.quotes } else { &[] }
    }

    fn quote(&mut self, sample: Sample, texts: [&str; 3]) {
        let is_first = self.last_line.replace(sample.line).is_none();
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
    pub count: u64,
    pub samples: Samples,
    /// Never empty once an event is in.
    pub variants: Vec<Variant>,
}

impl Track {
    /// Any variant's shape tells what the track is of.
    pub fn shape(&self) -> &Shape {
        &self.variants[0].shape
    }

    /// It is about no object.
    pub fn is_general(&self) -> bool {
        matches!(self.shape().action, Action::Cycle | Action::Outage | Action::Untied)
    }

    /// `texts` gives the event's evidence, its detail and the value that the detail replaced, if they are to be quoted.
    pub fn push<'a>(
        &mut self,
        shape: &Shape,
        sample: Sample,
        burst: Option<Burst>,
        texts: impl FnOnce() -> Option<[&'a str; 3]>,
    ) {
        self.samples.push(sample, burst);
        self.count += u64::from(sample.repeats);
        let (may_be_loop, is_first) = (self.samples.may_be_loop, self.variants.is_empty());
        if !may_be_loop && !is_first && shape.variant == 0 {
            return;
        }
        let is_round = self.count.is_multiple_of(QUOTE_EVERY);
        let variant = self.variant(shape, sample.line);
        variant.count += u64::from(sample.repeats);
        // It takes many passes to make a loop, and a few quotes show it.
        let is_due = !shape.action.is_weak() || variant.last_line.is_none() || is_round;
        if may_be_loop
            && is_due
            && let Some(texts) = texts()
        {
            variant.quote(sample, texts);
        }
    }

    fn variant(&mut self, shape: &Shape, line: u32) -> &mut Variant {
        if let Some(known) = self.variants.iter().position(|variant| variant.shape.variant == shape.variant) {
            return &mut self.variants[known];
        }
        if self.variants.len() < VARIANTS {
            self.variants.reserve_exact(1);
            return self.variants.push_mut(Variant {
                shape: shape.clone(),
                count: 0,
                quotes: Vec::new(),
                first_line: line,
                last_line: None,
            });
        }
        let rarity = |known: &Variant| (known.count, known.last_line, known.first_line);
        let rarest = (0..VARIANTS).min_by_key(|index| rarity(&self.variants[*index])).unwrap_or_default();
        // Each write to an object that makes progress is a new variant, so the memory is used again.
        let variant = &mut self.variants[rarest];
        variant.shape.set(shape);
        variant.quotes.truncate(1);
        (variant.count, variant.first_line, variant.last_line) = (0, line, None);
        variant
    }
}
