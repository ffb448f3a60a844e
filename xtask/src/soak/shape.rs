//! Awkward classes of concepts as plain data, which knows a concept without asking the library.

use std::sync::Arc;

use arena::Structure;
use learners::polytopes::Error;
use learners::prelude::*;
use rand::RngExt;
use rand::seq::SliceRandom;

pub type Generator = Xoshiro256PlusPlus;
type Edges = Vec<(usize, usize)>;

#[derive(Clone, Debug)]
pub enum Shape {
    Experts(usize),
    Sets {
        d: usize,
        m: usize,
        exact: bool,
    },
    /// From node 0 to the target.
    Routes {
        target: usize,
        edges: Edges,
    },
    Trees {
        nodes: usize,
        edges: Edges,
    },
    Assignments {
        slots: usize,
        items: usize,
        pairs: Edges,
    },
    List {
        d: usize,
        concepts: Vec<Vec<usize>>,
    },
    /// A class without cycles, seen only through its oracle.
    Oracle(Box<Shape>),
    /// Subsets, described by constraints of which one is redundant.
    Constraints {
        d: usize,
        m: usize,
        exact: bool,
    },
}

impl Shape {
    /// `None` stands for subspaces, which have no components.
    pub fn draw(rng: &mut Generator) -> Option<Self> {
        let most = [2, 4, 8, 16][rng.random_range(0..4)];
        let d = rng.random_range(1..=most);
        let (m, exact) = (rng.random_range(1..=d), rng.random());
        // Only a sparse graph may be long.
        let n = if rng.random_ratio(1, 16) { rng.random_range(20..80) } else { 2 + d / 2 };
        Some(match rng.random_range(0..24) {
            0 => return None,
            1..4 => Self::Experts(d),
            4..8 => Self::Sets { d, m, exact },
            8..14 => Self::Routes { target: n - 1, edges: graph(n, n + 1, exact, rng) },
            14..17 => Self::Trees { nodes: n, edges: graph(n, n, false, rng) },
            17..20 => {
                let items = n + rng.random_range(0..2);
                let mut pairs = graph(n + 1, n + 1, false, rng);
                pairs.iter_mut().for_each(|(a, b)| (*a, *b) = (*a % n, (*b + items - 1) % items));
                pairs.sort_unstable();
                pairs.dedup();
                pairs.shuffle(rng);
                Self::Assignments { slots: n, items, pairs }
            }
            20 | 21 => {
                let concept = |_| (0..d).filter(|_| rng.random()).collect();
                Self::List { d, concepts: (0..m).map(concept).collect() }
            }
            22 if exact => Self::Oracle(Self::Sets { d, m, exact: rng.random() }.into()),
            22 => Self::Oracle(
                Self::Trees { nodes: m + 1, edges: graph(m + 1, m + 1, false, rng) }.into(),
            ),
            _ => Self::Constraints { d, m, exact },
        })
    }

    pub fn build(&self) -> Result<Structure, Error> {
        let sets = |d, m, exact| if exact { MSet::exactly(d, m) } else { MSet::at_most(d, m) };
        Ok(match *self {
            Self::Experts(d) => Simplex::new(d)?.into(),
            Self::Sets { d, m, exact } => sets(d, m, exact)?.into(),
            Self::Routes { target, ref edges } => Paths::from_edges(edges, 0, target)?.into(),
            Self::Trees { nodes, ref edges } => SpanningTrees::from_edges(nodes, edges)?.into(),
            Self::Assignments { slots, items, ref pairs } => {
                Assignments::from_pairs(slots, items, pairs)?.into()
            }
            Self::List { d, ref concepts } => {
                ByOracle::new(Explicit::new(d, concepts.clone())?)?.into()
            }
            Self::Oracle(ref inner) => Structure::Oracle(Arc::new(ByOracle::new(inner.build()?)?)),
            Self::Constraints { d, m, exact } => {
                let (all, total) = (|| (0..d).map(|i| (i, 1.0)), m as f64);
                let equal = exact.then(|| Constraint::equal(all(), total));
                let rows = equal.into_iter().chain([Constraint::at_most(all(), total)]);
                Structure::Custom(Arc::new(ByConstraints::new(sets(d, m, exact)?, rows)?))
            }
        })
    }

