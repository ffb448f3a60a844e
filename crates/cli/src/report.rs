use std::fmt;

use anyhow::Result;
use arena::learners::Learner;
use arena::{Hindsight, Name, Run};
use serde::Serialize;

use crate::input::{Losses, SetAside, printable};
use crate::problem::Problem;

/// The result of a replay. Its fields are the keys of `--json`.
#[derive(Serialize)]
pub struct Report {
    rounds: u64,
    components: usize,
    header: bool,
    set_aside: Vec<SetAside>,
    best_fixed: BestFixed,
    learners: Vec<Standing>,
    next: Vec<String>,
}

#[derive(Serialize)]
struct BestFixed {
    loss: f64,
    choice: Vec<String>,
}

#[derive(Serialize)]
struct Standing {
    name: &'static str,
    loss: f64,
    regret: f64,
    bound: Option<f64>,
}

impl Report {
    pub fn new(
        problem: &Problem,
        losses: &Losses,
        hindsight: &Hindsight,
        runs: &mut [(Name, Run)],
    ) -> Result<Self> {
        let best = hindsight.best()?;
        let standing = |(name, run): &(Name, Run)| Standing {
            name: name.as_str(),
            loss: run.loss(),
            regret: run.loss() - best.loss,
            bound: run.player().guarantee().bound(),
        };
        Ok(Self {
            rounds: hindsight.rounds(),
            components: problem.names.len(),
            header: losses.has_header(),
            set_aside: losses.set_aside().to_vec(),
            learners: runs.iter().map(standing).collect(),
            next: problem.named(runs[0].1.decide()?.components()),
            best_fixed: BestFixed { loss: best.loss, choice: problem.named(&best.concept) },
        })
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // About six digits of the largest loss.
        let largest =
            self.learners.iter().fold(self.best_fixed.loss.abs(), |most, l| l.loss.abs().max(most));
        let places = (5.0 - largest.log10().floor()).clamp(0.0, 9.0) as usize;
        let list = |names: &[String]| {
            names.iter().map(|name| printable(name)).collect::<Vec<_>>().join(" ")
        };

        writeln!(f, "{} rounds, {} components", self.rounds, self.components)?;
        if !self.header {
            writeln!(f, "no header: the columns are taken in order")?;
        }
        if !self.set_aside.is_empty() {
            let describe = |SetAside { column, reason }: &SetAside| {
                format!("{} ({})", printable(column), <&str>::from(*reason))
            };
            let columns: Vec<_> = self.set_aside.iter().map(describe).collect();
            writeln!(f, "set aside: {}", columns.join(", "))?;
        }
        writeln!(f, "\n{:18}{:>16}{:>16}{:>16}", "", "loss", "regret", "bound")?;
        writeln!(f, "{:18}{:>16.places$}", "best fixed", self.best_fixed.loss)?;
        for Standing { name, loss, regret, bound } in &self.learners {
            let bound = bound.map_or("none".into(), |bound| format!("{bound:.places$}"));
            writeln!(f, "{name:18}{loss:>16.places$}{regret:>16.places$}{bound:>16}")?;
        }
        write!(
            f,
            "\nbest fixed: {}\nnext:       {}",
            list(&self.best_fixed.choice),
            list(&self.next)
        )
    }
}
