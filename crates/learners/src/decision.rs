use crate::Error;

/// A chosen concept, with the probability that each of its components had at the draw.
#[derive(Debug, PartialEq)]
pub struct Decision {
    components: Vec<usize>,
    probabilities: Vec<f64>,
}

impl Decision {
    /// For a learner of your own: `components`, drawn with these `marginals` of all components.
    pub fn new(components: Vec<usize>, marginals: &[f64]) -> Result<Self, Error> {
        let probability = |&i: &usize| match marginals.get(i) {
            // A projection's tolerance may leave a forced component a hair above 1.
            Some(&p) if p > 0.0 && p <= 1.0 + 1e3 * decompose::SLACK => Ok(p.min(1.0)),
            other => {
                let value = other.copied().unwrap_or(f64::NAN);
                let expected = "a probability above 0, since it was drawn";
                Err(bregman::Error::Value { component: i, value, expected })
            }
        };
        let probabilities = components.iter().map(probability).collect::<Result<_, _>>()?;
        Ok(Self { components, probabilities })
    }

    /// The chosen components. A route's edges are in travel order.
    pub fn components(&self) -> &[usize] {
        &self.components
    }

    /// The probability that each of [`components`](Self::components) had of being chosen.
    pub fn probabilities(&self) -> &[f64] {
        &self.probabilities
    }
}
