use crate::{Family, Separable};

/// R(w) = ½ Σ wᵢ², on all of space. Mirror descent with it is gradient descent.
///
/// Its mirror map is the identity, and its divergence is half the squared distance. Each function
/// takes O(d) time.
///
/// ```
/// use bregman::{Euclidean, Regularizer};
///
/// assert_eq!(Euclidean.divergence(&[3.0, 0.0], &[0.0, -4.0])?, 12.5);
/// # Ok::<(), bregman::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Euclidean;

impl Separable for Euclidean {
    const FAMILY: Family = Family::Euclidean;

    #[inline]
    fn term(&self, w: f64) -> f64 {
        0.5 * w * w
    }

    #[inline]
    fn dual(&self, w: f64) -> f64 {
        w
    }

    #[inline]
    fn weight(&self, theta: f64) -> f64 {
        theta
    }

    #[inline]
    fn slope(&self, _: f64) -> f64 {
        1.0
    }

    fn divergence_term(&self, u: f64, w: f64) -> f64 {
        self.term(u - w)
    }
}
