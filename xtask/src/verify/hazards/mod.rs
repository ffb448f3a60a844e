//! What goes wrong in a service: late, failed and lost feedback, outliers, offsets and rewards. Whatever
//! a learner still claims must hold.

mod game;
mod spot_checks;

use anyhow::Result;
use arena::{Adversary, Feedback, Name, Settings, Structure};
use learners::Objective;
use learners::prelude::*;
use rayon::prelude::*;

use self::game::{Delay, Game};
use super::arenas::Arena;
use super::row::{Label, Played, Score};

/// So near 1 that the bound from what was seen may never fail here.
const CONFIDENCE: f64 = 1.0 - 1e-9;

/// A learner in a game with a hazard.
struct Hazard {
    name: &'static str,
    learner: Name,
    structure: String,
    settings: Settings,
    game: Game,
}

/// The hazards of a run. A `thorough` one has more structures.
struct Hazards {
    list: Vec<Hazard>,
    thorough: bool,
}

pub fn play(seed: u64, filter: &str, thorough: bool) -> Result<Vec<Played>> {
    let mut hazards = Hazards { list: Vec::new(), thorough };
    hazards.add_late_full_losses()?;
    hazards.add_late_partial_feedback()?;
    hazards.add_failures()?;
    hazards.add_lost_feedback()?;
    hazards.add_outliers()?;
    hazards.add_offsets()?;
    hazards.add_rewards()?;
    let each = hazards.list.par_iter().with_max_len(1);
    let mut played: Vec<Played> = each.filter_map(|hazard| hazard.play(seed, filter)).collect();
    played.extend(spot_checks::play(seed, filter));
    Ok(played)
}

impl Hazard {
    fn play(&self, seed: u64, filter: &str) -> Option<Played> {
        let label = Label {
            learner: format!("{}, {}", self.learner, self.name),
            structure: self.structure.clone(),
            feedback: self.settings.feedback,
            theorem: None,
        };
        if !label.matches(self.name, filter) {
            return None;
        }
        let build = || self.learner.build(&self.game.structure, &self.settings);
        let (outcome, games) = self.game.run(&build, seed);
        let rounds = self.game.losses.len() as u64;
        let score = Score { adversary: self.name, rounds, games, exact: None, outcome };
        Some(Played { label, scores: vec![score] })
    }
}

fn unit_range() -> Options {
    Options::default().range(0.0..=1.0)
}

fn losses_of(adversary: Adversary, structure: &Structure, rounds: u64) -> Result<Vec<Vec<f64>>> {
    let mut source = adversary.start(structure, rounds, 0)?;
    let mut rows = Vec::new();
    while let Some(losses) = source.next_losses()? {
        rows.push(losses.to_vec());
    }
    Ok(rows)
}

impl Hazards {
    /// Adds the game for each of the `learners` that suits its structure under each of the `feedbacks`.
    fn add(
        &mut self,
        name: &'static str,
        structure: &str,
        learners: &[Name],
        feedbacks: &[Feedback],
        options: &Options,
        game: &Game,
    ) {
        for &feedback in feedbacks {
            for &learner in learners {
                // On arms, the semi-bandit learners would come again under bandit feedback.
                let is_repeat = feedback == Feedback::Bandit && learner != Name::Exp2;
                if is_repeat || !learner.suits(&game.structure, feedback) {
                    continue;
                }
                let settings = Settings {
                    feedback,
                    options: options.clone(),
                    horizon: Some(game.losses.len() as u64),
                    ..Settings::default()
                };
                let structure = structure.into();
                self.list.push(Hazard { name, learner, structure, settings, game: game.clone() });
            }
        }
    }

    /// The better half of the components changes at the pace of the delay, and `update` is not told.
    fn add_late_full_losses(&mut self) -> Result<()> {
        const DELAY: usize = 24;
        for arena in [Arena::subsets(2, 1)?, Arena::subsets(6, 2)?, Arena::diamond()?] {
            let d = arena.structure.dimension();
            let loss = |round: usize, i: usize| ((round / DELAY + 2 * i / d) % 2) as f64;
            let rows = (0..100 * DELAY).map(|round| (0..d).map(|i| loss(round, i)).collect());
            let game = Game::new(arena.structure, rows.collect());
            for (name, delay) in [
                ("plain updates in batches", Delay::Batches(DELAY)),
                ("plain updates 24 late", Delay::Steady(DELAY)),
            ] {
                let game = Game { delay, ..game.clone() };
                let options = Options::default();
                self.add(name, &arena.name, &Name::ALL, &[Feedback::Full], &options, &game);
            }
        }
        Ok(())
    }

