use std::borrow::Cow;

use bregman::vector::add_scaled;
use decompose::draw;
use rand::Rng;
use serde::{Deserialize, Serialize};

use crate::ada_hedge::{AdaHedge, PerMember, Standings};
use crate::backlog::{Backlog, PlainUpdate};
use crate::save::Identity;
use crate::{Bound, Decision, Error, FullInformation, Guarantee, Learner, LoadError, LossDomain};
use crate::{Part, Save, Snapshot, Staged, State};

/// Hedges over learners on one polytope: it draws a member by AdaHedge on their expected losses, and
/// plays that member's decision.
///
/// It does about as well as its best member. Its guarantee is the best of theirs plus AdaHedge's, so
/// one member with a theorem covers any number of heuristics.
///
/// With K members whose expected losses have the range rₜ in round t, AdaHedge adds at most
/// √(ln K · Σ rₜ²) + 2 max rₜ. A round costs one of each member.
///
/// Source: de Rooij, van Erven, Grünwald and Koolen, *Follow the Leader If You Can, Hedge If You
/// Must* (2014).
///
/// ```
/// use learners::prelude::*;
///
/// let arms = Simplex::new(2)?;
/// let mut learner = Ensemble::new(vec![Leader::discounted(arms, 0.0)?, Leader::new(arms)?])?;
/// for round in 0..200 {
///     learner.update(if round % 40 < 20 { &[0.0, 1.0] } else { &[1.0, 0.0] })?;
/// }
/// assert!(learner.shares()[0] > 0.99); // here a short memory wins
/// # Ok::<(), learners::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Ensemble<L> {
    members: Vec<L>,
    domain: LossDomain,
    weighing: AdaHedge,
    staged: Option<AdaHedge>,
    backlog: Backlog,
}

impl<L: Staged> Ensemble<L> {
    /// Starts with equal shares. The members must have marginals, on the same polytope, and either all
    /// take losses or all take rewards. Members of several types go in as `Box<dyn Staged>`.
    pub fn new(members: Vec<L>) -> Result<Self, Error> {
        let first = members.first().ok_or(Error::MismatchedMembers)?;
        let d = first.marginals().ok_or(Error::MismatchedMembers)?.len();
        let domain = members.iter().find_map(L::domain).unwrap_or(LossDomain::any(d));
        for member in &members {
            let fits = member.fingerprint() == first.fingerprint()
                && member.marginals().is_some_and(|marginals| marginals.len() == d);
            fits.ok_or(Error::MismatchedMembers)?;
        }
        // Members that declare nothing, such as leaders, go along with those that declare a range.
        let mut declared = members.iter().filter_map(L::domain).filter(|own| own.range.is_some());
        let domain = declared.next().unwrap_or(domain);
        if declared.any(|other| other.objective != domain.objective) {
            return Err(Error::Unsupported("an ensemble cannot mix losses and rewards"));
        }
        let weighing = AdaHedge::new(members.len());
        Ok(Self { members, domain, weighing, staged: None, backlog: Backlog::default() })
    }
}

impl<L> Ensemble<L> {
    /// The members.
    pub fn members(&self) -> &[L] {
        &self.members
    }

    /// Each member's chance of making the next decision.
    pub fn shares(&self) -> Vec<f64> {
        self.weighing.shares().to_vec()
    }
}

impl<L: Learner> Learner for Ensemble<L> {
    fn decide(&mut self, rng: &mut dyn Rng) -> Result<Decision, Error> {
        let member = draw(self.weighing.shares().iter().copied().zip(0..), rng).unwrap_or(0);
        let chosen = Decision::taken_over(&mut self.members[member], rng)?;
        let marginals = self.marginals().ok_or(Error::NoProbabilities)?;
        let decision = Decision::new(chosen.components().to_vec(), &marginals)?;
        self.backlog.record_draws(1);
        Ok(decision)
    }

