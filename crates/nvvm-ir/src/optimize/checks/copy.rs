//! Copying code within a function.

use rustc_hash::FxHashMap;

use super::{Check, panic_path};
use crate::llvm::{Block, Builder, Opcode, Value};

/// What each original value has become.
#[derive(Clone, Default)]
pub(crate) struct Copies(pub(crate) FxHashMap<Value, Value>);

impl Copies {
    /// The copy of a value, or the value itself if it comes from outside the copied code.
    pub(crate) fn get(&self, original: Value) -> Value {
        self.0.get(&original).copied().unwrap_or(original)
    }

    /// Adds a copy of an instruction that uses the copies of its operands.
    pub(crate) fn instruction(&mut self, b: &Builder, original: Value) -> Value {
        let copy = b.insert(original.duplicate());
        for (index, operand) in (0..).zip(original.operands()) {
            copy.set_operand(index, self.get(operand));
        }
        self.0.insert(original, copy);
        copy
    }

    /// Adds a copy of `block`, as it runs when entered from `from`, without its terminator.
    pub(crate) fn straight(&mut self, b: &Builder, from: Block, block: Block) {
        let chosen: Vec<_> = block.phis().map(|phi| (phi, self.get(incoming_from(phi, from)))).collect();
        self.0.extend(chosen);
        for instruction in block.instructions().filter(|it| !it.is(Opcode::Phi) && it.next().is_some()) {
            self.instruction(b, instruction);
        }
    }

    /// Copies blocks, each of which comes after those that dominate it. The copies' phis are empty, and their branches
    /// still lead where the originals do.
    pub(crate) fn blocks(&mut self, order: &[Block]) -> FxHashMap<Block, Block> {
        let blocks: FxHashMap<_, _> = order.iter().map(|&it| (it, it.function().append_block())).collect();
        for &block in order {
            let b = Builder::at_end(blocks[&block]);
            self.0.extend(block.phis().map(|phi| (phi, b.phi(phi.ty(), &[]))));
            for instruction in block.instructions().filter(|it| !it.is(Opcode::Phi)) {
                self.instruction(&b, instruction);
            }
        }
        blocks
    }

    /// Copies such blocks if each is entered only from the others, but for the first. Returns the copy of that.
    pub(crate) fn region(&mut self, order: &[Block]) -> Block {
        let blocks = self.blocks(order);
        for &block in order {
            for (index, next) in block.successors().enumerate() {
                blocks[&block].terminator().set_successor(index, blocks[&next]);
            }
        }
        for phi in order.iter().flat_map(|block| block.phis()) {
            for (value, from) in phi.incoming() {
                self.get(phi).add_incoming(self.get(value), blocks[&from]);
            }
        }
        blocks[&order[0]]
    }

    /// A new block that panics as `check` does.
    pub(super) fn failure(&mut self, check: &Check) -> Block {
        let block = check.block.function().append_block();
        let (b, mut from) = (Builder::at_end(block), check.block);
        for next in panic_path(check.failure).expect("that is what makes it a check") {
            self.straight(&b, from, next);
            from = next;
        }
        b.unreachable();
        block
    }
}

/// The value that a phi has when its block is entered from `from`.
pub(crate) fn incoming_from(phi: Value, from: Block) -> Value {
    phi.incoming().into_iter().find(|edge| edge.1 == from).expect("a phi covers every edge").0
}

/// Tells the phis of `block` that one edge from `old` now comes from `new`.
pub(crate) fn rename_edge(block: Block, old: Block, new: Block) {
    for phi in block.phis().collect::<Vec<_>>() {
        let mut edges = phi.incoming();
        edges.iter_mut().find(|edge| edge.1 == old).expect("a phi covers every edge").1 = new;
        phi.replace_with(Builder::before(phi).phi(phi.ty(), &edges));
    }
}

/// Lets the phis of `block` keep an edge that `old` is to lose. It comes from a block that nothing reaches, until LLVM tidies up.
pub(crate) fn strand_edge(block: Block, old: Block) {
    rename_edge(block, old, Builder::at_end(block.function().append_block()).br(block).block());
}

/// Whether an instruction is assembly with a label or a declaration outside braces, which may stand only once.
pub(crate) fn declares_name(instruction: Value) -> bool {
    if !instruction.calls_asm() {
        return false;
    }
    let mut depth = 0;
    let is_outside = |&letter: &char| {
        depth += i32::from(letter == '{') - i32::from(letter == '}');
        depth <= 0
    };
    let text: String = instruction.callee().asm_text().chars().filter(is_outside).collect();
    text.replace("::", "").contains(':')
        || text.split([';', '\n', '}']).any(|it| it.trim_start().starts_with('.'))
}
