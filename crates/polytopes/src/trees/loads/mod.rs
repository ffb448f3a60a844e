mod rooted;

use super::Partition;

/// Less than this counts as no load.
pub const NOISE: f64 = 1e-13;

/// A fractional pebble game. Each edge's weight is split as *load* between its two ends, and load
/// can be shifted along an edge from one end to the other.
///
/// If no node holds more than 1, and one node of a set S holds nothing, then the edges within S
/// weigh at most |S| − 1. Those are the constraints of the spanning tree polytope.
#[derive(Clone, Debug)]
pub struct Loads {
    /// Nodes that are merged act as one.
    pub classes: Partition,
    /// Edge e has the arcs 2e and 2e + 1. An arc's load lies on its tail, and can move to its head.
    arcs: Vec<Arc>,
    /// For each class, a linked list of its arcs. A contracted class lists only those that get load.
    first: Vec<u32>,
    held: Vec<f64>,
    /// The last search: the classes reached, and for each its stamp and the arc that led there.
    reached: Vec<usize>,
    reached_back: Vec<usize>,
    trail: Vec<(u64, usize)>,
    stamp: u64,
}

#[derive(Clone, Copy, Debug)]
struct Arc {
    load: f64,
    head: u32,
    next: u32,
}

const END: u32 = u32::MAX;
const UNLISTED: u32 = u32::MAX - 1;

impl Loads {
    /// No edges yet.
    pub fn new(nodes: usize, edges: usize) -> Self {
        Self {
            classes: Partition::new(nodes),
            arcs: Vec::with_capacity(2 * edges),
            first: vec![END; nodes],
            held: vec![0.0; nodes],
            reached: Vec::with_capacity(nodes),
            reached_back: Vec::new(),
            trail: vec![(0, 0); nodes],
            stamp: 0,
        }
    }

    fn add(&mut self, [on, other]: [usize; 2], weight: f64) {
        let arc = self.arcs.len();
        self.arcs.extend([other, on].map(|head| Arc {
            load: 0.0,
            head: head as u32,
            next: UNLISTED,
        }));
        self.add_load(on, arc, weight);
        self.add_load(other, arc ^ 1, 0.0);
        self.held[on] += weight;
    }

    /// Adds the next edge with all its weight on the class `on`. Then it shifts what that class
    /// holds above `cap` to others with room, but never to the class `avoid`. False if it cannot.
    pub fn place(&mut self, [on, other]: [usize; 2], weight: f64, cap: f64, avoid: usize) -> bool {
        self.add([on, other], weight);
        while self.held[on] > cap + NOISE {
            let Some(to) = self.search(on, avoid, |_, held| held < cap - NOISE / 2.0) else {
                return false;
            };
            self.shift_along_trail(on, to, (self.held[on] - cap).min(cap - self.held[to]));
        }
        true
    }

    /// After a failed [`place`](Self::place), merges all that it reached into the class `into`.
    /// Those classes hold only each other's edges, so the merged one holds nothing.
    pub fn contract_reached(&mut self, into: usize) {
        for &class in &self.reached {
            self.classes.merge(class, into);
            let mut arc = std::mem::replace(&mut self.first[class], END);
            while let Some(emptied) = self.arcs.get_mut(arc as usize) {
                emptied.load = 0.0;
                arc = std::mem::replace(&mut emptied.next, UNLISTED);
            }
        }
    }

    /// The load of the edge placed as number `edge` that lies on its end `node`.
    pub fn load(&self, edge: usize, node: usize) -> f64 {
        self.arcs[2 * edge + usize::from(self.arcs[2 * edge].head as usize == node)].load
    }

