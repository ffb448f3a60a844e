//! The moving point of mirror descent: step in the dual space, then project.

use std::sync::OnceLock;

use bregman::lanes::{self, sweep};
use bregman::vector::Summary;
use bregman::{Separable, vectorized};
use decompose::Decompose;
use polytopes::{Convergence, Project, Size, Workspace};
use rand::Rng;
use serde::{Deserialize, Serialize};

use crate::save::{LogWeight, ensure, ensure_summable};
use crate::{Decision, Error, Form};

/// A point in both spaces.
#[derive(Clone, Debug)]
pub(crate) struct Point {
    pub(crate) dual: Vec<f64>,
    pub(crate) w: Vec<f64>,
    /// On a graph with cycles, the part of the flow that is played, once it has been asked for.
    played: OnceLock<Option<Vec<f64>>>,
}

/// What is saved of an iterate.
#[derive(Serialize, Deserialize)]
pub(crate) enum Position {
    /// The lazy form's total losses.
    Totals(Vec<f64>),
    /// The active form's point, which must be its own projection.
    Point { weights: Vec<f64>, dual: Vec<LogWeight> },
}

/// A move is staged beside the current point and then committed, so a failure changes nothing.
#[derive(Clone, Debug)]
pub(crate) struct Iterate<R, P> {
    pub(crate) regularizer: R,
    pub(crate) set: P,
    pub(crate) form: Form,
    /// The dual of the prior.
    pub(crate) prior: Vec<f64>,
    /// The components whose weight is held at 0.
    pub(crate) closed: Vec<usize>,
    /// The sum of the weights, where all concepts have one size.
    mass: Option<f64>,
    pub(crate) now: Point,
    pub(crate) next: Point,
    /// In the lazy form, the total losses. The staged ones are all of them, or only those that change.
    pub(crate) totals: Vec<f64>,
    next_totals: Vec<f64>,
    changed_totals: Vec<(usize, f64)>,
    workspace: Workspace,
    /// The step of the workspace's last projection.
    projected_step: f64,
}

impl<R: Separable, P: Project<R>> Iterate<R, P> {
    /// Starts at the projection of the dual point `prior`, on a set whose concepts have this `size`.
    pub(crate) fn new(
        regularizer: R,
        set: P,
        size: Size,
        form: Form,
        prior: Vec<f64>,
    ) -> Result<Self, Error> {
        let d = prior.len();
        let mass = matches!(size, Size::Exactly(_)).then_some(size.most() as f64);
        let mut now = Point { dual: prior.clone(), w: vec![0.0; d], played: OnceLock::new() };
        let mut workspace = Workspace::default();
        let convergence = set.project(&regularizer, &mut now.dual, &mut now.w, &mut workspace)?;
        restore_mass(&mut now.w, mass, convergence);
        Ok(Self {
            regularizer,
            set,
            form,
            prior,
            closed: Vec::new(),
            mass,
            next: now.clone(),
            now,
            totals: vec![0.0; if form == Form::Lazy { d } else { 0 }],
            next_totals: Vec::new(),
            changed_totals: Vec::new(),
            workspace,
            projected_step: 0.0,
        })
    }

