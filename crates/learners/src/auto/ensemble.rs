use std::borrow::Cow;

use bregman::Entropy;
use bregman::vector::dot;
use decompose::draw;
use polytopes::Simplex;
use rand::Rng;

use crate::learner::stage_and_commit;
use crate::{
    Archive, Bound, Decision, Error, FullInformation, Guarantee, Learner, MirrorDescent, Options,
    Save, Staged, hedge,
};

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
    pub(super) members: Vec<L>,
    pub(super) hedge: MirrorDescent<Entropy, Simplex>,
    /// The share that the first member has on top of its weight.
    floor: f64,
    d: usize,
}

impl<L: Staged> Ensemble<L> {
    /// Starts with equal shares. The members must have marginals, on the same polytope. Members of
    /// several types go in as `Box<dyn Staged>`.
    pub fn new(members: Vec<L>) -> Result<Self, Error> {
        if members.windows(2).any(|pair| pair[0].fingerprint() != pair[1].fingerprint()) {
            return Err(MISFIT);
        }
        Self::with_floor(members, 0.0)
    }
}

const MISFIT: Error =
    Error::Unsupported("an ensemble needs members with marginals, all on one polytope");

impl<L: Learner> Ensemble<L> {
    pub(super) fn with_floor(members: Vec<L>, floor: f64) -> Result<Self, Error> {
        let dimension = |member: &L| member.marginals().map(|marginals| marginals.len());
        let d = members
            .first()
            .and_then(dimension)
            .filter(|&d| members.iter().all(|member| dimension(member) == Some(d)));
        let d = d.ok_or(MISFIT)?;
        Ok(Self { hedge: hedge(members.len(), Options::default())?, members, floor, d })
    }

    /// The members.
    pub fn members(&self) -> &[L] {
        &self.members
    }

    /// Each member's chance of making the next decision.
    pub fn shares(&self) -> Vec<f64> {
        self.each_share().collect()
    }

    fn each_share(&self) -> impl Iterator<Item = f64> + Clone {
        let floors = std::iter::once(self.floor).chain(std::iter::repeat(0.0));
        let weights = self.hedge.weights().iter().zip(floors);
        weights.map(|(weight, floor)| (1.0 - self.floor) * weight + floor)
    }
}

impl<L: Learner> Learner for Ensemble<L> {
    fn decide(&mut self, rng: &mut dyn Rng) -> Result<Decision, Error> {
        let member = draw(self.each_share().zip(0..), rng).unwrap_or(0);
        let components = self.members[member].decide(rng)?.components().to_vec();
        Decision::new(components, &self.marginals().unwrap_or_default())
    }

    fn marginals(&self) -> Option<Cow<'_, [f64]>> {
        let mut marginals = vec![0.0; self.d];
        self.members
            .iter()
            .zip(self.each_share())
            .for_each(|(member, share)| member.add_marginals(share, &mut marginals));
        Some(marginals.into())
    }

    fn guarantee(&self) -> Guarantee {
        let regret = |guarantee: &Guarantee| guarantee.bound().unwrap_or(f64::INFINITY);
        let best =
            self.members.iter().map(L::guarantee).min_by(|a, b| regret(a).total_cmp(&regret(b)));
        let weighing = regret(&self.hedge.guarantee());
        let best = best.unwrap_or(Guarantee::Unproved("there are no members"));
        best.map(|bound| Bound { regret: bound.regret + weighing, theorem: "ensemble", ..bound })
    }

    fn expected_loss(&self, losses: &[f64]) -> Option<f64> {
        self.members
            .iter()
            .zip(self.each_share())
            .map(|(member, share)| Some(share * member.expected_loss(losses)?))
            .sum()
    }
}

impl<L: Staged> Staged for Ensemble<L> {
    fn stage(&mut self, losses: &[f64], drawn: Option<&[f64]>) -> Result<(), Error> {
        let (count, d) = (self.members.len(), self.d);
        // A snapshot is the marginals, the shares, and then each member's own snapshot.
        let mut rest = drawn;
        let mut take = |length: &dyn Fn() -> usize| {
            rest.as_mut()
                .map(|rest| rest.split_off(..length()).ok_or(Error::ForeignDecision))
                .transpose()
        };
        let shares = take(&|| d + count)?.map(|head| &head[d..]);
        let mut suffered = Vec::with_capacity(count);
        for member in &mut self.members {
            let drawn = take(&|| member.snapshot().len())?;
            member.stage(losses, drawn)?;
            let loss =
                drawn.map(|drawn| dot(drawn, losses)).or_else(|| member.expected_loss(losses));
            suffered.push(loss.unwrap_or(f64::NAN));
        }
        self.hedge.stage(&suffered, shares).or(Err(Error::Overflow))
    }

    fn commit(&mut self) {
        self.members.iter_mut().for_each(L::commit);
        self.hedge.commit();
    }

    fn snapshot(&self) -> Vec<f64> {
        let own = [self.marginals().unwrap_or_default().into_owned(), self.shares()];
        own.into_iter().chain(self.members.iter().map(L::snapshot)).flatten().collect()
    }

    fn fingerprint(&self) -> u64 {
        self.members[0].fingerprint()
    }
}

impl<L: Staged> FullInformation for Ensemble<L> {
    fn update(&mut self, losses: &[f64]) -> Result<(), Error> {
        stage_and_commit(self, losses)
    }
}

impl<L: Save> Save for Ensemble<L> {
    fn exchange(&mut self, archive: &mut Archive) -> Result<(), Error> {
        archive.expect("members", self.members.len())?;
        for (k, member) in self.members.iter_mut().enumerate() {
            archive.part(&format!("member {k}"), member)?;
        }
        archive.part("shares", &mut self.hedge)
    }
}
