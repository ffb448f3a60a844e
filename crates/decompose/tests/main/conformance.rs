use decompose::conformance::{Part, check};
use decompose::polytopes::bregman::Tsallis;
use decompose::polytopes::*;
use rand::Rng;

use crate::*;

#[test]
fn our_polytopes_conform() {
    fn check_all<
        P: Decompose + Membership + Project<Euclidean> + Project<Entropy> + Project<Tsallis>,
    >(
        polytope: P,
    ) {
        check(&polytope, &Euclidean).and(check(&polytope, &Entropy)).unwrap();
        if polytope.is_hull() {
            check(&polytope, &Tsallis).unwrap();
        }
    }
    let edges = [(0, 1), (0, 2), (1, 2), (1, 3), (2, 3), (2, 3), (3, 3)];
    let sets = MSet::exactly(7, 3).unwrap();
    check_all(Simplex::new(5).unwrap());
    check_all(sets);
    check_all(MSet::at_most(7, 3).unwrap());
    check_all(Paths::from_edges(&edges, 0, 3).unwrap());
    check_all(Paths::from_edges(&[&edges[..], &[(2, 1)]].concat(), 0, 3).unwrap());
    check_all(Assignments::new(3, 4).unwrap());
    check_all(SpanningTrees::from_edges(4, &edges).unwrap());
    check_all(SpanningTrees::from_edges(1, &[]).unwrap());
    check_all(
        ByConstraints::new(sets, [Constraint::equal((0..7).map(|i| (i, 1.0)), 3.0)]).unwrap(),
    );
    let list = Explicit::new(4, vec![vec![0, 1], vec![1, 2, 3], vec![3], vec![]]).unwrap();
    check(&ByOracle::new(list).unwrap(), &Euclidean).unwrap();
}

/// m-sets with a plausible mistake in one part.
struct Flawed(MSet, Part);

impl Polytope for Flawed {
    fn dimension(&self) -> usize {
        self.0.dimension()
    }
    fn size(&self) -> Size {
        self.0.size()
    }
    fn argmin(&self, cost: &[f64]) -> Result<Vec<usize>, Error> {
        let unsigned: Vec<f64> = cost.iter().map(|cost| cost.abs()).collect();
        self.0.argmin(if self.1 == Part::Oracle { &unsigned } else { cost })
    }
}

impl Membership for Flawed {
    fn violation(&self, w: &[f64]) -> Result<f64, Error> {
        if self.1 == Part::Membership {
            MSet::at_most(w.len(), 3)?.violation(w).map(|v| v - 0.5)
        } else {
            self.0.violation(w)
        }
    }
}

impl Project<Entropy> for Flawed {
    fn project(
        &self,
        r: &Entropy,
        theta: &mut [f64],
        w: &mut [f64],
        workspace: &mut Workspace,
    ) -> Result<Convergence, Error> {
        if self.1 == Part::Projection {
            for theta in theta.iter_mut() {
                *theta *= 0.99;
            }
        }
        self.0.project(r, theta, w, workspace)
    }
}

impl Decompose for Flawed {
    fn decompose(&self, w: &[f64]) -> Result<Mixture, Error> {
        let mut terms = self.0.decompose(w)?.terms;
        terms.truncate(if self.1 == Part::Decomposition { 3 } else { usize::MAX });
        Ok(Mixture::from_weights(terms))
    }
    fn sample(&self, w: &[f64], rng: &mut dyn Rng) -> Result<Vec<usize>, Error> {
        if self.1 != Part::Sampler {
            return self.0.sample(w, rng);
        }
        // Exponential clocks: the same as drawing without replacement.
        self.0
            .argmin(&w.iter().map(|w| -rng.random::<f64>().ln() / w.max(1e-99)).collect::<Vec<_>>())
    }
}

#[test]
fn each_flaw_is_blamed_on_its_part() {
    for part in
        [Part::Oracle, Part::Membership, Part::Projection, Part::Decomposition, Part::Sampler]
    {
        let failure = check(&Flawed(MSet::exactly(7, 3).unwrap(), part), &Entropy).unwrap_err();
        assert_eq!(failure.part, part, "{failure}");
    }
}

#[test]
fn a_missing_constraint_is_caught() {
    // Chains: each component needs the one before it.
    let chains = Explicit::new(12, (0..=12).map(|length| (0..length).collect()).collect()).unwrap();
    let needs = |i: usize| Constraint::at_most([(i, 1.0), (i - 1, -1.0)], 0.0);
    for missing in 0..12 {
        let polytope =
            ByConstraints::new(chains.clone(), (1..12).filter(|&i| i != missing).map(needs))
                .unwrap();
        let blamed = check(&polytope, &Entropy).err().map(|failure| failure.part);
        assert_eq!(blamed, (missing > 0).then_some(Part::Projection));
    }
}
