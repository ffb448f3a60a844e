//! The game must catch a learner that mishandles a change.

use std::borrow::Cow;

use arena::{Feedback, Name, Player};
use learners::prelude::*;
use learners::{Error, Kind, State};
use rand::Rng;

use super::{Game, Scenario};
use crate::soak::shape::{Generator, Shape};

#[derive(Clone, Copy, PartialEq)]
enum Fault {
    None,
    DrawsClosed,
    ForgetsEarlierStretches,
}

struct Broken {
    learner: MirrorDescent<Entropy, Simplex>,
    closed: Vec<usize>,
    fault: Fault,
    bound_at_change: f64,
}

impl Learner for Broken {
    fn decide(&mut self, rng: &mut dyn Rng) -> Result<Decision, Error> {
        self.learner.decide(rng)
    }

    fn marginals(&self) -> Option<Cow<'_, [f64]>> {
        self.learner.marginals()
    }

    fn guarantee(&self) -> Guarantee {
        let mut guarantee = self.learner.guarantee();
        if let (Guarantee::Proved(bound), Fault::ForgetsEarlierStretches) =
            (&mut guarantee, self.fault)
        {
            assert_eq!(bound.kind, Kind::EverySequence);
            bound.regret -= self.bound_at_change;
        }
        guarantee
    }

    fn withdraw(&mut self, decision: Decision) {
        self.learner.withdraw(decision);
    }

    fn closed(&self) -> &[usize] {
        &self.closed
    }

    fn set_closed(&mut self, components: &[usize]) -> Result<(), Error> {
        let mut next = self.learner.clone();
        next.set_closed(components)?;
        self.closed = next.closed().to_vec();
        self.bound_at_change = next.guarantee().bound().unwrap();
        if self.fault != Fault::DrawsClosed {
            self.learner = next;
        }
        Ok(())
    }
}

impl FullInformation for Broken {
    fn update(&mut self, losses: &[f64]) -> Result<(), Error> {
        self.learner.update(losses)
    }
}

impl Save for Broken {
    fn state(&self) -> Result<State, Error> {
        self.learner.state()
    }
}

/// What the game finds wrong in each of twenty worlds.
fn findings(fault: Fault) -> Vec<String> {
    let mut findings = Vec::new();
    for seed in 0..20 {
        let rng = &mut Generator::seed_from_u64(seed);
        let drawn = Scenario::of(Name::ComponentHedge, Feedback::Full, Shape::Experts(5), 400, rng)
            .unwrap();
        let scenario = Scenario {
            closing_rate: 0.5,
            remap_rate: 0.0,
            longest_delay: 0,
            is_plain: true,
            has_range: false,
            ..drawn
        };
        let learner = hedge(5, Options::default()).unwrap();
        let player =
            Player::full(Broken { learner, closed: Vec::new(), fault, bound_at_change: 0.0 });
        let outcome = Game::new(&scenario, player, seed).unwrap().play(&|| {});
        findings.extend(outcome.err().map(|error| format!("{error:#}")));
    }
    findings
}

#[test]
fn a_sound_learner_passes_and_broken_ones_are_caught() {
    assert_eq!(findings(Fault::None), [""; 0]);
    assert!(
        findings(Fault::DrawsClosed).iter().any(|finding| finding.contains("closed component"))
    );
    assert!(
        findings(Fault::ForgetsEarlierStretches)
            .iter()
            .any(|finding| finding.contains("but it claims"))
    );
}
