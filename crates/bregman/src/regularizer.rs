use crate::Error;

/// A strictly convex function R that gives mirror descent its geometry.
///
/// `w` and `u` are primal points (weights), and `theta` is a dual point. A point outside the
/// domain is an error, and an error leaves the output untouched. Every
/// [`Separable`](crate::Separable) type is a regularizer.
pub trait Regularizer {
    /// R(w).
    fn value(&self, w: &[f64]) -> Result<f64, Error>;

    /// Writes the gradient of R at `w` to `theta`.
    fn mirror_map(&self, w: &[f64], theta: &mut [f64]) -> Result<(), Error>;

    /// The convex conjugate, R\*(theta) = max over w of ⟨theta, w⟩ − R(w).
    fn conjugate(&self, theta: &[f64]) -> Result<f64, Error>;

    /// Writes the gradient of R\* at `theta` to `w`: the inverse of the mirror map.
    fn conjugate_map(&self, theta: &[f64], w: &mut [f64]) -> Result<(), Error>;

    /// The Bregman divergence D(u | w) = R(u) − R(w) − ⟨∇R(w), u − w⟩, which may be infinite.
    fn divergence(&self, u: &[f64], w: &[f64]) -> Result<f64, Error>;

    /// Writes to `next` the u that minimizes `step` ⟨`loss`, u⟩ + D(u | `w`), with no constraint.
    fn proximal_step(
        &self,
        w: &[f64],
        loss: &[f64],
        step: f64,
        next: &mut [f64],
    ) -> Result<(), Error> {
        Error::check_length(loss, w.len())?;
        Error::check_each(loss, "finite, also times the step", |l| (step * l).is_finite())?;
        let mut theta = vec![0.0; w.len()];
        self.mirror_map(w, &mut theta)?;
        for (theta, l) in theta.iter_mut().zip(loss) {
            *theta -= step * l;
        }
        self.conjugate_map(&theta, next)
    }
}
