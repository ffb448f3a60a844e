use bregman::lanes::sweep;
use bregman::{Separable, vectorized};
use polytopes::{Project, Workspace};

use crate::{Error, Form};

/// A point in both spaces.
#[derive(Clone, Debug)]
pub(crate) struct Point {
    pub(crate) dual: Vec<f64>,
    pub(crate) w: Vec<f64>,
    /// In the lazy form, the total losses, and the step that turned them into this point.
    totals: Vec<f64>,
    step: f64,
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
    workspace: Workspace,
    /// Apart from the other, so that looking ahead does not spoil its warm start.
    lookahead_workspace: Workspace,
}

impl<R: Separable, P: Project<R>> Iterate<R, P> {
    /// Starts at the projection of the dual point `prior`.
    pub(crate) fn new(regularizer: R, set: P, form: Form, prior: Vec<f64>) -> Result<Self, Error> {
        let totals = vec![0.0; if form == Form::Lazy { prior.len() } else { 0 }];
        let mut now = Point { dual: prior.clone(), w: vec![0.0; prior.len()], totals, step: 0.0 };
        let [mut workspace, lookahead_workspace] = [(); 2].map(|()| Workspace::default());
        set.project(&regularizer, &mut now.dual, &mut now.w, &mut workspace)?;
        let next = now.clone();
        Ok(Self { regularizer, set, form, prior, now, next, workspace, lookahead_workspace })
    }

    /// Stages the move for `losses` less `shift`.
    pub(crate) fn stage(&mut self, losses: &[f64], shift: f64, step: f64) -> Result<(), Error> {
        let Self { now, next, prior, .. } = self;
        match self.form {
            Form::Active => descend(&now.dual, losses, shift, step, &mut next.dual),
            Form::Lazy => {
                let (reads, writes) =
                    ([losses, &now.totals, prior], [&mut next.totals[..], &mut next.dual]);
                vectorized!(simd => sweep(simd, reads, writes, #[inline(always)]
                    |[loss, total, prior], [next_total, dual], _| {
                        *next_total = total + (loss - shift);
                        *dual = prior - *next_total * step;
                    }
                ));
                self.workspace.set_trend(if now.step > 0.0 { step / now.step } else { 1.0 });
            }
        }
        next.step = step;
        self.set.project(&self.regularizer, &mut next.dual, &mut next.w, &mut self.workspace)?;
        Ok(())
    }

    pub(crate) fn commit(&mut self) {
        std::mem::swap(&mut self.now, &mut self.next);
    }

    /// The regularizer, the current point, and where an active step would lead. It discards a staged move.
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

fn descend(from: &[f64], losses: &[f64], shift: f64, step: f64, to: &mut [f64]) {
    vectorized!(simd => sweep(simd, [from, losses], [to], #[inline(always)] |[from, loss], [to], _| {
        *to = from - (loss - shift) * step;
    }));
}
