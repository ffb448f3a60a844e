use std::fmt;

/// What is proved about a learner's regret, for the configuration that actually ran.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Guarantee {
    /// A theorem applies.
    Proved(Bound),
    /// None does, for the reason given.
    Unproved(&'static str),
}

/// A proved limit on the regret of the rounds so far.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bound {
    /// The limit, in the losses' own unit.
    pub regret: f64,
    /// In what sense it holds.
    pub kind: Kind,
    /// Against what the regret is measured.
    pub comparator: Comparator,
    /// The heading of the theorem in docs/bounds.md.
    pub theorem: &'static str,
}

/// The sense in which a bound holds.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Kind {
    /// For the expected loss, Σ ⟨marginals, losses⟩, on every sequence of losses.
    EverySequence,
}

/// What a learner is compared with.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Comparator {
    /// The best fixed concept in hindsight.
    BestConcept,
    /// The best fixed concept that has no component with a prior of 0.
    WithinPrior,
    /// The best fixed point within the declared radius of the start.
    WithinRadius,
}

impl Guarantee {
    /// The limit on the regret, if there is one.
    pub fn bound(&self) -> Option<f64> {
        match self {
            Self::Proved(bound) => Some(bound.regret),
            Self::Unproved(_) => None,
        }
    }
}

impl fmt::Display for Guarantee {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Bound { regret, kind, comparator, theorem } = match self {
            Self::Proved(bound) => bound,
            Self::Unproved(reason) => return write!(f, "no guarantee: {reason}"),
        };
        if *regret == 0.0 || (0.1..1e15).contains(regret) {
            write!(f, "regret at most {regret:.3}")?;
        } else {
            write!(f, "regret at most {regret:.3e}")?;
        }
        match comparator {
            Comparator::BestConcept => write!(f, " against the best fixed concept"),
            Comparator::WithinPrior => {
                write!(f, " against the best fixed concept that the prior allows")
            }
            Comparator::WithinRadius => {
                write!(f, " against the best fixed point within the radius")
            }
        }?;
        match kind {
            Kind::EverySequence => write!(f, ", for the expected loss on every sequence"),
        }?;
        write!(f, " ({theorem})")
    }
}
