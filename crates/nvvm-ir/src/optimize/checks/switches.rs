//! LLVM joins the checks of `a[0]`, `a[1]`, .. into a switch on the length. This makes checks of them again.

use super::copy::rename_edge;
use super::panic_path;
use crate::llvm::{Builder, IntCmp, Opcode, Value};

pub(crate) fn split(function: Value) {
    for block in function.blocks().collect::<Vec<_>>() {
        let switch = block.terminator();
        let targets: Vec<_> = switch.successors().collect();
        let is_check = switch.is(Opcode::Switch)
            && targets.len() > 1
            && panic_path(targets[0]).is_none()
            && targets[1..].iter().all(|&target| panic_path(target).is_some());
        if !is_check {
            continue;
        }
        let (b, value) = (Builder::before(switch), switch.operand(0));
        let (mut from, mut next) = (block, block);
        for (index, &failure) in targets.iter().enumerate().skip(1) {
            next = from.append_next();
            b.cond_br(b.icmp(IntCmp::Ne, value, switch.case_value(index)), next, failure);
            rename_edge(failure, block, from);
            b.move_to_end(next);
            from = next;
        }
        b.br(targets[0]);
        rename_edge(targets[0], block, next);
        switch.erase();
    }
}
