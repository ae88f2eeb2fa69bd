//! Turns a `match` whose arms are a few instructions each into selects.
//!
//! Lanes that take different arms run them one after another, and each branch on the way costs more than such an arm. The
//! arms only compute values, so running all of them changes nothing but the time.

use rustc_hash::{FxHashMap, FxHashSet};

use super::checks::can_speculate;
use super::checks::copy::incoming_from;
use super::fields::readable_element;
use crate::analysis::{Flow, Slice, joins, slices, uniform_blocks};
use crate::llvm::{Block, Builder, IntCmp, Module, Opcode, Type, Value};

/// The instructions that the selects may come to, for each branch that they replace, and in all.
const PER_BRANCH: usize = 12;
const MOST_INSTRUCTIONS: usize = 96;
/// The same for nested `if`s that wait for memory one after another.
const PER_IF: usize = 9;
/// The same for those that only test, as a comparison of tuples does.
const PER_TEST: usize = 5;
/// ptxas predicates a region with fewer branches by itself.
const FEWEST_BRANCHES: usize = 3;
const MOST_CASES: usize = 8;

pub(crate) fn flatten(module: &Module, function: Value) {
    let switches =
        Vec::from_iter(function.blocks().map(Block::terminator).filter(|it| it.is(Opcode::Switch)));
    if switches.into_iter().filter_map(join_cases).count() > 0 {
        function.run("unreachableblockelim");
    }
    let (flow, uniform) = (Flow::of(function), uniform_blocks(function));
    let (joins, mut gone) = (joins(&flow), FxHashSet::<Block>::default());
    let slices = slices(function);
    let position: FxHashMap<Block, usize> = flow.order.iter().copied().zip(0..).collect();
    for &head in &flow.order {
        let Some(&Some(join)) = joins.get(&head).filter(|_| !gone.contains(&head)) else { continue };
        let can_load = |load| is_read_already(module, &flow, &slices, load, head);
        let Some(mut arms) = arms_between(head, join, can_load) else { continue };
        arms.sort_by_key(|block| position[block]);
        let region = Region { head, arms, join };
        let is_acyclic = region.blocks().all(|from| ways(from).all(|to| position[&to] > position[&from]));
        let diverges = !function.is_kernel() || region.arms.iter().any(|arm| !uniform.contains(arm));
        if is_acyclic && diverges && region.is_cheap() {
            gone.extend(&region.arms);
            region.flatten();
        }
    }
    if !gone.is_empty() {
        super::llvm_passes::after_flattening(function);
    }
}

/// Makes one branch and some selects of a switch whose cases only pick values, though its default does more.
fn join_cases(switch: Value) -> Option<()> {
    let (head, targets) = (switch.block(), Vec::from_iter(switch.successors()));
    let onward = |arm: Block| {
        let is_empty = arm.first() == Some(arm.terminator()) && arm.successors().count() == 1;
        arm.successors().next().filter(|_| is_empty && arm.predecessors().all(|it| it == head)).unwrap_or(arm)
    };
    let (&default, cases) =
        targets.split_first().filter(|it| (FEWEST_BRANCHES..=MOST_CASES).contains(&it.1.len()))?;
    let join = onward(cases[0]);
    let is_mixed = cases.iter().all(|&it| onward(it) == join) && cases.iter().any(|&it| it != cases[0]);
    if !is_mixed || onward(default) == join || default.start().is(Opcode::Unreachable) {
        return None;
    }
    // Each phi gets a select on the one edge that is left.
    let (b, mut tests) = (Builder::before(switch), conditions(&Builder::before(switch), switch));
    let (_, is_default) = tests.remove(0);
    let gone = head.append_next();
    for phi in join.phis().collect::<Vec<_>>() {
        let value = |arm: Block| incoming_from(phi, if arm == join { head } else { arm });
        let select = |others, &(arm, test): &(Block, Value)| b.select(test, value(arm), others);
        take_over_edge(phi, tests[1..].iter().fold(value(tests[0].0), select), head, gone);
    }
    default.phis().for_each(|phi| phi.add_incoming(incoming_from(phi, head), gone));
    b.cond_br(is_default, default, join);
    Builder::at_end(gone).insert(switch.detach());
    Some(())
}

