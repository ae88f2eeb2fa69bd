//! Reads each side of a choice between addresses on the way that chose it.
//!
//! For `if i < n { items[i] } else { default }`, LLVM chooses an address and copies once. That keeps `default` on the
//! stack, and makes the loads generic, since the address is either local or global.

use super::checks::copy::{Copies, rename_edge};
use super::llvm_passes;
use crate::llvm::{Builder, Opcode, Value};

pub(crate) fn read_apart(function: Value) {
    let is_choice = |phi: &Value| phi.ty().is_ptr() && phi.operands().any(is_in_slot);
    let choices: Vec<_> = function.blocks().filter(|it| it.phis().any(|phi| is_choice(&phi))).collect();
    let mut any = false;
    for block in choices {
        // Each move makes the block's phis anew.
        while let Some(reads) = block.phis().filter(is_choice).find_map(Reads::of) {
            reads.move_to_edges();
            any = true;
        }
    }
    if any {
        llvm_passes::after_splitting(function);
    }
}

fn is_in_slot(address: Value) -> bool {
    address.is(Opcode::Alloca) || (is_field(address) && is_in_slot(address.operand(0)))
}

fn is_field(address: Value) -> bool {
    address.is(Opcode::Gep) && address.operands().skip(1).all(Value::is_constant)
}

/// A phi, and all that uses it, in order: loads, and the addresses of fields.
struct Reads(Value, Vec<Value>);

impl Reads {
    /// They must all run whenever the phi's block does, before anything is written.
    fn of(phi: Value) -> Option<Self> {
        let is_quiet = |it: &Value| match it.opcode() {
            Some(Opcode::Load) => it.is_simple(),
            Some(Opcode::Call | Opcode::Store | Opcode::Fence | Opcode::AtomicRmw | Opcode::CmpXchg) => false,
            _ => true,
        };
        let (mut addresses, mut steps) = (vec![phi], Vec::new());
        for step in phi.block().instructions().take_while(is_quiet) {
            if (step.is(Opcode::Load) || is_field(step)) && addresses.contains(&step.operand(0)) {
                addresses.extend(is_field(step).then_some(step));
                steps.push(step);
            }
        }
        let sources: Vec<_> = phi.block().predecessors().collect();
        let are_distinct = sources.iter().enumerate().all(|(index, it)| !sources[..index].contains(it));
        let are_all = addresses.iter().flat_map(|it| it.users()).all(|user| steps.contains(&user));
        (are_all && are_distinct).then_some(Self(phi, steps))
    }

    fn move_to_edges(self) {
        let (Self(phi, steps), block) = (&self, self.0.block());
        let mut sides = Vec::new();
        for (address, source) in phi.incoming() {
            let (edge, mut copies) = (block.function().append_block(), Copies::default());
            let b = Builder::at_end(edge);
            copies.0.insert(*phi, address);
            for &step in steps {
                b.set_location(step.location());
                copies.instruction(&b, step);
            }
            b.br(block);
            sides.push((source, edge, copies));
        }
        for &step in steps.iter().rev() {
            if step.is(Opcode::Load) {
                let values =
                    Vec::from_iter(sides.iter().map(|(source, _, copies)| (copies.get(step), *source)));
                step.replace_uses_with(Builder::before(*phi).phi(step.ty(), &values));
            }
            step.erase();
        }
        phi.erase();
        for (source, edge, _) in sides {
            let index = source.successors().position(|next| next == block).expect("it is a predecessor");
            source.terminator().set_successor(index, edge);
            rename_edge(block, source, edge);
        }
    }
}
