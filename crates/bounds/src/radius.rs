//! The radius B of Component Hedge: the greatest relative entropy from its start to a concept.
//!
//! The closed forms hold for the priors that they name. m ln(d/m) is often quoted for every class,
//! but fails when concepts differ in size. [`from_start`] is exact for any start.

use crate::error::{Error, non_negative, require, subset};

/// The exact B for the start point `w`, with one call of the linear oracle.
///
/// KL(C | w) = Σ wᵢ + Σ_{i in C} (−ln wᵢ − 1) is linear in the concept C. `argmin` gets a cost per
/// component and returns the components of a cheapest concept. A component with weight 0 must be in
/// no concept.
///
/// ```
/// let cheapest = |cost: &[f64]| vec![usize::from(cost[1] < cost[0])];
/// let b = bounds::radius::from_start(&[0.75, 0.25], cheapest)?;
/// assert!((b - 4f64.ln()).abs() < 1e-15);
/// # Ok::<(), bounds::Error>(())
/// ```
pub fn from_start(w: &[f64], argmin: impl FnOnce(&[f64]) -> Vec<usize>) -> Result<f64, Error> {
    let mut radius = w.iter().map(|&w| non_negative("a weight", w)).sum::<Result<f64, _>>()?;
    let cost: Vec<f64> = w.iter().map(|&w| if w > 0.0 { w.ln() + 1.0 } else { 0.0 }).collect();
    for i in argmin(&cost) {
        let known = w.get(i).is_some_and(|&w| w > 0.0);
        require(known, "a chosen component", i as f64, "one with a positive weight")?;
        radius -= cost[i];
    }
    Ok(radius.max(0.0))
}

/// m ln(d/m), for sets of exactly m from the prior m/d. With m = 1 these are experts, and with
/// m = n − 1 it bounds the radius of the spanning trees of n nodes and d edges.
pub fn m_sets(d: usize, m: usize) -> Result<f64, Error> {
    let (d, m) = subset(d, m)?;
    Ok(m * (d / m).ln())
}

/// k ln n, for filling k slots from n items, from the prior 1/n.
pub fn assignments(k: usize, n: usize) -> Result<f64, Error> {
    let (n, k) = subset(n, k)?;
    Ok(k * n.ln())
}

/// m max(1, ln(d/m)), for any class with at most m components, from the prior m/d.
pub fn at_most(d: usize, m: usize) -> Result<f64, Error> {
    Ok(m_sets(d, m)?.max(m as f64))
}

/// k ln d − k + 1, for the paths of at most k edges in a graph of d ≥ 3 edges, from the prior 1/d.
/// The graph may have cycles.
pub fn paths(d: usize, k: usize) -> Result<f64, Error> {
    let (d, k) = subset(d, k)?;
    require(d >= 3.0, "d", d, "at least 3")?;
    Ok(k * d.ln() - k + 1.0)
}
