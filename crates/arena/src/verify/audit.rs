use learners::prelude::*;

use super::Fault;
use crate::{Player, Structure};

const TOLERANCE: f64 = 1e-7;
/// Bernstein's inequality lets a correct sampler fail on a component with probability 2e^−30.
const SURPRISE: f64 = 30.0;

/// Watches a learner's marginals and decisions.
pub(super) struct Audit<'a> {
    structure: &'a Structure,
    /// Those of the coming decision. Drawing it may change the learner's.
    marginals: Option<Vec<f64>>,
    vertex: Vec<f64>,
    /// For each component, the times it was chosen less the expected times, and their variance.
    surplus: Vec<f64>,
    variance: Vec<f64>,
    fault: Option<Fault>,
}

impl<'a> Audit<'a> {
    pub(super) fn new(structure: &'a Structure) -> Self {
        let [vertex, surplus, variance] = [(); 3].map(|()| vec![0.0; structure.dimension()]);
        Self { structure, marginals: None, vertex, surplus, variance, fault: None }
    }

    /// Notes the marginals before a draw.
    pub(super) fn expect(&mut self, player: &Player) {
        self.marginals = player.marginals().map(Vec::from);
    }

    pub(super) fn watch(&mut self, decision: &Decision) {
        if self.fault.is_none() {
            self.fault = self.check(decision).err();
        }
    }

    fn check(&mut self, decision: &Decision) -> Result<(), Fault> {
        let marginals = self.marginals.take();
        let components = decision.components();
        if let Some(marginals) = &marginals {
            let violation = self.structure.violation(marginals).unwrap_or(f64::INFINITY);
            if violation > TOLERANCE {
                return Err(Fault::Infeasible(violation));
            }
        }
        let invalid = || Fault::InvalidDecision(components.to_vec());
        self.vertex.fill(0.0);
        for &i in components {
            *self.vertex.get_mut(i).ok_or_else(invalid)? += 1.0;
        }
        let played = self.structure.played(&self.vertex);
        if !self.structure.contains(&self.vertex, TOLERANCE)
            || !played.is_ok_and(|x| *x == self.vertex)
        {
            return Err(invalid());
        }
        let Some(marginals) = marginals else { return Ok(()) };
        let truthful = |(&i, p): (&usize, &f64)| (marginals[i] - p).abs() <= TOLERANCE;
        if !decision
            .probabilities()
            .is_some_and(|claimed| components.iter().zip(claimed).all(truthful))
        {
            return Err(invalid());
        }
        for (i, p) in marginals.iter().enumerate() {
            self.surplus[i] += self.vertex[i] - p;
            self.variance[i] += (p * (1.0 - p)).max(0.0);
        }
        Ok(())
    }

    pub(super) fn finish(self) -> Option<Fault> {
        let allowed = |variance: f64| (2.0 * variance * SURPRISE).sqrt() + 2.0 * SURPRISE / 3.0;
        let biased = self.surplus.iter().zip(self.variance).position(|(s, v)| s.abs() > allowed(v));
        self.fault.or(biased.map(Fault::Biased))
    }
}