    fn marginals(&self) -> Option<Cow<'_, [f64]>> {
        let mut marginals = vec![0.0; self.domain.d];
        for (member, &share) in self.members.iter().zip(self.weighing.shares()) {
            add_scaled(&mut marginals, share, &member.marginals()?);
        }
        Some(marginals.into())
    }

    fn guarantee(&self) -> Guarantee {
        let regret = |guarantee: &Guarantee| guarantee.bound().unwrap_or(f64::INFINITY);
        let guarantees = self.members.iter().map(L::guarantee);
        let best = guarantees.min_by(|a, b| regret(a).total_cmp(&regret(b)));
        let best = best.unwrap_or(Guarantee::Unproved("there are no members"));
        self.backlog.qualify(best.map(|bound| Bound {
            regret: bound.regret + self.weighing.bound(),
            theorem: "ensemble",
            ..bound
        }))
    }

    fn expected_loss(&self, losses: &[f64]) -> Option<f64> {
        let each = self.members.iter().map(|member| member.expected_loss(losses));
        Some(self.weighing.mean(&each.collect::<Option<PerMember>>()?))
    }

    fn withdraw(&mut self, _: Decision) {
        self.backlog.withdraw();
    }

    fn domain(&self) -> Option<LossDomain> {
        Some(self.domain)
    }
}

impl<L: Staged> Staged for Ensemble<L> {
    fn stage(&mut self, losses: &[f64], drawn: Option<&Snapshot>) -> Result<(), Error> {
        self.staged = None;
        let offset = self.domain.offset(self.domain.check(losses)?);
        let centered = LossDomain::centered(losses, offset);
        let played = drawn.map(|drawn| drawn.expected_loss(&centered)).transpose()?;
        let parts = drawn.and_then(|drawn| drawn.parts(self.members.len()));

        let mut suffered = PerMember::new();
        for (k, member) in self.members.iter_mut().enumerate() {
            let own = parts.map(|parts| &parts[k].snapshot);
            member.stage(losses, own)?;
            suffered.push(match own {
                Some(own) => own.loss(&centered, 0.0),
                None => member.expected_loss(&centered).ok_or(Error::NoProbabilities)?,
            });
        }
        let drift = played.map_or(0.0, |played| played - self.weighing.mean(&suffered));
        self.staged = Some(self.weighing.after(&suffered, drift)?);
        Ok(())
    }

    fn commit(&mut self) {
        if let Some(weighing) = self.staged.take() {
            self.weighing = weighing;
            for member in &mut self.members {
                member.commit();
            }
        }
    }

    fn snapshot(&self) -> Result<Snapshot, Error> {
        let mut parts = Vec::with_capacity(self.members.len());
        for (member, &share) in self.members.iter().zip(self.weighing.shares()) {
            parts.push(Part { share, snapshot: member.snapshot()? });
        }
        Ok(Snapshot::Mixture(parts))
    }

    fn fingerprint(&self) -> u64 {
        self.members[0].fingerprint()
    }
}

impl<L: Staged> PlainUpdate for Ensemble<L> {
    fn loss_domain(&self) -> LossDomain {
        self.domain
    }

    fn backlog(&mut self) -> &mut Backlog {
        &mut self.backlog
    }

    fn position(&self) -> Option<Vec<f64>> {
        self.marginals().map(Cow::into_owned)
    }

    fn learn(&mut self, losses: &[f64]) -> Result<(), Error> {
        self.stage(losses, None)?;
        self.commit();
        Ok(())
    }
}

impl<L: Staged> FullInformation for Ensemble<L> {
    fn update(&mut self, losses: &[f64]) -> Result<(), Error> {
        self.plain_update(losses)
    }
}

#[derive(Serialize, Deserialize)]
struct Learned {
    /// In the order that the user gave them.
    members: Vec<State>,
    weighing: Standings,
    backlog: Backlog,
}

impl<L: Save> Save for Ensemble<L> {
    fn state(&self) -> Result<State, Error> {
        Identity::of_wrapper("ensemble").label(&Learned {
            members: self.members.iter().map(L::state).collect::<Result<_, _>>()?,
            weighing: self.weighing.standings(),
            backlog: self.backlog,
        })
    }

    fn load(&mut self, state: &State) -> Result<(), Error> {
        let Learned { members, weighing, backlog } =
            Identity::of_wrapper("ensemble").open(state)?;
        LoadError::unless_same("number of members", &members.len(), &self.members.len())?;
        for (member, state) in self.members.iter_mut().zip(&members) {
            member.load(state)?;
        }
        self.backlog = backlog.checked()?;
        self.weighing.load(weighing)
    }
}