    fn add_late_partial_feedback(&mut self) -> Result<()> {
        let mut arenas = vec![Arena::subsets(4, 1)?, Arena::subsets(4, 2)?];
        if self.thorough {
            arenas.extend([Arena::assignments(3, 3)?, Arena::diamond()?]);
        }
        let options = unit_range().confidence(CONFIDENCE);
        for arena in arenas {
            for (name, delay, adversary) in [
                ("8 late, const", 8, Adversary::Const),
                ("8 late, swap", 8, Adversary::Swap),
                ("400 late, const", 400, Adversary::Const),
                ("400 late, swap", 400, Adversary::Swap),
            ] {
                let losses = losses_of(adversary, &arena.structure, 4000)?;
                let delay = Delay::Steady(delay);
                let game = Game { delay, ..Game::new(arena.structure.clone(), losses) };
                let others =
                    [Name::Auto, Name::Leader, Name::PerturbedLeader, Name::Exp3Ix, Name::Thompson];
                self.add(name, &arena.name, &others, &[Feedback::Semi], &options, &game);
                self.add(
                    name,
                    &arena.name,
                    &[Name::Exp2],
                    &[Feedback::Bandit],
                    &unit_range(),
                    &game,
                );
                let game = Game { needs_bound: true, ..game };
                let keepers = [Name::Exp3, Name::Tsallis];
                self.add(name, &arena.name, &keepers, &[Feedback::Semi], &options, &game);
            }
        }
        Ok(())
    }

    /// The edge that all routes share is blamed for the dead one, so the two routes look alike.
    fn add_failures(&mut self) -> Result<()> {
        let routes = Paths::from_edges(&[(0, 1), (1, 2), (1, 2)], 0, 2)?;
        let game = Game { dead: Some(1), ..Game::new(routes, vec![vec![0.0, 1.0, 1.0]; 6000]) };
        let partial = [Feedback::Semi, Feedback::Bandit];
        self.add("a dead edge", "2 routes", &Name::ALL, &partial, &unit_range(), &game);

        // A failure of one arm is its own loss, and the theorems still hold.
        let losses = vec![vec![1.0, 0.2, 0.6]; 2000];
        let game = Game { dead: Some(0), needs_bound: true, ..Game::new(Simplex::new(3)?, losses) };
        let learners = [Name::Exp3, Name::Tsallis, Name::Exp2];
        self.add("a dead arm", "3 experts", &learners, &partial, &unit_range(), &game);
        Ok(())
    }

    fn add_lost_feedback(&mut self) -> Result<()> {
        let partial = [Feedback::Semi, Feedback::Bandit];
        let game = Game::new(Simplex::new(2)?, vec![vec![1.0, 0.5]; 2000]);
        let mostly = Game { is_lost: |round, _| round % 80 != 0, ..game.clone() };
        self.add("most feedback lost", "2 experts", &Name::ALL, &partial, &unit_range(), &mostly);
        let if_bad = Game { is_lost: |_, concept| concept == [0], ..game };
        self.add("bad news lost", "2 experts", &Name::ALL, &partial, &unit_range(), &if_bad);
        Ok(())
    }

    fn add_outliers(&mut self) -> Result<()> {
        let rows = [[[0.0; 4], [100.0; 4]].concat(), [[0.6; 4], [0.0; 4]].concat()];
        let options = unit_range().clamp();
        for (feedback, rounds) in [(Feedback::Semi, 1000), (Feedback::Bandit, 20_000)] {
            let losses = rows.iter().cycle().take(rounds).cloned().collect();
            let game = Game::new(MSet::exactly(8, 4)?, losses);
            self.add("clamped outliers", "4 of 8", &Name::ALL, &[feedback], &options, &game);
        }
        Ok(())
    }

    fn add_offsets(&mut self) -> Result<()> {
        const OFFSET: f64 = 1e10;
        for arena in [Arena::assignments(2, 3)?, Arena::grid(3, false)?, Arena::constrained(5, 2)?]
        {
            let pattern = [0.25, 0.5, 0.75, 0.75, 0.25, 0.5, 1.0].into_iter().cycle();
            let row: Vec<f64> = pattern.take(arena.structure.dimension()).collect();
            let game = Game { offset: OFFSET, ..Game::new(arena.structure, vec![row; 100]) };
            let options = Options::default().range(OFFSET..=OFFSET + 1.0);
            self.add("offset 1e10", &arena.name, &Name::ALL, &Feedback::ALL, &options, &game);
        }
        Ok(())
    }

    fn add_rewards(&mut self) -> Result<()> {
        let game = Game::new(Simplex::new(2)?, vec![vec![1.0, 0.0]; 1000]);
        let game = Game { objective: Objective::Rewards, ..game };
        let options = Options::default().reward_range(-1.0..=0.0);
        self.add("rewards", "2 experts", &Name::ALL, &Feedback::ALL, &options, &game);
        Ok(())
    }
}
