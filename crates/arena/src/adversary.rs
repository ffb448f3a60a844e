use std::str::FromStr;

use learners::Error;
use learners::polytopes::checked_argmin;
use learners::prelude::*;
use rand::RngExt;

use crate::name::parse;
use crate::{Hindsight, Structure, UnknownName};

/// A way to make losses that is hard on some learner. None looks at the learner's draws.
///
/// Most have a *good* concept. Losses lie in \[0, 1\], except for [`Gains`](Self::Gains).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Adversary {
    /// 0 on the good concept, 1 elsewhere.
    Const,
    /// 0.9 on the good concept, 1 elsewhere.
    NarrowGap,
    /// 0.5 on the good concept, 1 elsewhere.
    WideGap,
    /// 1 everywhere, then `Const` for the last quarter.
    Late,
    /// Two halves of the components lose 1 in turn, then `Const` for the last 4√T rounds.
    Seesaw,
    /// One component after the other loses 1, then `Const` for the last quarter.
    Robin,
    /// The concept that leads so far loses 1 on each component, then `Const` for the last quarter.
    Chase,
    /// 1 everywhere for three quarters of the rounds but for 0.999 on the good concept, and then `Chase`.
    /// It strikes a learner that has had no reason for caution.
    Ambush,
    /// 0 on a single component, 1 elsewhere. It tempts a weight above 1.
    Lone,
    /// `Const` for a third of the rounds, then `Const` on another concept.
    Swap,
    /// `Const`, on a new concept in every fifth of the rounds.
    Switch,
    /// The good concept loses 1 in four rounds of every twenty and 0 in the others, and the rest lose 0.45. It
    /// fools a learner that flees from each bad spell.
    Flicker,
    /// `Swap` less 1, so that the good concept gains.
    Gains,
    /// A fair coin for each component.
    Coin,
    /// A fair coin for each run of m components in a row, such as the edges of disjoint paths.
    SharedCoin,
}

impl Adversary {
    /// Every adversary.
    pub const ALL: [Self; 15] = [
        Self::Const,
        Self::NarrowGap,
        Self::WideGap,
        Self::Late,
        Self::Seesaw,
        Self::Robin,
        Self::Chase,
        Self::Ambush,
        Self::Lone,
        Self::Swap,
        Self::Switch,
        Self::Flicker,
        Self::Gains,
        Self::Coin,
        Self::SharedCoin,
    ];

    /// The name as users write it.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Const => "const",
            Self::NarrowGap => "narrow-gap",
            Self::WideGap => "wide-gap",
            Self::Late => "late",
            Self::Seesaw => "seesaw",
            Self::Robin => "robin",
            Self::Chase => "chase",
            Self::Ambush => "ambush",
            Self::Lone => "lone",
            Self::Swap => "swap",
            Self::Switch => "switch",
            Self::Flicker => "flicker",
            Self::Gains => "gains",
            Self::Coin => "coin",
            Self::SharedCoin => "shared-coin",
        }
    }

    /// Whether its losses depend on the seed.
    pub fn is_random(self) -> bool {
        matches!(self, Self::Coin | Self::SharedCoin)
    }

    /// Its losses for a game of `rounds` rounds. Only the coins use the seed.
    pub fn start(self, structure: &Structure, rounds: u64, seed: u64) -> Result<LossSource, Error> {
        let d = structure.dimension();
        // Ties favor low indices and short routes, so the good concepts take high ones, and as many
        // as they can. Each avoids those before it.
        let offset = if structure.is_hull() { -1.0 } else { 0.0 };
        let mut cost: Vec<f64> =
            (0..d).map(|i| offset + 0.5 * ((d - i) as f64 / d as f64).sqrt()).collect();
        let mut next_good = || {
            let concept = checked_argmin(structure, &cost)?;
            for &i in &concept {
                cost[i] += 0.45;
            }
            Ok::<_, Error>(concept)
        };
        Ok(LossSource {
            adversary: self,
            rounds,
            good: (0..5).map(|_| next_good()).collect::<Result<_, _>>()?,
            group: if self == Self::SharedCoin { structure.size().most().max(1) } else { 1 },
            // Not the stream that a learner gets from the same seed.
            rng: Xoshiro256PlusPlus::seed_from_u64(!seed),
            hindsight: Hindsight::new(structure.clone()),
            losses: vec![0.0; d],
        })
    }
}

impl FromStr for Adversary {
    type Err = UnknownName;

    fn from_str(word: &str) -> Result<Self, UnknownName> {
        parse(word, &Self::ALL, Self::as_str)
    }
}

/// An adversary in the middle of a game.
#[derive(Clone)]
pub struct LossSource {
    adversary: Adversary,
    rounds: u64,
    good: Vec<Vec<usize>>,
    group: usize,
    rng: Xoshiro256PlusPlus,
    hindsight: Hindsight,
    losses: Vec<f64>,
}

impl LossSource {
    /// The next round's losses, until the game is over.
    pub fn next_losses(&mut self) -> Result<Option<&[f64]>, Error> {
        use Adversary::*;

        let round = self.hindsight.rounds();
        let d = self.losses.len();
        if round >= self.rounds {
            return Ok(None);
        }
        let left = (self.rounds - round) as f64;
        let progress = round as f64 / self.rounds as f64;
        let Self { good, losses, .. } = self;
        let mut paint = |inside: f64, components: &[usize], outside: f64| {
            losses.fill(outside);
            for &i in components {
                losses[i] = inside;
            }
        };
        match self.adversary {
            Late if progress < 0.75 => losses.fill(1.0),
            Robin if progress < 0.75 && d > 0 => paint(1.0, &[(round % d as u64) as usize], 0.0),
            Chase if progress < 0.75 => paint(1.0, &self.hindsight.best()?.concept, 0.0),
            Seesaw if left > 4.0 * (self.rounds as f64).sqrt() => {
                losses.fill(0.0);
                let (first, second) = losses.split_at_mut(d / 2);
                let loser = if round.is_multiple_of(2) { first } else { second };
                loser.fill(if round == 0 { 0.5 } else { 1.0 });
            }
            Ambush if progress < 0.75 => paint(0.999, &good[0], 1.0),
            Ambush => paint(1.0, &self.hindsight.best()?.concept, 0.0),
            Const | Late | Robin | Chase | Seesaw => paint(0.0, &good[0], 1.0),
            NarrowGap => paint(0.9, &good[0], 1.0),
            WideGap => paint(0.5, &good[0], 1.0),
            Lone => paint(0.0, &good[0][..good[0].len().min(1)], 1.0),
            Swap => paint(0.0, &good[usize::from(progress >= 1.0 / 3.0)], 1.0),
            Flicker => paint(f64::from(round % 20 < 4), &good[0], 0.45),
            Gains => paint(-1.0, &good[usize::from(progress >= 1.0 / 3.0)], 0.0),
            Switch => paint(0.0, &good[((5.0 * progress) as usize).min(4)], 1.0),
            Coin | SharedCoin => {
                for group in losses.chunks_mut(self.group) {
                    group.fill(self.rng.random::<bool>().into());
                }
            }
        }
        self.hindsight.record(&self.losses)?;
        Ok(Some(&self.losses))
    }

    /// The totals of the rounds so far.
    pub fn hindsight(&self) -> &Hindsight {
        &self.hindsight
    }
}
