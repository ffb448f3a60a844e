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
#[non_exhaustive]
pub struct Bound {
    /// The limit, in the losses' own unit.
    pub regret: f64,
    /// In what sense it holds.
    pub kind: Kind,
    /// Against what the regret is measured.
    pub comparator: Comparator,
    /// The theorem's name in docs/bounds.md.
    pub theorem: &'static str,
    /// How many losses were clamped into the range. The regret is that on the clamped losses.
    pub clamped: u64,
    /// How many decisions it counts at their worst, because they failed or have had no feedback.
    pub at_worst: u64,
    /// How many losses of single components it counts at their worst, because they are not known.
    pub unknown: u64,
    /// How many decisions were withdrawn. It holds only if that did not depend on what they were.
    pub withdrawn: u64,
    /// The number that it takes every loss to be at least, seen or not, since no range was declared.
    pub assumed_floor: Option<f64>,
    /// How many decisions it leaves out, because their losses have not come.
    pub left_out: u64,
    /// For how many updates it makes an allowance, because their losses may have come late.
    pub maybe_late: u64,
    /// How many decisions it leaves out at most, because they were open when the components changed.
    pub crossed: u64,
    /// What the learner's loss includes for each component that entered its concept.
    pub switching_cost: f64,
    /// How many forecasts were so wild that it takes them as missing.
    pub set_aside: u64,
}

/// The sense in which a bound holds.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Kind {
    /// For the expected loss, Σ ⟨marginals, losses⟩, on every sequence of losses.
    EverySequence,
    /// On average over the learner's draws, if neither the losses nor their delays depend on the
    /// draws. One run may be worse.
    InExpectation,
    /// For the realized loss, with at least this probability.
    WithProbability(f64),
    /// For the realized loss, for certain.
    Realized,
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
    /// The best sequence of concepts into which at most this many components enter.
    Switching(u64),
    /// The best open concept of each *stretch*: a run of decisions between two changes of the components.
    EachStretch,
    /// The best fixed mixture of the forecasts.
    BestMixture,
}

impl Bound {
    pub(crate) fn new(regret: f64, kind: Kind, theorem: &'static str) -> Self {
        Self {
            regret,
            kind,
            comparator: Comparator::BestConcept,
            theorem,
            clamped: 0,
            at_worst: 0,
            unknown: 0,
            withdrawn: 0,
            assumed_floor: None,
            left_out: 0,
            maybe_late: 0,
            crossed: 0,
            switching_cost: 0.0,
            set_aside: 0,
        }
    }
}

impl Guarantee {
    /// A bound against the best fixed concept.
    pub fn proved(regret: f64, kind: Kind, theorem: &'static str) -> Self {
        Self::Proved(Bound::new(regret, kind, theorem))
    }

    /// Changes the bound, if there is one.
    pub(crate) fn map(self, change: impl FnOnce(Bound) -> Bound) -> Self {
        match self {
            Self::Proved(bound) => Self::Proved(change(bound)),
            unproved => unproved,
        }
    }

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
        match self {
            Self::Proved(bound) => bound.fmt(f),
            Self::Unproved(reason) => write!(f, "no guarantee: {reason}"),
        }
    }
}

impl fmt::Display for Bound {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            regret, kind, comparator, theorem, clamped, at_worst, left_out, maybe_late, ..
        } = self;
        if *regret == 0.0 || (0.1..1e15).contains(regret) {
            write!(f, "regret at most {regret:.3}")?;
        } else {
            write!(f, "regret at most {regret:.3e}")?;
        }
        match comparator {
            Comparator::BestConcept => write!(f, " against the best fixed concept"),
            Comparator::EachStretch => {
                write!(f, " against the best open concept of each stretch between changes")
            }
            Comparator::BestMixture => write!(f, " against the best fixed mixture"),
            Comparator::WithinPrior => {
                write!(f, " against the best fixed concept that the prior allows")
            }
            Comparator::WithinRadius => {
                write!(f, " against the best fixed point within the radius")
            }
            Comparator::Switching(entries) => {
                write!(f, " against any concepts with {entries} changes of component")
            }
        }?;
        match kind {
            _ if *comparator == Comparator::BestMixture => write!(f, ", on every sequence"),
            Kind::EverySequence => write!(f, ", for the expected loss on every sequence"),
            Kind::InExpectation => write!(f, ", in expectation over the draws"),
            Kind::WithProbability(chance) => write!(f, ", with probability {chance}"),
            Kind::Realized => write!(f, ", for the loss of the concepts drawn"),
        }?;
        if self.switching_cost > 0.0 {
            write!(f, ", with a cost of {} for each switch", self.switching_cost)?;
        }
        if *clamped > 0 {
            write!(f, ", after clamping {clamped} losses")?;
        }
        if self.set_aside > 0 {
            write!(f, ", taking {} wild forecasts as missing", self.set_aside)?;
        }
        if *at_worst > 0 {
            write!(f, ", counting {at_worst} failed or open decisions at their worst")?;
        }
        if self.unknown > 0 {
            write!(f, ", counting {} unknown losses at their worst", self.unknown)?;
        }
        if self.withdrawn > 0 {
            write!(f, ", if {} decisions were withdrawn whatever they were", self.withdrawn)?;
        }
        if let Some(floor) = self.assumed_floor {
            write!(f, ", if no loss was below {floor}")?;
        }
        if *left_out > 0 {
            write!(f, ", leaving out {left_out} decisions whose losses have not come")?;
        }
        if self.crossed > 0 {
            write!(
                f,
                ", leaving out up to {} decisions that were open across a change",
                self.crossed
            )?;
        }
        if *maybe_late > 0 {
            write!(f, ", allowing for {maybe_late} updates whose losses may have been late")?;
        }
        write!(f, " ({theorem})")
    }
}
