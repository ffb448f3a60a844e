use std::any::Any;

use bregman::vector::Summary;
use dyn_clone::DynClone;

use crate::Error;

/// A convex set with a Bregman projection for the regularizer `R`.
pub trait Project<R> {
    /// Writes to `w` the point of the set that minimizes R(w) − ⟨`theta`, w⟩, and replaces `theta`
    /// by the dual of that point.
    ///
    /// `theta` is the **dual** of the point to project: its log weights, for entropy. So a weight
    /// of e⁻⁵⁰⁰⁰, which is 0 in `w`, is not forgotten. An entry of −∞ holds its weight at 0. After
    /// an error, `theta` and `w` are as they were.
    fn project(
        &self,
        regularizer: &R,
        theta: &mut [f64],
        w: &mut [f64],
        workspace: &mut Workspace,
    ) -> Result<Convergence, Error>;

    /// Writes the same `w`, and leaves `theta` alone. Some sets do that faster.
    fn project_weights(
        &self,
        regularizer: &R,
        theta: &[f64],
        w: &mut [f64],
        workspace: &mut Workspace,
    ) -> Result<Convergence, Error> {
        let mut dual = std::mem::take(&mut workspace.dual);
        theta.clone_into(&mut dual);
        let result = self.project(regularizer, &mut dual, w, workspace);
        workspace.dual = dual;
        result
    }

    /// Gives the error that every projection would, where a set that is chosen at run time has none for
    /// this regularizer. A learner that puts off its first projection asks this when it is built.
    fn check_available(&self) -> Result<(), Error> {
        Ok(())
    }

    /// Whether costs can pull a point only so far. False for the whole space.
    fn is_bounded(&self) -> bool {
        true
    }
}

/// How an iterative projection ended. A direct one reports the default: zeros.
///
/// The projections that shift and clip count as direct. If one of them cannot reach its total, as
/// under a regularizer whose weights jump, the residual says by how much it is off.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Convergence {
    /// The most by which an optimality condition is still broken.
    pub residual: f64,
    /// The iterations spent.
    pub iterations: usize,
}

trait Stored: Any + DynClone + Send + Sync {}
impl<T: Any + Clone + Send + Sync> Stored for T {}
dyn_clone::clone_trait_object!(Stored);

/// Scratch space and warm starts, kept from one projection to the next.
///
/// Any workspace works with any set. It affects the speed, and the answer only within the
/// projection's tolerance.
#[derive(Clone, Default)]
pub struct Workspace {
    stored: Option<Box<dyn Stored>>,
    trend: f64,
    dual: Vec<f64>,
}

impl Workspace {
    /// Announces that the next `theta` is close to `factor` times the last one **passed in**, as in
    /// lazy mirror descent. Otherwise it is taken to be close to the last one left behind.
    pub fn set_trend(&mut self, factor: f64) {
        self.trend = if factor.is_finite() { factor.max(0.0) } else { 0.0 };
    }

    /// For projections: the factor announced since the last call, or 0.
    pub fn take_trend(&mut self) -> f64 {
        std::mem::take(&mut self.trend)
    }

    /// For projections: the `T` left here last time, or a new one.
    pub fn state<T: Any + Clone + Default + Send + Sync>(&mut self) -> &mut T {
        self.stored.take_if(|stored| !(&**stored as &dyn Any).is::<T>());
        let stored: &mut dyn Any = &mut **self.stored.get_or_insert_with(|| Box::new(T::default()));
        stored.downcast_mut().expect("a state of any other type was just dropped")
    }
}

impl std::fmt::Debug for Workspace {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Workspace").finish_non_exhaustive()
    }
}

/// The dual point that one of the two methods of [`Project`] was given.
pub(crate) enum Theta<'a> {
    Kept(&'a [f64]),
    Replaced(&'a mut [f64]),
}

impl std::ops::Deref for Theta<'_> {
    type Target = [f64];

    #[inline]
    fn deref(&self) -> &[f64] {
        match self {
            Self::Kept(theta) => theta,
            Self::Replaced(theta) => theta,
        }
    }
}

/// Writes both methods of [`Project`], for every separable regularizer, from one body on a [`Theta`].
macro_rules! project_separable {
    ($set:ty, |$this:ident, $r:ident, $theta:ident, $w:ident, $workspace:ident| $body:expr) => {
        impl<R: bregman::Separable> crate::Project<R> for $set {
            crate::project::project_separable!(
                @project, &mut [f64], Replaced, $this, $r, $theta, $w, $workspace, $body
            );
            crate::project::project_separable!(
                @project_weights, &[f64], Kept, $this, $r, $theta, $w, $workspace, $body
            );
        }
    };
    (@$name:ident, $slice:ty, $kind:ident,
     $this:ident, $r:ident, $theta:ident, $w:ident, $workspace:ident, $body:expr) => {
        fn $name(
            &$this,
            $r: &R,
            $theta: $slice,
            $w: &mut [f64],
            $workspace: &mut crate::Workspace,
        ) -> Result<crate::Convergence, crate::Error> {
            let $theta = crate::project::Theta::$kind($theta);
            $body
        }
    };
}
pub(crate) use project_separable;

/// Checks the arguments of [`Project::project`] for a set of d components.
#[inline]
pub(crate) fn check_arguments(theta: &[f64], w: &[f64], d: usize) -> Result<Summary, Error> {
    check_summarized(theta, w, d, Summary::of(theta))
}

/// The same, given the summary of `theta`.
#[inline]
pub(crate) fn check_summarized(
    theta: &[f64],
    w: &[f64],
    d: usize,
    summary: Summary,
) -> Result<Summary, Error> {
    bregman::Error::check_length(theta, d)?;
    bregman::Error::check_length(w, d)?;
    if summary.sum.is_nan() || summary.high == f64::INFINITY {
        bregman::Error::check_each(theta, "finite or -inf", |theta| theta < f64::INFINITY)?;
    }
    Ok(summary)
}
