//! Whole rounds: a decision and its feedback.

use anyhow::Result;
use arena::{Feedback, Name, Run, Settings, Structure};
use benches::arms::{SIZES, exp3_player, tsallis_player};
use benches::families::{Family, Problem, Scale};
use benches::random::{Generator, Pool, uniform, vectors};
use criterion::Criterion;
use learners::prelude::*;

use crate::group::{Group, generator};

const SMALL_ROUNDS: usize = 100;
const LARGE_ROUNDS: usize = 10;
const START_ROUNDS: usize = 50;
const ARM_ROUNDS: usize = 1000;

/// A structure and the losses of each round.
struct Game {
    structure: Structure,
    losses: Pool,
}

impl Game {
    fn new(problem: Problem, rounds: usize, rng: &mut Generator) -> Result<Self> {
        let structure = problem.structure()?;
        let losses = vectors(rounds, structure.dimension(), || uniform(rng));
        Ok(Self { structure, losses })
    }

    fn start(&self, name: Name, feedback: Feedback) -> Result<Run> {
        let options = match feedback {
            Feedback::Full => Options::default(),
            _ => Options::default().range(0.0..=1.0),
        };
        let settings = Settings {
            feedback,
            options,
            horizon: (name == Name::Exp3Ix).then_some(10_000),
            ..Settings::default()
        };
        Ok(Run::new(name.build(&self.structure, &settings)?, 0))
    }

    fn play(&self, run: &mut Run) -> Result<()> {
        for losses in &self.losses {
            // Unwatched, a round with full feedback would not draw its decision.
            run.play_watched(losses, |_, _| {})?;
        }
        Ok(())
    }
}

/// The first rounds of every learner on every structure.
pub fn every_learner(criterion: &mut Criterion) -> Result<()> {
    let mut group = Group::new(criterion, "round");
    for problem in Problem::usual() {
        let structure = problem.structure()?;
        let rounds = if problem.scale == Scale::Small { SMALL_ROUNDS } else { LARGE_ROUNDS };
        for feedback in Feedback::ALL {
            for name in Name::ALL {
                if !name.suits(&structure, feedback) || is_left_out(name, feedback, problem) {
                    continue;
                }
                group.time_game(
                    &format!("{name}/{}/{}", feedback.as_str(), problem.name()),
                    rounds,
                    |rng| Game::new(problem, rounds, rng),
                    |game| game.start(name, feedback),
                    Game::play,
                );
            }
        }
    }
    Ok(())
}

fn is_left_out(name: Name, feedback: Feedback, problem: Problem) -> bool {
    let is_large = problem.scale == Scale::Large;
    match (name, feedback) {
        // These two are past their limits.
        (Name::Exp2, _) => is_large && problem.family != Family::List,
        (Name::ExpandedHedge, _) => is_large && problem.family == Family::Subsets,
        // It calls the oracle until its choice recurs, which takes minutes among so many experts.
        (Name::PerturbedLeader, Feedback::Semi) => is_large && problem.family == Family::Experts,
        // On single arms, these are the semi-bandit learners again.
        (_, Feedback::Bandit) => true,
        _ => false,
    }
}

/// Bandits without a `Run`, whose score takes time for every arm and would hide theirs.
pub fn arms(criterion: &mut Criterion) {
    let mut group = Group::new(criterion, "arms");
    let [small, _, large] = SIZES;
    for (scale, d) in Scale::USUAL.into_iter().zip([small, large]) {
        time_arms(&mut group, &format!("exp3/{}", scale.name()), || exp3_player(d));
        time_arms(&mut group, &format!("tsallis/{}", scale.name()), || tsallis_player(d));
    }
}

fn time_arms<P>(group: &mut Group<'_>, name: &str, start: impl Fn() -> Result<P>)
where
    P: FnMut(&mut Generator) -> Result<usize>,
{
    let play = |_: &(), player: &mut P| {
        let rng = &mut generator();
        for _ in 0..ARM_ROUNDS {
            player(rng)?;
        }
        Ok(())
    };
    group.time_game(name, ARM_ROUNDS, |_| Ok(()), |()| start(), play);
}

/// What a new user waits for: building the learner, and its first rounds.
pub fn starts(criterion: &mut Criterion) {
    let mut group = Group::new(criterion, "start");
    for problem in Problem::usual().into_iter().chain(Problem::HUGE) {
        for name in [Name::Auto, Name::Leader] {
            group.time_game(
                &format!("{name}/{}", problem.name()),
                START_ROUNDS,
                |rng| Game::new(problem, START_ROUNDS, rng),
                |_| Ok(()),
                |game, ()| game.play(&mut game.start(name, Feedback::Full)?),
            );
        }
    }
}
