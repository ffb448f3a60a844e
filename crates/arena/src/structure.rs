use std::borrow::Cow;
use std::sync::Arc;

use learners::decompose::Mixture;
use learners::polytopes::{Convergence, Error, Project, Workspace};
use learners::prelude::*;
use rand::Rng;

/// A polytope with all that the learners here may ask of it.
pub trait AnyPolytope:
    Decompose + Membership + Project<Euclidean> + Project<Entropy> + Project<Tsallis> + Send + Sync
{
}

impl<P> AnyPolytope for P where
    P: Decompose
        + Membership
        + Project<Euclidean>
        + Project<Entropy>
        + Project<Tsallis>
        + Send
        + Sync
{
}

/// A polytope chosen at run time.
#[derive(Clone)]
pub enum Structure {
    /// One of d experts.
    Simplex(Simplex),
    /// Subsets.
    MSet(MSet),
    /// Routes.
    Paths(Paths),
    /// Any other polytope with a projection for each regularizer.
    Custom(Arc<dyn AnyPolytope>),
}

impl Structure {
    fn polytope(&self) -> &(dyn AnyPolytope + 'static) {
        match self {
            Self::Simplex(polytope) => polytope,
            Self::MSet(polytope) => polytope,
            Self::Paths(polytope) => polytope,
            Self::Custom(polytope) => &**polytope,
        }
    }
}

macro_rules! structure_from {
    ($($variant:ident),*) => {$(
        impl From<$variant> for Structure {
            fn from(polytope: $variant) -> Self {
                Self::$variant(polytope)
            }
        }
    )*};
}
structure_from!(Simplex, MSet, Paths);

impl Polytope for Structure {
    fn dimension(&self) -> usize {
        self.polytope().dimension()
    }

    fn size(&self) -> Size {
        self.polytope().size()
    }

    fn argmin(&self, cost: &[f64]) -> Result<Vec<usize>, Error> {
        self.polytope().argmin(cost)
    }

    fn is_hull(&self) -> bool {
        self.polytope().is_hull()
    }

    fn fingerprint(&self) -> Result<u64, Error> {
        self.polytope().fingerprint()
    }
}

impl Membership for Structure {
    fn violation(&self, w: &[f64]) -> Result<f64, Error> {
        self.polytope().violation(w)
    }
}

impl Decompose for Structure {
    fn decompose(&self, w: &[f64]) -> Result<Mixture, Error> {
        self.polytope().decompose(w)
    }

    fn sample(&self, w: &[f64], rng: &mut dyn Rng) -> Result<Vec<usize>, Error> {
        self.polytope().sample(w, rng)
    }

    fn marginals<'w>(&self, w: &'w [f64]) -> Result<Cow<'w, [f64]>, Error> {
        self.polytope().marginals(w)
    }
}

impl<R> Project<R> for Structure
where
    dyn AnyPolytope: Project<R>,
{
    fn project(
        &self,
        regularizer: &R,
        theta: &mut [f64],
        w: &mut [f64],
        workspace: &mut Workspace,
    ) -> Result<Convergence, Error> {
        self.polytope().project(regularizer, theta, w, workspace)
    }
}
