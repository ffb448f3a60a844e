//! The inside of the `hedgerow` command. It is a library only so that it can be fuzzed, and promises
//! no stable interface.

mod arguments;
mod changes;
mod combine;
mod companions;
mod concepts;
mod decisions;
mod graphs;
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
use crate::arguments::{Choosing, Command};
use crate::concepts::Concepts;
#[doc(hidden)]
pub use crate::input::printable;
use crate::output::Files;
use crate::problem::{Class, Problem};
use crate::replay::Job;
use crate::setup::Setup;
use crate::state::{State, Store};
use crate::subspaces::Subspaces;

#[doc(hidden)]
pub fn run(arguments: &Arguments) -> Result<()> {
    files(arguments).check()?;
    let Arguments { command, learning, outputs, reading } = arguments;
    match command {
        Command::Choose(task) => choose(&Choosing { task, learning, outputs, reading }),
        Command::Combine(task) => combine::run(arguments, task),
    }
}

fn choose(arguments: &Choosing<'_>) -> Result<()> {
    let store = arguments.outputs.state.as_deref().map(Store::<State>::open).transpose()?;
    let earlier = store.as_ref().and_then(Store::earlier);
    earlier.map_or(Ok(()), |state| state.setup.check_task(arguments.task))?;
    let (problem, losses) = Problem::open(arguments, earlier)?;
    let setup = Setup::new(arguments, &problem, earlier)?;
    let remap =
        earlier.map(|state| changes::remap(arguments, state, &problem)).transpose()?.flatten();
    let initial_losses = companions::initial_losses(arguments, &problem, &setup)?;
    let remapped = remap.as_ref().map(|remap| &remap.names);
    let job = Job { arguments, problem: &problem, setup: &setup, store: store.as_ref(), remapped };
    match (&problem.class, &remap) {
        (Class::Concepts(structure), None) => {
            let fresh = || Concepts::new(structure, &setup, initial_losses.clone());
            job.run(job.resume(fresh()?)?, losses, fresh)
        }
        (Class::Concepts(structure), Some(remap)) => {
            let saved = job.resume(Concepts::new(&remap.earlier, &setup, None)?)?;
            job.run(saved.remap(structure, &remap.old)?, losses, || {
                Concepts::new(structure, &setup, None)
            })
        }
        (Class::Subspaces(k), _) => {
            let fresh = || Subspaces::new(problem.names.len(), *k, &setup);
            job.run(job.resume(fresh()?)?, losses, fresh)
        }
    }
}

fn files(arguments: &Arguments) -> Files<'_> {
    let outputs = &arguments.outputs;
    let mut inputs = match &arguments.command {
        Command::Choose(task) => {
            [task.losses()].into_iter().chain(task.list().map(|(list, _)| list)).collect()
        }
        Command::Combine(task) => vec![task.forecasts.as_path()],
    };
    inputs.extend(arguments.learning.initial.as_deref());
    inputs.extend(arguments.learning.known.as_deref());
    Files {
        inputs,
        plot: outputs.plot.as_deref(),
        decisions: outputs.decisions.as_deref(),
        state: outputs.state.as_deref(),
    }
}
