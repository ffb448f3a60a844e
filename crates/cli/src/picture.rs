//! The file of `--plot`, drawn from a limited number of looks at the learners.

use std::path::Path;

use anyhow::Result;
use arena::plot::{Progress, Timeline};

use crate::input::printable;
use crate::output::Draft;
use crate::problem::Problem;
use crate::replay::Contest;
use crate::report::{Holds, Standing};

const MOST_LOOKS: usize = 400;
const MOST_COLUMNS: usize = 16;
/// A smaller weight would not show. Leaving it out keeps a look at a wide file small.
const LEAST_WEIGHT: f64 = 1e-3;

pub struct Picture {
    draft: Draft,
    /// Never empty.
    looks: Vec<Look>,
    /// The rounds from one look to the next.
    stride: u64,
}

struct Look {
    round: u64,
    learners: Vec<Standing>,
    weights: Vec<(usize, f64)>,
}

impl Look {
    fn at(contest: &mut impl Contest) -> Result<Self> {
        let weights = contest.weights()?.into_iter().enumerate();
        let weights = weights.filter(|&(_, weight)| weight >= LEAST_WEIGHT).collect();
        Ok(Self { round: contest.rounds(), learners: contest.scores()?.learners, weights })
    }
}

impl Picture {
    pub fn create(path: &Path, contest: &mut impl Contest) -> Result<Self> {
        Ok(Self { draft: Draft::create(path)?, looks: vec![Look::at(contest)?], stride: 1 })
    }

    /// Call it after each round.
    pub fn watch(&mut self, contest: &mut impl Contest) -> Result<()> {
        let start = self.looks[0].round;
        if (contest.rounds() - start).is_multiple_of(self.stride) {
            self.looks.push(Look::at(contest)?);
        }
        if self.looks.len() > MOST_LOOKS {
            self.stride *= 2;
            self.looks.retain(|look| (look.round - start).is_multiple_of(self.stride));
        }
        Ok(())
    }

    pub fn finish(mut self, contest: &mut impl Contest, problem: &Problem) -> Result<Draft> {
        let last = Look::at(contest)?;
        self.looks.retain(|look| look.round < last.round);
        let standings = last.learners.clone();
        self.looks.push(last);
        let progress = |(i, standing): (usize, &Standing)| Progress {
            label: format!(
                "{}{}",
                standing.name,
                if standing.realized { " (realized)" } else { "" }
            ),
            regrets: self.looks.iter().map(|look| look.learners[i].regret).collect(),
            bounds: self.looks.iter().map(|look| look.learners[i].bound).collect(),
            bound_label: match standing.bound_holds {
                Some(Holds::InExpectation) => "bound in expectation".into(),
                Some(Holds::WithProbability(chance)) => format!("bound (probability {chance})"),
                _ => "bound".into(),
            },
        };
        let weights = self.heaviest(problem);
        let (shown, all) = (weights.len(), problem.names.len());
        let part = if shown < all { format!(": the heaviest {shown} of {all}") } else { "".into() };
        let timeline = Timeline {
            rounds: self.looks.iter().map(|look| look.round as f64).collect(),
            learners: standings.iter().enumerate().map(progress).collect(),
            weights_title: format!("Weights of {}, each from 0 to 1{part}", standings[0].name),
            weights,
        };
        self.draft.with_text(&match contest.scores()?.stretches {
            0 | 1 => timeline.to_svg()?,
            _ => timeline.to_svg_under("Regret against the best choice of each stretch so far")?,
        })
    }

    /// The columns with the most weight over time. An undirected edge has that of both directions.
    fn heaviest(&self, problem: &Problem) -> Vec<(String, Vec<f64>)> {
        let mut totals = vec![0.0; problem.names.len()];
        for &(component, weight) in self.looks.iter().flat_map(|look| &look.weights) {
            totals[problem.columns[component]] += weight;
        }
        let mut columns = problem.columns.clone();
        columns.dedup();
        columns.sort_by(|&a, &b| f64::total_cmp(&totals[b], &totals[a]));
        let course = |&column: &usize| {
            let weight = |look: &Look| {
                let own = look.weights.iter().filter(|&&(i, _)| problem.columns[i] == column);
                own.map(|(_, weight)| weight).sum()
            };
            (printable(&problem.names[column]), self.looks.iter().map(weight).collect())
        };
        columns.iter().take(MOST_COLUMNS).map(course).collect()
    }
}
