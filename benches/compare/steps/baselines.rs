//! Rounds that have no peer, beside a call that does a part of their work.

use anyhow::{Result, ensure};
use benches::graphs::connected;
use benches::matrices::warm_pca;
use benches::random::{uniform, vectors};
use learners::polytopes::petgraph::{algo::min_spanning_tree, data::FromElements, graph::UnGraph};
use learners::prelude::*;

use crate::bench::Bench;
use crate::peer::Peer;
use crate::table::Row;
use crate::timing::{best_time, try_time};

pub fn tree(bench: &mut Bench) -> Result<()> {
    for nodes in bench.sizes(&[20, 100, 1000]) {
        let rng = &mut bench.rng;
        let edges = connected(nodes, rng);
        let trees = SpanningTrees::from_edges(nodes, &edges)?;
        let losses = vectors(50, edges.len(), || uniform(rng));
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
        let peers = [Peer::library("petgraph's minimum tree", kruskal)];

        let mut learner = component_hedge(trees.clone(), Options::default())?;
        for losses in &losses {
            learner.update(losses)?;
        }
        let oracle = try_time(&losses, |losses| trees.argmin(losses))?;
        let sample = try_time(&[(); 10], |()| learner.decide(rng))?;
        let update = try_time(&losses, |losses| learner.clone().update(losses))?;
        for (input, ours) in [("oracle", oracle), ("update", update), ("sample", sample)] {
            bench.table.add(Row { step: "Spanning tree", input, size: nodes }, ours, &peers)?;
        }
    }
    Ok(())
}

pub fn pca(bench: &mut Bench) -> Result<()> {
    for n in bench.sizes(&[20, 100, 500]) {
        let rng = &mut bench.rng;
        let (mut pca, inputs) = warm_pca(n, rng)?;
        let peers = bench.python.time("eigh", n, &inputs, &[vec![pca.best_loss(); n]])?;
        let ours = try_time(&inputs[..10], |x| pca.sample(rng).map(drop).and(pca.update(x)))?;
        bench.table.add(Row { step: "PCA", input: "a round", size: n }, ours, &peers)?;
    }
    Ok(())
}
