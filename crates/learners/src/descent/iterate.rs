use std::sync::OnceLock;

use bregman::lanes::{self, sweep};
use bregman::{Separable, vectorized};
use decompose::Decompose;
use polytopes::{Project, Workspace};

use rand::Rng;

use crate::{Archive, Decision, Error, Form};

/// A point in both spaces.
#[derive(Clone, Debug)]
pub(crate) struct Point {
    pub(crate) dual: Vec<f64>,
    pub(crate) w: Vec<f64>,
    /// The step that led here.
    step: f64,
    /// On a graph with cycles, the part of the flow that is played, once it has been asked for.
    played: OnceLock<Option<Vec<f64>>>,
}

/// The moving point of mirror descent: step in the dual space, then project.
///
/// A move is staged beside the current point and then committed, so a failure changes nothing.
#[derive(Clone, Debug)]
pub(crate) struct Iterate<R, P> {
    pub(crate) regularizer: R,
    pub(crate) set: P,
    pub(crate) form: Form,
    /// The dual of the prior.
    pub(crate) prior: Vec<f64>,
    pub(crate) now: Point,
    next: Point,
    /// In the lazy form, the total losses. The staged ones are all of them, or only those that change.
    totals: Vec<f64>,
    next_totals: Vec<f64>,
    changed_totals: Vec<(usize, f64)>,
    /// Whether `next` holds a move that may be committed.
    pub(crate) staged: bool,
    workspace: Workspace,
    /// Apart from the other, so that looking ahead does not spoil its warm start.
    lookahead_workspace: Workspace,
}

impl<R: Separable, P: Project<R>> Iterate<R, P> {
    /// Starts at the projection of the dual point `prior`.
    pub(crate) fn new(regularizer: R, set: P, form: Form, prior: Vec<f64>) -> Result<Self, Error> {
        let totals = vec![0.0; if form == Form::Lazy { prior.len() } else { 0 }];
        let mut now = Point {
            dual: prior.clone(),
            w: vec![0.0; prior.len()],
            step: 0.0,
            played: OnceLock::new(),
        };
        let [mut workspace, lookahead_workspace] = [(); 2].map(|()| Workspace::default());
        set.project(&regularizer, &mut now.dual, &mut now.w, &mut workspace)?;
        let next = now.clone();
        Ok(Self {
            regularizer,
            set,
            form,
            prior,
            now,
            next,
            totals,
            next_totals: Vec::new(),
            changed_totals: Vec::new(),
            staged: false,
            workspace,
            lookahead_workspace,
        })
    }

    /// Stages the move for `losses` less `shift`.
    pub(crate) fn stage(&mut self, losses: &[f64], shift: f64, step: f64) -> Result<(), Error> {
        let Self { now, next, prior, totals, next_totals, .. } = self;
        match self.form {
            Form::Active => descend(&now.dual, losses, shift, step, &mut next.dual),
            Form::Lazy => {
                next_totals.resize(totals.len(), 0.0);
                let (reads, writes) = ([losses, totals, prior], [next_totals, &mut next.dual[..]]);
                vectorized!(simd => sweep(simd, reads, writes, #[inline(always)]
                    |[loss, total, prior], [next_total, dual], _| {
                        *next_total = total + (loss - shift);
                        *dual = prior - *next_total * step;
                    }
                ));
            }
        }
        self.changed_totals.clear();
        self.announce(step);
        let Point { dual, w, .. } = &mut self.next;
        self.set.project(&self.regularizer, dual, w, &mut self.workspace)?;
        self.staged = true;
        Ok(())
    }

    /// The same in the lazy form, for a few (component, loss) pairs. The point's dual is left unprojected.
    pub(crate) fn stage_sparse(&mut self, losses: &[(usize, f64)], step: f64) -> Result<(), Error> {
        let Self { next, prior, totals, changed_totals, .. } = self;
        self.next_totals.clear();
        changed_totals.clear();
        changed_totals.extend(losses.iter().map(|&(i, loss)| (i, totals[i] + loss)));
        descend(prior, totals, 0.0, step, &mut next.dual);
        changed_totals.iter().for_each(|&(i, total)| next.dual[i] = prior[i] - total * step);
        self.announce(step);
        let Point { dual, w, .. } = &mut self.next;
        self.set.project_weights(&self.regularizer, dual, w, &mut self.workspace)?;
        self.staged = true;
        Ok(())
    }

