//! What follows from the oracle alone.

mod corral;

use std::borrow::Cow;

use bregman::Euclidean;
use bregman::vector::Summary;

use self::corral::Corral;
use crate::face::{Face, set_all};
use crate::polytope::forward_polytope;
use crate::project::check_arguments;
use crate::{Convergence, Error, Membership, Polytope, Project, Size, Workspace, checked_argmin};

/// Gives a polytope that has only an oracle its Euclidean projection and a membership check, and in
/// `hedgerow-decompose` its mixtures and samples. That is all that gradient descent needs.
///
/// Both use Wolfe's nearest-point method, a fully corrective Frank-Wolfe. From cold it takes a few
/// times d calls of the oracle and O(d³) time; a projection near the last one takes a few calls.
/// An oracle alone cannot give an exact projection under entropy: add the constraints for that.
///
/// Source: Wolfe, *Finding the Nearest Point in a Polytope* (1976).
///
/// ```
/// use polytopes::{ByOracle, Explicit, Project, Workspace, bregman::Euclidean};
///
/// let menu = ByOracle::new(Explicit::new(3, vec![vec![0, 1], vec![2]])?)?;
/// let mut w = [0.0; 3];
/// menu.project(&Euclidean, &mut [1.0, 1.0, 1.0], &mut w, &mut Workspace::default())?;
/// assert!((w[0] - 2.0 / 3.0).abs() < 1e-12);
/// # Ok::<(), polytopes::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct ByOracle<P> {
    polytope: P,
    fingerprint: u64,
}

impl<P: Polytope> ByOracle<P> {
    /// Wraps `polytope`, whose oracle must take costs of any sign.
    pub fn new(polytope: P) -> Result<Self, Error> {
        check_oracle(&polytope)?;
        Ok(Self { fingerprint: polytope.fingerprint()?, polytope })
    }

    /// The polytope inside.
    pub fn inner(&self) -> &P {
        &self.polytope
    }
}

/// Checks what an adapter needs of the polytope that it wraps.
pub(crate) fn check_oracle(polytope: &impl Polytope) -> Result<(), Error> {
    crate::polytope::check_dimension(polytope.dimension())?;
    if !polytope.is_hull() {
        return Err(Error::Unsupported("the oracle must take costs of any sign"));
    }
    // An oracle that maximizes would make every regret look good.
    let cost: Vec<f64> = (0..polytope.dimension()).map(|i| (i as f64 + 1.0).sqrt()).collect();
    let cost_of = |asked: &[f64]| {
        Ok::<f64, Error>(checked_argmin(polytope, asked)?.iter().map(|&i| cost[i]).sum())
    };
    if cost_of(&cost)? > cost_of(&cost.iter().map(|cost| -cost).collect::<Vec<_>>())? * (1.0 + 1e-9)
    {
        return Err(Error::Unsupported(
            "the oracle must return a concept of least cost, not of greatest",
        ));
    }
    Ok(())
}

forward_polytope!(ByOracle);

/// The point of the concepts' hull that is nearest to `target`, as (probability, concept) terms.
/// There are at most d + 1, as in Carathéodory's theorem. Also the largest distance in a component.
///
/// The method, its cost and its source are those of [`ByOracle`].
///
/// ```
/// let (terms, distance) = polytopes::nearest_mixture(&polytopes::Simplex::new(2)?, &[1.0, 1.0])?;
/// assert!(terms.len() == 2 && (terms[0].0 - 0.5).abs() < 1e-12);
/// assert!((distance - 0.5).abs() < 1e-12);
/// # Ok::<(), polytopes::Error>(())
/// ```
pub fn nearest_mixture<P: Polytope + ?Sized>(
    polytope: &P,
    target: &[f64],
) -> Result<(Terms, f64), Error> {
    check_target(target, Summary::of_finite(target, polytope.dimension())?)?;
    let mut corral = Corral::default();
    corral.approach(polytope, target)?;
    let distance = corral
        .point(target.len())
        .iter()
        .zip(target)
        .fold(0.0, |most, (x, t)| (x - t).abs().max(most));
    Ok((corral.terms, distance))
}

type Terms = Vec<(f64, Vec<usize>)>;

fn check_target(target: &[f64], summary: Summary) -> Result<(), Error> {
    if summary.magnitude() > 1e200 {
        bregman::Error::check_each(target, "between -1e200 and 1e200", |t| t.abs() <= 1e200)?;
    }
    Ok(())
}

impl<P: Polytope> Membership for ByOracle<P> {
    fn violation(&self, w: &[f64]) -> Result<f64, Error> {
        // A 0/1 vector is a concept if the oracle finds it, which takes one call.
        if w.iter().all(|&w| w == 0.0 || w == 1.0) {
            let cost: Vec<f64> = w.iter().map(|w| 1.0 - 2.0 * w).collect();
            if self.argmin(&cost)?.iter().map(|&i| cost[i]).sum::<f64>() == -w.iter().sum::<f64>() {
                return Ok(0.0);
            }
        }
        Ok(nearest_mixture(self, w)?.1)
    }
}

impl<P: Polytope> Project<Euclidean> for ByOracle<P> {
    fn project(
        &self,
        _: &Euclidean,
        theta: &mut [f64],
        w: &mut [f64],
        workspace: &mut Workspace,
    ) -> Result<Convergence, Error> {
        let summary = check_arguments(theta, w, self.dimension())?;
        let mut barred = Vec::new();
        let mut target = Cow::Borrowed(&*theta);
        if summary.low == f64::NEG_INFINITY {
            barred.extend((0..theta.len()).filter(|&i| theta[i] == f64::NEG_INFINITY));
            set_all(target.to_mut(), &barred, 0.0);
        }
        check_target(&target, Summary::of(&target))?;

        let face = Face { polytope: self, barred: &barred };
        let fingerprint = face.fingerprint()?;
        let (owner, corral) = workspace.state::<(u64, Corral)>();
        if std::mem::replace(owner, fingerprint) != fingerprint {
            *corral = Corral::default();
        }
        let convergence = corral.approach(&face, &target)?;
        w.copy_from_slice(&corral.point(w.len()));
        theta.copy_from_slice(w);
        set_all(theta, &barred, f64::NEG_INFINITY);
        Ok(convergence)
    }
}
