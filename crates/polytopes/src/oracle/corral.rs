use bregman::vector::{Summary, add_scaled, dot};

use crate::offset::without_offset;
use crate::{Convergence, Error, Polytope, Termination, checked_argmin};

/// Wolfe's method for the nearest point of a polytope that is known only through its oracle.
///
/// It holds a point as a mixture of affinely independent concepts, the *corral*. Each cycle adds the
/// concept that lies most toward the target, moves to the nearest point of the corral's affine hull,
/// and drops the concepts whose share would turn negative on the way.
#[derive(Clone, Debug, Default)]
pub(super) struct Corral {
    pub(super) terms: Vec<(f64, Vec<usize>)>,
    /// The columns of a QR factorization of the concepts' vectors, each with a 1 appended. It does
    /// not involve the target, so it is well conditioned and serves the next call too.
    q: Vec<Vec<f64>>,
    r: Vec<Vec<f64>>,
    rotations: usize,
}

impl Corral {
    /// Moves to the point nearest to `target`, and reports the calls of the oracle and the last
    /// Frank-Wolfe gap.
    pub(super) fn approach<P: Polytope + ?Sized>(
        &mut self,
        polytope: &P,
        target: &[f64],
    ) -> Result<Convergence, Error> {
        let d = target.len();
        let target = &*without_offset(polytope.size(), target, &[]);
        if self.rotations > 50 * (d + 1) {
            // Rounding builds up in the rotations, so factor again now and then.
            for (share, concept) in std::mem::take(self).terms {
                self.add(share, concept, d);
            }
        }
        if self.terms.is_empty() {
            self.add(
                1.0,
                checked_argmin(polytope, &target.iter().map(|t| -t).collect::<Vec<_>>())?,
                d,
            );
        }
        self.settle(target);
        let (limit, mut gap, mut doubtful) = (1000 + 100 * d, 0.0, 0);
        for calls in 0..limit {
            let point = self.point(d);
            let mut cost: Vec<f64> = point.iter().zip(target).map(|(x, t)| x - t).collect();
            let distance = Summary::of(&cost).magnitude();
            if distance <= 1e-12 {
                return Ok(Convergence { residual: distance, iterations: calls });
            }
            // In exact arithmetic this is orthogonal to the corral. Making it so again keeps the
            // direction accurate when the distance is tiny.
            for cost in &mut cost {
                *cost /= distance;
            }
            cost.push(-dot(&cost, &point));
            self.orthogonalize(&mut cost);
            let concept = checked_argmin(polytope, &cost[..d])?;
            gap = -concept.iter().fold(cost[d], |sum, &i| sum + cost[i]);
            // A gap near rounding may be real, or may lead round and round. A concept that does not
            // keep its place shows that only rounding is left.
            let rounding = 1e-15 * (1 + concept.len()) as f64;
            doubtful += usize::from(gap * distance.min(1.0) <= 100.0 * rounding);
            if gap <= rounding
                || doubtful > 10 + d
                || !self.add(0.0, concept, d)
                || !self.settle(target)
            {
                return Ok(Convergence {
                    residual: gap.max(0.0) * distance,
                    iterations: calls + 1,
                });
            }
        }
        Err(Error::NotConverged {
            reason: Termination::IterationLimit,
            residual: gap,
            iterations: limit,
        })
    }

    /// The mixture's mean.
    pub(super) fn point(&self, d: usize) -> Vec<f64> {
        let mut point = vec![0.0; d];
        for (share, concept) in &self.terms {
            for &i in concept {
                point[i] += share;
            }
        }
        point
    }

    /// Takes out of `vector` what lies in the corral's span, and returns its coordinates there.
    fn orthogonalize(&self, vector: &mut [f64]) -> Vec<f64> {
        let remove = |q: &Vec<f64>| {
            let along = dot(q, vector);
            add_scaled(vector, -along, q);
            along
        };
        self.q.iter().map(remove).collect()
    }

    /// Adds a concept, unless it is affinely dependent on the others.
    fn add(&mut self, share: f64, concept: Vec<usize>, d: usize) -> bool {
        let mut column = vec![0.0; d + 1];
        for &i in concept.iter().chain([&d]) {
            column[i] = 1.0;
        }
        // Once is not enough to stay orthogonal.
        let mut coordinates = self.orthogonalize(&mut column);
        add_scaled(&mut coordinates, 1.0, &self.orthogonalize(&mut column));
        let length = dot(&column, &column).sqrt();
        if length > 1e-10 {
            for entry in &mut column {
                *entry /= length;
            }
            coordinates.push(length);
            self.q.push(column);
            self.r.push(coordinates);
            self.terms.push((share, concept));
        }
        length > 1e-10
    }

    /// Drops a concept, and rotates R back into a triangle.
    fn remove(&mut self, index: usize) {
        self.terms.remove(index);
        self.r.remove(index);
        for k in index..self.r.len() {
            let length = self.r[k][k].hypot(self.r[k][k + 1]);
            let (cos, sin) = (self.r[k][k] / length, self.r[k][k + 1] / length);
            let rotate = |a: f64, b: f64| (cos * a + sin * b, cos * b - sin * a);
            for r in &mut self.r[k..] {
                (r[k], r[k + 1]) = rotate(r[k], r[k + 1]);
            }
            self.r[k].pop();
            let (left, right) = self.q.split_at_mut(k + 1);
            for (a, b) in left[k].iter_mut().zip(&mut right[0]) {
                (*a, *b) = rotate(*a, *b);
            }
            self.rotations += 1;
        }
        self.q.pop();
    }

    /// The shares, of any sign, of the point of the corral's affine hull that is nearest to `target`.
    fn affine_shares(&self, target: &[f64]) -> Vec<f64> {
        let ones: Vec<f64> = self.q.iter().map(|q| q[target.len()]).collect();
        let mut shares: Vec<f64> = self.q.iter().map(|q| dot(q, target)).collect();
        // The shares must sum to 1. The second pass restores what a huge target cancels.
        for _ in 0..2 {
            let missing = (1.0 - dot(&ones, &shares)) / dot(&ones, &ones);
            add_scaled(&mut shares, missing, &ones);
        }
        for (k, r) in self.r.iter().enumerate().rev() {
            shares[k] /= r[k];
            let share = shares[k];
            add_scaled(&mut shares[..k], -share, r);
        }
        shares
    }

    /// Moves to the nearest point that the corral can reach by dropping concepts. False if the
    /// newest concept never got a share.
    fn settle(&mut self, target: &[f64]) -> bool {
        let mut moved = false;
        while self.terms.len() > 1 {
            let shares = self.affine_shares(target);
            let reach =
                |k: usize| self.terms[k].0 / (self.terms[k].0 - shares[k]).max(f64::MIN_POSITIVE);
            let blocked = (0..shares.len()).filter(|&k| shares[k] <= 0.0).map(|k| (reach(k), k));
            let blocked = blocked.min_by(|a, b| a.0.total_cmp(&b.0));
            let length = blocked.map_or(1.0, |blocked| blocked.0);
            for (term, share) in self.terms.iter_mut().zip(shares) {
                term.0 = (term.0 + length * (share - term.0)).max(0.0);
            }
            moved |= length > 0.0;
            let Some((_, index)) = blocked else { break };
            self.remove(index);
        }
        let total: f64 = self.terms.iter().map(|term| term.0).sum();
        for term in &mut self.terms {
            term.0 = if total > 0.0 { term.0 / total } else { 1.0 };
        }
        moved
    }
}
