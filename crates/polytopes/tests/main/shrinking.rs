//! The property tests must catch a wrong projection, and shrink it to a case that a person can read.

use std::fmt::Debug;

use polytopes::bregman::Entropy;
use polytopes::{Convergence, Error, MSet, Size};
use proptest::test_runner::{TestError, TestRunner};
use strategies::Cycles;

use crate::*;

/// A polytope whose projection lands inside, but takes only nine tenths of the step.
struct Timid<P>(P);

impl<P: Polytope> Polytope for Timid<P> {
    fn dimension(&self) -> usize {
        self.0.dimension()
    }
    fn size(&self) -> Size {
        self.0.size()
    }
    fn argmin(&self, cost: &[f64]) -> Result<Vec<usize>, Error> {
        self.0.argmin(cost)
    }
}

impl<P: Membership> Membership for Timid<P> {
    fn violation(&self, w: &[f64]) -> Result<f64, Error> {
        self.0.violation(w)
    }
}

impl<P: Project<Entropy>> Project<Entropy> for Timid<P> {
    fn project(
        &self,
        r: &Entropy,
        theta: &mut [f64],
        w: &mut [f64],
        workspace: &mut Workspace,
    ) -> Result<Convergence, Error> {
        for theta in theta.iter_mut() {
            *theta *= 0.9;
        }
        self.0.project(r, theta, w, workspace)
    }
}

/// `cargo test shrinks -- --show-output` prints the cases, after the failures on the way to them.
fn assert_shrinks<S: Debug, P: Polytope + Membership + Project<Entropy>>(
    cases: impl Strategy<Value = Case<S>>,
    build: impl Fn(&S) -> P,
) {
    let result = TestRunner::new(config(100)).run(&cases, |case| {
        assert_optimal(&Timid(build(&case.structure)), &Entropy, &case.vectors[0]);
        Ok(())
    });
    let Err(TestError::Fail(reason, least)) = result else {
        panic!("the wrong projection gave {result:?}");
    };
    println!("minimal failing input: {least:?}: {reason}");
    assert!(least.vectors[0].len() <= 6, "{least:?}");
}

#[test]
fn a_wrong_projection_shrinks_to_a_few_components() {
    let theta = || duals(1, &[1.0, 30.0]);
    assert_shrinks(strategies::subsets(1..=200, theta()), |s| MSet::exactly(s.d, s.m).unwrap());
    assert_shrinks(strategies::routes(40, Cycles::Never, theta()), crate::paths::build);
    assert_shrinks(strategies::connected(30, 60, theta()), crate::trees::build);
    assert_shrinks(strategies::assignments(14, theta()), crate::assignments::build);
}