/// Gives a phi `chosen` from `head`. What it had from there comes from `old`, which gets the branch that `head` had.
fn take_over_edge(phi: Value, chosen: Value, head: Block, old: Block) {
    let mut edges = phi.incoming();
    edges.iter_mut().filter(|edge| edge.1 == head).for_each(|edge| edge.1 = old);
    edges.push((chosen, head));
    phi.replace_with(Builder::before(phi).phi(phi.ty(), &edges));
}

/// The successors of a block but for the arm of a `match` that cannot be taken.
fn ways(block: Block) -> impl Iterator<Item = Block> {
    block.successors().filter(|next| !next.start().is(Opcode::Unreachable))
}

/// The blocks on the ways from `head` to `join`, if they only compute values and nothing else leads into them.
fn arms_between(head: Block, join: Block, can_load: impl Fn(Value) -> bool) -> Option<Vec<Block>> {
    let (mut arms, mut pending, mut size) = (Vec::new(), Vec::from_iter(ways(head)), 0);
    while let Some(block) = pending.pop() {
        if block == join || arms.contains(&block) {
            continue;
        }
        let is_cheap = |it: Value| match it.opcode() {
            Some(Opcode::Phi | Opcode::Br | Opcode::Switch) => true,
            Some(Opcode::Load) => can_load(it),
            Some(Opcode::Call) => {
                can_speculate(it) && it.ty().is_int() && it.callee().name().starts_with("llvm.")
            }
            opcode => can_speculate(it) && !matches!(opcode, Some(Opcode::FDiv | Opcode::FRem)),
        };
        size += block.instructions().take(MOST_INSTRUCTIONS + 1).count();
        if block == head || size > MOST_INSTRUCTIONS || !block.instructions().all(is_cheap) {
            return None;
        }
        arms.push(block);
        pending.extend(ways(block));
    }
    let is_closed = |block: &Block| block.predecessors().all(|from| from == head || arms.contains(&from));
    arms.iter().all(is_closed).then_some(arms)
}

/// Whether an instruction loads a field of an element of which another has been loaded by the end of `head`.
fn is_read_already(module: &Module, flow: &Flow, slices: &[Slice], load: Value, head: Block) -> bool {
    let element_of = |it: Value| readable_element(module, slices, it).map(|it| it.0);
    element_of(load).is_some_and(|element| {
        let mut others = element.users().flat_map(|user| user.users().chain([user]));
        others.any(|it| flow.dominates(it.block(), head) && element_of(it) == Some(element))
    })
}

struct Region {
    head: Block,
    /// Each comes after those that lead to it.
    arms: Vec<Block>,
    join: Block,
}

impl Region {
    fn blocks(&self) -> impl Iterator<Item = Block> {
        [self.head].into_iter().chain(self.arms.iter().copied())
    }

    fn is_cheap(&self) -> bool {
        let branches: usize = self.blocks().map(|block| ways(block).count().saturating_sub(1)).sum();
        let selects = |phi: Value| {
            let inside = phi.incoming().into_iter().filter(|edge| self.blocks().any(|it| it == edge.1));
            FxHashSet::from_iter(inside.map(|edge| edge.0)).len().saturating_sub(1)
        };
        let cost = |it: Value| {
            let count = if it.is(Opcode::Phi) { selects(it) } else { it.next().is_some().into() };
            count * it.ty().bits().div_ceil(32).max(1) as usize
        };
        let instructions = self.arms.iter().flat_map(|arm| arm.instructions()).chain(self.join.phis());
        let total = instructions.map(cost).sum::<usize>() + 2 * branches;
        let is_match = self.blocks().any(|block| block.terminator().is(Opcode::Switch));
        let has_load = self.arms.iter().flat_map(|arm| arm.instructions()).any(|it| it.is(Opcode::Load));
        let only_tests = || {
            let mut steps =
                self.arms.iter().flat_map(|arm| arm.instructions()).filter(|it| it.next().is_some());
            steps.all(|it| {
                it.ty() == Type::bool() || (it.is(Opcode::ZExt) && it.operand(0).ty() == Type::bool())
            })
        };
        let (fewest, each) = match (is_match, has_load) {
            (true, _) => (FEWEST_BRANCHES, PER_BRANCH),
            (false, true) => (2, PER_IF),
            (false, false) if only_tests() => (2, PER_TEST),
            // A chain of `if`s mostly has rare arms.
            (false, false) => return false,
        };
        branches >= fewest && total <= (each * branches).min(MOST_INSTRUCTIONS)
    }

