//! The result of a replay. Its fields are the keys of `--json`.

use anyhow::Result;
use arena::learners::{Guarantee, Kind, Objective, Status};
use serde::Serialize;

use crate::input::{Losses, SetAside};
use crate::replay::{Contest, Job};
use crate::setup::Range;

#[derive(Serialize)]
pub struct Report {
    pub rounds: u64,
    pub new_rounds: u64,
    pub components: usize,
    pub header: bool,
    pub set_aside: Vec<SetAside>,
    pub feedback: String,
    pub range: Option<Range>,
    pub range_from_file: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub delay: Option<usize>,
    /// How many runs of rounds had the same components open. The best fixed choice is that of each.
    pub stretches: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub remapped: Option<Remapped>,
    pub best_fixed: BestFixed,
    pub learners: Vec<Standing>,
    pub next: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_detail: Option<Detail>,
}

/// The columns that `--remap` has added and removed.
#[derive(Clone, Serialize)]
pub struct Remapped {
    pub new: Vec<String>,
    pub gone: Vec<String>,
}

#[derive(Serialize)]
pub struct BestFixed {
    pub loss: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reward: Option<f64>,
    pub choice: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detail: Option<Detail>,
}

#[derive(Clone, Serialize)]
pub struct Standing {
    pub name: &'static str,
    pub loss: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reward: Option<f64>,
    /// Whether the loss is that of the draws made, and not their mean.
    pub realized: bool,
    pub regret: f64,
    pub bound: Option<f64>,
    pub bound_holds: Option<Holds>,
    /// How many losses were clamped. The bound is for the losses after that.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub clamped: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seen: Option<SeenBound>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub switches: Option<Switches>,
    #[serde(flatten)]
    pub auto: Option<AutoStatus>,
}

/// How many components entered a learner's choice, and what its loss includes for them.
#[derive(Clone, Copy, Serialize)]
pub struct Switches {
    pub count: u64,
    pub cost: f64,
}

/// The bound from what a semi-bandit learner saw, and the regret that it limits.
#[derive(Clone, Serialize)]
pub struct SeenBound {
    /// The regret of the choices drawn. A state of format 1 did not keep it.
    pub regret: Option<f64>,
    pub bound: f64,
    pub bound_holds: Holds,
    /// How many values were clamped. The bound is for the clamped ones, and the regret is not.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub clamped: Option<u64>,
}

#[derive(Clone, Serialize)]
pub struct AutoStatus {
    pub guard_awake: bool,
    pub members: Vec<Member>,
}

#[derive(Clone, Serialize)]
pub struct Member {
    pub name: String,
    pub share: f64,
}

/// The sense in which a bound holds.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Holds {
    Always,
    InExpectation,
    WithProbability(f64),
}

/// The best fixed loss so far, and how each learner compares.
pub struct Scores {
    pub best: f64,
    pub stretches: u64,
    pub learners: Vec<Standing>,
}

/// A choice as the names of its columns, and what they amount to.
pub struct Choice {
    pub names: Vec<String>,
    pub detail: Option<Detail>,
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Detail {
    Nodes(Vec<String>),
    Slots(Vec<Slot>),
    /// Unit vectors, each with its heaviest column first.
    Directions(Vec<Vec<Loading>>),
}

#[derive(Clone, Serialize)]
pub struct Slot {
    pub slot: String,
    pub item: String,
}

#[derive(Serialize)]
pub struct Loading {
    pub column: String,
    pub weight: f64,
}

/// The reward that was negated into `loss`.
pub fn reward(loss: f64) -> f64 {
    Objective::Rewards.loss(loss)
}

impl From<Kind> for Holds {
    fn from(kind: Kind) -> Self {
        match kind {
            Kind::EverySequence | Kind::Realized => Self::Always,
            Kind::WithProbability(chance) => Self::WithProbability(chance),
            _ => Self::InExpectation,
        }
    }
}

impl SeenBound {
    pub fn new(regret: Option<f64>, guarantee: Guarantee) -> Option<Self> {
        let Guarantee::Proved(bound) = guarantee else { return None };
        let clamped = (bound.clamped > 0).then_some(bound.clamped);
        Some(Self { regret, bound: bound.regret, bound_holds: bound.kind.into(), clamped })
    }
}

impl From<Status> for AutoStatus {
    fn from(status: Status) -> Self {
        let members = status.shares.into_iter().map(|(name, share)| Member { name, share });
        Self { guard_awake: status.guard_awake, members: members.collect() }
    }
}

impl Standing {
    pub fn new(name: &'static str, loss: f64, regret: f64, guarantee: Guarantee) -> Self {
        let proved = match guarantee {
            Guarantee::Proved(bound) => Some(bound),
            Guarantee::Unproved(_) => None,
        };
        Self {
            name,
            loss,
            reward: None,
            realized: false,
            regret,
            bound: guarantee.bound(),
            bound_holds: proved.map(|bound| bound.kind.into()),
            clamped: proved.map(|bound| bound.clamped).filter(|&count| count > 0),
            seen: None,
            switches: None,
            auto: None,
        }
    }
}

impl Report {
    pub fn new(
        Job { problem, setup, remapped, .. }: &Job<'_>,
        contest: &mut impl Contest,
        file: &Losses,
        earlier_rounds: u64,
    ) -> Result<Self> {
        let Scores { best: loss, stretches, mut learners } = contest.scores()?;
        let reward = |loss: f64| setup.rewards.then(|| reward(loss));
        for learner in &mut learners {
            learner.reward = reward(learner.loss);
        }
        let (best, next) = (contest.best(problem)?, contest.next(problem)?);
        Ok(Self {
            rounds: contest.rounds(),
            new_rounds: contest.rounds() - earlier_rounds,
            components: problem.names.len(),
            header: file.has_header(),
            set_aside: file.set_aside().to_vec(),
            feedback: setup.feedback.clone(),
            range: setup.range,
            range_from_file: setup.range_from_file,
            delay: setup.delay,
            stretches,
            remapped: remapped.cloned(),
            best_fixed: BestFixed {
                loss,
                reward: reward(loss),
                choice: best.names,
                detail: best.detail,
            },
            learners,
            next: next.names,
            next_detail: next.detail,
        })
    }
}
