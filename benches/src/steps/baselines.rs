//! Rounds that have no peer, beside a call that does a part of their work.

use anyhow::{Result, ensure};
use learners::polytopes::petgraph::{algo::min_spanning_tree, data::FromElements, graph::UnGraph};
use learners::prelude::*;
use rand::RngExt;

use super::{Bench, Peer};
use crate::shapes::{connected, vectors};
use crate::timing::{best_time, try_time};

pub fn tree(bench: &mut Bench) -> Result<()> {
    for nodes in bench.sizes(&[20, 100, 1000]) {
        let rng = &mut bench.rng;
        let edges = connected(nodes, rng);
        let trees = SpanningTrees::from_edges(nodes, &edges)?;
        let losses = vectors(50, edges.len(), || rng.random());
        let graph = |losses: &Vec<f64>| {
            let weighted = edges.iter().zip(losses).map(|(&(a, b), &loss)| (a, b, loss));
            UnGraph::<(), f64, usize>::from_edges(weighted)
        };
        let graphs: Vec<_> = losses.iter().map(graph).collect();
        for (graph, losses) in graphs.iter().zip(&losses) {
            let theirs = UnGraph::<(), f64>::from_elements(min_spanning_tree(graph));
            let ours: f64 = trees.argmin(losses)?.iter().map(|&edge| losses[edge]).sum();
            ensure!((ours - theirs.edge_weights().sum::<f64>()).abs() < 1e-9, "petgraph disagrees");
        }
        let kruskal = best_time(&graphs, |graph| min_spanning_tree(graph).count());
        let peers = [Peer::new("petgraph's minimum tree", true, kruskal)];

        let mut learner = component_hedge(trees.clone(), Options::default())?;
        losses.iter().try_for_each(|losses| learner.update(losses))?;
        let oracle = try_time(&losses, |losses| trees.argmin(losses))?;
        let sample = try_time(&[(); 10], |()| learner.decide(rng))?;
        let update = try_time(&losses, |losses| learner.clone().update(losses))?;
        for (part, ours) in [("oracle", oracle), ("update", update), ("sample", sample)] {
            bench.report(("Spanning tree", part, nodes), ours, &peers, [None; 2])?;
        }
    }
    Ok(())
}

pub fn pca(bench: &mut Bench) -> Result<()> {
    for n in bench.sizes(&[20, 100, 500]) {
        let (mut pca, rng) = (OnlinePca::new(n, 2)?, &mut bench.rng);
        // As many vectors as dimensions, since a matrix of low rank is easier.
        let inputs = vectors(n, n, || rng.random::<f64>() - 0.5);
        inputs.iter().try_for_each(|x| pca.update(x).map(drop))?;
        let peers = bench.python.time("eigh", n, &inputs, &[vec![pca.best_loss(); n]])?;
        let ours = try_time(&inputs[..10], |x| pca.sample(rng).map(drop).and(pca.update(x)))?;
        bench.report(("PCA", "a round", n), ours, &peers, [None; 2])?;
    }
    Ok(())
}
