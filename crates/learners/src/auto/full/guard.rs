//! The guard under full information. With a switching cost, it moves only after a block of rounds.

use bregman::Separable;
use bregman::vector::add_scaled;
use decompose::Decompose;
use polytopes::Project;
use rand::Rng;
use serde::{Deserialize, Serialize};

use crate::auto::watch::Watch;
use crate::save::{ensure, ensure_summable};
use crate::{Decision, Error, MirrorDescent, Save, Snapshot, Staged, State};

#[derive(Clone, Debug)]
pub(super) struct Guard<R, P> {
    pub(super) descent: MirrorDescent<R, P>,
    /// None without a switching cost.
    pub(super) block: Option<Block>,
    staged_block: Option<Block>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Block {
    /// The rounds of the stretch before it, and those by its end.
    pub(super) start: u64,
    end: u64,
    losses: Vec<f64>,
}

impl Block {
    /// The one that starts now, if the `watch` asks for blocks.
    fn starting(watch: &Watch, d: usize) -> Option<Self> {
        let start = watch.rounds();
        watch.block_length().map(|length| Self { start, end: start + length, losses: vec![0.0; d] })
    }
}

impl<R: Separable, P: Decompose + Project<R>> Guard<R, P> {
    pub(super) fn new(mut descent: MirrorDescent<R, P>, watch: &Watch) -> Box<Self> {
        // The losses were checked before known costs were added to them.
        descent.lift_range();
        let block = Block::starting(watch, descent.weights().len());
        Box::new(Self { descent, block, staged_block: None })
    }

    pub(super) fn draw(&mut self, rng: &mut dyn Rng) -> Result<Vec<usize>, Error> {
        Ok(Decision::taken_over(&mut self.descent, rng)?.components().to_vec())
    }

    /// Stages a round, after which this is the `watch`.
    pub(super) fn stage(
        &mut self,
        losses: &[f64],
        drawn: Option<&Snapshot>,
        watch: &Watch,
    ) -> Result<(), Error> {
        let Some(mut block) = self.block.clone() else { return self.descent.stage(losses, drawn) };
        add_scaled(&mut block.losses, 1.0, losses);
        if watch.rounds() < block.end {
            self.staged_block = Some(block);
            return Ok(());
        }
        self.descent.stage(&block.losses, None)?;
        self.staged_block = Block::starting(watch, losses.len());
        Ok(())
    }

    pub(super) fn commit(&mut self) {
        let start = |block: &Option<Block>| block.as_ref().map(|block| block.start);
        if self.block.is_none() || start(&self.block) != start(&self.staged_block) {
            self.descent.commit();
        }
        self.block = self.staged_block.take();
    }

    pub(super) fn load(&mut self, descent: &State, block: Option<Block>) -> Result<(), Error> {
        ensure("the guard's block", block.is_some() == self.block.is_some())?;
        if let Some(block) = &block {
            ensure_summable("the guard's block", &block.losses, self.descent.weights().len())?;
        }
        self.block = block;
        self.descent.load(descent)
    }
}