    /// Stages the move for `losses` less `shift`.
    pub(crate) fn stage(&mut self, losses: &[f64], shift: f64, step: f64) -> Result<(), Error> {
        let Self { now, next, prior, totals, next_totals, .. } = self;
        match self.form {
            Form::Active => {
                descend(&now.dual, losses, shift, step, &mut next.dual);
                // A Euclidean projection does not keep an infinite dual.
                for &i in &self.closed {
                    next.dual[i] = f64::NEG_INFINITY;
                }
            }
            Form::Lazy => {
                next_totals.resize(totals.len(), 0.0);
                let reads = [losses, totals, prior];
                let writes = [next_totals, &mut next.dual[..]];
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
        let convergence = self.set.project(&self.regularizer, dual, w, &mut self.workspace)?;
        restore_mass(w, self.mass, convergence);
        Ok(())
    }

    /// The same in the lazy form, for a few (component, loss) pairs. The point's dual is left unprojected.
    pub(crate) fn stage_sparse(&mut self, losses: &[(usize, f64)], step: f64) -> Result<(), Error> {
        self.next_totals.clear();
        self.changed_totals.clear();
        descend(&self.prior, &self.totals, 0.0, step, &mut self.next.dual);
        for &(i, loss) in losses {
            let total = self.totals[i] + loss;
            self.changed_totals.push((i, total));
            self.next.dual[i] = self.prior[i] - total * step;
        }
        self.announce(step);
        let Point { dual, w, .. } = &mut self.next;
        let convergence =
            self.set.project_weights(&self.regularizer, dual, w, &mut self.workspace)?;
        restore_mass(w, self.mass, convergence);
        Ok(())
    }

    /// Stages a new start at the projection of the dual point `prior`.
    pub(crate) fn stage_start(&mut self, prior: &[f64]) -> Result<(), Error> {
        self.next.played = OnceLock::new();
        self.projected_step = 0.0;
        let Point { dual, w, .. } = &mut self.next;
        dual.copy_from_slice(prior);
        let convergence = self.set.project(&self.regularizer, dual, w, &mut self.workspace)?;
        restore_mass(w, self.mass, convergence);
        Ok(())
    }

    /// Moves to the start that was staged for this `prior`, which is infinite just where it is `closed`.
    pub(crate) fn commit_start(&mut self, prior: Vec<f64>, closed: &[usize]) {
        std::mem::swap(&mut self.now, &mut self.next);
        self.prior = prior;
        self.closed = closed.to_vec();
        self.totals.fill(0.0);
    }

    /// Readies the next point, and tells the projection how its input compares with the last.
    fn announce(&mut self, step: f64) {
        if self.form == Form::Lazy {
            let trend = if self.projected_step > 0.0 { step / self.projected_step } else { 1.0 };
            self.workspace.set_trend(trend);
        }
        self.projected_step = step;
        self.next.played = OnceLock::new();
    }

    /// Under entropy, mixes a `share` of the point `start` into the staged one.
    pub(crate) fn mix_in(&mut self, start: &[f64], share: f64) {
        let Point { dual, w, .. } = &mut self.next;
        vectorized!(simd => sweep(simd, [start], [w, dual], #[inline(always)] |[start], [w, dual], _| {
            *w = *w * (1.0 - share) + start * share;
            *dual = lanes::ln(*w);
        }));
    }

    /// Makes the staged move. Call it once, after staging has succeeded.
    pub(crate) fn commit(&mut self) {
        std::mem::swap(&mut self.now, &mut self.next);
        if !self.next_totals.is_empty() {
            std::mem::swap(&mut self.totals, &mut self.next_totals);
        }
        for (i, total) in self.changed_totals.drain(..) {
            self.totals[i] = total;
        }
    }

    pub(crate) fn position(&self) -> Position {
        match self.form {
            Form::Lazy => Position::Totals(self.totals.clone()),
            Form::Active => Position::Point {
                weights: self.now.w.clone(),
                dual: self.now.dual.iter().copied().map(LogWeight).collect(),
            },
        }
    }

    /// Moves to a saved `position`. The lazy form projects its totals at this `step`.
    pub(crate) fn load(&mut self, position: Position, step: f64) -> Result<(), Error> {
        let d = self.prior.len();
        let zeros = vec![0.0; d];
        match (position, self.form) {
            // The start is kept to the bit: while an ensemble's members agree, it amplifies any noise.
            (Position::Totals(totals), Form::Lazy) if totals == zeros && self.totals == zeros => {
                Ok(())
            }
            (Position::Totals(totals), Form::Lazy) => {
                ensure_summable("the totals", &totals, d)?;
                self.totals = totals;
                self.stage(&zeros, 0.0, step)?;
                self.commit();
                Ok(())
            }
            (Position::Point { weights, dual }, Form::Active) => {
                ensure("the point", weights.len() == d && dual.len() == d)?;
                let dual = dual.iter().map(|log_weight| log_weight.0).collect();
                self.now = Point { dual, w: weights, played: OnceLock::new() };
                self.stage(&zeros, 0.0, 0.0)?;
                let Point { dual, w, .. } = &self.now;
                let close = |a: f64, b: f64| (a - b).abs() <= 1e-7 * (1.0 + b.abs());
                let is_fixed = |i: usize| {
                    close(w[i], self.next.w[i]) && close(w[i], self.regularizer.weight(dual[i]))
                };
                ensure("the point", (0..d).all(is_fixed))
            }
            _ => ensure("the form", false),
        }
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

/// An iterative projection gets the weights' sum right only to its tolerance. A large offset that all
/// losses share would multiply that error, so the sum is set right to its rounding.
fn restore_mass(w: &mut [f64], mass: Option<f64>, convergence: Convergence) {
    if let Some(mass) = mass
        && convergence.residual > 0.0
        && mass > 0.0
    {
        let factor = mass / Summary::of(w).sum;
        for weight in w {
            *weight *= factor;
        }
    }
}

fn descend(from: &[f64], losses: &[f64], shift: f64, step: f64, to: &mut [f64]) {
    vectorized!(simd => sweep(simd, [from, losses], [to], #[inline(always)] |[from, loss], [to], _| {
        *to = from - (loss - shift) * step;
    }));
}
