use std::sync::Arc;

use crate::fingerprint::of_indices;
use crate::offset::without_offset;
use crate::polytope::{check_dimension, check_distinct, check_summable};
use crate::{Error, Polytope, Size};

/// A list of concepts. Wrap it in [`ByOracle`](crate::ByOracle) to project on it.
///
/// The oracle tries each in turn, in time proportional to their total size. Cloning is cheap.
///
/// ```
/// use polytopes::{Explicit, Polytope};
///
/// let menu = Explicit::new(3, vec![vec![0, 1], vec![2]])?;
/// assert_eq!(menu.argmin(&[1.0, 1.0, 3.0])?, [0, 1]);
/// # Ok::<(), polytopes::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Explicit {
    d: usize,
    size: Size,
    concepts: Arc<[Vec<usize>]>,
}

impl Explicit {
    /// The `concepts`, each a list of distinct components below `d`.
    pub fn new(d: usize, concepts: Vec<Vec<usize>>) -> Result<Self, Error> {
        check_dimension(d)?;
        let most = concepts
            .iter()
            .map(Vec::len)
            .max()
            .ok_or(Error::Empty("the list of concepts is empty"))?;
        for concept in &concepts {
            check_distinct(concept, d, "a component")?;
        }
        let equal = concepts.iter().all(|concept| concept.len() == most);
        Ok(Self {
            d,
            size: if equal { Size::Exactly(most) } else { Size::AtMost(most) },
            concepts: concepts.into(),
        })
    }

    /// The concepts.
    pub fn concepts(&self) -> &[Vec<usize>] {
        &self.concepts
    }
}

impl Polytope for Explicit {
    fn dimension(&self) -> usize {
        self.d
    }

    fn size(&self) -> Size {
        self.size
    }

    /// Ties go to the first in the list.
    fn argmin(&self, cost: &[f64]) -> Result<Vec<usize>, Error> {
        check_summable(cost, self.d)?;
        let cost = without_offset(self.size, cost, &[]);
        let priced = self
            .concepts
            .iter()
            .map(|concept| (concept.iter().fold(0.0, |sum, &i| sum + cost[i]), concept));
        Ok(priced.min_by(|a, b| a.0.total_cmp(&b.0)).map(|best| best.1.clone()).unwrap_or_default())
    }

    fn fingerprint(&self) -> Result<u64, Error> {
        let ended =
            self.concepts.iter().flat_map(|concept| concept.iter().copied().chain([self.d]));
        Ok(of_indices("explicit", ended))
    }
}
