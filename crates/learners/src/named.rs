//! The famous learners, as settings of [`MirrorDescent`].

use bregman::{Entropy, Euclidean, Separable};
use polytopes::{Polytope, Project, Simplex};

use crate::{Error, Form, MirrorDescent, Options};

/// Hedge on `experts` experts: weights in proportion to e^(−step · total loss).
///
/// With the default step it is AdaHedge, and takes any finite losses. If rₜ is the range of round t's
/// losses, its regret on d experts is at most √(ln d · Σ rₜ²) + 2 max rₜ. With a horizon, on losses in
/// \[0, 1\], it is at most √(T ln d / 2). A round takes O(d) time.
///
/// Sources: Freund and Schapire, *A Decision-Theoretic Generalization of On-Line Learning and an
/// Application to Boosting* (1997); de Rooij, van Erven, Grünwald and Koolen, *Follow the Leader If
/// You Can, Hedge If You Must* (2014).
///
/// ```
/// use learners::prelude::*;
///
/// let mut learner = hedge(2, Options::default().step(Step::Fixed(3f64.ln())))?;
/// learner.update(&[0.0, 1.0])?;
/// assert!((learner.weights()[0] - 0.75).abs() < 1e-15);
/// # Ok::<(), learners::Error>(())
/// ```
pub fn hedge(experts: usize, options: Options) -> Result<MirrorDescent<Entropy, Simplex>, Error> {
    component_hedge(Simplex::new(experts)?, options)
}

/// Component Hedge: multiply each component's weight by e^(−step · loss), then project in relative
/// entropy.
///
/// With the default step it takes losses of any size and sign, except that a graph with cycles takes
/// no negative ones. On losses in \[0, 1\] and concepts of m components, its regret is at most
/// √(BmT) + 2m, or √(BmT/2) with a horizon, for the [radius](bounds::radius) B. It keeps d weights
/// however many concepts there are, and a round costs one projection, and a second from a warm start
/// for the certificate.
///
/// Sources: Koolen, Warmuth and Kivinen, *Hedging Structured Concepts* (2010). The default step
/// follows Orabona and Pál, *Scale-Free Online Learning* (2018).
///
/// ```
/// use learners::prelude::*;
///
/// let options = Options::default().step(Step::Fixed(1.0));
/// let mut learner = component_hedge(MSet::exactly(3, 2)?, options)?;
/// learner.update(&[0.0, 9.0, 9.0])?;
/// assert!(learner.weights()[0] == 1.0 && (learner.weights()[1] - 0.5).abs() < 1e-12);
/// # Ok::<(), learners::Error>(())
/// ```
pub fn component_hedge<P>(polytope: P, options: Options) -> Result<MirrorDescent<Entropy, P>, Error>
where
    P: Polytope + Project<Entropy>,
{
    MirrorDescent::new(Entropy, polytope, options)
}

/// Online gradient descent: subtract step · loss, then project in Euclidean distance.
///
/// The default step is D/√(2S), for D the polytope's diameter and S the sum of the losses' squared
/// norms. Its regret is then at most D√(2S), for losses of any size and sign. On a graph with cycles
/// it runs, but without a guarantee. A round costs one projection.
///
/// Source: Zinkevich, *Online Convex Programming and Generalized Infinitesimal Gradient Ascent*
/// (2003). docs/bounds.md has the proof for this step.
///
/// ```
/// use learners::prelude::*;
///
/// let mut learner = gradient_descent(Simplex::new(2)?, Options::default().step(Step::Fixed(0.5)))?;
/// learner.update(&[0.0, 1.0])?;
/// assert_eq!(learner.weights(), [0.75, 0.25]);
/// # Ok::<(), learners::Error>(())
/// ```
pub fn gradient_descent<P>(
    polytope: P,
    options: Options,
) -> Result<MirrorDescent<Euclidean, P>, Error>
where
    P: Polytope + Project<Euclidean>,
{
    let form = options.form.unwrap_or(Form::Active);
    MirrorDescent::new(Euclidean, polytope, options.form(form))
}

/// Follow the regularized leader: play the point that minimizes step · ⟨total losses, w⟩ plus the
/// divergence from the prior. It is the lazy form of mirror descent.
///
/// The default step needs a regularizer that is finite at 0. Its regret is then at most twice the sum
/// of the rounds' *gaps*, which docs/bounds.md defines. A round costs one projection, and a second
/// where the gap has no closed form.
///
/// Source of the default step: AdaFTRL, in Orabona and Pál, *Scale-Free Online Learning* (2018).
///
/// ```
/// use learners::prelude::*;
///
/// let mut learner = regularized_leader(Tsallis, Simplex::new(2)?, Options::default())?;
/// learner.update(&[0.0, 1.0])?;
/// learner.update(&[1.0, 0.0])?;
/// assert!((learner.weights()[0] - 0.5).abs() < 1e-12);
/// # Ok::<(), learners::Error>(())
/// ```
pub fn regularized_leader<R: Separable, P: Polytope + Project<R>>(
    regularizer: R,
    polytope: P,
    options: Options,
) -> Result<MirrorDescent<R, P>, Error> {
    if options.form == Some(Form::Active) {
        return Err(Error::UnusedOption("the active form"));
    }
    MirrorDescent::new(regularizer, polytope, options.form(Form::Lazy))
}
