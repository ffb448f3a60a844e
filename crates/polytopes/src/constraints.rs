use std::collections::BTreeMap;
use std::sync::Arc;

use bregman::Separable;
use bregman::vector::Summary;

use crate::newton::{self, Problem, Rows, SparseRows};
use crate::oracle::check_oracle;
use crate::polytope::forward_polytope;
use crate::{Convergence, Error, Membership, Polytope, Project, Size, Workspace, checked_argmin};

/// A linear equality or inequality on the weights.
#[derive(Clone, Debug, PartialEq)]
pub struct Constraint {
    terms: BTreeMap<usize, f64>,
    bound: f64,
    equality: bool,
}

impl Constraint {
    /// Σ coefficient · w\[component\] = `bound`, over the (component, coefficient) `terms`.
    pub fn equal(terms: impl IntoIterator<Item = (usize, f64)>, bound: f64) -> Self {
        let mut merged = BTreeMap::new();
        for (i, coefficient) in terms {
            *merged.entry(i).or_insert(0.0) += coefficient;
        }
        Self { terms: merged, bound, equality: true }
    }

    /// The same sum is at most `bound`.
    pub fn at_most(terms: impl IntoIterator<Item = (usize, f64)>, bound: f64) -> Self {
        Self { equality: false, ..Self::equal(terms, bound) }
    }

    /// The same sum is at least `bound`.
    pub fn at_least(terms: impl IntoIterator<Item = (usize, f64)>, bound: f64) -> Self {
        Self::at_most(terms.into_iter().map(|(i, coefficient)| (i, -coefficient)), -bound)
    }
}

/// Gives a polytope with known constraints its projection for every separable regularizer, and so
/// Component Hedge. Mixtures and samples come from the oracle, as for [`ByOracle`](crate::ByOracle).
///
/// The constraints, with 0 ≤ w ≤ 1 taken for granted, must describe exactly the hull of the
/// concepts. Redundant ones are fine. For constraints A and b, the answer has the dual point
/// θ + A′y. A damped Newton method finds the multipliers y, as for `Paths`: a step costs at most one
/// sparse Cholesky factorization, with a row for each constraint.
///
/// ```
/// use polytopes::{ByConstraints, Constraint, MSet, Project, Workspace, bregman::Entropy};
///
/// let pairs = ByConstraints::new(MSet::exactly(3, 2)?, [Constraint::equal((0..3).map(|i| (i, 1.0)), 2.0)])?;
/// let mut w = [0.0; 3];
/// pairs.project(&Entropy, &mut [5.0, 0.0, 0.0], &mut w, &mut Workspace::default())?;
/// assert!((w[0] - 1.0).abs() < 1e-8 && (w[1] - 0.5).abs() < 1e-8);
/// # Ok::<(), polytopes::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct ByConstraints<P> {
    polytope: P,
    rows: Arc<SparseRows>,
    fingerprint: u64,
    tolerance: f64,
}

impl<P: Polytope> ByConstraints<P> {
    /// Wraps `polytope`. Every component must be in some concept, or no point would be strictly
    /// positive, as entropy needs. Checking that takes up to d calls of the oracle.
    pub fn new(
        polytope: P,
        constraints: impl IntoIterator<Item = Constraint>,
    ) -> Result<Self, Error> {
        check_oracle(&polytope)?;
        let rows = Arc::new(to_rows(polytope.dimension(), constraints.into_iter().collect())?);
        check_positive_point(&polytope, &rows)?;
        Ok(Self {
            fingerprint: polytope.fingerprint()?,
            polytope,
            rows,
            tolerance: newton::DEFAULT_TOLERANCE,
        })
    }

    /// Sets the error that a projection may leave in a constraint, relative to its largest
    /// coefficient: from 1e-14 to the default, 1e-9.
    pub fn with_tolerance(self, tolerance: f64) -> Result<Self, Error> {
        Ok(Self { tolerance: newton::check_tolerance(tolerance)?, ..self })
    }

    /// The polytope inside.
    pub fn inner(&self) -> &P {
        &self.polytope
    }
}

fn to_rows(d: usize, mut constraints: Vec<Constraint>) -> Result<SparseRows, Error> {
    let mut capped = vec![false; d];
    for Constraint { terms, bound, .. } in &constraints {
        Error::require(bound.is_finite(), "a constraint's bound", *bound, "finite")?;
        let packing = terms.values().all(|&coefficient| coefficient >= 0.0);
        for (&i, &coefficient) in terms {
            Error::require(i < d, "a constraint's component", i as f64, "below d")?;
            Error::require(coefficient.is_finite(), "a coefficient", coefficient, "finite")?;
            capped[i] |= packing && coefficient > 0.0 && coefficient >= *bound;
        }
    }
    constraints
        .extend((0..d).filter(|&i| !capped[i]).map(|i| Constraint::at_most([(i, 1.0)], 1.0)));
    constraints.sort_by_key(|constraint| !constraint.equality);
    let (mut entries, mut bounds) = (Vec::new(), Vec::new());
    for (row, Constraint { terms, bound, .. }) in constraints.iter().enumerate() {
        let scale =
            terms.values().map(|a| a.abs()).filter(|&a| a > 0.0).reduce(f64::max).unwrap_or(1.0);
        entries.extend(terms.iter().map(|(&i, coefficient)| (row, i, coefficient / scale)));
        bounds.push(bound / scale);
    }
    SparseRows::new(entries, d, bounds, constraints.iter().filter(|c| c.equality).count())
}

/// Covers the components with concepts that keep the constraints. Their mean is strictly positive.
fn check_positive_point(polytope: &impl Polytope, rows: &SparseRows) -> Result<(), Error> {
    let mut cost = vec![-1.0; polytope.dimension()];
    while let Some(component) = cost.iter().position(|&cost| cost < 0.0) {
        let concept = checked_argmin(polytope, &cost)?;
        if concept.iter().all(|&i| cost[i] == 0.0) {
            return Err(Error::NoPositivePoint { component });
        }
        let mut vertex = vec![0.0; cost.len()];
        for &i in &concept {
            vertex[i] = 1.0;
            cost[i] = 0.0;
        }
        if rows.violation(&vertex) > 1e-10 {
            return Err(Error::Inconsistent { concept });
        }
    }
    Ok(())
}

forward_polytope!(ByConstraints);

impl<P: Polytope> Membership for ByConstraints<P> {
    fn violation(&self, w: &[f64]) -> Result<f64, Error> {
        let negative = -Summary::of_finite(w, self.dimension())?.low;
        Ok(self.rows.violation(w).max(negative))
    }
}

impl<P: Polytope> Problem for ByConstraints<P> {
    type Rows = SparseRows;
    const REDUCES: bool = false;

    fn rows(&self) -> &SparseRows {
        &self.rows
    }

    fn unusable(&self) -> &[usize] {
        &[]
    }

    fn tolerance(&self) -> f64 {
        self.tolerance
    }
}

impl<R: Separable, P: Polytope> Project<R> for ByConstraints<P> {
    fn project(
        &self,
        regularizer: &R,
        theta: &mut [f64],
        w: &mut [f64],
        workspace: &mut Workspace,
    ) -> Result<Convergence, Error> {
        newton::project(self, regularizer, crate::project::Theta::Replaced(theta), w, workspace)
    }
}
