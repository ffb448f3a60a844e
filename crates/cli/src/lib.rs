//! The inside of the `hedgerow` command. It is a library only so that it can be fuzzed, and promises
//! no stable interface.

mod arguments;
mod concepts;
mod decisions;
mod graphs;
mod initial;
mod input;
mod output;
mod picture;
mod problem;
mod replay;
mod report;
mod seen;
mod setup;
mod state;
mod subspaces;
mod text;

use anyhow::Result;

#[doc(hidden)]
pub use crate::arguments::Arguments;
use crate::concepts::Concepts;
#[doc(hidden)]
pub use crate::input::printable;
use crate::output::Files;
use crate::problem::{Class, Problem};
use crate::replay::Job;
use crate::setup::Setup;
use crate::state::Store;
use crate::subspaces::Subspaces;

#[doc(hidden)]
pub fn run(arguments: &Arguments) -> Result<()> {
    files(arguments).check()?;
    let store = arguments.outputs.state.as_deref().map(Store::open).transpose()?;
    let earlier = store.as_ref().and_then(Store::earlier);
    earlier.map_or(Ok(()), |state| state.setup.check_task(&arguments.task))?;
    let (problem, losses) = Problem::open(arguments, earlier)?;
    let setup = Setup::new(arguments, &problem, earlier)?;
    let initial_losses = initial::losses(arguments, &problem, &setup)?;
    let job = Job { arguments, problem: &problem, setup: &setup, store: store.as_ref() };
    match &problem.class {
        Class::Concepts(structure) => {
            job.run(Concepts::new(structure, &setup, initial_losses)?, losses)
        }
        Class::Subspaces(k) => job.run(Subspaces::new(problem.names.len(), *k, &setup)?, losses),
    }
}

fn files(arguments: &Arguments) -> Files<'_> {
    let Arguments { task, outputs, .. } = arguments;
    let mut inputs = vec![task.losses()];
    inputs.extend(task.list().map(|(list, _)| list));
    inputs.extend(arguments.learning.initial.as_deref());
    Files {
        inputs,
        plot: outputs.plot.as_deref(),
        decisions: outputs.decisions.as_deref(),
        state: outputs.state.as_deref(),
    }
}
