//! Grows a random tree from a root.
//!
//! Orient the weights so that the root holds no load and every other node holds 1. A node's *share*
//! is its load on edges to the root. If a node with a share can shift load to another such node, the
//! two trade shares, in a direction drawn so that neither changes on average. If it can reach none,
//! its share is 1: one of its edges to the root joins the tree, and it joins the root.

use polytopes::trees::{Edge, Loads, Minor, NOISE};
use rand::{Rng, RngExt};

const ROOT: usize = 0;

pub(super) fn sample(graph: &Minor, w: &[f64], rng: &mut dyn Rng) -> Vec<usize> {
    let edges = graph.used(|id| w[id]);
    let mut loads = Loads::oriented(graph.nodes, &edges, w, ROOT);
    let mut incident = vec![Vec::new(); graph.nodes];
    for (k, &&Edge { ends: [low, high], .. }) in edges.iter().enumerate() {
        incident[low].push((k, high));
        incident[high].push((k, low));
    }

    let mut shares = vec![0.0; graph.nodes];
    // For each node, the one of its edges to the root that stands for them all.
    let mut delegate = vec![0; graph.nodes];
    let (mut tree, mut waiting, mut joined) = (Vec::new(), Vec::new(), ROOT);
    loop {
        loads.classes.merge(joined, ROOT);
        shares[joined] = 0.0;
        for &(k, node) in &incident[joined] {
            let load = loads.load(k, node);
            if load > NOISE && loads.classes.find(node) != ROOT {
                shares[node] += load;
                if rng.random::<f64>() * shares[node] < load {
                    delegate[node] = edges[k].id;
                }
                waiting.push(node);
            }
        }
        while waiting.pop_if(|node| shares[*node] == 0.0).is_some() {}
        let Some(&node) = waiting.last() else { return tree };
        joined = trade(node, &mut loads, &mut shares, rng);
        tree.push(delegate[joined]);
    }
}

/// Trades shares until a node has a whole one, and returns it. Each trade leaves fewer nodes in
/// reach, or fewer with a share.
fn trade(mut node: usize, loads: &mut Loads, shares: &mut [f64], rng: &mut dyn Rng) -> usize {
    while let Some(other) = loads.search(node, ROOT, |other, _| shares[other] > 0.0) {
        // Giving load away makes room for more share. Find both extremes, and keep one.
        let down = loads.shift(other, node, shares[node], ROOT);
        let up = loads.shift(node, other, shares[other] + down, ROOT) - down;
        let wins = rng.random::<f64>() * (up + down) < down;
        let gain = if wins { up } else { up - loads.shift(other, node, up + down, ROOT) };
        for (trader, change) in [(node, gain), (other, -gain)] {
            shares[trader] += change;
            shares[trader] *= f64::from(shares[trader] > 4.0 * NOISE);
        }
        if !wins {
            node = other;
        }
    }
    node
}