    /// Readies the next point, and tells the projection how its input compares with the last.
    fn announce(&mut self, step: f64) {
        if self.form == Form::Lazy {
            self.workspace.set_trend(if self.now.step > 0.0 { step / self.now.step } else { 1.0 });
        }
        (self.next.step, self.next.played) = (step, OnceLock::new());
    }

    /// Under entropy, mixes a `share` of the point `start` into the staged one.
    pub(crate) fn mix_in(&mut self, start: &[f64], share: f64) {
        let Point { dual, w, .. } = &mut self.next;
        vectorized!(simd => sweep(simd, [start], [w, dual], #[inline(always)] |[start], [w, dual], _| {
            *w = *w * (1.0 - share) + start * share;
            *dual = lanes::ln(*w);
        }));
    }

    /// The lazy form is saved as its totals, for which `step` is the step. The active form is saved
    /// as its point, which must be its own projection.
    pub(crate) fn exchange(&mut self, step: f64, archive: &mut Archive) -> Result<(), Error> {
        let zeros = vec![0.0; self.prior.len()];
        if self.form == Form::Lazy {
            let at_start = self.totals == zeros;
            archive.floats("totals", &mut self.totals)?;
            // The start is kept to the bit: while an ensemble's members agree, it amplifies any noise.
            if archive.is_loading() && !(at_start && self.totals == zeros) {
                self.stage(&zeros, 0.0, step)?;
                self.commit();
            }
            return Ok(());
        }
        archive.floats("weights", &mut self.now.w)?;
        archive.list("dual", &mut self.now.dual)?;
        archive.ensure("dual", self.now.dual.len() == zeros.len())?;
        if archive.is_loading() {
            self.now.played = OnceLock::new();
            let (r, now, again) = self.look_ahead(&zeros, 0.0, 0.0)?;
            let close = |a: f64, b: f64| (a - b).abs() <= 1e-7 * (1.0 + b.abs());
            let fixed = (0..zeros.len())
                .all(|i| close(now.w[i], again.w[i]) && close(now.w[i], r.weight(now.dual[i])));
            archive.ensure("weights", fixed)?;
        }
        Ok(())
    }

    /// Makes the staged move, if there is one.
    pub(crate) fn commit(&mut self) -> bool {
        if self.staged {
            std::mem::swap(&mut self.now, &mut self.next);
            if !self.next_totals.is_empty() {
                std::mem::swap(&mut self.totals, &mut self.next_totals);
            }
            self.changed_totals.drain(..).for_each(|(i, total)| self.totals[i] = total);
        }
        std::mem::take(&mut self.staged)
    }

    /// The regularizer, the current point, and where an active step would lead. It overwrites a staged move.
    pub(crate) fn look_ahead(
        &mut self,
        losses: &[f64],
        shift: f64,
        step: f64,
    ) -> Result<(&R, &Point, &Point), Error> {
        let Self { now, next, lookahead_workspace, .. } = self;
        descend(&now.dual, losses, shift, step, &mut next.dual);
        self.set.project(&self.regularizer, &mut next.dual, &mut next.w, lookahead_workspace)?;
        Ok((&self.regularizer, &self.now, &self.next))
    }
}

impl<R, P: Decompose> Iterate<R, P> {
    pub(crate) fn marginals(&self) -> Option<&[f64]> {
        if self.set.is_hull() {
            return Some(&self.now.w);
        }
        self.now.played.get_or_init(|| self.set.played(&self.now.w).ok().map(Into::into)).as_deref()
    }

    pub(crate) fn decide(&self, rng: &mut dyn Rng) -> Result<Decision, Error> {
        let marginals = self.marginals().unwrap_or(&self.now.w);
        Decision::new(self.set.sample(marginals, rng)?, marginals)
    }
}

fn descend(from: &[f64], losses: &[f64], shift: f64, step: f64, to: &mut [f64]) {
    vectorized!(simd => sweep(simd, [from, losses], [to], #[inline(always)] |[from, loss], [to], _| {
        *to = from - (loss - shift) * step;
    }));
}