    pub fn kind(&self) -> &'static str {
        match self {
            Self::Experts(_) => "experts",
            Self::Sets { exact: true, .. } => "subsets",
            Self::Sets { exact: false, .. } => "subsets of any size",
            Self::Routes { edges, .. } if edges.iter().all(|(tail, head)| tail <= head) => "routes",
            Self::Routes { .. } => "routes with cycles",
            Self::Trees { .. } => "trees",
            Self::Assignments { .. } => "assignments",
            Self::List { .. } => "lists",
            Self::Oracle(_) => "oracles",
            Self::Constraints { .. } => "constraints",
        }
    }

    /// Roughly the time of a round, in that of one on a few experts.
    pub fn cost(&self) -> usize {
        match self {
            Self::Experts(_) | Self::Sets { .. } => 1,
            Self::Routes { edges, .. }
            | Self::Trees { edges, .. }
            | Self::Assignments { pairs: edges, .. } => 2 * edges.len() + edges.len().pow(2) / 16,
            Self::List { d, .. } | Self::Constraints { d, .. } => 4 * d,
            Self::Oracle(inner) => 50 + 4 * inner.cost(),
        }
    }

    pub fn has(&self, concept: &[usize]) -> bool {
        let all = || concept.iter().copied();
        let ends = |edges: &Edges| all().map(|i| edges.get(i).copied()).collect::<Option<Edges>>();
        match *self {
            Self::Experts(d) => concept.len() == 1 && concept[0] < d,
            Self::Sets { d, m, exact } | Self::Constraints { d, m, exact } => {
                distinct(all(), d) && (concept.len() == m || !exact && concept.len() < m)
            }
            Self::Routes { target, ref edges } => ends(edges).is_some_and(|route| {
                let end =
                    route.iter().try_fold(0, |at, &(tail, head)| (at == tail).then_some(head));
                end == Some(target) && distinct(route.iter().map(|edge| edge.1).chain([0]), 128)
            }),
            Self::Trees { nodes, ref edges } => ends(edges).is_some_and(|tree| {
                let mut colors: Vec<usize> = (0..nodes).collect();
                for &(a, b) in &tree {
                    let (old, new) = (colors[a], colors[b]);
                    colors.iter_mut().filter(|color| **color == old).for_each(|color| *color = new);
                }
                tree.len() == nodes - 1 && colors.iter().all(|&color| color == colors[0])
            }),
            Self::Assignments { slots, items, ref pairs } => ends(pairs).is_some_and(|chosen| {
                chosen.len() == slots
                    && distinct(chosen.iter().map(|pair| pair.0), slots)
                    && distinct(chosen.iter().map(|pair| pair.1), items)
            }),
            Self::List { ref concepts, .. } => concepts.iter().any(|listed| {
                listed.len() == concept.len() && listed.iter().all(|i| concept.contains(i))
            }),
            Self::Oracle(ref inner) => inner.has(concept),
        }
    }
}

/// A chain through `n` nodes, alone or with more edges among the first `reach`: parallel ones, loops
/// and dead ends. Where they are few, most of the chain is bridges.
fn graph(n: usize, reach: usize, acyclic: bool, rng: &mut Generator) -> Edges {
    let mut edges: Edges = (1..n).map(|node| (node - 1, node)).collect();
    for _ in 0..[0, 1, 3, n, 2 * n, (n * n).min(60)][rng.random_range(0..6)] {
        let [a, b] = [(); 2].map(|()| rng.random_range(0..reach));
        edges.push(if acyclic { (a.min(b), a.max(b)) } else { (a, b) });
    }
    edges.shuffle(rng);
    edges
}

/// Whether the items are distinct and below a `limit` of at most 128.
fn distinct(mut items: impl Iterator<Item = usize>, limit: usize) -> bool {
    items.try_fold(0u128, |met, i| (i < limit && met >> i & 1 == 0).then(|| met | 1 << i)).is_some()
}
