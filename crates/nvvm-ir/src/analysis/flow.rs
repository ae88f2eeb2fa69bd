//! Control flow: block order, dominators and loops.

use std::hash::Hash;
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::llvm::{Block, Value};

/// A snapshot of one function's control flow. Only reachable blocks are in it.
pub(crate) struct Flow {
    /// Reverse postorder: a block comes after all that dominate it.
    pub(crate) order: Vec<Block>,
    position: FxHashMap<Block, usize>,
    /// For each block, the position of its immediate dominator.
    parents: Vec<usize>,
    /// For each block, the numbers that a walk of the dominator tree gives to it and to all below it.
    subtrees: Vec<Range<usize>>,
    /// Outer loops come before the loops in them.
    pub(crate) loops: Vec<Loop>,
    innermost: FxHashMap<Block, usize>,
}

/// A natural loop.
pub(crate) struct Loop {
    pub(crate) header: Block,
    /// The blocks that branch back to the header.
    pub(crate) latches: Vec<Block>,
    /// All blocks, in reverse postorder.
    pub(crate) blocks: Vec<Block>,
    members: FxHashSet<Block>,
}

impl Loop {
    pub(crate) fn contains(&self, block: Block) -> bool {
        self.members.contains(&block)
    }

    /// Whether a value is the same on every trip, because no instruction of the loop computes it.
    pub(crate) fn is_outside(&self, value: Value) -> bool {
        !value.is_instruction() || !self.contains(value.block())
    }

    pub(crate) fn instructions(&self) -> impl Iterator<Item = Value> {
        self.blocks.iter().flat_map(|block| block.instructions())
    }

    /// The block from which the loop is entered, if only one edge leads into it.
    pub(crate) fn entry(&self) -> Option<Block> {
        let mut outside = self.header.predecessors().filter(|&from| !self.contains(from));
        outside.next().filter(|_| outside.next().is_none())
    }

    /// The edges that leave the loop.
    pub(crate) fn exits(&self) -> impl Iterator<Item = (Block, Block)> {
        let edges = self.blocks.iter().flat_map(|&from| from.successors().map(move |to| (from, to)));
        edges.filter(|&(_, to)| !self.contains(to))
    }
}

impl Flow {
    pub(crate) fn of(function: Value) -> Self {
        let order = reverse_postorder(function.entry_block(), Block::successors);
        let position = order.iter().copied().zip(0..).collect();
        let parents = immediate_dominators(&order, Block::predecessors);
        let subtrees = subtrees(&parents);
        let mut flow =
            Self { order, position, parents, subtrees, loops: Vec::new(), innermost: <_>::default() };
        flow.find_loops();
        flow
    }

    pub(crate) fn is_reachable(&self, block: Block) -> bool {
        self.position.contains_key(&block)
    }

    /// Whether every path to `block` passes `above`.
    pub(crate) fn dominates(&self, above: Block, block: Block) -> bool {
        let subtree = |block| self.position.get(&block).map(|&at| &self.subtrees[at]);
        subtree(above).zip(subtree(block)).is_some_and(|(above, below)| above.contains(&below.start))
    }

    pub(crate) fn immediate_dominator(&self, block: Block) -> Option<Block> {
        self.position.get(&block).filter(|&&at| at > 0).map(|&at| self.order[self.parents[at]])
    }

    /// Whether every cycle is one of [`loops`](Self::loops).
    pub(crate) fn is_reducible(&self) -> bool {
        let mut edges = self.order.iter().flat_map(|&from| from.successors().map(move |to| (from, to)));
        edges.all(|(from, to)| self.position[&to] > self.position[&from] || self.dominates(to, from))
    }

    /// The innermost loop around a block.
    pub(crate) fn loop_of(&self, block: Block) -> Option<&Loop> {
        self.innermost.get(&block).map(|&index| &self.loops[index])
    }

    /// About how often a block runs.
    pub(crate) fn weight(&self, block: Block) -> usize {
        const TRIPS: usize = 8;
        TRIPS.pow(self.loops.iter().filter(|it| it.contains(block)).count().min(4) as u32)
    }

    pub(crate) fn is_innermost(&self, target: &Loop) -> bool {
        target
            .blocks
            .iter()
            .all(|&block| self.loop_of(block).is_some_and(|inner| inner.header == target.header))
    }

    fn find_loops(&mut self) {
        for &header in &self.order {
            let mut latches: Vec<_> =
                header.predecessors().filter(|&from| self.dominates(header, from)).collect();
            latches.sort_by_key(|latch| self.position[latch]);
            latches.dedup();
            if latches.is_empty() {
                continue;
            }
            let (mut members, mut pending) = (FxHashSet::from_iter([header]), latches.clone());
            while let Some(block) = pending.pop() {
                if self.is_reachable(block) && members.insert(block) {
                    pending.extend(block.predecessors());
                }
            }
            let mut blocks: Vec<_> = members.iter().copied().collect();
            blocks.sort_by_key(|block| self.position[block]);
            self.innermost.extend(blocks.iter().map(|&block| (block, self.loops.len())));
            self.loops.push(Loop { header, latches, blocks, members });
        }
    }
}

/// Numbers a tree, in which parents come before their children, so that each subtree is a range.
fn subtrees(parents: &[usize]) -> Vec<Range<usize>> {
    let mut sizes = vec![1; parents.len()];
    for node in (1..parents.len()).rev() {
        sizes[parents[node]] += sizes[node];
    }
    // Each range starts with the node alone, and grows by its children's subtrees.
    let mut ranges = vec![0..1; parents.len()];
    for node in 1..parents.len() {
        let start = ranges[parents[node]].end;
        ranges[parents[node]].end += sizes[node];
        ranges[node] = start..start + 1;
    }
    ranges
}

/// The position of each node's immediate dominator, by Cooper, Harvey and Kennedy's iteration.
pub(super) fn immediate_dominators<Node: Copy + Eq + Hash, Edges: Iterator<Item = Node>>(
    order: &[Node],
    predecessors: impl Fn(Node) -> Edges,
) -> Vec<usize> {
    let position: FxHashMap<Node, usize> = order.iter().copied().zip(0..).collect();
    let mut dominator = vec![usize::MAX; order.len()];
    dominator[0] = 0;
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for (index, &node) in order.iter().enumerate().skip(1) {
            let known = predecessors(node).filter_map(|from| position.get(&from).copied());
            let common = known.filter(|&from| dominator[from] != usize::MAX).reduce(|mut a, mut b| {
                while a != b {
                    if a > b { a = dominator[a] } else { b = dominator[b] }
                }
                a
            });
            let common = common.expect("a predecessor comes earlier in the order");
            changed |= std::mem::replace(&mut dominator[index], common) != common;
        }
    }
    dominator
}

pub(super) fn reverse_postorder<Node: Copy + Eq + Hash, Edges: Iterator<Item = Node>>(
    entry: Node,
    successors: impl Fn(Node) -> Edges,
) -> Vec<Node> {
    let (mut order, mut seen) = (Vec::new(), FxHashSet::from_iter([entry]));
    let mut path = vec![(entry, successors(entry))];
    while let Some((node, edges)) = path.last_mut() {
        match edges.find(|&next| seen.insert(next)) {
            Some(next) => path.push((next, successors(next))),
            None => {
                order.push(*node);
                path.pop();
            }
        }
    }
    order.reverse();
    order
}
