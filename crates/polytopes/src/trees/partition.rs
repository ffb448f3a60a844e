/// Disjoint classes of nodes, each named by one of its members.
#[derive(Clone, Debug)]
pub struct Partition {
    parent: Vec<usize>,
}

impl Partition {
    /// Every node in a class of its own.
    pub fn new(nodes: usize) -> Self {
        Self { parent: (0..nodes).collect() }
    }

    /// The name of the node's class.
    #[inline]
    pub fn find(&mut self, mut node: usize) -> usize {
        while self.parent[node] != node {
            self.parent[node] = self.parent[self.parent[node]];
            node = self.parent[node];
        }
        node
    }

    /// Moves the class of `node` into that of `into`, which keeps its name. False if they are one.
    pub fn merge(&mut self, node: usize, into: usize) -> bool {
        let (class, into) = (self.find(node), self.find(into));
        self.parent[class] = into;
        class != into
    }

    /// For each node that names a class, its size; 0 for the others.
    pub fn sizes(&mut self) -> Vec<usize> {
        let mut sizes = vec![0; self.parent.len()];
        for node in 0..sizes.len() {
            sizes[self.find(node)] += 1;
        }
        sizes
    }

    /// Whether there is one class only, or no class of two or more.
    pub fn is_trivial(&self) -> bool {
        let classes =
            self.parent.iter().enumerate().filter(|&(node, &parent)| node == parent).count();
        classes == 1 || classes == self.parent.len()
    }
}