    fn flatten(&self) {
        let b = Builder::before(self.head.terminator());
        // Whether a thread goes from one block to another. A condition may be poison where it is not reached.
        let mut taken = FxHashMap::<(Block, Block), Value>::default();
        for block in self.blocks() {
            let mut entries: Vec<_> =
                self.blocks().filter_map(|from| taken.get(&(from, block))).copied().collect();
            let last = entries.pop().unwrap_or(Value::bool(true));
            let is_reached = entries.into_iter().fold(last, |any, edge| b.or(any, edge));
            for instruction in block
                .instructions()
                .filter(|it| block != self.head && it.next().is_some())
                .collect::<Vec<_>>()
            {
                if instruction.is(Opcode::Phi) {
                    instruction.replace_with(self.choose(&b, instruction, &taken));
                } else {
                    b.set_location(instruction.location());
                    b.insert(instruction.detach()).drop_promises();
                }
            }
            for (next, condition) in conditions(&b, block.terminator()) {
                let edge = b.select(is_reached, condition, Value::bool(false));
                taken.entry((block, next)).and_modify(|it| *it = b.or(*it, edge)).or_insert(edge);
            }
        }
        // The old blocks stay, behind a branch that is never taken, until LLVM removes them.
        let (old, rest) = (self.head.terminator(), self.head.append_next());
        for phi in self.join.phis().collect::<Vec<_>>() {
            take_over_edge(phi, self.choose(&b, phi, &taken), self.head, rest);
        }
        b.br(self.join);
        Builder::at_end(rest).insert(old.detach());
    }

    /// What a phi gets from the region.
    fn choose(&self, b: &Builder, phi: Value, taken: &FxHashMap<(Block, Block), Value>) -> Value {
        let mut choices = Vec::<(Value, Value, usize)>::new();
        for (value, from) in phi.incoming() {
            let Some(&edge) = taken.get(&(from, phi.block())) else { continue };
            match choices.iter_mut().find(|choice| choice.0 == value) {
                Some(choice) => *choice = (value, b.or(choice.1, edge), choice.2 + 1),
                None => choices.push((value, edge, 1)),
            }
        }
        // The commonest value needs no condition.
        choices.sort_by_key(|choice| choice.2);
        let usual = choices.pop().expect("the region leads here").0;
        choices.into_iter().fold(usual, |others, (value, condition, _)| b.select(condition, value, others))
    }
}

/// Each successor of a branch, with the condition on which it goes there.
fn conditions(b: &Builder, branch: Value) -> Vec<(Block, Value)> {
    let targets: Vec<_> = branch.successors().collect();
    if let Some(condition) = branch.condition() {
        return vec![(targets[0], condition), (targets[1], b.not(condition))];
    }
    let case = |index| (targets[index], b.icmp(IntCmp::Eq, branch.operand(0), branch.case_value(index)));
    let cases: Vec<_> = (1..targets.len()).map(case).collect();
    let any = cases.iter().fold(Type::bool().zero(), |any, case| b.or(any, case.1));
    [(targets[0], b.not(any))].into_iter().chain(cases).collect()
}
