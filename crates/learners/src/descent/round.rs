//! One round of mirror descent: the gap, the next step, and the move.

use bregman::vector::Summary;
use bregman::{Family, Separable};
use polytopes::Project;

use super::{MirrorDescent, gap};
use crate::error::check_finite;
use crate::snapshot::{drift, shifted_dot};
use crate::tuner::Rule;
use crate::{Error, Form, Snapshot};

/// Beyond this, the product of a step and a loss is infinite, as far as a float can tell.
const INFINITE_MOVE: f64 = 1e150;

/// A round's losses, with what is worked out once for them.
struct Round<'a> {
    losses: &'a [f64],
    low: f64,
    /// What is taken off each loss, and the greatest size of one after that.
    shift: f64,
    scale: f64,
    /// For gradient descent, their Euclidean norm, centered if that is allowed.
    norm: f64,
}

impl<R: Separable, P: Project<R>> MirrorDescent<R, P> {
    pub(super) fn stage_round(
        &mut self,
        losses: &[f64],
        drawn: Option<&Snapshot>,
    ) -> Result<(), Error> {
        self.is_staged = false;
        let losses = &*self.geometry.domain.filled(losses, self.stretches.closed())?;
        let round = self.measure(losses)?;
        let step = self.tuner.open(losses.len(), round.scale, round.norm)?;
        let drift = drift(drawn, self.weights(), losses, round.shift)?;

        let closed_form = self.closed_form_gap(&round, step);
        let gap = match closed_form {
            Some(gap) => gap,
            None => self.gap_by_projection(&round, step)?,
        };
        check_finite(gap)?;
        let next_step = self.tuner.close(drift + gap.max(0.0))?;

        let moving_step = if self.iterate.form == Form::Lazy { next_step } else { step };
        let has_moved = closed_form.is_none() && moving_step == step;
        if !has_moved {
            self.iterate.stage(losses, round.shift, moving_step)?;
        }
        if let Some(tracking) = &self.tracking {
            self.iterate.mix_in(&tracking.start, tracking.share.rate());
        }
        self.is_staged = true;
        Ok(())
    }

    pub(super) fn commit_round(&mut self) {
        if std::mem::take(&mut self.is_staged) {
            self.iterate.commit();
            self.tuner.commit();
        }
    }

    fn measure<'a>(&self, losses: &'a [f64]) -> Result<Round<'a>, Error> {
        let domain = self.geometry.domain;
        let summary = domain.check(losses)?;
        let Summary { low, high, sum, .. } = summary;
        check_finite(sum)?;
        let scale = domain.scale(summary.into());
        let mut norm = 0.0;
        if R::FAMILY == Family::Euclidean && scale > 0.0 {
            let mean = (sum / domain.d as f64).clamp(low, high);
            let center = if domain.has_one_size() { mean } else { 0.0 };
            norm = gap::norm(losses, center, scale);
        }
        Ok(Round { losses, low, shift: domain.shift(summary.into()), scale, norm })
    }

    /// A bound on the gap that needs no projection, if one is sharp enough for the step rule.
    fn closed_form_gap(&self, round: &Round<'_>, step: f64) -> Option<f64> {
        if round.scale == 0.0 || step == 0.0 {
            return Some(0.0);
        }
        let coarse = self.coarse_gap(round, step);
        let needs_sharp = matches!(self.tuner.rule, Rule::Gaps { .. } | Rule::SmallLoss(_));
        if coarse.is_some() && !needs_sharp {
            return coarse;
        }
        if step * round.scale > INFINITE_MOVE && self.geometry.has_concepts() {
            // The exact gap would overflow, and that of a smaller step may be too small.
            let played = shifted_dot(self.weights(), round.losses, round.shift);
            return Some(played + self.geometry.domain.most() * (round.shift - round.low).max(0.0));
        }
        self.geometry.is_hedge().then(|| {
            let exact = gap::on_experts(&self.iterate.now, round.losses, round.low, step);
            coarse.map_or(exact, |coarse| exact.min(coarse))
        })
    }

    /// The gap that the worst losses of this scale would have.
    fn coarse_gap(&self, round: &Round<'_>, step: f64) -> Option<f64> {
        if R::FAMILY == Family::Euclidean {
            return Some(step * round.norm * round.norm / 2.0);
        }
        let stability = self.geometry.tradeoff(0.0, round.low)?.stability();
        Some(step * round.scale * round.scale * stability)
    }

    /// The exact gap. It stages the move at this round's own step, which is also a warm start for the
    /// move at the next one.
    fn gap_by_projection(&mut self, round: &Round<'_>, step: f64) -> Result<f64, Error> {
        self.iterate.stage(round.losses, round.shift, step)?;
        let iterate = &self.iterate;
        let exact = gap::exact(
            &iterate.regularizer,
            &iterate.now,
            &iterate.next,
            round.losses,
            round.shift,
            step,
        );
        check_finite(exact)?;
        Ok(self.coarse_gap(round, step).map_or(exact, |coarse| exact.min(coarse)))
    }
}
