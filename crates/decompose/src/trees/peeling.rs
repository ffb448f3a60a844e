//! Peels trees off the weights, along a time axis from 0 to 1.
//!
//! The heaviest tree is played until one of its edges runs out, or until some set of nodes becomes
//! full. From then on every tree must span that set, so its inside and the rest go on separately.

use polytopes::trees::{Edge, Minor, NOISE, Partition};

use crate::Mixture;

pub(super) fn decompose(graph: &Minor, w: &[f64]) -> Mixture {
    let mut w = w.to_vec();
    // Each piece is a forest, with the time that it starts and ends.
    let mut pieces: Vec<(f64, f64, Vec<Edge>)> = Vec::new();
    let mut pending = vec![(0.0, graph.clone())];
    while let Some((start, minor)) = pending.pop() {
        let (mass, tree) = (1.0 - start, minor.best_tree(|id| -w[id]));
        let lightest = tree.iter().map(|edge| w[edge.id]).fold(mass, f64::min);
        let support = minor.edges.iter().filter(|edge| w[edge.id] > NOISE).count();
        if support <= tree.len() || lightest <= NOISE || mass - lightest < 1e-11 {
            pieces.push((start, 1.0, tree));
            continue;
        }
        let (length, full) = longest_stay(&minor, &tree, &w, mass, lightest);
        for edge in &tree {
            w[edge.id] -= length;
        }
        let end = start + length;
        pieces.push((start, end, tree));
        match full {
            Some(mut classes) => {
                pending.extend(minor.split(&mut classes).into_iter().map(|part| (end, part)))
            }
            None => pending.push((end, minor)),
        }
    }
    overlay(&pieces)
}

/// How long `tree` can be played, up to `length`, and the set that is then full, if any.
fn longest_stay(
    minor: &Minor,
    tree: &[Edge],
    w: &[f64],
    mass: f64,
    mut length: f64,
) -> (f64, Option<Partition>) {
    let mut ids: Vec<usize> = tree.iter().map(|edge| edge.id).collect();
    ids.sort_unstable();
    let mut full = None;
    // Newton's method on a ratio. The denominator, a whole number, falls with each step.
    for _ in 0..minor.nodes {
        let rest = |id| if ids.binary_search(&id).is_ok() { w[id] - length } else { w[id] };
        let mut classes = minor.overfull(rest, mass - length);
        if classes.is_trivial() {
            break;
        }
        let (weights, spanned) = (
            minor.within(&mut classes, &minor.edges, |id| w[id]),
            minor.within(&mut classes, tree, |_| 1.0),
        );
        let limits = classes.sizes().into_iter().enumerate().filter_map(|(class, size)| {
            let rank = size as f64 - 1.0;
            (rank > spanned[class]).then(|| {
                (((mass * rank - weights[class]) / (rank - spanned[class])).max(0.0), class)
            })
        });
        match limits.min_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((limit, class)) if limit < length => {
                let mut single = Partition::new(minor.nodes);
                for node in (0..minor.nodes).filter(|&node| classes.find(node) == class) {
                    single.merge(node, class);
                }
                (length, full) = (limit, Some(single));
            }
            _ => return (length, full.or(Some(classes))),
        }
    }
    (length, full)
}

/// Joins the pieces that are played at the same time into whole trees.
fn overlay(pieces: &[(f64, f64, Vec<Edge>)]) -> Mixture {
    let mut cuts: Vec<f64> = pieces.iter().map(|piece| piece.0).chain([1.0]).collect();
    cuts.sort_by(f64::total_cmp);
    // Slivers are rounding. A piece that ends in one ends at the cut before it.
    cuts.dedup_by(|later, earlier| *later - *earlier < 1e-12);
    let mut terms: Vec<(f64, Vec<usize>)> =
        cuts.windows(2).map(|cut| (cut[1] - cut[0], Vec::new())).collect();
    for (start, end, forest) in pieces {
        let [first, last] = [start, end].map(|time| cuts.partition_point(|cut| cut <= time) - 1);
        for term in &mut terms[first..last] {
            term.1.extend(forest.iter().map(|edge| edge.id));
        }
    }
    for term in &mut terms {
        term.1.sort_unstable();
    }
    Mixture::from_weights(terms)
}
