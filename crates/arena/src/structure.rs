use std::borrow::Cow;
use std::sync::Arc;

use learners::decompose::{Mixture, ToTrellis, Trellis};
use learners::polytopes::{Convergence, Error, Project, Workspace};
use learners::prelude::*;
use learners::{Exploration, Explore};
use rand::Rng;

/// A polytope with all that follows from an oracle.
pub trait EuclideanPolytope: Decompose + Membership + Project<Euclidean> + Send + Sync {}

impl<P: Decompose + Membership + Project<Euclidean> + Send + Sync> EuclideanPolytope for P {}

/// A polytope with a projection for every regularizer.
pub trait AnyPolytope: EuclideanPolytope + Project<Entropy> + Project<Tsallis> {}

impl<P: EuclideanPolytope + Project<Entropy> + Project<Tsallis>> AnyPolytope for P {}

/// A polytope chosen at run time. Cloning is cheap.
#[derive(Clone)]
pub enum Structure {
    /// One of d experts.
    Simplex(Simplex),
    /// Subsets.
    MSet(MSet),
    /// Routes.
    Paths(Paths),
    /// Rankings and assignments.
    Assignments(Assignments),
    /// Spanning trees.
    SpanningTrees(SpanningTrees),
    /// A list of concepts.
    Explicit(ByOracle<Explicit>),
    /// Any other polytope with only an oracle, such as a `ByOracle`.
    Oracle(Arc<dyn EuclideanPolytope>),
    /// Any other polytope with every projection, such as a `ByConstraints`.
    Custom(Arc<dyn AnyPolytope>),
    /// Another structure with a way to count its concepts. [`counted_by`](Self::counted_by) makes one.
    Counted(Arc<Structure>, Arc<dyn Explore + Send + Sync>),
}

/// Something that a learner may need of a structure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ability {
    /// It has the projections for entropy and Tsallis, and not only the Euclidean one.
    EveryProjection,
    /// Exponential weights over all of its concepts take polynomial time.
    Counting,
    /// It is no graph with cycles, so its oracle takes negative costs.
    NegativeCosts,
    /// Each of its concepts is one component.
    SingleComponents,
}

impl Structure {
    /// The same structure for `expanded-hedge` and `exp2` too. The `counter` must have the same
    /// concepts, and is usually the polytope itself.
    pub fn counted_by(self, counter: impl Explore + Send + Sync + 'static) -> Self {
        Self::Counted(Arc::new(self), Arc::new(counter))
    }

    /// Whether it has this `ability`.
    pub fn has(&self, ability: Ability) -> bool {
        match ability {
            Ability::EveryProjection => self.with_every_projection().is_ok(),
            Ability::Counting => self.countable().is_ok() && self.is_hull(),
            Ability::NegativeCosts => self.is_hull(),
            Ability::SingleComponents => self.size() == Size::Exactly(1),
        }
    }

    fn polytope(&self) -> &dyn EuclideanPolytope {
        match self {
            Self::Simplex(polytope) => polytope,
            Self::MSet(polytope) => polytope,
            Self::Paths(polytope) => polytope,
            Self::Assignments(polytope) => polytope,
            Self::SpanningTrees(polytope) => polytope,
            Self::Explicit(polytope) => polytope,
            Self::Oracle(polytope) => &**polytope,
            Self::Custom(polytope) => &**polytope,
            Self::Counted(structure, _) => structure.polytope(),
        }
    }

    fn with_every_projection(&self) -> Result<&dyn AnyPolytope, Error> {
        match self {
            Self::Simplex(polytope) => Ok(polytope),
            Self::MSet(polytope) => Ok(polytope),
            Self::Paths(polytope) => Ok(polytope),
            Self::Assignments(polytope) => Ok(polytope),
            Self::SpanningTrees(polytope) => Ok(polytope),
            Self::Custom(polytope) => Ok(&**polytope),
            Self::Counted(structure, _) => structure.with_every_projection(),
            Self::Explicit(_) | Self::Oracle(_) => {
                Err(Error::Unsupported("an oracle alone gives only the Euclidean projection"))
            }
        }
    }

    fn countable(&self) -> Result<&dyn Explore, Error> {
        match self {
            Self::Simplex(polytope) => Ok(polytope),
            Self::MSet(polytope) => Ok(polytope),
            Self::Paths(polytope) => Ok(polytope),
            Self::Explicit(polytope) => Ok(polytope),
            Self::Counted(_, counter) => Ok(&**counter),
            _ => Err(Error::Unsupported(
                "only experts, subsets, acyclic routes and lists can be counted",
            )),
        }
    }
}

macro_rules! structure_from {
    ($($variant:ident($polytope:ty)),*) => {$(
        impl From<$polytope> for Structure {
            fn from(polytope: $polytope) -> Self {
                Self::$variant(polytope)
            }
        }
    )*};
}
structure_from!(Simplex(Simplex), MSet(MSet), Paths(Paths), Assignments(Assignments));
structure_from!(SpanningTrees(SpanningTrees), Explicit(ByOracle<Explicit>));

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

    fn argmin_without(&self, cost: &[f64], barred: &[usize]) -> Result<Vec<usize>, Error> {
        self.polytope().argmin_without(cost, barred)
    }

    fn is_hull(&self) -> bool {
        self.polytope().is_hull()
    }

    fn is_symmetric(&self) -> bool {
        self.polytope().is_symmetric()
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

    fn played<'w>(&self, w: &'w [f64]) -> Result<Cow<'w, [f64]>, Error> {
        self.polytope().played(w)
    }
}

impl ToTrellis for Structure {
    fn trellis(&self) -> Result<Trellis, Error> {
        self.countable()?.trellis()
    }
}

impl Explore for Structure {
    fn exploration(&self, trellis: &Trellis) -> Result<Exploration, learners::Error> {
        self.countable()?.exploration(trellis)
    }
}

macro_rules! project_by {
    ($regularizer:ty, $structure:ident => $polytope:expr) => {
        impl Project<$regularizer> for Structure {
            fn project(
                &self,
                regularizer: &$regularizer,
                theta: &mut [f64],
                w: &mut [f64],
                workspace: &mut Workspace,
            ) -> Result<Convergence, Error> {
                let $structure = self;
                $polytope.project(regularizer, theta, w, workspace)
            }

            fn project_weights(
                &self,
                regularizer: &$regularizer,
                theta: &[f64],
                w: &mut [f64],
                workspace: &mut Workspace,
            ) -> Result<Convergence, Error> {
                let $structure = self;
                $polytope.project_weights(regularizer, theta, w, workspace)
            }

            fn check_available(&self) -> Result<(), Error> {
                let $structure = self;
                Project::<$regularizer>::check_available($polytope)
            }
        }
    };
}
project_by!(Euclidean, structure => structure.polytope());
project_by!(Entropy, structure => structure.with_every_projection()?);
project_by!(Tsallis, structure => structure.with_every_projection()?);
