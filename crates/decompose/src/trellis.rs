use polytopes::{ByOracle, Explicit, MSet, Polytope, Simplex, Size};

use crate::Error;

/// The most branches that a trellis may have.
pub const MAX_BRANCHES: usize = 1 << 25;

/// A branch of a [`Trellis`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Branch {
    /// The node that it leads to.
    pub head: usize,
    /// The component that it adds to the concept, if any.
    pub component: Option<usize>,
}

/// An acyclic graph whose paths, from its first node to its last, spell out the concepts.
///
/// Dynamic programming on it reaches all concepts at once, however many there are.
///
/// ```
/// use decompose::{ToTrellis, polytopes::MSet};
///
/// // Count the ways to choose 10 of 30 items.
/// let trellis = MSet::exactly(30, 10)?.trellis()?;
/// let mut ways = vec![1; trellis.last() + 1];
/// for node in (0..trellis.last()).rev() {
///     ways[node] = trellis.leaving(node).map(|k| ways[trellis.branches()[k].head]).sum::<u64>();
/// }
/// assert_eq!(ways[0], 30_045_015);
/// # Ok::<(), decompose::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Trellis {
    starts: Vec<usize>,
    branches: Vec<Branch>,
}

/// A polytope whose concepts are the paths of a small [`Trellis`].
pub trait ToTrellis: Polytope {
    /// That trellis.
    fn trellis(&self) -> Result<Trellis, Error>;
}

impl Trellis {
    /// From the branches that leave each node but the last. Every such node needs a branch, every branch must
    /// lead to a later node, and no path may have a component twice.
    pub fn new<N: IntoIterator<Item = Branch>>(
        d: usize,
        nodes: impl IntoIterator<Item = N>,
    ) -> Result<Self, Error> {
        let (mut starts, mut branches) = (vec![0], Vec::new());
        for leaving in nodes {
            branches.extend(leaving);
            starts.push(branches.len());
            if branches.len() > MAX_BRANCHES {
                return Err(Error::Unsupported(
                    "the concepts' trellis would pass the limit of 2^25 branches",
                ));
            }
        }
        let trellis = Self { starts, branches };
        let sound = |node: usize| {
            let onward = |branch: &Branch| {
                node < branch.head && branch.head <= trellis.last() && branch.component < Some(d)
            };
            !trellis.leaving(node).is_empty()
                && trellis.branches[trellis.leaving(node)].iter().all(onward)
        };
        match (0..trellis.last()).all(sound) {
            true => Ok(trellis),
            false => Err(Error::Unsupported(
                "a trellis needs branches from every node, to later nodes, with components below d",
            )),
        }
    }

    /// The number of the last node.
    pub fn last(&self) -> usize {
        self.starts.len() - 1
    }

    /// All branches, in the order of their tails.
    pub fn branches(&self) -> &[Branch] {
        &self.branches
    }

    /// The indices of the branches that leave `node`.
    #[inline]
    pub fn leaving(&self, node: usize) -> std::ops::Range<usize> {
        match self.starts.get(node..) {
            Some(&[start, end, ..]) => start..end,
            _ => 0..0,
        }
    }
}

impl ToTrellis for Simplex {
    fn trellis(&self) -> Result<Trellis, Error> {
        Trellis::new(
            self.dimension(),
            [(0..self.dimension()).map(|i| Branch { head: 1, component: Some(i) })],
        )
    }
}

/// It has about 2m(d − m) branches, or 2md for sets of at most m.
impl ToTrellis for MSet {
    fn trellis(&self) -> Result<Trellis, Error> {
        let (d, m) = (self.dimension(), self.size().most());
        let most_skipped = if self.size() == Size::Exactly(m) { d - m } else { d };
        // A layer for each item, with a node for each count of the items taken before it.
        let counts = |item: usize| item.saturating_sub(most_skipped)..item.min(m) + 1;
        let layers = (0..d).scan(0, |next_layer, item| {
            *next_layer += counts(item).len();
            Some((item, *next_layer))
        });
        let nodes = layers.flat_map(|(item, next_layer)| {
            counts(item).map(move |taken| {
                let onward = counts(item + 1);
                let moves = [(taken, None), (taken + 1, Some(item))].into_iter();
                moves.filter_map(move |(taken, component)| {
                    let offset = if item + 1 < d { taken.checked_sub(onward.start)? } else { 0 };
                    onward
                        .contains(&taken)
                        .then_some(Branch { head: next_layer + offset, component })
                })
            })
        });
        Trellis::new(d, nodes)
    }
}

/// A chain of branches for each concept.
impl ToTrellis for Explicit {
    fn trellis(&self) -> Result<Trellis, Error> {
        let last = 1 + self
            .concepts()
            .iter()
            .map(|concept| concept.len().saturating_sub(1))
            .sum::<usize>();
        let mut nodes = vec![Vec::new()];
        for concept in self.concepts() {
            let mut tail = 0;
            for k in 0..concept.len().max(1) {
                let head = if k + 1 < concept.len() { nodes.len() } else { last };
                nodes[tail].push(Branch { head, component: concept.get(k).copied() });
                nodes.extend((head < last).then(Vec::new));
                tail = head;
            }
        }
        Trellis::new(self.dimension(), nodes)
    }
}

impl<P: ToTrellis> ToTrellis for ByOracle<P> {
    fn trellis(&self) -> Result<Trellis, Error> {
        self.inner().trellis()
    }
}

/// The graph itself, if it has no cycles.
#[cfg(feature = "paths")]
impl ToTrellis for polytopes::Paths {
    fn trellis(&self) -> Result<Trellis, Error> {
        if !self.is_hull() {
            return Err(Error::Unsupported(
                "the routes of a graph with cycles cannot be counted in polynomial time",
            ));
        }
        let network = self.network();
        let leaving = |node| {
            network
                .leaving(node)
                .iter()
                .map(|link| Branch { head: link.node, component: Some(link.edge) })
        };
        Trellis::new(self.dimension(), (0..network.target()).map(leaving))
    }
}
