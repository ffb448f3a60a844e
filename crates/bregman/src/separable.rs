use crate::lanes::{self, Lanes, prelude::*};
use crate::{Error, Regularizer, vectorized};

/// Which regularizer a type is. It selects closed forms, vector code and theorems.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Family {
    /// [`Euclidean`](crate::Euclidean).
    Euclidean,
    /// [`Entropy`](crate::Entropy).
    Entropy,
    /// [`Tsallis`](crate::Tsallis).
    Tsallis,
    /// Any regularizer defined elsewhere.
    Other,
}

/// A regularizer of the form R(w) = Σ r(wᵢ), given by scalar functions.
///
/// r must be strictly convex and smooth on all positive weights.
///
/// ```
/// use bregman::{Regularizer, Separable};
///
/// /// The log barrier, r(w) = −ln w.
/// struct Burg;
///
/// impl Separable for Burg {
///     fn term(&self, w: f64) -> f64 { -w.ln() }
///     fn dual(&self, w: f64) -> f64 { -1.0 / w }
///     fn weight(&self, theta: f64) -> f64 { -1.0 / theta }
///     fn slope(&self, w: f64) -> f64 { w * w }
/// }
///
/// assert!((Burg.divergence(&[2.0], &[1.0])? - (1.0 - 2f64.ln())).abs() < 1e-15);
/// # Ok::<(), bregman::Error>(())
/// ```
pub trait Separable {
    /// Leave this as it is: the other values promise the exact formulas of this crate's types.
    const FAMILY: Family = Family::Other;

    /// r(w), or NaN outside the domain.
    fn term(&self, w: f64) -> f64;

    /// The mirror map r′(w). At 0 it is the limit, which may be −∞.
    fn dual(&self, w: f64) -> f64;

    /// The inverse of [`dual`](Self::dual).
    fn weight(&self, theta: f64) -> f64;

    /// The derivative of [`weight`](Self::weight) at the point whose weight is `w`: 1 / r″(w).
    fn slope(&self, w: f64) -> f64;

    /// One component's share of the divergence D(u | w).
    fn divergence_term(&self, u: f64, w: f64) -> f64 {
        if u == w {
            return 0.0;
        }
        (self.term(u) - self.term(w) - self.dual(w) * (u - w)).max(0.0)
    }

    /// [`weight`](Self::weight) on every lane.
    #[doc(hidden)]
    #[inline(always)]
    fn weight_lanes<S: Simd>(&self, theta: Lanes<S>) -> Lanes<S> {
        lanes::map(theta, |theta| self.weight(theta))
    }

    /// [`dual`](Self::dual) on every lane.
    #[doc(hidden)]
    #[inline(always)]
    fn dual_lanes<S: Simd>(&self, w: Lanes<S>) -> Lanes<S> {
        lanes::map(w, |w| self.dual(w))
    }
}

fn check_primal(r: &impl Separable, w: &[f64]) -> Result<(), Error> {
    Error::check_each(w, "in the regularizer's domain", |w| w.is_finite() && !r.term(w).is_nan())
}

fn check_dual(r: &impl Separable, theta: &[f64]) -> Result<(), Error> {
    // The mirror map is increasing, so its image is an interval.
    let ceiling = r.dual(f64::MAX);
    let zero = r.dual(0.0);
    Error::check_each(theta, "the dual of a finite weight", |theta| {
        theta == zero || (theta.is_finite() && theta <= ceiling)
    })
}

impl<R: Separable> Regularizer for R {
    fn value(&self, w: &[f64]) -> Result<f64, Error> {
        check_primal(self, w)?;
        Ok(w.iter().map(|&w| self.term(w)).sum())
    }

    fn mirror_map(&self, w: &[f64], theta: &mut [f64]) -> Result<(), Error> {
        Error::check_length(theta, w.len())?;
        check_primal(self, w)?;
        vectorized!(simd => lanes::sweep(simd, [w], [theta], #[inline(always)] |[w], [theta], _| {
            *theta = self.dual_lanes(w);
        }));
        Ok(())
    }

    fn conjugate(&self, theta: &[f64]) -> Result<f64, Error> {
        check_dual(self, theta)?;
        let term = |&theta: &f64| match self.weight(theta) {
            0.0 => -self.term(0.0),
            w => theta * w - self.term(w),
        };
        Ok(theta.iter().map(term).sum())
    }

    fn conjugate_map(&self, theta: &[f64], w: &mut [f64]) -> Result<(), Error> {
        Error::check_length(w, theta.len())?;
        check_dual(self, theta)?;
        vectorized!(simd => lanes::sweep(simd, [theta], [w], #[inline(always)] |[theta], [w], _| {
            *w = self.weight_lanes(theta);
        }));
        Ok(())
    }

    fn divergence(&self, u: &[f64], w: &[f64]) -> Result<f64, Error> {
        Error::check_length(w, u.len())?;
        check_primal(self, u)?;
        check_primal(self, w)?;
        Ok(u.iter().zip(w).map(|(&u, &w)| self.divergence_term(u, w)).sum())
    }
}