    /// The nearest other class to which `from` can shift load without passing the class `avoid`,
    /// among those that are `wanted`, given their name and what they hold.
    pub fn search(
        &mut self,
        from: usize,
        avoid: usize,
        wanted: impl Fn(usize, f64) -> bool,
    ) -> Option<usize> {
        self.stamp += 1;
        (self.trail[from].0, self.trail[avoid].0) = (self.stamp, self.stamp);
        self.reached.clear();
        self.reached.push(from);
        let mut visited = 0;
        while let Some(&class) = self.reached.get(visited) {
            let mut arc = self.first[class] as usize;
            while let Some(&Arc { load, head, next }) = self.arcs.get(arc) {
                if load > NOISE {
                    let head = self.classes.find(head as usize);
                    if self.trail[head].0 != self.stamp {
                        self.trail[head] = (self.stamp, arc);
                        if wanted(head, self.held[head]) {
                            return Some(head);
                        }
                        self.reached.push(head);
                    }
                }
                arc = next as usize;
            }
            visited += 1;
        }
        None
    }

    /// Shifts as much as it can, up to `limit`, from one class to another, and returns the amount.
    /// No class but `avoid` may have more than one node.
    pub fn shift(&mut self, from: usize, to: usize, limit: f64, avoid: usize) -> f64 {
        let mut shifted = 0.0;
        while limit - shifted > NOISE && self.connect(from, to, avoid) {
            shifted += self.shift_along_trail(from, to, limit - shifted);
        }
        shifted
    }

    /// Lays a trail from one node to another, searching from both ends. Most searches that fail do so
    /// at a small cut around one end.
    fn connect(&mut self, from: usize, to: usize, avoid: usize) -> bool {
        self.stamp += 2;
        let stamps = [self.stamp - 1, self.stamp];
        let mut queues =
            [std::mem::take(&mut self.reached), std::mem::take(&mut self.reached_back)];
        for (side, end) in [from, to].into_iter().enumerate() {
            self.trail[end].0 = stamps[side];
            queues[side].clear();
            queues[side].push(end);
        }
        let mut visited = [0, 0];
        let bridge = 'search: loop {
            let side = usize::from(queues[1].len() - visited[1] < queues[0].len() - visited[0]);
            let Some(&node) = queues[side].get(visited[side]) else { break None };
            visited[side] += 1;
            let mut arc = self.first[node] as usize;
            while let Some(&Arc { head, next, .. }) = self.arcs.get(arc) {
                // Backward, the load must lie on the far end.
                let (head, along) = (head as usize, arc ^ side);
                if self.arcs[along].load > NOISE && self.trail[head].0 != stamps[side] {
                    if self.trail[head].0 == stamps[1 - side] {
                        break 'search Some(along);
                    }
                    if self.classes.find(head) != avoid {
                        self.trail[head] = (stamps[side], along);
                        queues[side].push(head);
                    }
                }
                arc = next as usize;
            }
        };
        [self.reached, self.reached_back] = queues;
        // The second half of the trail points onward. Turn it around.
        let mut onward = bridge;
        while let Some(arc) = onward {
            let node = self.arcs[arc].head as usize;
            let replaced = std::mem::replace(&mut self.trail[node].1, arc);
            onward = (node != to).then_some(replaced);
        }
        bridge.is_some()
    }

    fn shift_along_trail(&mut self, from: usize, to: usize, limit: f64) -> f64 {
        let (mut amount, mut class) = (limit, to);
        while class != from {
            let arc = self.trail[class].1;
            amount = amount.min(self.arcs[arc].load);
            class = self.classes.find(self.arcs[arc ^ 1].head as usize);
        }
        class = to;
        while class != from {
            let arc = self.trail[class].1;
            self.arcs[arc].load -= amount;
            self.add_load(class, arc ^ 1, amount);
            class = self.classes.find(self.arcs[arc ^ 1].head as usize);
        }
        self.held[from] -= amount;
        self.held[to] += amount;
        amount
    }

    fn add_load(&mut self, class: usize, arc: usize, amount: f64) {
        self.arcs[arc].load += amount;
        if self.arcs[arc].next == UNLISTED {
            self.arcs[arc].next = std::mem::replace(&mut self.first[class], arc as u32);
        }
    }
}
