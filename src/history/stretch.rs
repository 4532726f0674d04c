//! Older events, as stretches of even pace. Counts stay exact, and what is lost first is what matters least.

use crate::model::{DAY, Novelty, SECOND, Sample};

/// Many loggers give whole seconds, so smaller differences in pace are noise.
const GRAIN: i64 = SECOND;
/// Times further apart are on different clocks, or on both sides of a New Year that the logger left out.
const FURTHEST: i64 = 180 * DAY;
/// A stretch is judged as this many samples between its ends, since the times inside it are not known.
const PARTS: u64 = 16;
/// So many at each end stand alone, or a large part would lend its pace to the slow events beside it.
const EDGE: u64 = 10;
/// One that shares its time with other events needs a sample for each, or several at once would pass for a burst.
const FINE_PARTS: u64 = 100_000;

/// Stretches may overlap, as they do when events arrive out of order. Their paces then add up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Stretch {
    pub novelty: Novelty,
    pub first: i64,
    pub last: i64,
    pub count: u32,
}

impl Stretch {
    pub fn of(sample: &Sample) -> Stretch {
        let length = if sample.repeats > 1 { sample.length() } else { 0 };
        Stretch {
            novelty: sample.novelty,
            first: sample.at.saturating_sub(length),
            last: sample.at,
            count: sample.repeats,
        }
    }

    /// Takes in the next event if that keeps the pace. Any two events are a stretch without loss.
    pub fn extend(&mut self, next: &Stretch) -> bool {
        let gap = next.first.saturating_sub(self.last);
        let mean = (self.last - self.first).checked_div(i64::from(self.count) - 1).unwrap_or(gap);
        let keeps_pace = next.count == 1 && (0..FURTHEST).contains(&gap) && (gap - mean).abs() <= mean / 4 + GRAIN;
        if keeps_pace {
            (self.last, self.count) = (next.last, self.count.saturating_add(1));
        }
        keeps_pace
    }

    /// Adds samples like `model` that stand for the stretch. It begins and ends sharply.
    /// With `is_cut`, only a part of it will be counted.
    pub fn spread(&self, model: Sample, is_shared: bool, is_cut: bool, samples: &mut Vec<Sample>) {
        if self.first == self.last || self.count < 2 {
            return samples.push(Sample { at: self.last, repeats: self.count, ..model });
        }
        let later = u64::from(self.count) - 1;
        let is_sparse = self.last - self.first > later as i64 * GRAIN / 2;
        let edge = EDGE.min(later / 2);
        let middle = later - 2 * edge;
        let parts = middle.min(if is_cut || (is_shared && is_sparse) { FINE_PARTS } else { PARTS });
        let model = Sample { tenths: 0, is_estimate: true, ..model };
        samples.push(Sample { at: self.first, repeats: 1, ..model });
        let ends =
            (1..=edge).chain((1..=parts).map(|part| edge + middle * part / parts)).chain(later - edge + 1..=later);
        let mut done = 0;
        samples.extend(ends.map(|upto| {
            let before = std::mem::replace(&mut done, upto);
            let offset = i128::from(self.last - self.first) * i128::from(upto) / i128::from(later);
            Sample { at: self.first + offset as i64, repeats: (upto - before) as u32, ..model }
        }));
    }

    /// How much less likely the events are under one even pace than under the two. `later` begins no earlier.
    fn loss_with(&self, later: &Stretch) -> f32 {
        if self.novelty != later.novelty || later.last.saturating_sub(self.last).saturating_abs() > FURTHEST {
            return f32::INFINITY;
        }
        let gaps_within = |stretch: &Stretch, from: i64, to: i64, is_shared: bool| match stretch.last - stretch.first {
            0 if is_shared => stretch.count as f32 - 1.0,
            0 => 0.0,
            length => {
                (stretch.count as f32 - 1.0) * (to.min(stretch.last) - from.max(stretch.first)).max(0) as f32
                    / length as f32
            }
        };
        let pieces = if later.first >= self.last {
            let own = |stretch: &Stretch| (stretch.count as f32 - 1.0, stretch.last - stretch.first);
            [own(self), (1.0, later.first - self.last), own(later)]
        } else {
            let edges = [self.first, later.first, self.last.min(later.last), self.last.max(later.last)];
            [0, 1, 2].map(|piece| {
                let (from, to) = (edges[piece], edges[piece + 1]);
                (gaps_within(self, from, to, piece == 1) + gaps_within(later, from, to, piece == 1), to - from)
            })
        };
        let surprise = |(gaps, length): (f32, i64)| {
            if gaps > 0.0 { gaps * (length as f32 / gaps + GRAIN as f32).ln() } else { 0.0 }
        };
        let whole = pieces.iter().fold((0.0, 0), |(gaps, length), piece| (gaps + piece.0, length + piece.1));
        surprise(whole) - pieces.map(surprise).iter().sum::<f32>()
    }
}

/// Joins the neighbours that are most alike, until no more than `room` are left or none can be joined.
pub fn compact(stretches: &mut Vec<Stretch>, room: usize) {
    stretches.sort_unstable();
    while stretches.len() > room {
        let losses: Vec<f32> = stretches.array_windows().map(|[earlier, later]| earlier.loss_with(later)).collect();
        let limit = losses.clone().select_nth_unstable_by(losses.len() / 3, f32::total_cmp).1.min(f32::MAX);
        let (before, mut losses, mut is_fresh) = (stretches.len(), losses.into_iter(), true);
        stretches.dedup_by(|later, earlier| {
            // A loss holds for the pair that it was worked out for, so each is joined once in a round.
            let joins = losses.next().is_some_and(|loss| loss <= limit) && is_fresh;
            if joins {
                (earlier.last, earlier.count) =
                    (earlier.last.max(later.last), earlier.count.saturating_add(later.count));
            }
            is_fresh = !joins;
            joins
        });
        if stretches.len() == before {
            break;
        }
    }
}
