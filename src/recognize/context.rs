//! Gives a line that names nothing the object of the pass that it falls in.

use arrayvec::ArrayVec;
use foldhash::HashMap;

use super::shape::Action;
use super::{Batch, Shape, Start};
use crate::model::{SECOND, Sample, Strength};

/// A line belongs to a pass if it comes this soon after the pass's last.
const SOON: u64 = 2 * SECOND as u64;
const MOST_STEPS: usize = 32;

struct Pass {
    /// Its place among the batch's shapes.
    shape: usize,
    latest: Sample,
    /// A line that comes twice in one pass is another worker's.
    steps: ArrayVec<u32, MOST_STEPS>,
    /// It is no pass but one change, which only an error can follow from.
    is_a_change: bool,
}

impl Pass {
    fn is_just_before(&self, sample: Sample) -> bool {
        sample.at >= self.latest.at && sample.at.abs_diff(self.latest.at) <= SOON
    }
}

#[derive(Default)]
pub struct Context {
    /// The latest pass that is not known to have ended, and the one before it.
    open: [Option<Pass>; 2],
    /// Their shapes, from one batch to the next.
    carried: Vec<Shape>,
}

impl Context {
    pub fn apply(&mut self, batch: &mut Batch) {
        for (pass, shape) in self.open.iter_mut().flatten().zip(self.carried.drain(..)) {
            pass.shape = batch.add_shape(&shape);
        }
        let (mut entries, mut placed) = (std::mem::take(&mut batch.entries), HashMap::default());
        entries.retain_mut(|entry| {
            let shape = &batch.shapes[entry.shape];
            if shape.is_about_object() {
                if self.is_said_again(shape, entry.sample) {
                    return false;
                }
                entry.shape = self.follow(batch, entry.shape, entry.sample);
            } else if let Some(pass) = self.take_step(shape, entry.sample) {
                let nameless = entry.shape;
                entry.shape = *placed
                    .entry((nameless, batch.shapes[pass].track))
                    .or_insert_with(|| batch.add_shape(&batch.shape(nameless).within(&batch.shape(pass))));
            }
            true
        });
        batch.entries = entries;
        self.carried.extend(self.open.iter().flatten().map(|pass| batch.shape(pass.shape).kept()));
    }

    /// Notes the start or end of a pass. Gives the shape to count the event under, which is the pass's own for a
    /// further line of it, however that line spells the object.
    #[inline]
    fn follow(&mut self, batch: &Batch, index: usize, sample: Sample) -> usize {
        let (shapes, shape) = (&batch.shapes, &batch.shapes[index]);
        let has_same_name = |pass: &Pass| {
            shapes[pass.shape].identity == shape.identity
                || batch.shape(pass.shape).subject().name == batch.shape(index).subject().name
        };
        match (shape.action, &mut self.open) {
            (Action::Pass { has_id: true }, [Some(pass), _])
                if pass.latest.token == sample.token && has_same_name(pass) =>
            {
                pass.latest = sample;
                return pass.shape;
            }
            (Action::Pass { .. }, [latest, earlier]) => {
                let before =
                    latest.replace(Pass { shape: index, latest: sample, steps: ArrayVec::new(), is_a_change: false });
                if before.as_ref().is_some_and(|before| shapes[before.shape].identity != shape.identity) {
                    *earlier = before;
                }
            }
            (Action::PassEnd, [latest, earlier]) => {
                let is_its = |pass: &mut Pass| shapes[pass.shape].identity == shape.identity;
                earlier.take_if(is_its);
                if latest.take_if(is_its).is_some() {
                    *latest = earlier.take();
                }
            }
            // With no pass in sight, an error is that of the change just tried.
            (action, [latest, _])
                if action.alters()
                    && latest.as_ref().is_none_or(|pass| pass.is_a_change || !pass.is_just_before(sample)) =>
            {
                *latest = Some(Pass { shape: index, latest: sample, steps: ArrayVec::new(), is_a_change: true });
            }
            _ => {}
        }
        index
    }

    /// A pass that prints the same line for each of several things has not gone round again.
    #[inline]
    fn is_said_again(&mut self, shape: &Shape<Start>, sample: Sample) -> bool {
        let is_its_line =
            |pass: &&mut Pass| !pass.is_a_change && pass.latest.token != 0 && pass.latest.line == sample.line;
        let Some(pass) = self.open[0].as_mut().filter(|_| shape.action.alters()).filter(is_its_line) else {
            return false;
        };
        let step = shape.track as u32 ^ shape.variant;
        let is_known = pass.steps.contains(&step);
        if !is_known {
            let _ = pass.steps.try_push(step);
        }
        is_known
    }

    /// The shape of the pass that a line about nothing is a step of.
    fn take_step(&mut self, shape: &Shape<Start>, sample: Sample) -> Option<usize> {
        let is_step = shape.action.alters()
            || (shape.action.is_pass() && shape.strength > Strength::Hinted)
            || matches!(shape.action, Action::Error | Action::Transition(_));
        let pass = self.open[0].as_mut().filter(|pass| {
            is_step && pass.is_just_before(sample) && (!pass.is_a_change || shape.action == Action::Error)
        })?;
        let step = shape.track as u32;
        (!pass.steps.contains(&step) && pass.steps.try_push(step).is_ok()).then(|| {
            pass.latest.at = sample.at;
            pass.shape
        })
    }
}
